package ui

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gdamore/tcell/v2"

	"pimux/keymap"
	"pimux/panes"
	"pimux/panes/input"
	"pimux/panes/vt"
	"pimux/sessions"
	"pimux/sessions/api"
	"pimux/sessions/view"
	"pimux/teams/graph"
	"pimux/themes"
	"pimux/ui/base"
	"pimux/ui/fleet"
	"pimux/ui/term"
)

var noon = time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)

// A stage runs the app on a simulated screen, and stands in for the server and the terminal.
// Background work runs in order, when the stage settles.
type stage struct {
	t      testing.TB
	app    *app
	source *fleet.Source
	sim    *term.Sim

	queue, timers []func()
	calls         []string
	refuse        error
	// answers are by command, and those of diff by "diff MEMBER". Without one, status answers from the fleet and is not recorded.
	answers map[string]any
	screens map[string]*panes.Screen
	view    panes.View
	written map[string]string
	title   string
	alerts  []string
	copied  []string
}

func newStage(t testing.TB, w, h int, teams ...view.Session) *stage {
	s := &stage{t: t, sim: term.NewSim(w, h), screens: map[string]*panes.Screen{}, written: map[string]string{}, answers: map[string]any{}}
	s.start(s, fleetOf(teams...))
	s.app.env.Now = func() time.Time { return noon }
	s.app.env.After = func(_ time.Duration, f func()) { s.timers = append(s.timers, f) }
	s.screen()
	return s
}

// surroundings are all that an app talks to.
type surroundings interface {
	terminal
	fleet.Server
	fleet.Panes
}

func (s *stage) start(with surroundings, state api.Fleet) {
	settings := Settings{Keys: keymap.Default(), Theme: themes.Default(), SidebarWidth: 28, Mouse: true, Bell: true, Desktop: true}
	env := base.New(with, settings.Theme, settings.Keys)
	env.App.SetScreen(s.sim)
	s.source = fleet.NewSource(s.t.Context(), env, with)
	s.source.Name, s.source.Panes, s.source.State = "shop-api", with, state
	local := func(_ context.Context, words []string) (string, error) { return fmt.Sprintf("ran %q", words), s.refuse }
	s.app = newApp(env, with, settings, local, s.source)
}

func fleetOf(teams ...view.Session) api.Fleet {
	return api.Fleet{Panes: []api.Pane{{Pane: api.LeadPane, PID: 1, Name: "lead"}}, Sessions: teams}
}

// teamOf makes a session from tasks written as "name status dependency...".
func teamOf(tasks ...string) view.Session {
	v := view.Session{ID: "7f3a9c", Team: "development", Goal: "Add discount codes", Status: graph.Running}
	for _, text := range tasks {
		words := strings.Fields(text)
		name := words[0]
		task := view.Task{ID: name, Member: name, Status: graph.Status(words[1]), DependsOn: words[2:]}
		member := view.Member{Name: name, Task: name}
		if task.Status == graph.Waiting {
			task.WaitsFor = words[2:]
		} else {
			task.Runs = []graph.Run{{Start: noon.Add(-41 * time.Second)}}
			member.Usage, member.Pane, member.PID = sessions.Usage{Tokens: 12000, Cost: 0.21}, v.ID+"/"+name, 1
			v.Usage.Tokens, v.Usage.Cost = v.Usage.Tokens+12000, v.Usage.Cost+0.21
		}
		if task.Status == graph.Running {
			member.Activity, member.Context = "edit parser.go", 41
		}
		v.Tasks, v.Members = append(v.Tasks, task), append(v.Members, member)
	}
	return v
}

func development() view.Session {
	return teamOf("architect completed", "tester running architect", "implementer running architect", "reviewer waiting tester implementer")
}

// output gives a pane the screen that a program's output makes, at the size of a pane shown alone.
func (s *stage) output(pane, text string) {
	emulator := vt.New(s.view.Default.Cols, s.view.Default.Rows)
	emulator.Write([]byte(text))
	s.screens[pane] = &panes.Screen{Screen: emulator.Screen()}
}

// press gives the app each piece of raw input in turn, and returns the screen.
func (s *stage) press(raw ...string) string {
	for _, piece := range raw {
		s.hasten(piece)
		s.screen()
	}
	return s.screen()
}

// hasten gives the app input before any background work is done.
func (s *stage) hasten(raw string) {
	for _, ev := range input.Decode(raw) {
		s.app.router.handle(ev)
	}
}

func (s *stage) update(state api.Fleet) string {
	s.app.env.Post(func() { s.app.update(s.source, state) })
	return s.screen()
}

// wait lets the timers that are set run out.
func (s *stage) wait() {
	for _, f := range s.timers {
		s.app.env.Post(f)
	}
	s.timers = nil
}

func (s *stage) screen() string {
	for {
		for ; len(s.queue) > 0; s.queue = s.queue[1:] {
			s.queue[0]()
		}
		s.app.env.App.ForceDraw()
		if len(s.queue) == 0 {
			return s.sim.Text()
		}
	}
}

// shows checks that the screen has each text, and lacks each that starts with "!".
func (s *stage) shows(texts ...string) {
	s.t.Helper()
	screen := s.screen()
	for _, text := range texts {
		if text, lacks := strings.CutPrefix(text, "!"); strings.Contains(screen, text) == lacks {
			s.t.Errorf("%q on the screen: %v\n%s", text, lacks, screen)
		}
	}
}

// called checks and forgets the commands that were run.
func (s *stage) called(want ...string) {
	s.t.Helper()
	if got := strings.Join(s.calls, "\n"); got != strings.Join(want, "\n") {
		s.t.Errorf("called:\n%s\nwant:\n%s", got, strings.Join(want, "\n"))
	}
	s.calls = nil
}

func (s *stage) Call(_ context.Context, name string, args, result any) error {
	if name == api.SessionsResolve.Name {
		return s.resolve(args.(api.SessionArgs).Session)
	}
	if listing, ok := result.(*api.Listing); ok && s.answers[name] == nil {
		for _, v := range s.source.State.Sessions {
			v.Tasks = slices.Clone(v.Tasks)
			for i := range v.Tasks {
				v.Tasks[i].Text = "the text of " + v.Tasks[i].ID
			}
			*listing = append(*listing, v)
		}
		return nil
	}
	data, err := json.Marshal(args)
	if err != nil {
		return err
	}
	s.calls = append(s.calls, fmt.Sprintf("%s %s", name, data))
	if s.refuse != nil {
		return s.refuse
	}
	if diff, ok := args.(api.DiffArgs); ok {
		name += " " + diff.Member
	}
	if data, err = json.Marshal(s.answers[name]); err != nil {
		return err
	}
	return json.Unmarshal(data, result)
}

// resolve knows one stored session.
func (*stage) resolve(prefix string) error {
	stored := "beefed00"
	if !strings.HasPrefix(stored, prefix) {
		return fmt.Errorf("there is no session %s", prefix)
	}
	return nil
}

func (s *stage) Snapshot(_ context.Context, id string) (*panes.Screen, error) {
	if s.screens[id] == nil {
		return nil, fmt.Errorf("there is no pane %s", id)
	}
	return s.screens[id], nil
}

func (s *stage) SetView(v panes.View)           { s.view = v }
func (s *stage) Write(id string, p []byte)      { s.written[id] += string(p) }
func (s *stage) Screen(id string) *panes.Screen { return s.screens[id] }
func (s *stage) Post(f func())                  { s.queue = append(s.queue, f) }
func (s *stage) Go(f func())                    { s.queue = append(s.queue, f) }
func (s *stage) SetTitle(title string)          { s.title = title }
func (s *stage) Bell()                          { s.alerts = append(s.alerts, "bell") }
func (s *stage) Notify(_, body string)          { s.alerts = append(s.alerts, body) }
func (s *stage) Copy(text string)               { s.copied = append(s.copied, text) }
func (*stage) Events() []panes.Event            { return nil }
func (*stage) SetColors(vt.Colors)              {}
func (*stage) Claim()                           {}
func (*stage) SetBase(tcell.Style)              {}
func (*stage) SetMouse(vt.MouseTracking)        {}
func (*stage) Stop()                            {}
func (*stage) SkipDraw()                        {}
func (*stage) Repaint()                         {}
func (*stage) SetKeypad(bool)                   {}
