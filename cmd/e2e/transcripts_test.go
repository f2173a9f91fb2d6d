package e2e

import (
	"encoding/base64"
	"fmt"
	"math"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"pimux/cmd/internal/rig"
	"pimux/cmd/internal/scripted"
)

func everyKindOfEntry(t *testing.T) string {
	t.Helper()
	data, err := os.ReadFile("../../sessions/transcript/testdata/every-kind.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func wantInOrder(t *testing.T, text string, parts ...string) {
	t.Helper()
	rest := text
	for _, part := range parts {
		var found bool
		if _, rest, found = strings.Cut(rest, part); !found {
			t.Fatalf("%q is missing or out of order in:\n%s", part, text)
		}
	}
}

// piTotals asks Pi itself what a session file has used.
func piTotals(p *rig.Project, path string) gjson.Result {
	p.Write("copy.jsonl", p.Read(path))
	cmd := p.Command("sh", "-c", `{ echo '{"type":"get_session_stats"}'; until grep -q totalMessages answer; do sleep 0.1; done; } |
		pi --mode rpc --session copy.jsonl > answer`)
	p.Spawn(cmd)().OK()
	return p.Records("answer").Where("command", "get_session_stats")[0].Get("data")
}

func TestWhatRealPiWroteIsShownSearchedAndCounted(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	p.Team("t", "a", "b")
	p.Write("notes.txt", "old words\n")
	gate := scripted.NewGate()
	p.Model.On("a", scripted.Steps(
		scripted.Bash(`printf '\033[31msay\033[0m "%s"\n' héllo`).After(gate),
		scripted.Call("edit", scripted.Args{"path": "notes.txt", "edits": []scripted.Args{{"oldText": "old", "newText": "new"}}}),
		scripted.Finish("Edited the notes.")))
	id := p.Start("t", rig.Chain("a", "b")...)
	p.WaitRequest("a", 1)
	view := p.Terminal(100, 40, p.Bin(), "show", id, "a")
	view.WaitText("The task of a.")
	p.Run("steer", id, "a", "Mind the gap.").OK()
	gate.Open()
	session := p.WaitSession(id, "completed")
	view.WaitText("➜ steer from you", "Mind the gap.", "+1 new words", "✓ handoff", "Edited the notes.")
	view.Keys("q")
	if code := view.WaitExit(); code != 0 {
		t.Errorf("the view ended with %d", code)
	}
	p.Run("server", "stop").OK()

	wantInOrder(t, p.Run("show", id[:5], "A").OK().Stdout, "[task]", "The task of a.", "[bash] printf", "\nsay \"héllo\"\n",
		"[edit] notes.txt\n-1 old words\n+1 new words", "[handoff] Edited the notes.")
	if got := p.Run("show", id, "a", "--json").OK().Get(`blocks.#(kind=="steer").text`).Str; got != "Mind the gap." {
		t.Errorf("the steer is %q", got)
	}
	if got := p.Run("search", "SAY", `"HÉLLO"`).OK().Stdout; got != id+` a [bash] say "héllo"`+"\n" {
		t.Errorf("search printed %q", got)
	}
	if got := p.Run("search", "--json", "edited the notes").OK().Get("#.member").Raw; got != `["a","b"]` {
		t.Errorf("the handoff is in the conversations of %s", got)
	}
	p.Run("search", "edited the notes", "--limit", "1").Exits(0, "first 1 hits")
	p.Run("search", "toolCallId").Exits(1, "no conversation has")

	stats := p.Run("stats", id, "--json").OK()
	wantPiTotals(t, stats.Get(`members.#(name=="a")`), piTotals(p, p.SessionFile(id, "a.jsonl")))
	if total := stats.Get("total.tokens").Int(); total != int64(session.Usage.Tokens) || stats.Get("timeline.#.task").Raw != `["a","b"]` {
		t.Errorf("the session has %d tokens, and the stats are %s", session.Usage.Tokens, stats.Stdout)
	}
	wantInOrder(t, p.Run("stats").OK().Stdout, "total", "member", "timeline", "━", "role", "scripted/"+scripted.DefaultID)
	if p.ServerPID() != 0 {
		t.Error("reading started a server")
	}
	p.Run("show", id).Exits(2, "it has a, b")
	p.Setenv("PI_SESSION_ID", "a-stranger")
	p.Run("show", id, "a").Exits(1, "ownership")
}

func wantPiTotals(t *testing.T, ours, pi gjson.Result) {
	t.Helper()
	for field, piField := range map[string]string{
		"input": "tokens.input", "output": "tokens.output", "cache_read": "tokens.cacheRead", "cache_write": "tokens.cacheWrite",
		"tokens": "tokens.total", "cost": "cost", "turns": "assistantMessages",
	} {
		if !pi.Get(piField).Exists() || math.Abs(ours.Get(field).Num-pi.Get(piField).Num) > 1e-12 {
			t.Errorf("%s is %v, and Pi says %v", field, ours.Get(field), pi.Get(piField))
		}
	}
}

func TestTotalsEqualPisForEveryKindOfEntry(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	path := p.SessionFile("elsewhere", "m.jsonl")
	p.Write(path, everyKindOfEntry(t)+`{"type":"usage","usage":{"input":5`)
	wantPiTotals(t, p.Run("stats", "--json").OK().Get("total"), piTotals(p, path))
}

func TestShowOpensAnyPiFile(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	p.Write("s.jsonl", strings.Replace(everyKindOfEntry(t), `"id":"e16"`, `"id":"e16`, 1))
	text := p.Run("show", "s.jsonl").OK().Stdout
	wantInOrder(t, text, "[task]", "[damaged line skipped] at line 17", "[handoff]")
	if strings.Contains(text, "\x1b") || strings.Contains(text, "careful programmer") {
		t.Errorf("got %q", text)
	}
	wantInOrder(t, p.Run("show", "s.jsonl", "--all").OK().Stdout, "careful programmer")

	view := p.Terminal(80, 24, p.Bin(), "show", "s.jsonl", "--find", "TestQuoted")
	view.WaitText("--- FAIL: TestQuoted", "? help")
	view.Keys("G", "y")
	view.WaitText("copied 2 lines")
	copied := base64.StdEncoding.EncodeToString([]byte("Quoted keys work.\nReview `unquote` first."))
	p.WaitFor("the copy", func() bool { return strings.Contains(view.Output(), copied) })
	if n := strings.Count(view.Output(), "]52;"); n != 1 {
		t.Errorf("the clipboard was set %d times: the transcript's own sequence must not get out", n)
	}
	view.Type("?go to the start\r")
	view.WaitText("Keep the public API")

	p.Write("notes.txt", "just words\n")
	p.Run("show", "notes.txt").Exits(2, "notes.txt is not a Pi session file")
	p.Run("show", "missing.jsonl").Exits(2, "missing.jsonl", "no such file")
	p.Run("stats", "nope").Exits(2, `no session "nope"`)
	p.Run("search", " ").Exits(2, "TEXT is empty")
}

// writeHugeTranscript writes 200 MB, with a line of 10 MB near the end that ends in "the needle".
func writeHugeTranscript(t *testing.T, path string) {
	file, err := os.Create(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	say := func(role, part string, args ...any) {
		const entry = `{"type":"message","message":{"role":"%s","content":[%s],"usage":{"input":1}}}` + "\n"
		if _, err := fmt.Fprintf(file, entry, role, fmt.Sprintf(part, args...)); err != nil {
			t.Fatal(err)
		}
	}
	say("user", `"The first words."`)
	for range 1900 {
		say("assistant", `"%s",{"type":"image","data":"%s"}`, strings.Repeat("y", 10<<10), strings.Repeat("y", 90<<10))
	}
	say("toolResult", `"%sthe needle"`, strings.Repeat(`some output\n`, 10<<20/len(`some output\n`)))
	say("assistant", `"The last words."`)
}

// largestHeap reads the collector's trace, which unlike the resident size is the same with the race detector.
func largestHeap(trace string) (megabytes int) {
	for _, sizes := range regexp.MustCompile(`\d+->(\d+)->\d+ MB`).FindAllStringSubmatch(trace, -1) {
		size, _ := strconv.Atoi(sizes[1])
		megabytes = max(megabytes, size)
	}
	return megabytes
}

func TestAHugeTranscriptAmongAThousandSessionsNeedsLittleMemory(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	p.Team("t", "a")
	id := p.Start("t", rig.Assign("a"))
	p.WaitSession(id, "completed")
	p.Run("server", "stop").OK()
	for _, name := range []string{"state.json", "journal.ndjson", "a.jsonl"} {
		data := p.Read(p.SessionFile(id, name))
		for i := 1; i < 1000; i++ {
			other := fmt.Sprintf("%0*x", len(id), i)
			p.Write(p.SessionFile(other, name), strings.ReplaceAll(data, id, other))
		}
	}
	writeHugeTranscript(t, p.SessionFile(id, "a.jsonl"))

	const traced = `GODEBUG=gctrace=1 "$0" %s 2>trace`
	within := func(what string, least, most int) {
		t.Helper()
		heap := largestHeap(p.Read("trace"))
		t.Logf("%s: %d MB", what, heap)
		if heap < least || heap > most {
			t.Errorf("%s had a heap of %d MB, want %d to %d", what, heap, least, most)
		}
	}
	// Whatever shows the long line must hold it, which proves that the trace is read right. The others may end before
	// a collection does.
	for _, c := range []struct {
		command, want string
		least, most   int
	}{
		{"sessions --json", `"id":"` + id, 0, 40},
		{"stats " + id + " --json", `"turns":1901`, 0, 40},
		{"search the needle", id + " a [tool] the needle", 0, 120},
		{"show " + id + " a", "the needle\n\n[assistant]\nThe last words.", 10, 120},
	} {
		p.Spawn(p.Command("sh", "-c", fmt.Sprintf(traced, c.command)+" | tail -c 3000000 >out", p.Bin()))().OK()
		if out := p.Read("out"); !strings.Contains(out, c.want) {
			t.Errorf("%s lacks %q: %.300s", c.command, c.want, out)
		}
		within(c.command, c.least, c.most)
	}

	term := p.Terminal(150, 40, "sh", "-c", fmt.Sprintf(traced, ""), p.Bin())
	term.WaitText(" PANE ")
	term.Keys("C-b", "s")
	term.WaitText("Sessions · 1000")
	term.Submit("/" + id)
	term.Keys("Enter", "Enter")
	term.WaitText(" TRANSCRIPT ", "The last words.", "806597 lines")
	term.Keys("g")
	term.WaitText("The first words.")
	within("the browser", 10, 120)
}
