package command

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"pimux/sessions"
	"pimux/sessions/agent"
	"pimux/sessions/api"
	"pimux/sessions/server"
)

// steering takes a person's or the lead's guidance for members.
type steering struct{ *control }

func (h *steering) route(r *server.Routes) {
	r.Handle(api.Steer, h.steer)
	r.Handle(api.Respond, h.respond)
}

func (h *steering) steer(ctx context.Context, from server.Caller, args api.SteerArgs) (receipt api.Receipt, err error) {
	st := sessions.Steering{From: sessions.Person, To: args.Member, Text: args.Message, Later: args.Later && !args.Interrupt}
	if from.Who != api.Person {
		st.From = sessions.Lead
	}
	with, noPi := h.findPi(ctx, from)
	sess, err := h.sessions.Change(from, args.Session, func(tx *server.Tx, sess *server.Session) (err error) {
		st.Reusable = sess.Reusable()
		if !sess.Running() {
			sess.Launcher, st.Reusable = with, cmp.Or(st.Reusable, noPi)
		}
		attend(tx, from, sess.Account)
		sess.Advance(tx.World()) // what that has let go on hears the message at once
		receipt.Messages, receipt.Note, err = sess.Steer(st, tx.Now)
		if !errors.Is(err, st.Reusable) {
			err = api.BadInput(err)
		}
		for _, sent := range receipt.Messages {
			if args.Interrupt {
				tx.Step(sess.Agent(sent.To), agent.Interrupt{})
			}
		}
		return err
	})
	if err != nil || !args.Wait {
		return receipt, err
	}
	err = h.loop.Await(ctx, func(*server.Tx) (bool, error) {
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

func (h *steering) respond(ctx context.Context, from server.Caller, args api.RespondArgs) (api.Receipt, error) {
	_, err := onMember(h.sessions, from, args.MemberArgs, func(_ *server.Tx, a *agent.Agent) error {
		if !slices.Contains(a.Session().Asking(), a.Name) {
			return fmt.Errorf("%s is not waiting for an answer; `pimux steer` sends it guidance", a.Name)
		}
		return nil
	})
	if err != nil {
		return api.Receipt{}, err
	}
	return h.steer(ctx, from, api.SteerArgs{Session: args.Session, Member: args.Member, Message: args.Message})
}

// onMember runs a transaction on the member that a caller names.
func onMember(registry *server.Registry, from server.Caller, args api.MemberArgs, use func(*server.Tx, *agent.Agent) error) (a *agent.Agent, err error) {
	_, err = registry.Use(from, args.Session, func(tx *server.Tx, sess *server.Session) error {
		def, err := sess.FindMember(args.Member)
		if err != nil {
			return api.BadInput(err)
		}
		a = sess.Agent(def.Name)
		return use(tx, a)
	})
	return a, err
}
