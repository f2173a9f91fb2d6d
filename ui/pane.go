package ui

import (
	"strings"

	"github.com/gdamore/tcell/v2"

	"pimux/panes"
	"pimux/panes/vt"
	"pimux/ui/cells"
)

// A picture is a pane's rows made ready to draw, so that only a row that has changed is unpacked again.
type picture struct {
	width int
	rows  []pictureRow
}

type pictureRow struct {
	source vt.Row
	text   string
	runs   []run
}

// A run is cells of one style. Its text ends at end in the row's, and starts where the last ended.
type run struct {
	x, end int
	style  tcell.Style
}

func (a *app) drawPane(s tcell.Screen, t tile, screen *panes.Screen, focused bool) {
	top := clippedRows(screen, t.inner)
	a.drawRows(s, t, screen.Rows[top:])
	if c := screen.Cursor; focused && c.Visible && !screen.Exited && c.X < t.inner.W && c.Y-top < t.inner.H {
		s.SetCursorStyle(tcell.CursorStyle(c.Shape))
		s.ShowCursor(t.inner.X+c.X, t.inner.Y+c.Y-top)
	}
}

// clippedRows is how many rows are out of sight above a box that is lower than the screen. The
// newest output and the prompt are at the bottom, unless the cursor says otherwise.
func clippedRows(screen *panes.Screen, box cells.Rect) int {
	return max(0, min(len(screen.Rows)-box.H, screen.Cursor.Y))
}

func (a *app) drawRows(s tcell.Screen, t tile, rows []vt.Row) {
	p := a.pictures[t.Pane]
	if p == nil || p.width != t.inner.W || len(p.rows) != t.inner.H {
		p = &picture{t.inner.W, make([]pictureRow, t.inner.H)}
		a.pictures[t.Pane] = p
	}
	for y, source := range rows[:min(len(rows), t.inner.H)] {
		row := &p.rows[y]
		if row.source != source {
			row.unpack(source, p.width)
		}
		start := 0
		for i := range row.runs {
			r := &row.runs[i]
			s.PutStrStyled(t.inner.X+r.x, t.inner.Y+y, row.text[start:r.end], r.style)
			start = r.end
		}
	}
}

func (row *pictureRow) unpack(source vt.Row, width int) {
	row.source, row.runs = source, row.runs[:0]
	var text strings.Builder
	text.Grow(len(source))
	var style vt.Style
	split := true
	for x, c := range source.Cells() {
		if x+c.Width > width {
			break
		}
		// An emoji gets a run of its own, or it might join the next cell's into one cluster.
		long := len(c.Text) > 3
		if split || long || c.Style != style {
			style = c.Style
			row.runs = append(row.runs, run{x: x, style: styleOf(style)})
		}
		if split = long; style.Attrs&vt.Invisible != 0 {
			c.Text = "  "[:c.Width]
		}
		text.WriteString(c.Text)
		row.runs[len(row.runs)-1].end = text.Len()
	}
	row.text = text.String()
}

func styleOf(st vt.Style) tcell.Style {
	style := tcell.StyleDefault.Foreground(colorOf(st.Fg)).Background(colorOf(st.Bg))
	if st.Attrs != 0 {
		style = style.Bold(st.Attrs&vt.Bold != 0).Dim(st.Attrs&vt.Dim != 0).Italic(st.Attrs&vt.Italic != 0).
			Blink(st.Attrs&vt.Blink != 0).Reverse(st.Attrs&vt.Reverse != 0).StrikeThrough(st.Attrs&vt.Strike != 0)
	}
	if st.Underline != vt.UnderlineNone {
		style = style.Underline(tcell.UnderlineStyle(st.Underline), colorOf(st.UnderlineColor))
	}
	if st.Link != "" {
		style = style.Url(st.Link)
	}
	return style
}

func colorOf(c vt.Color) tcell.Color {
	if r, g, b, ok := c.RGB(); ok {
		return tcell.NewRGBColor(int32(r), int32(g), int32(b))
	}
	if i, ok := c.Index(); ok {
		return tcell.PaletteColor(int(i))
	}
	return tcell.ColorDefault
}
