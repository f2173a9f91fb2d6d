package ui

import (
	"github.com/gdamore/tcell/v2"

	"pimux/keymap"
	"pimux/panes/input"
	"pimux/ui/browser"
	"pimux/ui/cells"
	"pimux/ui/mount"
	"pimux/ui/reader"
)

// mounted is a view as a layer.
type mounted struct {
	mount.View
	// whole gives the view the whole screen. Otherwise it stands in the selected entry's frame.
	whole bool
	// update, if set, is called whenever the fleet has changed.
	update func()
}

// mount opens a view in place of whatever is open.
func (a *app) mount(m *mounted) {
	a.closeLayers()
	a.push(m)
	m.follow(a)
}

func coversScreen(l layer) bool {
	m, ok := l.(*mounted)
	_, isBoard := l.(*board)
	return ok && m.whole || isBoard
}

func (m *mounted) follow(*app) {
	if m.update != nil {
		m.update()
	}
}

func (m *mounted) mode() string { return m.Mode() }
func (m *mounted) close(*app)   { m.Close() }

func (m *mounted) area(a *app) cells.Rect {
	if m.whole {
		return a.body()
	}
	return a.tileOf(a.roster.current()).frame
}

func (m *mounted) draw(a *app, s tcell.Screen) {
	cells.Fill(s, m.area(a), a.th.Text)
	m.Draw(s, m.area(a))
}

// handle gives the keys that the view does not use their meaning in watch mode.
func (m *mounted) handle(a *app, ev input.Event) {
	if m.Handle(ev) {
		return
	}
	own := a.host.Action(m.Mode(), ev)
	if _, command := keymap.Command(own); command {
		a.do(own)
	} else if action := a.host.Action(modeWatch, ev); action == "help" || action == "palette" || !m.whole && !actionNamed(action).keyOnly {
		a.do(action)
	}
}

// read opens the selected entry's transcript.
func (a *app) read() {
	e, m := a.roster.current(), &mounted{}
	if a.mode == modeFleet {
		if a.mode = modeWatch; e.pane != nil {
			a.mode = modePane
		}
	}
	r := reader.New(&a.host, reader.Options{Path: e.transcript(), Done: func() {
		if a.drop(m); a.mode == modeWatch && a.roster.current().retired() {
			a.toFleet()
		}
	}})
	m.View, m.update = r, func() { r.SetTitle(a.title(a.roster.current()), a.spending(a.roster.current())) }
	a.mount(m)
}

// browse opens the browser of sessions.
func (a *app) browse() *browser.Browser {
	m := &mounted{whole: true}
	b := browser.New(&a.host, browser.Options{Project: a.project, Client: a.client, Live: a.fleet.Sessions, Done: func() { a.drop(m) }})
	m.View, m.update = b, func() { b.SetLive(a.fleet.Sessions) }
	a.mount(m)
	return b
}
