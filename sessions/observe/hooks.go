// Package observe tells the world outside of what a server's transactions have done: the user's hooks, and metrics.
package observe

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"sync"
	"time"

	"pimux/sessions"
	"pimux/sessions/api"
	"pimux/sessions/host"
	"pimux/sessions/secret"
	"pimux/sessions/server"
	"pimux/sessions/view"
	"pimux/teams/graph"
)

// hookGrace is how long a server that is told to stop lets hooks go on.
const hookGrace = 3 * time.Second

// The events that have a hook.
const (
	needsYou = "needs_you"
	finish   = "finish"
)

// Hooks run the user's shell commands for events. They outlast the loop, so that a stop can be reported too.
type Hooks struct {
	keys     *secret.Keys
	settings func() server.Settings
	running  sync.WaitGroup
	ctx      context.Context
	end      context.CancelFunc
}

// NewHooks returns Hooks that read the settings for each event, so that a hook whose trust has lapsed does not run.
func NewHooks(keys *secret.Keys, settings func() server.Settings) *Hooks {
	h := &Hooks{keys: keys, settings: settings}
	h.ctx, h.end = context.WithCancel(context.Background())
	return h
}

// A hookEvent is what a hook reads from its standard input.
type hookEvent struct {
	Event   string   `json:"event"`
	Project string   `json:"project"`
	Tasks   []string `json:"tasks"`
	// Session is left out for a lead or a schedule, which Need then describes.
	Session view.Session `json:"session,omitzero"`
	Need    api.Need     `json:"need,omitzero"`
}

// Observe is a server.Observer.
func (h *Hooks) Observe(tx *server.Tx, commit server.Commit) {
	for _, change := range commit.Sessions {
		if len(change.Needy) > 0 {
			h.start(tx, hookEvent{Event: needsYou, Tasks: change.Needy, Session: tx.View(change.Session, view.Brief)}, change.Launcher.Env)
		}
		if change.Ended {
			h.start(tx, hookEvent{Event: finish, Tasks: []string{}, Session: tx.View(change.Session, view.Brief)}, change.Launcher.Env)
		}
	}
	for _, need := range commit.Needs {
		h.NeedsYou(tx, need.Need, api.CleanEnv(need.Env))
	}
}

// NeedsYou runs the hook for something outside the sessions.
func (h *Hooks) NeedsYou(tx *server.Tx, need api.Need, env []string) {
	h.start(tx, hookEvent{Event: needsYou, Tasks: []string{}, Need: need}, env)
}

// Finish waits for the hooks, and ends those that take longer than hookGrace.
func (h *Hooks) Finish() {
	defer time.AfterFunc(hookGrace, h.end).Stop()
	h.running.Wait()
}

func (h *Hooks) start(tx *server.Tx, event hookEvent, env []string) {
	project := tx.Project()
	event.Project = project.Root
	if len(env) == 0 { // as for a schedule, or a session that was found open after a crash
		env = api.CleanEnv(os.Environ())
	}
	h.running.Add(1)
	tx.Go(func(context.Context) func(*server.Tx) {
		defer h.running.Done()
		err := h.run(event, env)
		if err == nil {
			return nil
		}
		slog.Warn("hook", "event", event.Event, "session", event.Session.ID, "error", err)
		return func(tx *server.Tx) {
			if sess := tx.Session(event.Session.ID); sess != nil && sess.Closed == "" {
				sess.Note(sessions.EventWarning, sessions.Engine, fmt.Sprintf("hooks.%s failed: %v; its output is in %s", event.Event, err, project.Log()))
			}
		}
	})
}

// run gives the facts in the environment and on standard input. The command line is the user's alone.
func (h *Hooks) run(event hookEvent, env []string) error {
	hooks := h.settings().Hooks
	command := map[string]string{needsYou: hooks.NeedsYou, finish: hooks.Finish}[event.Event]
	if command == "" {
		return nil
	}
	input, err := json.Marshal(event)
	if err != nil {
		return err
	}
	h.keys.Learn(env)
	log := h.keys.Writer(os.Stderr)
	defer log.Close()
	return host.Local.Run(h.ctx, host.Command{
		Argv: []string{"/bin/sh", "-c", command}, Dir: event.Project, Env: slices.Concat(env, event.variables()),
		Stdin: bytes.NewReader(append(input, '\n')), Stdout: log, Stderr: log, Limit: hooks.Timeout,
	})
}

func (e hookEvent) variables() (env []string) {
	v, task := e.Session, &view.Task{}
	if len(e.Tasks) > 0 {
		task = v.Task(e.Tasks[0])
	}
	reason := cmp.Or(e.Need.Reason, task.Reason)
	if task.Status == graph.Running { // its member is silent
		reason = v.Doing(task)
	}
	for name, value := range map[string]string{
		"EVENT": e.Event, "SESSION": v.ID, "TEAM": v.Team, "GOAL": v.Goal, "STATUS": string(v.Status), "COST": fmt.Sprintf("%.4f", v.Usage.Cost),
		"NOTIONAL_COST": fmt.Sprintf("%.4f", v.Usage.Notional),
		"TASK":          task.ID, "MEMBER": cmp.Or(e.Need.Who, task.Member), "REASON": reason,
	} {
		env = append(env, "PIMUX_"+name+"="+sessions.OneLine(sessions.Clip(value, 1000)))
	}
	return env
}
