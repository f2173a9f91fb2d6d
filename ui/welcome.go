package ui

import (
	"slices"

	"github.com/gdamore/tcell/v2"

	"pimux/keymap"
	"pimux/panes/input"
	"pimux/sessions/api"
	"pimux/ui/cells"
	"pimux/ui/widget"
)

// welcome is the first screen of someone whose Pi has no model.
type welcome struct{}

// offerWelcome shows the welcome once, and only while it is true.
func (a *app) offerWelcome() {
	switch lead := a.roster.lead(); {
	case !lead.pane.SignedOut || !lead.alive():
		a.drop(welcome{})
	case !a.welcomed && a.keyMode() == modePane && a.roster.current() == lead:
		a.welcomed = true
		a.push(welcome{})
	}
}

func (welcome) mode() string { return "welcome" }

func (w welcome) handle(a *app, ev input.Event) {
	switch a.host.Action(w.mode(), ev) {
	case "login":
		a.drop(w)
		for _, key := range input.Decode("/login\r") {
			a.pass(api.LeadPane, key)
		}
	case "demo":
		a.drop(w)
		a.leaveForDemo()
	case "back":
		a.drop(w)
	}
}

// leaveForDemo ends the lead, which can do nothing without a model, unless another client shows it.
// A server that then has nothing left to do exits by itself.
func (a *app) leaveForDemo() {
	call(a, api.ServerStatus, api.None{}, func(server api.ServerInfo, err error) {
		if err != nil || server.Clients > 1 {
			a.quit(ErrDemo)
			return
		}
		call(a, api.PaneStop, api.PaneArgs{Pane: api.LeadPane}, func(api.None, error) { a.quit(ErrDemo) })
	})
}

func (w welcome) draw(a *app, s tcell.Screen) {
	const width = 62
	lines := slices.Concat([]cells.Line{nil},
		cells.Line{cells.S("Pi has no model to work with yet.", a.th.Text)}.Wrap(width), []cells.Line{nil})
	for _, b := range a.keys.Bindings(w.mode()) {
		key := cells.Line{cells.S(keymap.Display(a.keys.Key(w.mode(), b.Action)), a.th.Key)}
		lines = append(lines, append(key.Pad(8, a.th.Text), cells.S(b.Help, a.th.Text)))
	}
	widget.Backdrop(s, a.body(), a.th)
	frame := a.body().Center(width, len(lines)+3)
	cells.Fill(s, frame, a.th.Text)
	putLines(s, cells.Frame(s, frame, a.th.BorderFocus, cells.Line{cells.S("Welcome to pimux", a.th.Title)}, nil).Inset(2, 0), lines)
}
