package server

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"time"

	"pimux/panes"
	"pimux/sessions"
	"pimux/sessions/api"
	"pimux/teams"
	"pimux/teams/catalog"
	"pimux/teams/format"
	"pimux/teams/graph"
)

const (
	defaultScriptLimit = 30 * time.Minute
	// scriptConcurrency is how many of a script's calls run at once.
	scriptConcurrency = 4
)

// scripted makes the blueprint of a run whose workflow is a script, and reports whether it is one.
func (s *Server) scripted(args api.RunArgs) (b blueprint, isScript bool, err error) {
	path, project, err := catalog.FindScript(s.project.Root, args.Workflow)
	switch {
	case err != nil:
		return b, true, api.BadInput(err)
	case path == "" && (args.Args != "" || args.Limit != 0):
		return b, true, api.Errorf(api.CodeInput, "--args and --limit are for a workflow that is a script")
	case path == "":
		return b, false, nil
	case args.Single || args.Worktree:
		return b, true, api.Errorf(api.CodeInput, "a script chooses its agents and their worktrees itself")
	}
	if args.Args != "" {
		if err := format.DecodeJSON("--args", []byte(args.Args), new(any), false); err != nil {
			return b, true, api.BadInput(err)
		}
	}
	b.Team = &teams.Team{Name: "script"}
	if args.Team != "" {
		if b.Team, err = catalog.Load(s.project.Root, args.Team); err != nil {
			return b, true, api.BadInput(err)
		}
	}
	script := &sessions.Script{Path: path, Project: project, Args: string(args.Args), Seconds: cmp.Or(time.Duration(args.Limit), defaultScriptLimit).Seconds()}
	if _, err := s.trustedCode(script, s.loadSettings()); err != nil {
		return b, true, err
	}
	b.Workflow, b.Concurrency, b.goal, b.options, b.background = args.Workflow, scriptConcurrency, args.Goal, args.Options, args.Detach
	b.fill = func(state *sessions.State, _ *teams.Team) error {
		state.Rules.Script = script
		return state.AddScript()
	}
	return b, true, nil
}

// trustedCode returns the files that a project's script may load, as they were when they were checked.
func (s *Server) trustedCode(script *sessions.Script, settings Settings) (map[string]string, error) {
	if !script.Project {
		return nil, nil
	}
	all, err := catalog.ProjectScripts(s.project.Root)
	trusted := map[string]string{}
	for path, content := range all {
		if settings.Trusted(path, content) {
			trusted[path] = string(content)
		}
	}
	if _, ok := trusted[script.Path]; err == nil && !ok {
		err = untrusted(script.Path)
	}
	return trusted, err
}

func untrusted(path string) error {
	return fmt.Errorf("%s is a program that came with the project, and is not trusted as it is now: "+
		"the user must read it, and then run `pimux trust`", path)
}

// A runner is the member whose pane runs the session's script under Node.
type runner struct {
	*member
	trusted map[string]string
}

// reconcileScript is reconcile for the script's own task.
func (m *member) reconcileScript(t *graph.Task) {
	switch {
	case m.alive && m.run != m.currentRun():
		m.stop()
	case m.alive || m.sess.sweeps > 0:
	case m.litter:
		m.litter = false
		m.server.sweep(m.sess, m.name)
	case t.Status.Active():
		if err := m.startScript(); err != nil {
			m.sess.EndScript("", err.Error(), time.Now())
		}
	default:
		m.cancelTimer()
	}
}

func (m *member) startScript() error {
	s, sess, script := m.server, m.sess, m.sess.Rules.Script
	trusted, err := s.trustedCode(script, s.settings)
	if err != nil {
		return err
	}
	m.role = &runner{m, trusted}
	if err := s.spawn(&m.agent, sess.launch.pi.Script(), sess.launch.env, s.project.Root, s.project.Mark(sess.ID, m.name)); err != nil {
		return fmt.Errorf("a script needs Node: %w", err)
	}
	m.run, m.litter, m.report.Activity = m.currentRun(), true, ""
	m.limitScript(time.Duration(script.Seconds*float64(time.Second)), sess.Graph.Get(sessions.ScriptID).Elapsed(time.Now()))
	return nil
}

// limitScript ends the script once it has run for limit since its task's time was start. Time in
// which the session is paused does not count.
func (m *member) limitScript(limit, start time.Duration) {
	left := limit - (m.sess.Graph.Get(sessions.ScriptID).Elapsed(time.Now()) - start)
	if m.cancelTimer(); left > 0 {
		m.schedule(planRetire, max(left, 100*time.Millisecond), func() { m.limitScript(limit, start) })
	} else if m.onTask() {
		m.sess.EndScript("", fmt.Sprintf("the script passed its time limit of %s; a resume goes on from its finished calls", limit), time.Now())
		m.sess.dirty = true
	}
}

func (r *runner) exited(exit panes.Exit) {
	if r.sess.dirty = true; r.onTask() && !r.ending {
		r.sess.EndScript("", fmt.Sprintf("the script's Node ended (%s): %s", exit, r.lastWords(r.server.keys)), time.Now())
	}
	r.endRun()
}

// onScript makes the handler, on the loop, of a call of a script that is running.
func onScript[R any](s *Server, m api.Method[api.ScriptCall, R], run func(*runner, api.ScriptCall) (R, error)) handler {
	return onLoop(s, m, func(_ caller, call api.ScriptCall) (result R, err error) {
		r, err := s.runner(call.Token)
		if err == nil {
			result, err = run(r, call)
		}
		if err != nil {
			return result, err
		}
		return result, s.commit(r.sess)
	})
}

func (s *Server) runner(token string) (*runner, error) {
	if a := s.agents[token]; a != nil {
		if r, ok := a.role.(*runner); ok && r.onTask() {
			return r, nil
		}
	}
	return nil, errors.New("the script has been stopped")
}

func (r *runner) load(api.ScriptCall) (api.ScriptSetup, error) {
	sess, script := r.sess, r.sess.Rules.Script
	_, err := os.Stat(script.Path)
	return api.ScriptSetup{
		Path: script.Path, Dir: r.server.project.Root, RunID: sess.ID, Goal: sess.Goal, Args: json.RawMessage(script.Args),
		Tokens: sess.Rules.Budget.Tokens, Trusted: r.trusted, Packages: r.server.settings.TrustedPackages(r.server.project.Root),
	}, err
}

func (r *runner) log(call api.ScriptCall) (api.None, error) {
	if call.Phase {
		r.report.Activity = sessions.Clip(sessions.OneLine(call.Text), 200)
		r.note(sessions.EventPhase, call.Text)
	} else {
		r.note(sessions.EventLog, call.Text)
	}
	return api.None{}, nil
}

func (r *runner) mail(call api.ScriptCall) (string, error) {
	return r.sess.Mail(call.Nth, call.To, call.Text, time.Now())
}

func (r *runner) end(call api.ScriptCall) (api.None, error) {
	r.sess.EndScript(call.Text, call.Error, time.Now())
	return api.None{}, nil
}
