package command

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"pimux/sessions"
	"pimux/sessions/api"
	"pimux/sessions/server"
	"pimux/sessions/view"
	"pimux/sessions/worktree"
)

// A closer parks, archives and deletes sessions.
type closer struct{ *worktrees }

func (h *closer) route(r *server.Routes) { r.Handle(api.Close, h.close) }

func (h *closer) close(ctx context.Context, from server.Caller, args api.CloseArgs) (api.Closing, error) {
	mode := cmp.Or(args.Mode, api.ModePark)
	v, held, err := h.sessions.Read(from, args.Session)
	if err == nil && args.Force {
		err = h.confirmForce(ctx, from, v, args)
	}
	if err == nil && mode == api.ModeDelete {
		err = confirmDelete(from, v, args.Yes)
	}
	if err != nil {
		return api.Closing{}, err
	}
	// One that no server can hold has nothing to end, and can only be deleted.
	if mode != api.ModeDelete || held != nil || v.Problem == "" && v.Imported == "" && !v.Untrusted {
		if err := h.end(from, v.ID, mode, args.UnlessRunning); err != nil {
			return api.Closing{}, err
		}
	}
	closing := api.Closing{ID: v.ID, Mode: mode}
	if closing.Cleanup, err = h.cleanUp(ctx, v, args.Force, mode == api.ModeDelete); err != nil {
		return api.Closing{}, err
	}
	return closing, h.letGo(v.ID, mode == api.ModeDelete)
}

// end cancels a session's open tasks.
func (h *closer) end(from server.Caller, id, mode string, unlessRunning bool) error {
	closed := false
	apply := func(tx *server.Tx, sess *server.Session) error {
		if unlessRunning && sess.Running() {
			return fmt.Errorf("%s: %w", id, server.ErrResumed)
		}
		how := sessions.Parked
		if mode == api.ModeArchive || sess.Closed == sessions.Archived {
			how = sessions.Archived
		}
		sess.Close(how, tx.Now)
		closed = true
		return nil
	}
	if mode != api.ModeDelete {
		_, err := h.sessions.Change(from, id, apply)
		return err
	}
	_, err := h.sessions.Use(from, id, apply)
	if !closed { // a full disk is a reason to delete
		return err
	}
	return nil
}

// letGo takes a closed session out of the fleet, and off the disk if it is to be deleted.
func (h *closer) letGo(id string, remove bool) error {
	held, err := h.sessions.Release(id)
	if !held && err == nil && remove {
		held, err = h.sessions.Delete(id)
	}
	if held {
		return fmt.Errorf("session %s was set going again while it was closing", id)
	}
	return err
}

func confirmDelete(from server.Caller, v view.Session, confirmed bool) error {
	if v.Foreign && v.Imported == "" {
		return fmt.Errorf("session %s: %w", v.ID, sessions.ErrForeign)
	}
	if err := from.MayUse(v.ID, v.Owner); err != nil {
		return err
	}
	if from.Tool != nil {
		confirmed = from.Tool.Confirmed
	}
	if !confirmed {
		return api.Errorf(api.CodeConfirm, "Delete session %s (%s) and its %d transcripts for good?", v.ID, sessions.Clip(v.Goal, 60), len(v.Members))
	}
	return nil
}

// confirmForce asks with the list of the work that would be discarded, and takes a yes only for the list that was shown.
func (h *closer) confirmForce(ctx context.Context, from server.Caller, v view.Session, args api.CloseArgs) error {
	if from.Who != api.Person {
		return errors.New("only the user can force work to be discarded")
	}
	if v.Base == "" {
		return nil
	}
	set := worktree.Open(h.root, v.ID, v.Base, worktree.Options{})
	states, err := set.States(ctx)
	states = slices.DeleteFunc(states, worktree.State.Merged)
	if err != nil || len(states) == 0 {
		return err
	}
	list := api.WorktreeList(states).Under("This work of session " + v.ID + " exists nowhere else:")[1:]
	seen, err := set.Shown(states)
	switch {
	case err != nil || seen && args.Yes:
		return err
	case args.Yes:
		return fmt.Errorf("%s\nNothing was changed, because you had not seen this list. Run the command again to discard it", list)
	case args.Mode == api.ModeDelete:
		return api.Errorf(api.CodeConfirm, "%s\nDiscard it, and delete the session with its transcripts, for good?", list)
	}
	return api.Errorf(api.CodeConfirm, "%s\nDiscard it for good?", list)
}

// cleanUp ends a session's processes, and removes its merged worktrees, or with force all of them.
// forget is for a session that is being deleted.
func (h *worktrees) cleanUp(ctx context.Context, v view.Session, force, forget bool) (c api.Cleanup, err error) {
	// A removal that has begun is finished, even if the caller goes away.
	ctx = context.WithoutCancel(ctx)
	err = h.sessions.Quiesce(v.ID, func() error {
		if v.Base == "" {
			return nil
		}
		set := worktree.Open(h.root, v.ID, v.Base, worktree.Options{})
		c.Kept, c.Discarded = set.Clean(ctx, force)
		if forget && len(c.Kept) == 0 {
			return set.Forget(ctx)
		}
		return nil
	})
	return c, err
}
