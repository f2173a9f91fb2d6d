package cells

import (
	"strings"

	"github.com/gdamore/tcell/v2"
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
	w, h = min(w, r.W), min(h, r.H)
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

// Fill blanks an area.
func Fill(s tcell.Screen, r Rect, style tcell.Style) {
	blank := strings.Repeat(" ", max(r.W, 0))
	for y := r.Y; y < r.Y+r.H; y++ {
		s.PutStrStyled(r.X, y, blank, style)
	}
}

// Frame draws a rounded border with two titles in its top edge, and returns the area inside, which it leaves alone.
// The right title is left out when it would leave the left one less than half of the edge.
func Frame(s tcell.Screen, r Rect, border tcell.Style, left, right Line) (inner Rect) {
	if r.W < 2 || r.H < 2 {
		return r.Inset(1, 1)
	}
	lastX, lastY := r.X+r.W-1, r.Y+r.H-1
	edge := strings.Repeat("─", r.W-2)
	s.PutStrStyled(r.X+1, r.Y, edge, border)
	s.PutStrStyled(r.X+1, lastY, edge, border)
	for y := r.Y + 1; y < lastY; y++ {
		s.Put(r.X, y, "│", border)
		s.Put(lastX, y, "│", border)
	}
	s.Put(r.X, r.Y, "╭", border)
	s.Put(lastX, r.Y, "╮", border)
	s.Put(r.X, lastY, "╰", border)
	s.Put(lastX, lastY, "╯", border)

	title := func(x int, l Line) {
		s.Put(x-1, r.Y, " ", border)
		s.Put(x+Put(s, x, r.Y, r.W, l), r.Y, " ", border)
	}
	room := r.W - len("+- ") - len(" -+")
	if w := right.Width(); w > 0 && w+len(" - ")+min(left.Width(), room/2) <= room {
		title(r.X+len("+- ")+room-w, right)
		room -= w + len(" - ")
	}
	if left = left.Truncate(room); left.Width() > 0 {
		title(r.X+len("+- "), left)
	}
	return r.Inset(1, 1)
}

// ScrollTo returns the first row to show so that row index of total is among height rows, moving top the least.
func ScrollTo(top, index, height, total int) int {
	return max(0, min(max(top, index-height+1), index, total-height))
}
