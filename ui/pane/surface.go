package pane

import (
	"github.com/gdamore/tcell/v2"
	"github.com/rivo/tview"

	"pimux/panes/input"
	"pimux/ui/base"
	"pimux/ui/fleet"
)

// A surface shows an entry's pane: its live screen, or a still picture of its history.
type surface struct {
	*tview.Box
	env   *base.Env
	entry *fleet.Entry
	// typing shows the program's cursor.
	typing bool
	// copying keeps the history when it is scrolled to its end.
	copying bool

	picture   picture
	history   *history
	lastPress press
}

// Draw implements tview.Primitive.
func (p *surface) Draw(s tcell.Screen) {
	if p.showsHistory() {
		p.drawHistory(s)
		return
	}
	screen, r := p.entry.Screen(), base.Area(p)
	if screen == nil {
		return
	}
	top := clippedRows(screen, r)
	p.picture.draw(s, r, screen.Rows[top:])
	if c := screen.Cursor; p.typing && c.Visible && !screen.Exited && c.X < r.W && c.Y-top < r.H {
		s.SetCursorStyle(tcell.CursorStyle(c.Shape))
		s.ShowCursor(r.X+c.X, r.Y+c.Y-top)
	}
}

// scrollProgram has a full-screen program do the scrolling, if the pane runs one: it has no scrollback.
// The keys are those of Pi, where the arrows would recall a prompt.
func (p *surface) scrollProgram(motion string) bool {
	modes := p.entry.Modes()
	if !modes.AltScreen {
		return false
	}
	keys := map[string]string{
		"up": "\x1b[A", "down": "\x1b[B", "page_up": "\x1b[5~", "page_down": "\x1b[6~", "top": "\x1b[1;5H", "bottom": "\x1b[1;5F",
	}
	if modes.Mouse != 0 || p.entry.IsPi() {
		keys["up"], keys["down"] = "\x1b[<64;2;2M", "\x1b[<65;2;2M"
	}
	p.entry.Send(input.Decode(keys[motion])...)
	return true
}

func (p *surface) runsFullscreenPi() bool { return p.entry.IsPi() && p.entry.Modes().AltScreen }
