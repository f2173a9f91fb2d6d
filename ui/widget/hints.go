package widget

import (
	"slices"

	"pimux/themes"
	"pimux/ui/cells"
)

// A Hint is a key that can act now.
type Hint struct{ Key, Label string }

// Hints lays out the hints that fit a width, and at least one. The way out and the way to help
// come last, and the others give way first.
func Hints(th *themes.Theme, hints []Hint, width int) cells.Line {
	var line cells.Line
	gap := " "
	for _, h := range hints {
		line, gap = append(line, cells.S(gap, th.Dim), cells.S(h.Key, th.Key), cells.S(" "+h.Label, th.Dim)), " · "
	}
	n := len(hints)
	if line.Width() <= width || n <= 1 {
		return line
	}
	drop := n - 2
	if n > 3 && (hints[n-1].Label == "help" || hints[n-2].Label == "help") {
		drop = n - 3
	}
	return Hints(th, slices.Concat(hints[:drop], hints[drop+1:]), width)
}
