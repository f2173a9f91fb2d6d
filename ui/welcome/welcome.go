// Package welcome is the first screen of someone whose Pi has no model.
package welcome

import (
	"github.com/gdamore/tcell/v2"

	"pimux/keymap"
	"pimux/panes/input"
	"pimux/sessions/api"
	"pimux/ui/base"
	"pimux/ui/cells"
	"pimux/ui/fleet"
)

// Welcome offers to sign in, or the demo.
type Welcome struct {
	*base.Frame
	env     *base.Env
	roster  *fleet.Roster
	demo    func()
	offered bool
}

// New returns a welcome that is not open yet. demo leaves for the demo.
func New(env *base.Env, roster *fleet.Roster, demo func()) *Welcome {
	w := &Welcome{Frame: base.NewFrame(2), env: env, roster: roster, demo: demo}
	w.Opaque = true
	w.SetInputCapture(env.OnAction(w, w.do))
	return w
}

// Offer shows the welcome once, and only while it is true.
func (w *Welcome) Offer() {
	env, lead := w.env, w.roster.Lead()
	switch {
	case !lead.OwnPane.SignedOut || !lead.Alive():
		env.Stack.Close(w)
	case !w.offered && env.Mode == base.ModePane && !env.Prefixed && env.Stack.Top() == nil && w.roster.Current() == lead:
		w.offered = true
		env.Stack.Open(w)
	}
}

// Mode implements base.View.
func (*Welcome) Mode() string { return "welcome" }

// Place implements base.View.
func (*Welcome) Place() base.Place { return base.Dialog }

func (w *Welcome) do(action string) bool {
	if action != "" {
		w.env.Stack.Close(w)
	}
	switch action {
	case "login":
		w.roster.Lead().Send(input.Decode("/login\r")...)
	case "demo":
		w.leaveForDemo()
	}
	return true
}

// leaveForDemo ends the lead, which can do nothing without a model, unless another client shows it.
// A server that then has nothing left to do exits by itself.
func (w *Welcome) leaveForDemo() {
	source := w.roster.Lead().Source
	source.Call(api.ServerStatus, api.None{}, func(server api.ServerInfo, err error) {
		if err != nil || server.Clients > 1 {
			w.demo()
			return
		}
		source.Call(api.PaneStop, api.PaneArgs{Pane: api.LeadPane}, func(api.None, error) { w.demo() })
	})
}

func (w *Welcome) lines() []cells.Line {
	th, keys := w.env.Theme, w.env.Keys
	lines := []cells.Line{nil, {cells.S("Pi has no model to work with yet.", th.Text)}, nil}
	for _, b := range keys.Bindings(w.Mode()) {
		key := cells.Line{cells.S(keymap.Display(keys.Key(w.Mode(), b.Action)), th.Key)}
		lines = append(lines, append(key.Pad(8, th.Text), cells.S(b.Help, th.Text)))
	}
	return lines
}

// SetRect centres the welcome in an area.
func (w *Welcome) SetRect(x, y, width, height int) {
	base.SetArea(w.Frame, cells.Rect{X: x, Y: y, W: width, H: height}.Center(62, len(w.lines())+3))
}

// Draw implements tview.Primitive.
func (w *Welcome) Draw(s tcell.Screen) {
	w.SetTitle(w.env.Theme.BorderFocus, cells.Line{cells.S("Welcome to pimux", w.env.Theme.Title)}, nil)
	w.Frame.Draw(s)
	cells.PutLines(s, w.Inner(), w.lines()...)
}
