package cells

import (
	"strings"

	"github.com/gdamore/tcell/v2"

	"pimux/panes/vt"
)

// Rect is an area of the screen.
type Rect struct{ X, Y, W, H int }

// Inset returns r less dx columns on each side and dy rows at the top and bottom.
func (r Rect) Inset(dx, dy int) Rect {
	return Rect{r.X + dx, r.Y + dy, max(r.W-2*dx, 0), max(r.H-2*dy, 0)}
}

// Contains reports whether the cell is in r.
func (r Rect) Contains(x, y int) bool { return x >= r.X && x < r.X+r.W && y >= r.Y && y < r.Y+r.H }

// Center returns an area of at most w by h in the middle of r.
func (r Rect) Center(w, h int) Rect {
	w, h = max(0, min(w, r.W)), max(0, min(h, r.H))
	return Rect{r.X + (r.W-w)/2, r.Y + (r.H-h)/2, w, h}
}

// Row returns the i-th row of r.
func (r Rect) Row(i int) Rect { return Rect{r.X, r.Y + i, r.W, 1} }

// Put draws the line, truncated to width columns, and returns the columns it used.
func Put(s tcell.Screen, x, y, width int, l Line) (used int) {
	if l.Width() > width {
		l = l.Truncate(width)
	}
	for _, span := range l {
		s.PutStrStyled(x+used, y, Clean(span.Text), span.Style)
		used += Width(span.Text)
	}
	return used
}

// PutLines draws as many lines as fit into r.
func PutLines(s tcell.Screen, r Rect, lines ...Line) {
	for y, line := range lines[:max(0, min(len(lines), r.H))] {
		Put(s, r.X, r.Y+y, r.W, line)
	}
}

// Fill blanks an area.
func Fill(s tcell.Screen, r Rect) {
	blank := strings.Repeat(" ", max(r.W, 0))
	for y := r.Y; y < r.Y+r.H; y++ {
		s.PutStr(r.X, y, blank)
	}
}

// Color returns a colour of a pane or of the terminal as tcell has it.
func Color(c vt.Color) tcell.Color {
	if r, g, b, ok := c.RGB(); ok {
		return tcell.NewRGBColor(int32(r), int32(g), int32(b))
	}
	if i, ok := c.Index(); ok {
		return tcell.PaletteColor(int(i))
	}
	return tcell.ColorDefault
}
