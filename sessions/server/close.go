package server

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"pimux/sessions"
	"pimux/sessions/api"
)

func (s *Server) closeSession(ctx context.Context, from caller, args api.CloseArgs) (api.Closing, error) {
	mode := cmp.Or(args.Mode, api.ModePark)
	view, err := s.confirmForce(ctx, from, args)
	if err != nil {
		return api.Closing{}, err
	}
	var sess *session
	var id string
	err = s.do(func() (err error) {
		if id, err = s.resolve(args.Session); err != nil {
			return err
		}
		if mode == api.ModeDelete {
			sess, err = s.findDeletable(from, id, args.Yes)
		} else {
			sess, err = s.findWritable(from, id)
		}
		if err != nil || sess == nil {
			return err
		}
		if args.UnlessRunning && sess.Running() {
			return fmt.Errorf("session %s was set going again", id)
		}
		if mode == api.ModeArchive || sess.Closed == sessions.Archived {
			sess.Close(sessions.Archived, time.Now())
		} else {
			sess.Close(sessions.Parked, time.Now())
		}
		if err := s.commit(sess); mode != api.ModeDelete { // a full disk is a reason to delete
			return err
		}
		return nil
	})
	if err == nil && sess != nil {
		err = s.endProcesses(ctx, sess)
	}
	if err != nil {
		return api.Closing{}, err
	}
	cleanup, err := s.cleanUp(ctx, view, args.Force, mode == api.ModeDelete)
	if err != nil {
		return api.Closing{}, err
	}
	return api.Closing{ID: id, Mode: mode, Cleanup: cleanup}, s.do(func() error {
		if sess = s.held(id); sess != nil && !sess.quiet() || sess != nil && sess.Running() {
			return fmt.Errorf("session %s was set going again while it was closing", id)
		}
		if sess != nil {
			s.release(sess)
		}
		if mode == api.ModeDelete {
			return s.store.Delete(id)
		}
		return nil
	})
}

// findDeletable returns no session, and no error, for one whose journal is damaged, or that is imported or untrusted.
func (s *Server) findDeletable(from caller, id string, confirmed bool) (*session, error) {
	var view sessions.View
	if sess := s.held(id); sess != nil {
		view = s.view(sess, sessions.Brief)
	} else {
		view = s.store.Read(id, sessions.Brief)
	}
	if view.Foreign && view.Imported == "" {
		return nil, fmt.Errorf("session %s: %w", id, sessions.ErrForeign)
	}
	if err := from.mayUse(id, view.Owner); err != nil {
		return nil, err
	}
	if from.tool != nil {
		confirmed = from.tool.Confirmed
	}
	if !confirmed {
		return nil, api.Errorf(api.CodeConfirm, "Delete session %s (%s) and its %d transcripts for good?",
			id, sessions.Clip(view.Goal, 60), len(view.Members))
	}
	if s.held(id) == nil && (view.Problem != "" || view.Imported != "" || view.Untrusted) {
		return nil, nil
	}
	return s.load(id)
}
