package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"pimux/sessions"
	"pimux/sessions/api"
	"pimux/teams"
	"pimux/teams/graph"
)

// decide changes a session. What its rules do not refuse outright is the caller's mistake.
func (s *Server) decide(ctx context.Context, from caller, id string, change func(*session) error) (sessions.View, error) {
	return s.reopen(ctx, from, id, func(sess *session) error {
		err := change(sess)
		if _, refused := errors.AsType[sessions.Refusal](err); refused {
			return err
		}
		return api.BadInput(err)
	})
}

func (s *Server) approve(ctx context.Context, from caller, args api.DecisionArgs) (sessions.View, error) {
	return s.decide(ctx, from, args.Session, func(sess *session) error { return sess.Approve(args.Task, time.Now()) })
}

func (s *Server) reject(ctx context.Context, from caller, args api.DecisionArgs) (sessions.View, error) {
	return s.decide(ctx, from, args.Session, func(sess *session) error { return sess.Reject(args.Task, time.Now()) })
}

func (s *Server) raise(ctx context.Context, from caller, args api.RaiseArgs) (sessions.View, error) {
	budget, err := args.Budget()
	if err != nil {
		return sessions.View{}, err
	}
	return s.reopen(ctx, from, args.Session, func(sess *session) error { return sess.Raise(budget, time.Now()) })
}

func (s *Server) onTask(ctx context.Context, from caller, args api.TaskArgs, change func(*session, *graph.Task) error) (sessions.View, error) {
	return s.decide(ctx, from, args.Session, func(sess *session) error {
		t, err := sess.FindTask(args.Task)
		if err != nil {
			return err
		}
		return change(sess, t)
	})
}

func (s *Server) editTask(ctx context.Context, from caller, args api.TaskEditArgs) (sessions.View, error) {
	if args.Text == "" && args.DependsOn == nil {
		return sessions.View{}, api.Errorf(api.CodeInput, "give the new text, or the new dependencies with --after")
	}
	deps := slices.DeleteFunc(args.DependsOn, func(id string) bool { return id == "none" })
	return s.onTask(ctx, from, args.TaskArgs, func(sess *session, t *graph.Task) error {
		return sess.Amend(t, args.Text, deps, from.who == api.Person)
	})
}

func (s *Server) splitTask(ctx context.Context, from caller, args api.TaskSplitArgs) (sessions.View, error) {
	return s.onTask(ctx, from, args.TaskArgs, func(sess *session, t *graph.Task) error {
		return sess.Split(t, args.Parts, from.who == api.Person)
	})
}

func (s *Server) blockTask(ctx context.Context, from caller, args api.TaskArgs) (sessions.View, error) {
	return s.onTask(ctx, from, args, func(sess *session, t *graph.Task) error { return sess.Block(t, time.Now()) })
}

func (s *Server) resetTask(ctx context.Context, from caller, args api.TaskArgs) (sessions.View, error) {
	return s.onTask(ctx, from, args, func(sess *session, t *graph.Task) error {
		if err := sess.takesWork(); err != nil {
			return err
		}
		return sess.Reset(t, from.who == api.Person, time.Now())
	})
}

// takesWork says why a session that has ended cannot get more to do, or returns nil.
func (sess *session) takesWork() error {
	if err := sess.reusable(); err != nil && !sess.Running() {
		return sessions.Refusal{Why: err}
	}
	return nil
}

func (s *Server) addTask(ctx context.Context, from caller, args api.TaskAddArgs) (sessions.View, error) {
	return s.decide(ctx, from, args.Session, func(sess *session) error {
		if err := sess.takesWork(); err != nil {
			return err
		}
		deps, err := sess.FindIDs(args.DependsOn)
		if err != nil {
			return err
		}
		batch, err := s.admitSteps(sess, "", []teams.Step{{Role: args.Role, Task: args.Text, DependsOn: deps, Risks: args.Risks}})
		if err != nil {
			return err
		}
		return sess.AddTask(batch, from.who == api.Person)
	})
}

// recast is the casting of a session that exists: its team as the files are now, or, if it has none,
// its members.
func (s *Server) recast(sess *session) (casting, error) {
	team, err := &teams.Team{Name: sess.Team, Members: sess.Roles()}, error(nil)
	if !sess.Rules.AdHoc {
		team, err = teams.Reload(s.project.Root, sess.Team, team.Members)
	}
	return s.casting(sess.Owner, team, sess.Rules.Model), err
}

// admitSteps checks steps that are to join a session. planner is the task that they come from, if any.
func (s *Server) admitSteps(sess *session, planner string, steps []teams.Step) (sessions.Batch, error) {
	c, err := s.recast(sess)
	if err != nil {
		return sessions.Batch{}, err
	}
	c.team = c.cast(sess.State)
	if steps, err = teams.CheckSteps(c.root, c.team, steps, sess.Taken(planner)); err != nil {
		return sessions.Batch{}, err
	}
	return c.batch(sess.State, steps)
}

func (s *Server) draft(m *member, steps []teams.Step) error {
	t := m.sess.Graph.Active(m.name)
	if t == nil {
		return sessions.ErrNoTask
	}
	batch, err := s.admitSteps(m.sess, t.ID, steps)
	if err != nil {
		return err
	}
	return m.sess.Draft(m.name, batch)
}

func (s *Server) planTasks(from caller, args api.PlanTasksArgs) (api.Reply, error) {
	m := from.tool.member
	if err := s.draft(m, args.Tasks); err != nil {
		return api.Reply{}, err
	}
	return api.Reply{Text: fmt.Sprintf("The plan has %d tasks. Call team_finish to hand it in.", len(args.Tasks))}, s.commit(m.sess)
}

// readPlan looks for a plan in what a planner wrote, as planner prompts for other tools have it do.
// It returns what to tell a planner that has no valid one.
func (m *member) readPlan(t *graph.Task, lastText string) (feedback string) {
	report := cmp.Or(t.Progress.Report, &graph.Report{})
	if !t.Plans || t.Planned || m.sess.Drafted(t.ID) || report.Blocked {
		return ""
	}
	for _, text := range []string{report.Handoff, report.Summary, lastText} {
		steps, err := teams.ParsePlan(text)
		if errors.Is(err, teams.ErrNoPlan) {
			continue
		}
		if err == nil {
			err = m.server.draft(m, steps)
		}
		if err == nil && t.Progress.Report == nil {
			err = m.sess.Finish(m.name, graph.Report{Summary: fmt.Sprintf("Planned %d tasks.", len(steps)), Handoff: sessions.Clip(text, sessions.MaxText/2)})
		}
		if err != nil {
			return "Your plan is not valid: " + err.Error()
		}
		return ""
	}
	return "You have not submitted a plan. Give it with team_plan."
}

func (s *Server) exhausted(_ context.Context, from caller, _ api.None) (api.DeadLetters, error) {
	var live []sessions.View
	if err := s.do(func() error { live = s.views(sessions.Brief); return nil }); err != nil {
		return nil, err
	}
	views, err := s.store.List(live)
	letters := api.DeadLetters{}
	for _, v := range views {
		for _, t := range v.Tasks {
			if t.Exhausted && from.mayUse(v.ID, v.Owner) == nil {
				letters = append(letters, api.DeadLetter{Session: v.ID, Task: t.ID, Error: t.Error})
			}
		}
	}
	return letters, err
}
