package command

import (
	"context"
	"errors"
	"slices"

	"pimux/sessions"
	"pimux/sessions/api"
	"pimux/sessions/roles"
	"pimux/sessions/server"
	"pimux/sessions/view"
	"pimux/teams"
	"pimux/teams/graph"
)

// board takes decisions about a session's tasks, and changes its plan.
type board struct {
	*control
	trees  *worktrees
	models *modelCheck
}

func (h *board) route(r *server.Routes) {
	r.Handle(api.Resume, h.resume)
	r.Handle(api.Retry, h.retry)
	r.Handle(api.Approve, h.approve)
	r.Handle(api.Reject, h.reject)
	r.Handle(api.Raise, h.raise)
	r.Handle(api.TaskAdd, h.addTask)
	r.Handle(api.TaskEdit, h.editTask)
	r.Handle(api.TaskSplit, h.splitTask)
	r.Handle(api.TaskBlock, h.blockTask)
	r.Handle(api.TaskReset, h.resetTask)
}

func (h *board) resume(ctx context.Context, from server.Caller, args api.SessionArgs) (view.Session, error) {
	lost := h.trees.losses(ctx, from, args.Session)
	return h.reopen(ctx, from, args.Session, func(tx *server.Tx, sess *server.Session) error {
		awaited := sess.AwaitedProviders()
		err := sess.Resume(tx.Now)
		sess.NoteLosses(lost)
		if err != nil && len(awaited) > 0 && from.Who == api.Person { // nothing has stopped, so the person means the wait
			for _, name := range awaited {
				tx.World().Providers.TryNow(name, tx.Now)
			}
			return nil
		}
		return err
	})
}

func (h *board) retry(ctx context.Context, from server.Caller, args api.RetryArgs) (view.Session, error) {
	if args.Model != "" {
		with, err := h.launcher(ctx, from)
		if err == nil {
			err = h.models.check(ctx, from, with, modelChoice{"the task", []string{args.Model}})
		}
		if err != nil {
			return view.Session{}, err
		}
	}
	lost := h.trees.losses(ctx, from, args.Session)
	return h.decide(ctx, from, args.Session, func(tx *server.Tx, sess *server.Session) error {
		t, err := sess.FindRetry(args.Task)
		if err != nil {
			return err
		}
		err = sess.Retry(t, args.Model, tx.Now)
		sess.NoteLosses(lost)
		return err
	})
}

// approve approves work that a merge would leave out, or else decides about a task that waits.
func (h *board) approve(ctx context.Context, from server.Caller, args api.DecisionArgs) (view.Session, error) {
	if v, approved, err := h.trees.approveWork(ctx, from, args); approved || err != nil {
		return v, err
	}
	return h.decide(ctx, from, args.Session, func(tx *server.Tx, sess *server.Session) error { return sess.Approve(args.Task, tx.Now) })
}

func (h *board) reject(ctx context.Context, from server.Caller, args api.DecisionArgs) (view.Session, error) {
	return h.decide(ctx, from, args.Session, func(tx *server.Tx, sess *server.Session) error { return sess.Reject(args.Task, tx.Now) })
}

func (h *board) raise(ctx context.Context, from server.Caller, args api.RaiseArgs) (view.Session, error) {
	return h.reopen(ctx, from, args.Session, func(tx *server.Tx, sess *server.Session) error {
		if sess.Unattended != "" && !from.InPerson() {
			return errors.New("the session waits for a person's word: type a prompt to the lead, or run this outside Pi")
		}
		return sess.Raise(args.Budget(), tx.Now)
	})
}

func (h *board) onTask(ctx context.Context, from server.Caller, args api.TaskArgs, apply func(*server.Tx, *server.Session, *graph.Task) error) (view.Session, error) {
	return h.decide(ctx, from, args.Session, func(tx *server.Tx, sess *server.Session) error {
		t, err := sess.FindTask(args.Task)
		if err != nil {
			return err
		}
		return apply(tx, sess, t)
	})
}

func (h *board) editTask(ctx context.Context, from server.Caller, args api.TaskEditArgs) (view.Session, error) {
	if args.Text == "" && args.DependsOn == nil {
		return view.Session{}, api.Errorf(api.CodeInput, "give the new text, or the new dependencies with --after")
	}
	deps := slices.DeleteFunc(args.DependsOn, func(id string) bool { return id == "none" })
	return h.onTask(ctx, from, args.TaskArgs, func(_ *server.Tx, sess *server.Session, t *graph.Task) error {
		return sess.Amend(t, args.Text, deps, from.Who == api.Person)
	})
}

func (h *board) splitTask(ctx context.Context, from server.Caller, args api.TaskSplitArgs) (view.Session, error) {
	return h.onTask(ctx, from, args.TaskArgs, func(_ *server.Tx, sess *server.Session, t *graph.Task) error {
		return sess.Split(t, args.Parts, from.Who == api.Person)
	})
}

func (h *board) blockTask(ctx context.Context, from server.Caller, args api.TaskArgs) (view.Session, error) {
	return h.onTask(ctx, from, args, func(tx *server.Tx, sess *server.Session, t *graph.Task) error { return sess.Block(t, tx.Now) })
}

func (h *board) resetTask(ctx context.Context, from server.Caller, args api.TaskArgs) (view.Session, error) {
	return h.onTask(ctx, from, args, func(tx *server.Tx, sess *server.Session, t *graph.Task) error {
		if err := takesWork(sess); err != nil {
			return err
		}
		return sess.Reset(t, from.Who == api.Person, tx.Now)
	})
}

// takesWork says why a session that has ended cannot get more to do, or returns nil.
func takesWork(sess *server.Session) error {
	if err := sess.Reusable(); err != nil && !sess.Running() {
		return sessions.Refusal{Why: err}
	}
	return nil
}

func (h *board) addTask(ctx context.Context, from server.Caller, args api.TaskAddArgs) (view.Session, error) {
	return h.decide(ctx, from, args.Session, func(tx *server.Tx, sess *server.Session) error {
		if err := takesWork(sess); err != nil {
			return err
		}
		deps, err := sess.FindIDs(args.DependsOn)
		if err != nil {
			return err
		}
		batch, err := roles.Admit(tx, sess.State, "", []teams.Step{{Role: args.Role, Task: args.Text, DependsOn: deps, Risks: args.Risks}})
		if err != nil {
			return err
		}
		return sess.AddTask(batch, from.Who == api.Person)
	})
}
