package sessions

import (
	"cmp"
	"slices"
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
	return Usage{u.Tokens + other.Tokens, u.Cost + other.Cost, u.Estimated || other.Estimated}
}

// Since returns what has been used after an earlier reading.
func (u Usage) Since(was Usage) Usage {
	return Usage{max(0, u.Tokens-was.Tokens), max(0, u.Cost-was.Cost), u.Estimated}
}

// EstimateMark is what follows figures that rest on an estimate, and is empty for others.
func (u Usage) EstimateMark() string {
	if u.Estimated {
		return " (estimated)"
	}
	return ""
}
