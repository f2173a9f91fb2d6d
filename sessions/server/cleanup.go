package server

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"pimux/sessions"
	"pimux/sessions/api"
	"pimux/sessions/worktree"
)

// confirmForce describes the session that is to be closed. If that would discard work, it first asks
// with the list, and takes a yes only for the list that was shown.
func (s *Server) confirmForce(ctx context.Context, from caller, args api.CloseArgs) (sessions.View, error) {
	view, _, err := s.read(from, args.Session)
	switch {
	case err != nil || !args.Force:
		return view, err
	case from.who != api.Person:
		return view, errors.New("only the user can force work to be discarded")
	case view.Base == "":
		return view, nil
	}
	set := worktree.Open(s.project.Root, view.ID, view.Base, worktree.Options{})
	states, err := set.States(ctx)
	if states = slices.DeleteFunc(states, worktree.State.Merged); err != nil || len(states) == 0 {
		return view, err
	}
	list := api.WorktreeList(states).Under("This work of session " + view.ID + " exists nowhere else:")[1:]
	if seen, err := set.Shown(states); err != nil || seen && args.Yes {
		return view, err
	} else if args.Yes {
		return view, fmt.Errorf("%s\nNothing was changed, because you had not seen this list. Run the command again to discard it", list)
	}
	question := "Discard it for good?"
	if args.Mode == api.ModeDelete {
		question = "Discard it, and delete the session with its transcripts, for good?"
	}
	return view, api.Errorf(api.CodeConfirm, "%s\n%s", list, question)
}

// cleanUp removes a session's merged worktrees, or with force all of them. forget is for a session
// that is being deleted.
func (s *Server) cleanUp(ctx context.Context, view sessions.View, force, forget bool) (c api.Cleanup, err error) {
	if view.Base == "" {
		return c, nil
	}
	// A removal that has begun is finished, even if the caller goes away.
	ctx = context.WithoutCancel(ctx)
	set := worktree.Open(s.project.Root, view.ID, view.Base, worktree.Options{})
	err = s.undisturbed(ctx, view.ID, func() error {
		if c.Kept, c.Discarded = set.Clean(ctx, force); forget && len(c.Kept) == 0 {
			return set.Forget(ctx)
		}
		return nil
	})
	return c, err
}

// undisturbed ends the processes of a session that is not running, and starts none until work returns.
func (s *Server) undisturbed(ctx context.Context, id string, work func() error) error {
	var sess *session
	if err := s.do(func() error { sess = s.held(id); return nil }); err != nil {
		return err
	}
	if sess == nil {
		return work()
	}
	if err := s.endProcesses(ctx, sess); err != nil {
		return err
	}
	if err := s.do(func() error {
		if sess.Running() || !sess.quiet() {
			return fmt.Errorf("session %s was set going again", id)
		}
		sess.sweeps++
		return nil
	}); err != nil {
		return err
	}
	defer s.post(func() {
		sess.sweeps--
		sess.dirty = true
		s.touch()
	})
	return work()
}
