package server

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
	"pimux/teams/graph"
)

// Hooks are the user's shell commands for events.
type Hooks struct {
	Finish, NeedsYou string
	Timeout          time.Duration
}

// hookGrace is how long a server that is told to stop lets hooks go on.
const hookGrace = 3 * time.Second

// observed is a session as hooks and metrics last saw it.
type observed struct {
	running bool
	feed    int
	usage   sessions.Usage
	needs   map[string]graph.Pause // by task
}

func observedOf(state *sessions.State) observed {
	return observed{running: state.Running(), feed: state.FeedLen(), usage: state.Usage()}
}

// observe follows each commit. It compares with the last one, so each event counts once.
func (s *Server) observe(sess *session) {
	if sess == s.outside {
		return
	}
	was, now := sess.observed, observedOf(sess.State)
	s.count(sess, was, now)
	var needy []string
	if slices.ContainsFunc(sess.Graph.Tasks(), func(t *graph.Task) bool { return t.Status == graph.NeedsInput || len(t.Holds) > 0 }) {
		now.needs = map[string]graph.Pause{}
		for _, t := range sess.View(sessions.Brief).Tasks {
			if t.Status != graph.NeedsInput {
				continue
			}
			if now.needs[t.ID] = t.Progress.Pause; was.needs[t.ID] != t.Progress.Pause {
				needy = append(needy, t.ID)
			}
		}
	}
	if sess.observed = now; len(needy) > 0 {
		s.startHook(sess, "needs_you", needy, needsYouHook)
	}
	if was.running && !now.running {
		s.startHook(sess, "finish", []string{}, func(h Hooks) string { return h.Finish })
		s.scheduledRunEnded(sess)
	}
}

// hookRuns are the hooks under way. They outlast the loop, so that a stop can be reported too.
type hookRuns struct {
	sync.WaitGroup
	ctx context.Context
	end context.CancelFunc
}

// finish waits for the hooks, and ends those that take longer than hookGrace.
func (h *hookRuns) finish() {
	if h.end != nil {
		defer time.AfterFunc(hookGrace, h.end).Stop()
		h.Wait()
	}
}

// A hookEvent is what a hook reads from its standard input.
type hookEvent struct {
	Event   string   `json:"event"`
	Project string   `json:"project"`
	Tasks   []string `json:"tasks"`
	// Session is left out for a lead or a schedule, which Need then describes.
	Session sessions.View `json:"session,omitzero"`
	Need    api.Need      `json:"need,omitzero"`
}

func needsYouHook(h Hooks) string { return h.NeedsYou }

func (s *Server) startHook(sess *session, name string, tasks []string, pick func(Hooks) string) {
	s.runHook(hookEvent{Event: name, Project: s.project.Root, Tasks: tasks, Session: s.view(sess, sessions.Brief)}, sess.launch.env, pick)
}

func (s *Server) startNeedHook(need api.Need, env []string) {
	s.runHook(hookEvent{Event: "needs_you", Project: s.project.Root, Tasks: []string{}, Need: need}, api.CleanEnv(env), needsYouHook)
}

func (s *Server) startSilenceHook(a *agent) {
	switch role := a.role.(type) {
	case *member:
		if t := role.sess.Graph.Active(role.name); t != nil {
			s.startHook(role.sess, "needs_you", []string{t.ID}, needsYouHook)
		}
	case *lead:
		s.startNeedHook(api.Need{Who: role.name, Reason: "silent since " + time.UnixMilli(a.report.Active).Format("15:04")}, a.env)
	}
}

func (s *Server) runHook(event hookEvent, env []string, pick func(Hooks) string) {
	name := event.Event
	if len(env) == 0 { // as for a schedule, or a session that was found open after a crash
		env = api.CleanEnv(os.Environ())
	}
	if s.hooks.ctx == nil {
		s.hooks.ctx, s.hooks.end = context.WithCancel(context.Background())
	}
	s.chores++
	s.hooks.Go(func() {
		var err error
		// Read now, so that a hook whose trust has lapsed during the session does not run.
		if hooks := s.loadSettings().Hooks; pick(hooks) != "" {
			s.keys.Learn(env)
			if err = event.run(s.hooks.ctx, pick(hooks), commandShell{event.Project, slices.Clone(env), s.keys}, hooks.Timeout); err != nil {
				slog.Warn("hook", "event", name, "session", event.Session.ID, "error", err)
			}
		}
		s.post(func() {
			s.chores--
			if sess := s.held(event.Session.ID); err != nil && sess != nil && sess.Closed == "" {
				sess.Note(sessions.EventWarning, sessions.Engine, fmt.Sprintf("hooks.%s failed: %v; its output is in %s", name, err, s.project.Log()))
				_ = s.commit(sess) // the session shows the problem
			}
		})
	})
}

// run gives the facts in the environment and on standard input. The command line is the user's alone.
func (e hookEvent) run(ctx context.Context, command string, shell commandShell, limit time.Duration) error {
	input, err := json.Marshal(e)
	if err != nil {
		return err
	}
	v, task := e.Session, &sessions.TaskView{}
	if len(e.Tasks) > 0 {
		task = v.Task(e.Tasks[0])
	}
	reason := cmp.Or(e.Need.Reason, task.Reason)
	if task.Status == graph.Running { // its member is silent
		reason = v.Doing(task)
	}
	for name, value := range map[string]string{
		"EVENT": e.Event, "SESSION": v.ID, "TEAM": v.Team, "GOAL": v.Goal, "STATUS": string(v.Status), "COST": fmt.Sprintf("%.4f", v.Usage.Cost),
		"TASK": task.ID, "MEMBER": cmp.Or(e.Need.Who, task.Member), "REASON": reason,
	} {
		shell.env = append(shell.env, "PIMUX_"+name+"="+sessions.OneLine(sessions.Clip(value, 1000)))
	}
	return shell.run(ctx, limit, bytes.NewReader(append(input, '\n')), os.Stderr, "/bin/sh", "-c", command)
}
