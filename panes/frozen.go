package panes

import (
	"slices"

	"pimux/panes/vt"
)

// freeze keeps the screen and its scrollback as packed rows, and lets the emulator go.
func (p *Pane) freeze() {
	if p.term == nil {
		return
	}
	p.final, p.term = p.term.Snapshot(), nil
	p.final.Cursor.Visible, p.final.Modes = false, vt.Modes{}
	p.changed()
}

// frozenScreen returns a frozen pane without its scrollback, of which it wraps only what could come into view.
func (p *Pane) frozenScreen() *Screen {
	tail, skipped := p.final, max(0, p.final.History-p.size.Rows)
	tail.Rows, tail.History = tail.Rows[skipped:], tail.History-skipped
	s := p.fit(tail)
	s.Rows, s.History = s.Rows[s.History:], s.History+skipped
	return s
}

// fit lays a frozen snapshot out for the pane's present size. No program is left to draw it again, so even an
// alternate screen is wrapped, and what no longer fits becomes scrollback.
func (p *Pane) fit(s vt.Screen) *Screen {
	if p.size == (Size{s.Cols, len(s.Rows) - s.History}) {
		return &Screen{s, true}
	}
	end := len(s.Rows)
	for end > 1 && s.Rows[end-1] == "" {
		end--
	}
	rows := vt.Rewrap(s.Rows[:end], p.size.Cols)
	s.Cols, s.History = p.size.Cols, max(0, len(rows)-p.size.Rows)
	s.Cursor = vt.Cursor{Y: len(rows) - 1 - s.History}
	s.Rows = slices.Concat(rows, make([]vt.Row, s.History+p.size.Rows-len(rows)))
	return &Screen{s, true}
}
