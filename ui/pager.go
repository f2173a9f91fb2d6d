package ui

import (
	"github.com/gdamore/tcell/v2"

	"pimux/panes/input"
	"pimux/ui/cells"
	"pimux/ui/flow"
	"pimux/ui/mount"
	"pimux/ui/widget"
)

// A pager shows text in a box that scrolls.
type pager struct {
	title string
	// source is what is copied.
	source string
	// closed, if set, is called when the pager goes.
	closed func()

	window flow.Window
}

func (*pager) mode() string      { return "pager" }
func (p *pager) purpose() string { return p.title }

func (p *pager) close(*app) {
	if p.closed != nil {
		p.closed()
	}
}

func (p *pager) handle(a *app, ev input.Event) {
	switch action := a.host.Action(p.mode(), ev); action {
	case "back":
		a.drop(p)
	case "yank":
		a.copyText(p.source)
	default:
		p.scroll(action, ev)
	}
}

func (p *pager) scroll(action string, ev input.Event) {
	p.window.Scroll(mount.Distance(action, p.window.Box().H) + mount.WheelRows(ev))
}

func (p *pager) draw(a *app, s tcell.Screen) { p.drawIn(a, s, a.th.BorderFocus) }

func (p *pager) drawIn(a *app, s tcell.Screen, border tcell.Style) {
	widget.Backdrop(s, a.body(), a.th)
	width := min(110, a.body().W-4)
	frame := a.body().Center(width, 2+p.window.Height(width-4, a.body().H-4))
	cells.Fill(s, frame, a.th.Text)
	a.drawWindow(s, &p.window, frame, cells.Frame(s, frame, border, cells.Line{cells.S(p.title, a.th.Title)}, nil).Inset(1, 0))
}
