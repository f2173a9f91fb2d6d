package command

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"pimux/sessions"
	"pimux/sessions/agent"
	"pimux/sessions/api"
	"pimux/sessions/roles"
	"pimux/sessions/server"
	"pimux/sessions/view"
	"pimux/teams/graph"
)

// control stops a session's work, and sets it going again.
type control struct {
	*results
	findPi func(context.Context, server.Caller) (server.Launcher, error)
}

func (h *control) route(r *server.Routes) {
	r.Handle(api.Cancel, h.cancel)
}

// A change is what a command does to a session.
type change func(*server.Tx, *server.Session) error

func (h *control) cancel(ctx context.Context, from server.Caller, args api.CancelArgs) (view.Session, error) {
	why := "cancelled by the user"
	if from.Who != api.Person {
		why = "cancelled by the lead"
	}
	var member *agent.Agent
	sess, err := h.sessions.Change(from, args.Session, func(tx *server.Tx, sess *server.Session) error {
		if !sess.Running() {
			return fmt.Errorf("session %s is not running: it is %s", sess.ID, sess.Graph.Status())
		}
		if args.Member == "" || strings.EqualFold(args.Member, sessions.All) {
			sess.Stop(graph.Cancelled, why, tx.Now)
			return nil
		}
		def, err := sess.FindMember(args.Member)
		if err != nil {
			return api.BadInput(err)
		}
		member = sess.Agent(def.Name)
		return sess.Cancel(def.Name, why, tx.Now)
	})
	if err != nil {
		return view.Session{}, err
	}
	if member != nil {
		err = h.loop.Await(ctx, func(*server.Tx) (bool, error) {
			t := sess.Graph.Current(member.Name)
			return !member.Busy() || t == nil || !t.Status.Stopped(), nil
		})
	} else {
		err = h.sessions.Quiesce(sess.ID, nil)
	}
	if err != nil && !errors.Is(err, server.ErrResumed) {
		return view.Session{}, err
	}
	out, err := h.outcome(ctx, from, sess, false, 0)
	return out.Session, err
}

func (h *control) extend(ctx context.Context, from server.Caller, args api.ContinueArgs) (api.Outcome, error) {
	sess, err := h.giveWork(ctx, from, args.Session, func(tx *server.Tx, sess *server.Session) error {
		if err := sess.Reusable(); err != nil {
			return err
		}
		old := sess.Graph.Len()
		resolver, err := roles.Of(tx, sess.State)
		if err == nil {
			err = resolver.Assign(sess.State, cmp.Or(args.Goal, sess.Goal), args.Assignments)
		}
		sess.ReplaceStopped(old)
		return api.BadInput(err)
	})
	if err != nil {
		return api.Outcome{}, err
	}
	return h.outcome(ctx, from, sess, from.Tool != nil && !args.Background, 0)
}

// decide is reopen for a change whose errors are the caller's mistakes, unless the rules refuse it outright.
func (h *control) decide(ctx context.Context, from server.Caller, id string, apply change) (view.Session, error) {
	return h.reopen(ctx, from, id, func(tx *server.Tx, sess *server.Session) error {
		err := apply(tx, sess)
		if _, refused := errors.AsType[sessions.Refusal](err); refused {
			return err
		}
		return api.BadInput(err)
	})
}

// reopen is giveWork, and describes the session afterwards.
func (h *control) reopen(ctx context.Context, from server.Caller, id string, apply change) (view.Session, error) {
	sess, err := h.giveWork(ctx, from, id, apply)
	if err != nil {
		return view.Session{}, err
	}
	return h.view(sess)
}

// giveWork makes a change after which the session may need Pis.
func (h *control) giveWork(ctx context.Context, from server.Caller, id string, apply change) (*server.Session, error) {
	with, err := h.launcher(ctx, from)
	if err != nil {
		return nil, err
	}
	return h.sessions.Change(from, id, func(tx *server.Tx, sess *server.Session) error {
		if err := apply(tx, sess); err != nil {
			return err
		}
		setGoing(tx, sess, from, with)
		return nil
	})
}

// launcher finds the caller's Pi, and waits for the lead, from which members take their model and their trust.
func (h *control) launcher(ctx context.Context, from server.Caller) (server.Launcher, error) {
	with, err := h.findPi(ctx, from)
	if err != nil {
		return with, err
	}
	return with, h.awaitLead(ctx)
}

// awaitLead waits for a lead that is starting to say which session it has opened. One that takes
// longer is at a picker or a dialog, and counts as absent.
func (h *control) awaitLead(ctx context.Context) error {
	waiting, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	err := h.loop.Await(waiting, func(tx *server.Tx) (bool, error) {
		l := tx.Lead()
		return !l.Phase.Alive() || l.Phase.Ready() || l.Dialog != "", nil
	})
	if errors.Is(err, context.DeadlineExceeded) {
		return nil
	}
	return err
}

// setGoing notes who has given a session work to do.
func setGoing(tx *server.Tx, sess *server.Session, from server.Caller, with server.Launcher) {
	sess.Launcher, sess.Collected = with, false
	sess.Wake = sess.Wake || from.Wake
	if from.Tool != nil {
		sess.NoteRequest(from.Tool.Said)
	}
	if from.Who != api.Person {
		sess.Account = cmp.Or(accountOf(tx, from), sess.Account)
	}
	attend(tx, from, sess.Account)
}

// attend starts an account afresh if the caller is a person.
func attend(tx *server.Tx, from server.Caller, account string) {
	if from.InPerson() {
		tx.World().Accounts.Attend(account)
	}
}

// accountOf returns the account of an agent that calls, through its tools or from its shell.
func accountOf(tx *server.Tx, from server.Caller) string {
	parent := api.Getenv(from.Env, api.EnvParent)
	a := agentOfProcess(tx, parent)
	if from.Tool != nil {
		a = from.Tool.Agent
	}
	switch {
	case a == nil:
		return cmp.Or(parent, from.Owner)
	case a.Lead() != nil:
		return a.Lead().Account()
	}
	return a.Session().Account
}

// agentOfProcess returns the agent whose Pi has named itself so, or nil.
func agentOfProcess(tx *server.Tx, process string) *agent.Agent {
	for _, a := range tx.Agents() {
		if process != "" && a.Join.Process == process && (a.Lead() == nil || a.Lead().Live()) {
			return a
		}
	}
	return nil
}
