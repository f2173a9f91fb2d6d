package server

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"pimux/sessions"
	"pimux/sessions/api"
	"pimux/sessions/store"
	"pimux/teams/graph"
)

// read describes the session that a caller names, without holding it if it is not held already.
func (s *Server) read(from caller, prefix string) (view sessions.View, sess *session, err error) {
	var id string
	err = s.do(func() (err error) {
		if id, err = s.resolve(prefix); err != nil {
			return err
		}
		if sess = s.held(id); sess != nil {
			view = s.view(sess, sessions.Full)
		}
		return nil
	})
	if err != nil {
		return view, nil, err
	}
	if sess == nil {
		view = s.store.Read(id, sessions.Full)
	}
	if view.Foreign {
		return view, nil, nil
	}
	return view, sess, from.mayUse(id, view.Owner)
}

// status describes one session, or those in the fleet, those that still need a person, and the latest.
func (s *Server) status(_ context.Context, from caller, args api.StatusArgs) (api.Listing, error) {
	if args.Session != "" {
		view, _, err := s.read(from, args.Session)
		return api.Listing{view}, err
	}
	foreign := func(v sessions.View) bool { return from.mayUse(v.ID, v.Owner) != nil }
	var views []sessions.View
	err := s.do(func() error { views = slices.DeleteFunc(s.views(sessions.Live), foreign); return nil })
	if err != nil {
		return nil, err
	}
	heads, err := s.store.Heads(nil)
	heads = slices.DeleteFunc(heads, func(h *store.Head) bool { return foreign(h.View) })
	// A fleet of reminders must not hide what happened last.
	withLatest := !slices.ContainsFunc(views, func(v sessions.View) bool { return v.Status == graph.Running || !v.StaysInView() })
	for i, h := range heads {
		wanted := h.StaysInView() || i == 0 && withLatest
		if wanted && !slices.ContainsFunc(views, func(v sessions.View) bool { return v.ID == h.ID }) {
			views = append(views, s.store.Read(h.ID, sessions.Brief))
		}
	}
	slices.SortStableFunc(views, func(a, b sessions.View) int { return a.Created.Compare(b.Created) })
	return append(api.Listing{}, views...), err
}

func (s *Server) result(ctx context.Context, from caller, args api.ResultArgs) (api.Outcome, error) {
	view, sess, err := s.read(from, args.Session)
	if err == nil && sess == nil && view.Status == graph.Running && !view.Foreign { // another server has it, or has just lost it
		err = s.do(func() (err error) { sess, err = s.find(from, view.ID); return err })
	}
	if err != nil || sess == nil {
		return api.Outcome{View: view}, err
	}
	return s.outcome(ctx, from, sess, args.Wait || args.Timeout > 0, time.Duration(args.Timeout))
}

// outcome describes a session, after waiting for its end if asked. The lead hears nothing inside a
// tool, so its wait also ends when there is something that it should hear.
func (s *Server) outcome(ctx context.Context, from caller, sess *session, wait bool, timeout time.Duration) (out api.Outcome, err error) {
	if wait {
		waiting, cancel := ctx, context.CancelFunc(func() {})
		if timeout > 0 {
			waiting, cancel = context.WithTimeout(ctx, timeout)
		}
		defer cancel()
		w := waiter{server: s, sess: sess, tool: from.tool, owner: from.owner}
		err = s.await(waiting, func() (over bool, _ error) {
			out.Note, over = w.check()
			return over, nil
		})
		switch {
		case errors.Is(err, context.DeadlineExceeded):
			out.Note = fmt.Sprintf("The session is still running after %s.", timeout)
		case errors.Is(err, context.Canceled) && from.tool != nil:
			out.Note = "The user ended the wait. The team goes on, and its result will come as a message."
		case err != nil:
			return out, err
		}
	}
	err = s.do(func() error {
		out.View = s.view(sess, sessions.Full)
		sess.collected = sess.collected || !sess.Running()
		if from.tool != nil {
			out.Note += s.settings.Untrusted
			from.tool.take(sess)
		}
		return nil
	})
	return out, err
}

// A waiter is one wait for the end of a session.
type waiter struct {
	server *Server
	sess   *session
	tool   *toolCall
	owner  string // the Pi session that waits, if one does
}

func (w *waiter) check() (note string, over bool) {
	if !w.sess.Running() {
		return "", true
	}
	const goesOn = " The team goes on, and its result will come as a message."
	asked := func(m sessions.Message) bool { return m.Kind == sessions.KindQuestion && w.sess.Message(m.ID) != nil }
	if w.tool == nil { // a lead hears nothing in its shell either
		if l := w.server.leadOf(w.owner); l != nil && l.report.Running && slices.ContainsFunc(l.inbox(), asked) {
			return "A member has a question for you." + goesOn, true
		}
		return "", false
	}
	l := w.tool.lead
	if l.spoken != w.tool.spoken {
		return "The user has said something to you." + goesOn, true
	}
	if inbox := l.inbox(); sessions.Wakes(inbox) || slices.ContainsFunc(inbox, asked) {
		return "There is a message for you." + goesOn, true
	}
	view := w.server.view(w.sess, sessions.Brief)
	for _, t := range view.Tasks {
		held := t.Progress.Pause == graph.PauseRounds || t.Progress.Pause == graph.PauseHold || t.Progress.Pause == graph.PauseBudget
		if key := fmt.Sprint(w.sess.ID, t.ID, t.Progress.Pause, t.Starts, t.Reason); held && !l.told[key] {
			l.told[key], note = true, fmt.Sprintf("%s waits for the user's decision, which you cannot make; tell the user.", t.ID)+goesOn
		}
	}
	if note != "" {
		return note, true
	}
	w.tool.progress(api.Status.Answer(view))
	return "", false
}
