package pane

import (
	"strings"

	"github.com/gdamore/tcell/v2"

	"pimux/panes"
	"pimux/panes/vt"
	"pimux/ui/cells"
	"pimux/ui/term"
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
	link   string
}

// clippedRows is how many rows are out of sight above a box that is lower than the screen. The
// newest output and the prompt are at the bottom, unless the cursor says otherwise.
func clippedRows(screen *panes.Screen, box cells.Rect) int {
	return max(0, min(len(screen.Rows)-box.H, screen.Cursor.Y))
}

func (p *picture) draw(s tcell.Screen, r cells.Rect, rows []vt.Row) {
	if p.width != r.W || len(p.rows) != r.H {
		*p = picture{r.W, make([]pictureRow, r.H)}
	}
	linker, _ := s.(term.Linker)
	for y, source := range rows[:min(len(rows), r.H)] {
		row := &p.rows[y]
		if row.source != source {
			row.unpack(source, p.width)
		}
		start := 0
		for i := range row.runs {
			run := &row.runs[i]
			text := row.text[start:run.end]
			if run.link != "" && linker != nil {
				linker.PutLink(r.X+run.x, r.Y+y, text, run.style, run.link)
			} else {
				s.PutStrStyled(r.X+run.x, r.Y+y, text, run.style)
			}
			start = run.end
		}
	}
}

func (row *pictureRow) unpack(source vt.Row, width int) {
	row.source = source
	row.runs = row.runs[:0]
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
			row.runs = append(row.runs, run{x: x, style: styleOf(style), link: style.Link})
		}
		split = long
		if style.Attrs&vt.Invisible != 0 {
			c.Text = "  "[:c.Width]
		}
		text.WriteString(c.Text)
		row.runs[len(row.runs)-1].end = text.Len()
	}
	row.text = text.String()
}

func styleOf(st vt.Style) tcell.Style {
	style := tcell.StyleDefault.Foreground(cells.Color(st.Fg)).Background(cells.Color(st.Bg))
	if st.Attrs != 0 {
		style = style.Bold(st.Attrs&vt.Bold != 0).Dim(st.Attrs&vt.Dim != 0).Italic(st.Attrs&vt.Italic != 0).
			Blink(st.Attrs&vt.Blink != 0).Reverse(st.Attrs&vt.Reverse != 0).StrikeThrough(st.Attrs&vt.Strike != 0)
	}
	if st.Underline != vt.UnderlineNone {
		style = style.Underline(tcell.UnderlineStyle(st.Underline), cells.Color(st.UnderlineColor))
	}
	return style
}
