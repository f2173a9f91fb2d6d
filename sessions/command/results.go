package command

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"pimux/sessions"
	"pimux/sessions/agent"
	"pimux/sessions/api"
	"pimux/sessions/server"
	"pimux/sessions/store"
	"pimux/sessions/view"
	"pimux/teams/graph"
)

// goesOn is for a lead that has not heard the end.
const goesOn = " The team goes on, and its result will come as a message: do not poll."

// results says how sessions stand, and waits for their end.
type results struct {
	loop     *server.Loop
	sessions *server.Registry
	merges   *handMerges
}

func (h *results) route(r *server.Routes) {
	r.Handle(api.Status, h.status)
	r.Handle(api.Result, h.result)
	r.Handle(api.Exhausted, h.exhausted)
}

// status describes one session, or those in the fleet, those that still need a person, and the latest.
func (h *results) status(ctx context.Context, from server.Caller, args api.StatusArgs) (api.Listing, error) {
	if args.Session != "" {
		session, _, err := h.sessions.Read(from, args.Session)
		return api.Listing{session}, err
	}
	h.merges.record(ctx)
	foreign := func(v view.Session) bool { return from.MayUse(v.ID, v.Owner) != nil }
	views, err := h.loop.Get(func(tx *server.Tx) ([]view.Session, error) {
		return slices.DeleteFunc(tx.Views(view.Live), foreign), nil
	})
	if err != nil {
		return nil, err
	}
	heads, err := h.sessions.Store.Heads(views)
	heads = slices.DeleteFunc(heads, func(h *store.Head) bool { return foreign(h.Session) })
	// A fleet of reminders must not hide what happened last.
	withLatest := !slices.ContainsFunc(views, func(v view.Session) bool { return v.Status == graph.Running || !v.StaysInView() })
	for i, head := range heads {
		wanted := head.StaysInView() || i == 0 && withLatest
		if wanted && !slices.ContainsFunc(views, func(v view.Session) bool { return v.ID == head.ID }) {
			views = append(views, h.sessions.Store.Read(head.ID, view.Brief))
		}
	}
	slices.SortStableFunc(views, func(a, b view.Session) int { return a.Created.Compare(b.Created) })
	return append(api.Listing{}, views...), err
}

func (h *results) result(ctx context.Context, from server.Caller, args api.ResultArgs) (api.Outcome, error) {
	v, sess, err := h.sessions.Read(from, args.Session)
	if err == nil && sess == nil && v.Status == graph.Running && !v.Foreign { // another server has it, or has just lost it
		sess, err = h.sessions.Use(from, v.ID, func(*server.Tx, *server.Session) error { return nil })
	}
	if err != nil || sess == nil {
		return api.Outcome{Session: v}, err
	}
	return h.outcome(ctx, from, sess, args.Wait || args.Timeout > 0, time.Duration(args.Timeout))
}

func (h *results) view(sess *server.Session) (view.Session, error) {
	return h.loop.Get(func(tx *server.Tx) (view.Session, error) { return tx.View(sess, view.Full), nil })
}

// outcome describes a session, after waiting for its end if asked.
func (h *results) outcome(ctx context.Context, from server.Caller, sess *server.Session, wait bool, timeout time.Duration) (api.Outcome, error) {
	var note string
	if wait {
		var err error
		if note, err = h.wait(ctx, from, sess, timeout); err != nil {
			return api.Outcome{}, err
		}
	}
	return h.loop.Get(func(tx *server.Tx) (api.Outcome, error) {
		out := api.Outcome{Session: tx.View(sess, view.Full), Note: note}
		sess.Collected = sess.Collected || !sess.Running()
		if from.Tool == nil {
			return out, nil
		}
		if out.Note == "" && sess.Running() {
			out.Note = strings.TrimSpace(goesOn)
		}
		out.Note += tx.Settings().Untrusted
		for _, m := range tx.Step(from.Tool.Agent, agent.Answering{Session: sess.Session}).Messages {
			if m.Kind == sessions.KindResult && sess.Message(m.ID) != nil {
				m.Text = "" // the result itself says it, in full
			}
			from.Tool.Carried = append(from.Tool.Carried, m)
		}
		return out, nil
	})
}

// wait returns when the session has ended, or else with a note that says why it did not wait for that.
func (h *results) wait(ctx context.Context, from server.Caller, sess *server.Session, timeout time.Duration) (note string, err error) {
	if timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, timeout)
		defer cancel()
	}
	err = h.loop.Await(ctx, func(tx *server.Tx) (bool, error) {
		if !sess.Running() {
			return true, nil
		}
		note = interruption(tx, from, sess)
		return note != "", nil
	})
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return fmt.Sprintf("The session is still running after %s.", timeout), nil
	case errors.Is(err, context.Canceled) && from.Tool != nil:
		return "The user ended the wait." + goesOn, nil
	case note != "":
		return note + goesOn, err
	}
	return "", err
}

// interruption says what a lead should hear now, since it hears nothing inside a tool or its shell.
func interruption(tx *server.Tx, from server.Caller, sess *server.Session) string {
	// A question or a notice of the awaited session ends the wait even if it would not wake the lead.
	pressing := func(m sessions.Message) bool {
		return (m.Kind == sessions.KindQuestion || m.Kind == sessions.KindNotice) && sess.Message(m.ID) != nil
	}
	asked := func(m sessions.Message) bool { return m.Kind == sessions.KindQuestion && pressing(m) }
	if from.Tool == nil {
		if l := tx.LeadOf(from.Owner); l != nil && l.Running && slices.ContainsFunc(l.Inbox(tx.World()), asked) {
			return "A member has a question for you."
		}
		return ""
	}
	l := from.Tool.Agent.Lead()
	if l.Paused != "" {
		return "The work has paused until the user's next word."
	}
	if l.Spoken != from.Tool.Heard {
		return "The user has said something to you."
	}
	if inbox := l.Inbox(tx.World()); sessions.Wakes(inbox) || slices.ContainsFunc(inbox, pressing) {
		return "There is a message for you."
	}
	from.Tool.Progress(api.Status.Answer(tx.View(sess, view.Brief)))
	return ""
}

func (h *results) exhausted(_ context.Context, from server.Caller, _ api.None) (api.DeadLetters, error) {
	live, err := h.sessions.Live()
	if err != nil {
		return nil, err
	}
	views, err := h.sessions.Store.List(live)
	letters := api.DeadLetters{}
	for _, v := range views {
		for _, t := range v.Tasks {
			if t.Exhausted && from.MayUse(v.ID, v.Owner) == nil {
				letters = append(letters, api.DeadLetter{Session: v.ID, Task: t.ID, Error: t.Error})
			}
		}
	}
	return letters, err
}
