// Package copymode is a still picture of a pane and its history, with a cursor that moves as in vi,
// a selection and a search. It draws nothing.
package copymode

import (
	"strings"

	"pimux/panes/vt"
)

// A Point is a column in a row of the history.
type Point struct{ X, Y int }

func (p Point) before(q Point) bool { return p.Y < q.Y || p.Y == q.Y && p.X < q.X }

// Shape is the kind of a selection.
type Shape int

// The shapes, as vi's v, V and ctrl+v make them.
const (
	None Shape = iota
	Chars
	Lines
	Block
)

// A View is a window on rows.
type View struct {
	Rows []vt.Row
	// Top is the first row in the window.
	Top    int
	Cursor Point
	// Shape is None while nothing is selected.
	Shape Shape

	cols, height int
	anchor       Point
	query        string
	backward     bool
	matchCase    bool
	recent       [3]unpacked // a row and its two neighbours
}

// New shows the end of rows in a window of this size.
func New(rows []vt.Row, cols, height int, cursor Point) *View {
	if len(rows) == 0 {
		rows = []vt.Row{""}
	}
	v := &View{Rows: rows, Top: len(rows), Cursor: cursor, cols: max(1, cols)}
	v.SetHeight(height)
	return v
}

// SetHeight changes the height of the window.
func (v *View) SetHeight(height int) {
	v.height = max(1, height)
	v.Scroll(0)
}

// Below is the number of rows under the window.
func (v *View) Below() int { return max(0, len(v.Rows)-v.height-v.Top) }

// Scroll moves the window down by n rows, and keeps the cursor in it.
func (v *View) Scroll(n int) {
	v.Top = max(0, min(v.Top+n, len(v.Rows)-v.height))
	v.MoveTo(Point{v.Cursor.X, max(v.Top, min(v.Cursor.Y, v.Top+v.height-1))})
}

// MoveTo puts the cursor at the closest point to p, and scrolls to it.
func (v *View) MoveTo(p Point) {
	v.Cursor = Point{max(0, min(p.X, v.cols-1)), max(0, min(p.Y, len(v.Rows)-1))}
	v.Top = max(min(v.Top, v.Cursor.Y), v.Cursor.Y-v.height+1)
}

// Select starts a selection at the cursor, changes its shape, or ends one that has this shape.
func (v *View) Select(shape Shape) {
	if v.Shape == None {
		v.anchor = v.Cursor
	}
	if v.Shape == shape {
		shape = None
	}
	v.Shape = shape
}

// Selected returns the selected columns of row y: from is the first, and to is after the last.
func (v *View) Selected(y int) (from, to int) {
	first, last := v.anchor, v.Cursor
	if last.before(first) {
		first, last = last, first
	}
	switch {
	case v.Shape == None || y < first.Y || y > last.Y:
		return 0, 0
	case v.Shape == Block:
		return min(first.X, last.X), max(first.X, last.X) + 1
	}
	from, to = 0, v.cols
	if v.Shape == Chars && y == first.Y {
		from = first.X
	}
	if v.Shape == Chars && y == last.Y {
		to = last.X + 1
	}
	return from, to
}

// Text returns the selection, or without one the line of the cursor. Wrapped rows are joined.
func (v *View) Text() string {
	if v.Shape == None {
		first, last := v.lineAt(v.Cursor.Y)
		return vt.Text(v.Rows[first : last+1])
	}
	var lines []string
	var line strings.Builder
	last := max(v.anchor.Y, v.Cursor.Y)
	for y := min(v.anchor.Y, v.Cursor.Y); y <= last; y++ {
		from, to := v.Selected(y)
		for x, c := range v.Rows[y].Cells() {
			if x+c.Width > from && x < to {
				line.WriteString(c.Text)
			}
		}
		if !v.Rows[y].Wrapped() || v.Shape == Block || y == last {
			lines = append(lines, strings.TrimRight(line.String(), " "))
			line.Reset()
		}
	}
	return strings.Join(lines, "\n")
}

// lineAt returns the first and last row of the line that row y is a part of.
func (v *View) lineAt(y int) (first, last int) {
	first, last = y, y
	for first > 0 && v.Rows[first-1].Wrapped() {
		first--
	}
	for last < len(v.Rows)-1 && v.Rows[last].Wrapped() {
		last++
	}
	return first, last
}
