package ui

import (
	"context"
	"fmt"
	"time"

	"github.com/gdamore/tcell/v2"
	"github.com/rivo/tview"

	"pimux/keymap"
	"pimux/panes"
	"pimux/panes/input"
	"pimux/panes/vt"
	"pimux/sessions/api"
	"pimux/themes"
	"pimux/ui/cells"
	"pimux/ui/mount"
)

// server is the part of api.Client that the app uses.
type server interface {
	Call(ctx context.Context, name string, args, result any) error
}

// viewer is the part of panes.Viewer that the app uses.
type viewer interface {
	SetView(panes.View)
	SetColors(vt.Colors)
	Claim()
	Write(id string, p []byte)
	Screen(id string) *panes.Screen
	Snapshot(ctx context.Context, id string) (*panes.Screen, error)
	Events() []panes.Event
}

// terminal is the part of term.Terminal that the app uses.
type terminal interface {
	Post(func())
	Go(func())
	Stop()
	SkipDraw()
	Repaint()
	SetBase(tcell.Style)
	SetMouse(vt.MouseTracking)
	SetKeypad(bool)
	SetTitle(string)
	Bell()
	Notify(title, body string)
	Copy(string)
}

// The modes that the app itself is in. Layers bring their own.
const (
	modePane   = "pane"
	modeFleet  = "fleet"
	modeWatch  = "watch"
	modePrefix = "prefix" // for one key, over any other mode
	modeExited = "exited" // modePane with no program to type to
)

type app struct {
	*tview.Box
	ctx     context.Context
	server  server
	viewer  viewer
	term    terminal
	client  *api.Client
	project api.Project
	local   Local
	now     func() time.Time
	// after runs a function on the UI goroutine when some time has passed.
	after func(time.Duration, func())

	settings Settings
	th       *themes.Theme
	keys     *keymap.Map
	host     mount.Host

	fleet    api.Fleet
	roster   roster
	mode     string
	prefixed bool
	layers   []layer
	notice   notice

	geometry geometry
	sidebar  sidebar
	cards    cards
	wrapping wrapping
	hintRow  cells.Line
	history  *history
	steering steering
	pictures map[string]*picture
	texts    map[string]*texts
	surveys  map[string]*survey
	forms    map[string]*form
	drag     dragFunc
	click    click

	// stale means that more than a pane's output has changed since the last frame.
	stale bool
	// ticking means that a redraw of the clocks is due.
	ticking bool
	// lastKey is the key being handled.
	lastKey input.Key
	// typedToLead is when a key last went to the lead from this client.
	typedToLead time.Time
	colors      vt.Colors
	unfocused   bool
	welcomed    bool

	// stoppingServer makes the end of the connection what the person asked for, and no error.
	stoppingServer bool
	result         error
}

func newApp(ctx context.Context, s server, v viewer, t terminal, settings Settings, fleet api.Fleet) *app {
	a := &app{
		Box: tview.NewBox(), ctx: ctx, server: s, viewer: v, term: t, now: time.Now,
		fleet: fleet, mode: modePane, stale: true, pictures: map[string]*picture{}, texts: map[string]*texts{},
		forms: map[string]*form{}, surveys: map[string]*survey{}, cards: cards{},
		roster:   roster{selected: api.LeadPane, folded: map[string]bool{}, noticed: map[string]string{}},
		geometry: geometry{split: 0.5},
	}
	a.host = mount.Host{Post: a.post, Go: t.Go, Copy: t.Copy}
	a.after = func(d time.Duration, f func()) { time.AfterFunc(d, func() { a.post(f) }) }
	a.wrapping.turn()
	a.roster.build(&a.fleet)
	a.configure(settings)
	if fleet.Cue.Missed {
		a.obey(fleet.Cue)
	}
	a.offerWelcome()
	return a
}

func (a *app) configure(s Settings) {
	if s.SidebarWidth != a.settings.SidebarWidth {
		a.geometry.spec.Sidebar = s.SidebarWidth
	}
	a.settings, a.keys, a.host.Keys = s, s.Keys, s.Keys
	a.fitTheme()
	a.term.SetBase(s.Theme.Base)
	if a.notice = (notice{}); len(s.Problems) > 0 {
		a.warn("%s", a.configProblem())
	}
}

// fitTheme suits the theme to the terminal's colours, as far as they are known.
func (a *app) fitTheme() {
	var palette [16]tcell.Color
	for i, c := range a.colors.Palette {
		palette[i] = colorOf(c)
	}
	a.th = a.settings.Theme.Fit(colorOf(a.colors.Bg), palette)
	a.host.Theme = a.th
}

func (a *app) configProblem() string {
	if n := len(a.settings.Problems); n > 1 {
		return fmt.Sprintf("%s (and %d more; see pimux config)", a.settings.Problems[0], n-1)
	}
	return a.settings.Problems[0]
}

func (a *app) quit(result error) {
	a.result = result
	a.term.Stop()
}

// post runs f on the UI goroutine.
func (a *app) post(f func()) {
	a.term.Post(func() {
		a.stale = true
		f()
	})
}

// background runs work off the UI goroutine, and then done on it.
func background[R any](a *app, work func() (R, error), done func(R, error)) {
	a.term.Go(func() {
		result, err := work()
		a.post(func() { done(result, err) })
	})
}

// call runs a command without holding up the screen.
func call[A, R any](a *app, m api.Method[A, R], args A, done func(R, error)) {
	background(a, func() (result R, err error) {
		err = a.server.Call(a.ctx, m.Name, args, &result)
		return result, err
	}, done)
}

// request runs a command whose success the fleet will show.
func request[A, R any](a *app, m api.Method[A, R], args A) {
	call(a, m, args, func(_ R, err error) {
		if err != nil {
			a.warn("%v", err)
		}
	})
}
