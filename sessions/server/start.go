package server

import (
	"cmp"
	"context"

	"pimux/sessions/api"
)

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
	return s.commit(sess)
}
