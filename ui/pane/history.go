package pane

import (
	"github.com/gdamore/tcell/v2"

	"pimux/panes"
	"pimux/themes"
	"pimux/ui/base"
	"pimux/ui/copymode"
)

// history is a still picture of a pane with its scrollback.
type history struct {
	// view is nil until the server has sent the rows. Until then, what is to be done with it waits.
	view    *copymode.View
	waiting []func(*copymode.View)
}

func (p *surface) showsHistory() bool { return p.history != nil && p.history.view != nil }

// withHistory calls f with the pane's history, fetching that first unless it is being shown.
func (p *surface) withHistory(f func(*copymode.View)) {
	switch {
	case p.showsHistory():
		f(p.history.view)
	case p.history != nil:
		p.history.waiting = append(p.history.waiting, f)
	default:
		h, e := &history{waiting: []func(*copymode.View){f}}, p.entry
		p.history = h
		p.env.Background(e.Source.Context(), func() func() {
			screen, err := e.Source.Panes.Snapshot(e.Source.Context(), e.Pane)
			return func() { p.takeHistory(h, screen, err) }
		})
	}
}

func (p *surface) takeHistory(h *history, screen *panes.Screen, err error) {
	if p.history != h {
		return
	}
	if err != nil {
		p.env.Stack.CloseAll()
		p.history = nil
		p.env.Notice.Warn("%v", err)
		return
	}
	h.view = p.viewOf(screen, screen.History)
	for _, f := range h.waiting {
		if p.history == h {
			f(h.view)
		}
	}
}

// viewOf looks at the end of a screen whose Rows start with so many rows of scrollback.
func (p *surface) viewOf(screen *panes.Screen, scrollback int) *copymode.View {
	r := base.Area(p)
	return copymode.New(screen.Rows, min(screen.Cols, r.W), r.H, copymode.Point{X: screen.Cursor.X, Y: scrollback + screen.Cursor.Y})
}

func (p *surface) scrollHistory(rows int) {
	if rows < 0 || p.history != nil {
		p.withHistory(func(v *copymode.View) {
			v.Scroll(rows)
			p.resumeAtEnd(v)
		})
	}
}

// resumeAtEnd goes back to the live screen once the history shows nothing else.
func (p *surface) resumeAtEnd(v *copymode.View) {
	if v.Below() == 0 && !p.copying {
		p.history = nil
	}
}

func (p *surface) drawHistory(s tcell.Screen) {
	v, r := p.history.view, base.Area(p)
	v.SetHeight(r.H)
	p.picture.draw(s, r, v.Rows[v.Top:])
	tint := func(y, from, to int, style tcell.Style) {
		for x := from; x < min(to, r.W) && y >= v.Top && y < v.Top+r.H; {
			text, under, width := s.Get(r.X+x, r.Y+y-v.Top)
			s.Put(r.X+x, r.Y+y-v.Top, text, themes.Over(under, style))
			x += max(1, width)
		}
	}
	for _, m := range v.Matches() {
		for y := m.First.Y; y <= m.Last.Y; y++ {
			from, to := 0, r.W
			if y == m.First.Y {
				from = m.First.X
			}
			if y == m.Last.Y {
				to = m.Last.X + 1
			}
			tint(y, from, to, p.env.Theme.Match)
		}
	}
	for y := v.Top; y < v.Top+r.H; y++ {
		from, to := v.Selected(y)
		tint(y, from, to, p.env.Theme.Selection)
	}
}
