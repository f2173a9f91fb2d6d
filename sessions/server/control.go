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
	"pimux/teams/graph"
)

func (s *Server) steer(ctx context.Context, from caller, args api.SteerArgs) (receipt api.Receipt, err error) {
	var sess *session
	with, noPi := s.prepare(ctx, from)
	err = s.do(func() (err error) {
		if sess, err = s.findWritable(from, args.Session); err != nil {
			return err
		}
		st := sessions.Steering{From: sessions.Person, To: args.Member, Text: args.Message, Later: args.Later && !args.Interrupt, Reusable: sess.reusable()}
		if from.who != api.Person {
			st.From = sessions.Lead
		}
		if !sess.Running() {
			sess.launch, st.Reusable = with, cmp.Or(st.Reusable, noPi)
		}
		if receipt.Messages, receipt.Note, err = sess.Steer(st, time.Now()); errors.Is(err, st.Reusable) && err != nil {
			return err
		} else if err != nil {
			return api.BadInput(err)
		}
		for _, sent := range receipt.Messages {
			if m := sess.members[sent.To]; args.Interrupt && m != nil && m.onTask() {
				m.interrupting = true
			}
		}
		return s.commit(sess)
	})
	if err != nil || !args.Wait {
		return receipt, err
	}
	err = s.await(ctx, func() (bool, error) {
		for i, sent := range receipt.Messages {
			receipt.Messages[i] = *sess.Message(sent.ID)
		}
		return !slices.ContainsFunc(receipt.Messages, func(m sessions.Message) bool {
			t := sess.Graph.Current(m.To)
			return m.State == sessions.Queued && t != nil && t.Status.Open()
		}), nil
	})
	return receipt, err
}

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
	return s.reopen(ctx, from, args.Session, func(sess *session) error { return sess.Resume(time.Now()) })
}

func (s *Server) retry(ctx context.Context, from caller, args api.RetryArgs) (sessions.View, error) {
	return s.reopen(ctx, from, args.Session, func(sess *session) error {
		t, err := sess.FindRetry(args.Task)
		if errors.Is(err, sessions.ErrNothingToResume) {
			return err
		} else if err != nil {
			return api.BadInput(err)
		}
		return sess.Retry(t, args.Model, time.Now())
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
