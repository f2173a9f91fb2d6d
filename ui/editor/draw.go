package editor

import (
	"fmt"
	"math"
	"slices"
	"sort"
	"strings"

	"github.com/gdamore/tcell/v2"

	"pimux/panes/vt"
	"pimux/ui/base"
	"pimux/ui/cells"
	"pimux/ui/vlist"
)

// view is where an editor's text breaks into rows. It is kept between frames because a paste can be long.
type view struct {
	text   string
	width  int
	starts []int // the offset of each row
	top    int
}

// shown returns what stands for a cluster on the screen. Characters that cannot be seen get a mark, since they will be sent.
func shown(cluster string, width int) (string, int) {
	switch {
	case cluster == "\n":
		return "", 0
	case cluster == "\t":
		return "    ", 4
	case width == 0, cells.Clean(cluster) != cluster:
		return "\ufffd", 1
	}
	return cluster, width
}

func shownWidth(text string) (total int) {
	for cluster, w := range vt.Clusters(text) {
		_, w = shown(cluster, w)
		total += w
	}
	return total
}

// rows wraps the text, keeping the last of width columns free for the cursor.
func (e *Editor) rows(width int) []int {
	v := &e.view
	if v.starts != nil && v.width == width && v.text == e.text {
		return v.starts
	}
	if v.starts == nil || v.width != width {
		v.starts = []int{0}
	}
	v.forgetRowsAfter(sharedPrefix(v.text, e.text))
	v.text, v.width = e.text, width
	if width == 0 || e.OneLine {
		width = math.MaxInt
	}
	at, used, word, usedBeforeWord := v.starts[len(v.starts)-1], 0, 0, 0
	for cluster, w := range vt.Clusters(e.text[at:]) {
		_, w = shown(cluster, w)
		for used > 0 && used+w >= width {
			if word <= v.starts[len(v.starts)-1] {
				word, usedBeforeWord = at, used
			}
			v.starts = append(v.starts, word)
			used -= usedBeforeWord
		}
		at += len(cluster)
		used += w
		switch cluster {
		case "\n":
			v.starts = append(v.starts, at)
			used = 0
		case " ":
			word, usedBeforeWord = at, used
		}
	}
	return v.starts
}

// forgetRowsAfter keeps the rows that a change from an offset on cannot move. A word that has become shorter may fit
// on the row before its own, and a changed mark belongs to a cluster that may start a row earlier still.
func (v *view) forgetRowsAfter(offset int) {
	after, _ := slices.BinarySearch(v.starts, offset)
	v.starts = v.starts[:max(after-3, 1)]
}

func sharedPrefix(a, b string) int {
	return sort.Search(min(len(a), len(b)), func(i int) bool { return a[:i+1] != b[:i+1] })
}

func (v *view) row(i int) string {
	if i+1 < len(v.starts) {
		return v.text[v.starts[i]:v.starts[i+1]]
	}
	return v.text[v.starts[i]:]
}

func (e *Editor) cursor(width int) (row, column int) {
	starts := e.rows(width)
	row, found := slices.BinarySearch(starts, e.at)
	if !found {
		row--
	}
	return row, shownWidth(e.text[starts[row]:e.at])
}

// step moves the cursor up or down a row as last drawn, if there is one.
func (e *Editor) step(by int) bool {
	row, column := e.cursor(e.view.width)
	row += by
	if row < 0 || row >= len(e.view.starts) {
		return false
	}
	e.at = e.view.starts[row]
	for cluster, w := range vt.Clusters(e.view.row(row)) {
		_, w = shown(cluster, w)
		leavesRow := row+1 < len(e.view.starts) && e.at+len(cluster) == e.view.starts[row+1]
		column -= w
		if column < 0 || leavesRow {
			break
		}
		e.at += len(cluster)
	}
	return true
}

// Height returns the rows, from 1 to limit, that the text needs in a width that includes the label.
func (e *Editor) Height(width, limit int) int {
	return max(min(len(e.rows(width-cells.Width(e.Label.Text))), limit), 1)
}

// Draw shows the part of the text around the cursor, and with the focus the cursor itself.
func (e *Editor) Draw(s tcell.Screen) {
	r, th := base.Inner(e.Box), e.env.Theme
	cells.PutLines(s, r, cells.Line{e.Label})
	r.X += cells.Width(e.Label.Text)
	r.W -= cells.Width(e.Label.Text)
	if r.W <= 0 || r.H <= 0 {
		return
	}
	if e.refused {
		cells.Put(s, r.X, r.Y, r.W, cells.Line{cells.S(fmt.Sprintf("Not added: the limit is %d MiB of text", maxText>>20), th.Warning)})
		return
	}
	row, column := e.cursor(r.W)
	v := &e.view
	v.top = vlist.ScrollTo(v.top, row, r.H, len(v.starts))
	left := max(column-r.W+1, 0)
	for y := range min(r.H, len(v.starts)-v.top) {
		var text strings.Builder
		x, first := -left, -1
		for cluster, w := range vt.Clusters(v.row(v.top + y)) {
			cluster, w = shown(cluster, w)
			if x >= 0 && x <= r.W {
				text.WriteString(cluster)
				if first < 0 {
					first = x
				}
			}
			x += w
		}
		first = max(first, 0)
		line := cells.S(text.String(), th.Text)
		if e.text == "" {
			line = cells.S(e.Placeholder, th.Dim)
		}
		cells.Put(s, r.X+first, r.Y+y, r.W-first, cells.Line{line})
	}
	if e.HasFocus() {
		s.SetCursorStyle(tcell.CursorStyleSteadyBar)
		s.ShowCursor(r.X+column-left, r.Y+row-v.top)
	}
}
