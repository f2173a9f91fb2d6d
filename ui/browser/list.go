package browser

import (
	"github.com/gdamore/tcell/v2"

	"pimux/panes/input"
	"pimux/sessions"
	"pimux/themes"
	"pimux/ui/cells"
	"pimux/ui/mount"
)

// A list is the selection in, and the visible part of, a number of rows.
type list struct {
	index, first int
	area         cells.Rect
}

// handle moves the selection for an action or the mouse. It returns the action that is left for the
// screen: "" if there is none, and "enter" for a click on the selected row.
func (l *list) handle(action string, ev input.Event, count int) (rest string, used bool) {
	by := distance(action, ev, l.area)
	if m, ok := ev.(input.Mouse); ok && m.Action == input.MousePress && m.Button == input.ButtonLeft && l.area.Contains(m.X, m.Y) {
		row := l.first + m.Y - l.area.Y
		if row == l.index {
			return "enter", true
		} else if row < count {
			by = row - l.index
		}
	}
	if by == 0 {
		return action, false
	}
	l.index = max(0, min(l.index+by, count-1))
	return "", true
}

// distance is how many rows down an action, or the wheel over area, moves.
func distance(action string, ev input.Event, area cells.Rect) int {
	if m, ok := ev.(input.Mouse); ok && area.Contains(m.X, m.Y) {
		return mount.WheelRows(m)
	}
	return mount.Distance(action, area.H-1)
}

// draw draws the visible rows, each as wide as the area less a column on either side.
func (l *list) draw(s tcell.Screen, area cells.Rect, th *themes.Theme, count int, row func(i, width int) cells.Line) {
	l.area, l.index = area, max(0, min(l.index, count-1))
	l.first = cells.ScrollTo(l.first, l.index, area.H, count)
	for i := l.first; i < min(count, l.first+area.H); i++ {
		line := append(cells.Line{cells.S(" ", th.Text)}, row(i, area.W-2)...).Pad(area.W, th.Text)
		if i == l.index {
			line = line.Over(th.Selection)
		}
		cells.Put(s, area.X, area.Y+i-l.first, area.W, line)
	}
}

// split divides an area between a list and its preview: side by side if it is at least so wide,
// else with the preview below the rows that the list needs. A small area is all list.
func split(area cells.Rect, listWidth, wide, rows int) (left, preview cells.Rect) {
	const low = 14
	left, preview = area, area
	switch {
	case area.W >= wide:
		left.W = listWidth
		preview.X, preview.W = area.X+left.W, area.W-left.W
	case area.H >= low:
		left.H = min(max(rows, 1)+2, area.H/2)
		preview.Y, preview.H = area.Y+left.H, area.H-left.H
	default:
		preview = cells.Rect{}
	}
	return left, preview
}

func drawLines(s tcell.Screen, area cells.Rect, lines []cells.Line) {
	for i, line := range lines[:max(0, min(len(lines), area.H))] {
		cells.Put(s, area.X, area.Y+i, area.W, line)
	}
}

// drawMessage puts a remark where there are no rows.
func drawMessage(s tcell.Screen, area cells.Rect, th *themes.Theme, text string) {
	drawLines(s, area.Inset(1, 0), cells.Line{cells.S(text, th.Dim)}.Wrap(area.W-2))
}

// column is a text in exactly width columns, and two of space.
func column(text string, style tcell.Style, width int) cells.Line {
	return cells.Line{cells.S(text, style)}.Pad(width, style).Pad(width+2, tcell.StyleDefault)
}

// figure is a text at the right of width columns.
func figure(text string, style tcell.Style, width int) cells.Line {
	return cells.Spread(nil, cells.Line{cells.S(text, style)}, width)
}

// widest is the width of the widest of some texts, up to a limit.
func widest[T any](items []T, limit int, text func(T) string) (width int) {
	for i := range items {
		if width = max(width, cells.Width(text(items[i]))); width >= limit {
			return limit
		}
	}
	return width
}

// oneLine is the start of a text, for a row. Rows turn line breaks into spaces.
func oneLine(text string) string { return sessions.Clip(text, 600) }
