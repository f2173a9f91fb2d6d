package ui

import (
	"cmp"
	"fmt"

	"github.com/gdamore/tcell/v2"

	"pimux/panes"
	"pimux/panes/input"
	"pimux/themes"
	"pimux/ui/cells"
	"pimux/ui/copymode"
	"pimux/ui/flow"
	"pimux/ui/mount"
)

// history is a still picture of one pane with its scrollback, shown in place of the live screen.
type history struct {
	pane string
	// view is nil until the server has sent the rows. Until then, what is to be done with it waits.
	view    *copymode.View
	waiting []func(*copymode.View)
}

func (h *history) shows(pane string) bool { return h != nil && h.pane == pane && h.view != nil }

// withHistory calls f with a pane's history, fetching that first unless it is being shown.
func (a *app) withHistory(e *entry, f func(*copymode.View)) {
	h := a.history
	switch {
	case h.shows(e.Pane):
		f(h.view)
		return
	case h != nil && h.pane == e.Pane:
		h.waiting = append(h.waiting, f)
		return
	}
	h = &history{pane: e.Pane, waiting: []func(*copymode.View){f}}
	a.history = h
	background(a, func() (*panes.Screen, error) { return a.viewer.Snapshot(a.ctx, e.Pane) }, func(screen *panes.Screen, err error) {
		if err != nil && a.history == h {
			a.closeLayers()
			a.history = nil
			a.warn("%v", err)
		}
		if a.history == h {
			h.view = viewOf(screen, screen.History, a.tileOf(e).inner)
		}
		for _, f := range h.waiting {
			if a.history == h {
				f(h.view)
			}
		}
	})
}

// viewOf looks at the end of a screen whose Rows start with so many rows of scrollback.
func viewOf(screen *panes.Screen, scrollback int, box cells.Rect) *copymode.View {
	return copymode.New(screen.Rows, min(screen.Cols, box.W), box.H, copymode.Point{X: screen.Cursor.X, Y: scrollback + screen.Cursor.Y})
}

// scroll moves through what an entry shows.
func (a *app) scroll(e *entry, motion string) {
	box := a.tileOf(e).inner
	if !a.drive(e, motion) {
		a.scrollBy(e, mount.Distance(motion, box.H-1))
	}
}

func (a *app) scrollBy(e *entry, rows int) {
	switch {
	case a.showsCard(e):
		a.cards[e.id] = cmp.Or(a.cards[e.id], &flow.Window{}) // it may not have been drawn yet
		a.cards[e.id].Scroll(rows)
	case rows < 0 || a.history != nil:
		a.withHistory(e, func(v *copymode.View) {
			if v.Scroll(rows); v.Below() == 0 && a.copier() == nil {
				a.history = nil
			}
		})
	}
}

// drive has a full-screen program do the scrolling, if the entry runs one: its pane has no
// scrollback. The keys are those of Pi, where the arrows would recall a prompt.
func (a *app) drive(e *entry, motion string) bool {
	modes := a.modesOf(e.Pane)
	if !modes.AltScreen || a.showsCard(e) {
		return false
	}
	keys := map[string]string{
		"up": "\x1b[A", "down": "\x1b[B", "page_up": "\x1b[5~", "page_down": "\x1b[6~", "top": "\x1b[1;5H", "bottom": "\x1b[1;5F",
	}
	if modes.Mouse != 0 || e.isPi() {
		keys["up"], keys["down"] = "\x1b[<64;2;2M", "\x1b[<65;2;2M"
	}
	for _, ev := range input.Decode(keys[motion]) {
		a.pass(e.Pane, ev)
	}
	return true
}

func (a *app) drawHistory(s tcell.Screen, t tile) {
	v := a.history.view
	v.SetHeight(t.inner.H)
	a.drawRows(s, t, v.Rows[v.Top:])
	tint := func(y, from, to int, style tcell.Style) {
		for x := from; x < min(to, t.inner.W) && y >= v.Top && y < v.Top+t.inner.H; {
			text, under, width := s.Get(t.inner.X+x, t.inner.Y+y-v.Top)
			s.Put(t.inner.X+x, t.inner.Y+y-v.Top, text, themes.Over(under, style))
			x += max(1, width)
		}
	}
	for _, m := range v.Matches() {
		for y := m.First.Y; y <= m.Last.Y; y++ {
			from, to := 0, t.inner.W
			if y == m.First.Y {
				from = m.First.X
			}
			if y == m.Last.Y {
				to = m.Last.X + 1
			}
			tint(y, from, to, a.th.Match)
		}
	}
	for y := v.Top; y < v.Top+t.inner.H; y++ {
		from, to := v.Selected(y)
		tint(y, from, to, a.th.Selection)
	}
	if v.Top+v.Below() > 0 {
		putFootnote(s, t.frame, cells.S(fmt.Sprintf("↑ %d/%d", v.Below(), v.Top+v.Below()), a.th.Accent))
	}
}
