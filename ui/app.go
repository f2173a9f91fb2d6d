package ui

import (
	"fmt"
	"slices"
	"time"

	"github.com/gdamore/tcell/v2"

	"pimux/panes/vt"
	"pimux/sessions/api"
	"pimux/teams/graph"
	"pimux/ui/base"
	"pimux/ui/browser"
	"pimux/ui/describe"
	"pimux/ui/fleet"
	"pimux/ui/palette"
	"pimux/ui/pane"
	"pimux/ui/sidebar"
	"pimux/ui/steer"
	"pimux/ui/welcome"
)

// terminal is the part of term.Terminal that the app uses.
type terminal interface {
	base.Terminal
	Stop()
	SkipDraw()
	Repaint()
	SetBase(tcell.Style)
	SetMouse(vt.MouseTracking)
	SetKeypad(bool)
	SetTitle(string)
	Bell()
	Notify(title, body string)
}

// app puts the parts of the screen together, and passes on what comes from outside: settings and states of the fleet.
type app struct {
	env      *base.Env
	term     terminal
	settings Settings

	roster  *fleet.Roster
	nav     *navigator
	layout  *layout
	router  *router
	hints   *hintRow
	outbox  *steer.Outbox
	palette *palette.Palette
	welcome *welcome.Welcome

	// revision is that of the last frame, and ticking means that a redraw of the clocks is due.
	revision int
	ticking  bool
	result   error
}

func newApp(env *base.Env, t terminal, settings Settings, local palette.Local, sources ...*fleet.Source) *app {
	roster := fleet.NewRoster(sources...)
	a := &app{env: env, term: t, roster: roster, outbox: steer.NewOutbox(env)}
	a.nav = &navigator{env: env, roster: roster}
	a.nav.tiles = pane.New(env, roster, a.nav)
	a.nav.sidebar = sidebar.New(env, roster, a.nav)
	a.layout = newLayout(a.nav, &statusRow{nav: a.nav, outbox: a.outbox, settings: &a.settings})
	a.router = &router{navigator: a.nav, term: t}
	a.hints = &hintRow{navigator: a.nav}
	demo := func() { a.quit(ErrDemo) }
	a.palette = &palette.Palette{Env: env, Roster: roster, Local: local, Demo: demo, KeyMode: a.nav.keyMode}
	a.welcome = welcome.New(env, roster, demo)

	env.Actions = a.actions()
	env.RunLine = a.palette.RunLine
	env.Stack.SetLayout(a.layout)
	env.App.SetAfterDrawFunc(a.finishFrame)
	a.configure(settings)
	for _, source := range sources {
		if source.State.Cue.Missed {
			a.obey(source)
		}
	}
	a.welcome.Offer()
	return a
}

func (a *app) configure(s Settings) {
	if s.SidebarWidth != a.settings.SidebarWidth {
		a.layout.sidebarWidth = s.SidebarWidth
	}
	a.settings = s
	a.env.Changed()
	a.env.Keys = s.Keys
	a.env.SetTheme(s.Theme)
	a.term.SetBase(s.Theme.Base)
	a.env.Notice.Warn("%s", s.problem())
}

// problem sums up what is wrong in the configuration, or is empty.
func (s *Settings) problem() string {
	switch n := len(s.Problems); n {
	case 0:
		return ""
	case 1:
		return s.Problems[0]
	default:
		return fmt.Sprintf("%s (and %d more; see pimux config)", s.Problems[0], n-1)
	}
}

func (a *app) quit(result error) {
	a.result = result
	a.term.Stop()
}

// update takes a new state of a source.
func (a *app) update(source *fleet.Source, state api.Fleet) {
	cued := state.Cue.Seq > source.State.Cue.Seq
	// A guest that leaves stays while it is written to, or the rest of the message would go to the lead.
	if e := a.roster.Current(); e.Source == source && e.Guest != nil && a.env.Stack.InMode(steer.Mode) != nil &&
		!slices.ContainsFunc(state.Guests, func(p api.Pane) bool { return p.Name == e.Name }) {
		state.Guests = append(state.Guests, api.Pane{Name: e.Name, Exit: "has left"})
	}
	source.SetState(state)
	a.announce(a.roster.Build())
	if a.roster.Find(a.roster.Selected) == nil {
		a.nav.selectionGone()
	}
	a.env.Stack.Follow()
	if cued {
		a.obey(source)
	}
	a.welcome.Offer()
	a.router.markSeen()
}

// announce rings once for all that has come to need the person, or else has ended.
func (a *app) announce(former map[string]*fleet.Entry) {
	announced := ""
	for _, e := range a.roster.All {
		typedInto := e.ID == a.roster.Selected && a.env.Mode == base.ModePane && !a.router.unfocused
		if news := e.News(former[e.ID]); news != "" && !typedInto && (e.NeedsYou() || announced == "") {
			announced = news
		}
	}
	if announced != "" && a.settings.Bell {
		a.term.Bell()
	}
	if announced != "" && a.settings.Desktop {
		a.term.Notify("pimux", announced)
	}
}

// obey shows what a source's latest cue asks for.
func (a *app) obey(source *fleet.Source) {
	switch cue := source.State.Cue; {
	case cue.Show == api.CuePane:
		if e := a.roster.Find(source.PaneID(cue.Target)); e != nil {
			a.nav.Open(e)
		}
	case !a.router.justTypedToLead(source):
	case cue.Show == api.CueFleet:
		a.nav.toFleet()
	case cue.Show == api.CueSessions:
		browser.Open(a.env, source).Select(cue.Target)
	case cue.Show == api.CueStats:
		browser.Open(a.env, source).ShowStats(cue.Target)
	}
}

// finishFrame draws what lies over every view, and brings the terminal's modes in line with the frame.
func (a *app) finishFrame(s tcell.Screen) {
	drawNotice(s, a.env)
	a.hints.draw(s)
	if a.revision != a.env.Revision {
		a.revision = a.env.Revision
		a.term.SetTitle(describe.Tally(a.env.Theme, a.roster).String() + "pimux · " + a.roster.Lead().Source.Name)
		a.tick()
	}
	var modes vt.Modes
	if a.env.Mode == base.ModePane && a.env.Stack.Top() == nil {
		modes = a.roster.Current().Modes()
	}
	mouse := vt.MouseOff
	if a.settings.Mouse {
		mouse = max(vt.MouseDrag, modes.Mouse)
	}
	a.term.SetMouse(mouse)
	a.term.SetKeypad(modes.AppKeypad && !a.env.Prefixed)
	for _, source := range a.roster.Sources {
		for _, event := range source.Panes.Events() {
			if !event.Bell {
				a.term.Copy(event.Clipboard)
			} else if a.settings.Bell {
				a.term.Bell()
			}
		}
	}
}

// tick keeps the clocks going while a task runs. Otherwise the app has no timer.
func (a *app) tick() {
	if a.ticking || !slices.ContainsFunc(a.roster.All, func(e *fleet.Entry) bool { return e.Member != nil && e.Status == graph.Running }) {
		return
	}
	a.ticking = true
	a.env.After(time.Second, func() { a.ticking = false })
}
