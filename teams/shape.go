package teams

import (
	"fmt"
	"slices"

	"pimux/teams/internal/textutil"
)

// The shapes of a graph of steps.
const (
	Single     = "single"
	Sequential = "sequential"
	Concurrent = "concurrent"
	Complex    = "complex"
)

// Shape names the form of steps, and gives advice if one agent would do. Concurrent steps run in
// stages, each of which waits for the whole stage before it. A plan that is yet to grow is complex.
func Shape(steps []Step) (shape, advice string) {
	groups, _ := Levels(steps)
	switch {
	case slices.ContainsFunc(steps, func(s Step) bool { return s.Plans }):
		return Complex, ""
	case len(steps) <= 1:
		return Single, "This is one task, so one agent would do, such as the lead itself."
	case len(groups) == len(steps):
		return Sequential, fmt.Sprintf("These %d steps run one after another, and each member reads the code afresh. "+
			"One agent would do, unless you want separate tools, models or an independent check.", len(steps))
	}
	for level := 1; level < len(groups); level++ {
		for _, i := range groups[level] {
			waits := textutil.SetOf(steps[i].DependsOn)
			if slices.ContainsFunc(groups[level-1], func(j int) bool { return !waits[steps[j].ID] }) {
				return Complex, ""
			}
		}
	}
	return Concurrent, ""
}
