package term

import (
	"strings"

	"github.com/rivo/tview"
)

// Sim is a tcell.Screen with no terminal behind it, for tests. It holds cells just as the real screen does.
type Sim struct{ *screen }

// NewSim returns a blank screen.
func NewSim(w, h int) *Sim { return &Sim{newScreen(w, h)} }

// Draw clears the screen, draws p over all of it and returns Text.
func (s *Sim) Draw(p tview.Primitive) string {
	s.Clear()
	p.SetRect(0, 0, s.w, s.h)
	p.Draw(s)
	return s.Text()
}

// Text returns the rows without their trailing spaces, joined by line feeds.
func (s *Sim) Text() string {
	rows := make([]string, s.h)
	for y := range rows {
		var row strings.Builder
		for _, c := range s.cells[y*s.w : (y+1)*s.w] {
			if c.part != rightHalf {
				row.WriteString(s.text(c))
			}
		}
		rows[y] = strings.TrimRight(row.String(), " ")
	}
	return strings.Join(rows, "\n")
}

// Cursor returns where the cursor is, if it is shown.
func (s *Sim) Cursor() (x, y int, shown bool) { return s.cursor.x, s.cursor.y, s.cursor.shown }
