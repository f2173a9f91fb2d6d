package server

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"pimux/sessions"
	"pimux/sessions/api"
	"pimux/teams/graph"
)

func (s *Server) cancel(ctx context.Context, from caller, args api.SessionArgs) (sessions.View, error) {
	var sess *session
	err := s.do(func() (err error) {
		if sess, err = s.findWritable(from, args.Session); err != nil {
			return err
		}
		if !sess.Running() {
			return fmt.Errorf("session %s is not running: it is %s", sess.ID, sess.Graph.Status())
		}
		sess.Stop(graph.Cancelled, "cancelled by "+from.name(), time.Now())
		return s.commit(sess)
	})
	if err == nil {
		err = s.endProcesses(ctx, sess)
	}
	if err != nil {
		return sessions.View{}, err
	}
	out, err := s.outcome(ctx, from, sess, false, 0)
	return out.View, err
}

func (from caller) name() string {
	if from.who != api.Person {
		return "the lead"
	}
	return "the user"
}

// endProcesses returns once nothing that a stopped session started is running, or the session has
// been set going again. It does not give up when the caller does.
func (s *Server) endProcesses(ctx context.Context, sess *session) error {
	swept := false
	return s.await(context.WithoutCancel(ctx), func() (bool, error) {
		if sess.Running() {
			return true, nil
		}
		for _, m := range sess.members {
			m.stop()
		}
		if sess.quiet() && !swept {
			swept = true
			s.sweep(sess)
		}
		return sess.quiet(), nil
	})
}

func (s *Server) resume(ctx context.Context, from caller, args api.SessionArgs) (sessions.View, error) {
	lost := s.losses(ctx, from, args.Session)
	return s.reopen(ctx, from, args.Session, func(sess *session) error {
		err := sess.Resume(time.Now())
		sess.NoteLosses(lost)
		return err
	})
}

func (s *Server) retry(ctx context.Context, from caller, args api.RetryArgs) (sessions.View, error) {
	lost := s.losses(ctx, from, args.Session)
	return s.decide(ctx, from, args.Session, func(sess *session) error {
		t, err := sess.FindRetry(args.Task)
		if err != nil {
			return err
		}
		err = sess.Retry(t, args.Model, time.Now())
		sess.NoteLosses(lost)
		return err
	})
}

func (s *Server) reopen(ctx context.Context, from caller, id string, change func(*session) error) (view sessions.View, err error) {
	err = s.withPi(ctx, from, func(with launch) error {
		sess, err := s.findWritable(from, id)
		if err != nil {
			return err
		}
		if err := change(sess); err != nil {
			return err
		}
		err = s.setGoing(sess, from, with)
		view = s.view(sess, sessions.Full)
		return err
	})
	return view, err
}

func (s *Server) extend(ctx context.Context, from caller, args api.ContinueArgs) (api.Outcome, error) {
	var sess *session
	err := s.withPi(ctx, from, func(with launch) (err error) {
		if sess, err = s.findWritable(from, args.Session); err != nil {
			return err
		}
		if err := sess.reusable(); err != nil {
			return err
		}
		c, err := s.recast(sess)
		if err != nil {
			return api.BadInput(err)
		}
		if err := sess.Assign(c.cast(sess.State), cmp.Or(args.Goal, sess.Goal), args.Assignments); err != nil {
			return api.BadInput(err)
		}
		return s.setGoing(sess, from, with)
	})
	if err != nil {
		return api.Outcome{}, err
	}
	return s.outcome(ctx, from, sess, from.tool != nil && !args.Background, 0)
}

// withPi runs op on the loop with what it needs to start Pi.
func (s *Server) withPi(ctx context.Context, from caller, op func(launch) error) error {
	with, err := s.prepare(ctx, from)
	if err == nil {
		err = s.leadKnown(ctx)
	}
	if err != nil {
		return err
	}
	return s.do(func() error { return op(with) })
}

// setGoing commits a change that gives a session work to do.
func (s *Server) setGoing(sess *session, from caller, with launch) error {
	sess.launch, sess.collected = with, false
	sess.Wake = sess.Wake || from.wake
	if from.who != api.Person {
		sess.Account = cmp.Or(s.accountOf(from), sess.Account)
	}
	s.attendSession(sess, from)
	return s.commit(sess)
}
