package transcript

import (
	"bytes"
	"maps"
	"math"
	"os"
	"strings"

	"github.com/tidwall/gjson"
)

// Usage is what model calls consumed.
type Usage struct {
	Input      int64 `json:"input"`
	Output     int64 `json:"output"`
	CacheRead  int64 `json:"cache_read"`
	CacheWrite int64 `json:"cache_write"`
	// Tokens is the sum of the four above.
	Tokens int64   `json:"tokens"`
	Cost   float64 `json:"cost"`
	// Notional is the part of Cost that a subscription covers.
	Notional float64 `json:"notional,omitempty"`
	// Turns counts the model's replies.
	Turns int `json:"turns"`
	// Estimated says that some of this is the bridge's estimate for a model that reported no usage.
	Estimated bool `json:"estimated,omitempty"`
}

// Add adds other to u.
func (u *Usage) Add(other Usage) {
	u.Input += other.Input
	u.Output += other.Output
	u.CacheRead += other.CacheRead
	u.CacheWrite += other.CacheWrite
	u.Tokens += other.Tokens
	u.Cost += other.Cost
	u.Notional += other.Notional
	u.Turns += other.Turns
	u.Estimated = u.Estimated || other.Estimated
}

// Unattributed stands for the model in the usage of tools and summaries, for which Pi records none.
const Unattributed = "tools and summaries"

// Totals are the usage of one file.
type Totals struct {
	Usage
	// ByModel has keys of the form provider/model, and Unattributed.
	ByModel map[string]Usage
	// covered says that a subscription covered the last reply, and so does the summaries that follow it.
	covered bool
}

// A Tally counts a file's usage as Pi's /session does: over all branches, and with compactions,
// summaries, usage entries and the model calls that tools made. The zero value has read nothing.
type Tally struct {
	// counted is the usage up to end, in the file that seen describes.
	counted Totals
	end     int64
	seen    os.FileInfo
}

// Sum returns the totals of the file at path. A later call reads only what has been appended.
func (t *Tally) Sum(path string) (Totals, error) {
	info, err := os.Stat(path)
	if err != nil || t.seen == nil || !os.SameFile(t.seen, info) || info.Size() < t.end {
		*t = Tally{counted: Totals{ByModel: map[string]Usage{}}}
	}
	t.seen = info
	var last []gjson.Result // of a line without its newline, which may still grow
	if err == nil && (info.Size() > t.end || !info.Mode().IsRegular()) {
		last, err = t.read(path)
	}
	totals := Totals{t.counted.Usage, maps.Clone(t.counted.ByModel), t.counted.covered}
	for _, entry := range last {
		totals.count(entry)
	}
	return totals, err
}

func (t *Tally) read(path string) (last []gjson.Result, err error) {
	file, err := openRegular(path)
	if err != nil {
		return last, err
	}
	defer file.Close()
	err = eachLine(file, t.end, math.MaxInt64, func(l line) bool {
		if l.whole() {
			t.end = l.offset + l.size
		}
		if !bytes.Contains(l.text, []byte(`usage"`)) {
			return true
		}
		for p := range pieces(l.text) {
			if l.whole() {
				t.counted.count(p.entry)
			} else {
				last = append(last, gjson.Parse(strings.Clone(p.entry.Raw)))
			}
		}
		return true
	})
	return last, err
}

func (t *Totals) count(entry gjson.Result) {
	role := entry.Get("message.role").Str
	if role == "assistant" {
		t.covered = entry.Get("message.usage.pimuxSubscription").Bool()
	}
	if model, u := spent(entry); u != (Usage{}) {
		if t.covered && role != "toolResult" { // a tool may have asked any model
			u.Notional = u.Cost
		}
		t.Add(u)
		u.Add(t.ByModel[model])
		t.ByModel[model] = u
	}
}

func spent(entry gjson.Result) (model string, u Usage) {
	switch entry.Get("type").Str {
	case "usage":
		return modelName(entry, "model"), usageOf(entry.Get("usage"))
	case "compaction", "branch_summary":
		return Unattributed, usageOf(entry.Get("usage"))
	case "message":
		switch m := entry.Get("message"); m.Get("role").Str {
		case "toolResult":
			return Unattributed, usageOf(m.Get("usage"))
		case "assistant":
			u = usageOf(m.Get("usage"))
			u.Turns = 1
			if m.Get("responseModel").Str != "" {
				return modelName(m, "responseModel"), u
			}
			return modelName(m, "model"), u
		}
	}
	return "", Usage{}
}

func usageOf(v gjson.Result) Usage {
	estimate := v.Get("pimuxEstimate")
	if estimate.IsObject() {
		v = estimate
	}
	u := Usage{
		Estimated: estimate.IsObject(),
		Input:     v.Get("input").Int(), Output: v.Get("output").Int(),
		CacheRead: v.Get("cacheRead").Int(), CacheWrite: v.Get("cacheWrite").Int(),
	}
	u.Tokens = u.Input + u.Output + u.CacheRead + u.CacheWrite
	// JSON cannot carry an infinite sum, so a cost that could make one is taken for damage.
	if cost := v.Get("cost.total").Num; math.Abs(cost) < 1e100 {
		u.Cost = cost
	}
	return u
}
