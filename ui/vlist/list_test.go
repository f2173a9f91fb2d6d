package vlist

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"pimux/ui/cells"
	"pimux/ui/term"
)

func numbered(item, rows int) (lines []cells.Line) {
	for row := range rows {
		lines = append(lines, cells.Line{{Text: fmt.Sprint(item, ".", row)}})
	}
	return lines
}

func shown(w *List, height int) (rows []string, more bool) {
	sim := term.NewSim(20, height)
	rows = strings.Fields(sim.Draw(w))
	return rows, w.More
}

func TestAListScrollsLikeASliceOfAllRows(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w, height := New(), rapid.IntRange(1, 6).Draw(t, "height")
		w.Tail = rapid.Bool().Draw(t, "tail")
		var texts []Text
		var all []string
		top, atEnd := 0, true
		for range 20 {
			item, rows := len(texts), rapid.IntRange(0, 5).Draw(t, "rows")
			texts = append(texts, One(func(int) []cells.Line { return numbered(item, rows) }))
			for _, line := range numbered(item, rows) {
				all = append(all, line.String())
			}
			last := max(0, len(all)-height)
			w.Show(Join(texts...))
			if w.Tail && atEnd {
				top = last
			}
			by := rapid.SampledFrom([]int{0, 0, 1, -1, 4, -4, Far, -Far}).Draw(t, "by")
			w.Scroll(by)
			top = max(0, min(top+by, last))
			atEnd = top == last
			if got, more := shown(w, height); !slices.Equal(got, all[top:min(len(all), top+height)]) || more == atEnd {
				t.Fatalf("got %q and more=%v at row %d of %q", got, more, top, all)
			}
		}
	})
}

func TestOnlyWhatIsOnScreenIsLaidOut(t *testing.T) {
	w := New()
	laid := 0
	w.Show(Text{1_000_000, func(item, _ int) []cells.Line {
		laid++
		return numbered(item, 2)
	}})
	shown(w, 4)
	w.Scroll(Far)
	if got, _ := shown(w, 4); got[3] != "999999.1" || laid > 10 {
		t.Errorf("%d items were laid out for %q", laid, got)
	}
}

func TestScrollTo(t *testing.T) {
	for _, c := range [][5]int{{0, 2, 5, 20, 0}, {0, 7, 5, 20, 3}, {9, 4, 5, 20, 4}, {18, 19, 5, 20, 15}, {3, 1, 5, 2, 0}} {
		if got := ScrollTo(c[0], c[1], c[2], c[3]); got != c[4] {
			t.Errorf("ScrollTo%v = %d", c, got)
		}
	}
}
