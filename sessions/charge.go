package sessions

import (
	"cmp"
	"fmt"
	"slices"

	"pimux/teams/graph"
)

// A Charge is what one or more calls of a model have consumed.
type Charge struct {
	// Model is empty for the calls of tools and summaries.
	Model string `json:"model,omitempty"`
	Usage
	Input      int64 `json:"input,omitempty"`
	Output     int64 `json:"output,omitempty"`
	CacheRead  int64 `json:"cache_read,omitempty"`
	CacheWrite int64 `json:"cache_write,omitempty"`
	Turns      int   `json:"turns,omitempty"`
	// Attended says that a person has spoken to the Pi since.
	Attended bool `json:"attended,omitempty"`
}

// Charges hold one sum for each model.
type Charges []Charge

// Plus returns the sums with more added.
func (all Charges) Plus(more ...Charge) Charges {
	all = slices.Clone(all)
	for _, c := range more {
		i, found := slices.BinarySearchFunc(all, c.Model, func(sum Charge, model string) int { return cmp.Compare(sum.Model, model) })
		if !found {
			all = slices.Insert(all, i, Charge{Model: c.Model})
		}
		sum := &all[i]
		sum.Usage = sum.Plus(c.Usage)
		sum.Input += c.Input
		sum.Output += c.Output
		sum.CacheRead += c.CacheRead
		sum.CacheWrite += c.CacheWrite
		sum.Turns += c.Turns
	}
	return all
}

// Total is the sum over all models.
func (all Charges) Total() (total Usage) {
	for _, c := range all {
		total = total.Plus(c.Usage)
	}
	return total
}

// Plus returns the sum of two usages.
func (u Usage) Plus(other Usage) Usage {
	return Usage{
		Tokens: u.Tokens + other.Tokens, Cost: u.Cost + other.Cost, Estimated: u.Estimated || other.Estimated,
		Notional: u.Notional + other.Notional, Unpriced: u.Unpriced + other.Unpriced,
	}
}

// Since returns what has been used after an earlier reading.
func (u Usage) Since(was Usage) Usage {
	since := Usage{Tokens: max(0, u.Tokens-was.Tokens), Cost: max(0, u.Cost-was.Cost), Estimated: u.Estimated}
	since.Notional = min(since.Cost, max(0, u.Notional-was.Notional))
	since.Unpriced = min(since.Tokens, max(0, u.Unpriced-was.Unpriced))
	return since
}

// taskUsage is what a task has consumed.
func taskUsage(t *graph.Task) Usage {
	return Usage{Tokens: t.Tokens, Cost: t.Cost, Notional: t.Notional, Unpriced: t.Unpriced}
}

// CostText is the cost in dollars, with what must be known about that figure.
func (u Usage) CostText() string {
	return fmt.Sprintf("$%.2f%s%s", u.Cost, u.NotionalMark(), u.EstimateMark())
}

// NotionalMark is what follows a cost that a subscription covers, wholly or in part, and is empty for others.
func (u Usage) NotionalMark() string {
	switch {
	case u.Notional == 0:
		return ""
	case u.Billed() < 1e-9:
		return " (notional)"
	}
	return fmt.Sprintf(" ($%.2f of it notional)", u.Notional)
}

// EstimateMark is what follows figures that rest on an estimate, and is empty for others.
func (u Usage) EstimateMark() string {
	if u.Estimated {
		return " (estimated)"
	}
	return ""
}
