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
		s.attendSession(sess, from)
		s.advance(sess) // what that has let go on hears the message at once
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

func (s *Server) respond(ctx context.Context, from caller, args api.RespondArgs) (api.Receipt, error) {
	err := s.do(func() error {
		m, err := s.findMember(from, args.MemberArgs)
		if err == nil && !slices.Contains(m.sess.Asking(), m.name) {
			err = fmt.Errorf("%s is not waiting for an answer; `pimux steer` sends it guidance", m.name)
		}
		return err
	})
	if err != nil {
		return api.Receipt{}, err
	}
	return s.steer(ctx, from, api.SteerArgs{SessionArgs: args.SessionArgs, Member: args.Member, Message: args.Message})
}
