package server

import (
	"context"
	"errors"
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
	return s.reopen(ctx, from, args.Session, func(sess *session) error {
		if sess.Unattended != "" && !from.inPerson() {
			return errors.New("the session waits for a person's word: type a prompt to the lead, or run this outside Pi")
		}
		return sess.Raise(args.Budget(), time.Now())
	})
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
