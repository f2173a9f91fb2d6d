package vlist

import (
	"github.com/gdamore/tcell/v2"
	"github.com/rivo/tview"

	"pimux/panes/input"
	"pimux/ui/base"
	"pimux/ui/cells"
)

// A Menu is rows of which one is selected. Only those in sight are made.
type Menu struct {
	*tview.Box
	Count, Index int
	// Context is how many rows above the selected one stay in sight.
	Context int

	env *base.Env
	row func(i, width int) cells.Line
	top int
}

// NewMenu returns an empty menu whose rows come from a function.
func NewMenu(env *base.Env, row func(i, width int) cells.Line) *Menu {
	return &Menu{Box: base.NewBox(), env: env, row: row}
}

// Move moves the selection down, as far as there are rows.
func (m *Menu) Move(by int) { m.Index = max(0, min(m.Index+by, m.Count-1)) }

// Clicked returns the row on which the left button was pressed.
func (m *Menu) Clicked(mouse input.Mouse) (row int, ok bool) {
	r := base.Area(m)
	row = m.top + mouse.Y - r.Y
	return row, base.IsClick(mouse) && r.Contains(mouse.X, mouse.Y) && row < m.Count
}

// Below is the first row that is out of sight under the menu, or Count.
func (m *Menu) Below() int { return min(m.Count, m.top+max(0, base.Area(m).H)) }

// Draw implements tview.Primitive.
func (m *Menu) Draw(s tcell.Screen) {
	r := base.Area(m)
	m.Move(0)
	m.top = ScrollTo(m.top, max(0, m.Index-m.Context), r.H, m.Count)
	m.top = ScrollTo(m.top, m.Index, r.H, m.Count)
	for i := m.top; i < m.Below(); i++ {
		line := m.row(i, r.W)
		if i == m.Index {
			line = line.Pad(r.W, m.env.Theme.Text).Over(m.env.Theme.Selection)
		}
		cells.Put(s, r.X, r.Y+i-m.top, r.W, line)
	}
}

// ScrollTo returns the first row to show so that row index of total is among height rows, moving top the least.
func ScrollTo(top, index, height, total int) int {
	return max(0, min(max(top, index-height+1), index, total-height))
}
