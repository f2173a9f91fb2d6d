package server

import (
	"context"
	"crypto/rand"
	"slices"
	"strings"
	"time"

	"pimux/panes"
	"pimux/sessions"
	"pimux/sessions/api"
	"pimux/sessions/pi"
	"pimux/sessions/reserve"
	"pimux/sessions/secret"
)

// A launch is what is needed to start a Pi for a caller.
type launch struct {
	pi  pi.Launcher
	env []string
}

// prepare finds the caller's Pi and reads the settings again. It runs beside the loop.
func (s *Server) prepare(ctx context.Context, from caller) (launch, error) {
	settings, env := s.loadSettings(), api.CleanEnv(from.Env)
	s.keys.Learn(env)
	launcher, err := pi.Find(ctx, settings.Pi, env, api.RuntimeDir())
	s.post(func() { s.settings = settings })
	return launch{launcher, env}, err
}

// An agent is a Pi in a pane: what the lead and the members have in common.
type agent struct {
	id     string // of the pane
	role   role
	pane   *panes.Pane // nil until it has first started
	alive  bool
	ending bool // pimux has asked it to exit
	link   *conn
	ready  bool // the bridge can take messages
	join   api.Join
	report api.Report // the latest
	env    []string
	branch string
	// edited says that an edit or a write has succeeded since a member's task began.
	edited  bool
	silent  bool
	silence *time.Timer
	// acts counts its calls of tools that can change files, and acting says that this turn has one.
	acts   int
	acting bool
	// audit is how the reserved files of others were before this turn's first shell command.
	audit []*watch
	// owed are the paths of a member's task that somebody else still holds.
	owed []string
}

// A role is what differs between the lead and a member. Its methods run on the loop.
type role interface {
	joined() (api.Setup, error)
	reported(api.Report) (api.Orders, error)
	exited(panes.Exit)
	// label is how others are told of the agent.
	label() string
	place() reserve.Place
	// note adds to the feed.
	note(sessions.EventKind, string)
}

// spawn starts an agent's Pi. mark is the environment entry that finds its processes later.
func (s *Server) spawn(a *agent, argv, env []string, dir, mark string) error {
	token := rand.Text()
	env = append(s.paneEnv(env, a.id), api.EnvSocket+"="+s.project.Socket(), api.EnvToken+"="+token, mark)
	pane, err := s.hub.Start(panes.Spec{ID: a.id, Argv: argv, Env: env, Dir: dir, OnExit: func(exit panes.Exit) {
		go s.post(func() {
			delete(s.agents, token)
			a.alive, a.ready, a.link = false, false, nil
			s.watchSilence(a) // its timer would keep the session in memory
			a.role.exited(exit)
			s.touch()
		})
	}})
	if err != nil {
		return err
	}
	*a = agent{id: a.id, role: a.role, pane: pane, alive: true, env: env, edited: a.edited, owed: a.owed, report: api.Report{Activity: "starting"}}
	s.agents[token] = a
	s.touch()
	return nil
}

func (s *Server) paneEnv(env []string, id string) []string {
	return append(slices.Clone(env), api.EnvPane+"="+s.project.Key()+"/"+id)
}

func (a *agent) stop() {
	if a.alive && !a.ending {
		a.ending, a.ready = true, false
		a.pane.Stop()
	}
}

func (a *agent) poke() {
	if a.ready {
		a.link.poke()
	}
}

// lastWords is the end of what a Pi printed, without a stack's frames. One that fails to start says
// why there, and nowhere else.
func (a *agent) lastWords(keys *secret.Keys) string {
	var lines []string
	for line := range strings.Lines(keys.HideError(a.pane.Text())) {
		frame := strings.HasPrefix(line, "    at ") || strings.Contains(line, ": 0x")
		if words := strings.TrimSpace(line); words != "" && !frame {
			lines = append(lines, sessions.Clip(words, 300))
		}
	}
	lines = lines[max(0, len(lines)-8):]
	if i := slices.IndexFunc(lines, func(line string) bool { return strings.Contains(strings.ToLower(line), "error: ") }); i >= 0 {
		lines = lines[i:] // Node prints source or statistics first
	}
	return strings.Join(lines, "\n")
}

func deliveries(messages []sessions.Message) []api.Delivery {
	all := make([]api.Delivery, len(messages))
	for i, m := range messages {
		all[i] = api.Delivery{ID: m.ID, Kind: m.Kind, From: m.From, Text: m.Wording(), Wake: !m.Quiet}
	}
	return all
}

func quietly(all []api.Delivery) []api.Delivery {
	for i := range all {
		all[i].Wake = false
	}
	return all
}

func getenv(env []string, name string) string {
	for _, entry := range env {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}
