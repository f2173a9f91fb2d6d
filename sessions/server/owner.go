package server

import (
	"context"
	"errors"
	"time"
	"uuid"

	"pimux/sessions"
	"pimux/sessions/api"
	"pimux/sessions/pi"
)

// ownerFor returns the Pi session that owns what a caller starts: the caller itself, else the live
// lead, else a new one that `pimux open` gives to a lead.
func (s *Server) ownerFor(from caller) (owner, file string) {
	l := s.leadFor(from.owner)
	switch {
	case l.live() && (from.owner == "" || from.owner == l.owner):
		return l.owner, l.file
	case from.owner != "":
		return from.owner, ""
	}
	return uuid.New().String(), ""
}

// leadKnown waits for a lead that is starting to say which session it has opened. One that takes
// longer is at a picker or a dialog, and counts as absent.
func (s *Server) leadKnown(ctx context.Context) error {
	waiting, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	err := s.await(waiting, func() (bool, error) {
		l := s.lead
		return l == nil || !l.alive || l.ready || l.report.Dialog != "", nil
	})
	if errors.Is(err, context.DeadlineExceeded) {
		return nil
	}
	return err
}

func (s *Server) adopt(from caller, args api.SessionArgs) (sessions.View, error) {
	sess, err := s.find(from, args.Session)
	if err != nil {
		return sessions.View{}, err
	}
	sess.Adopt(s.ownerFor(from))
	err = s.commit(sess)
	return s.view(sess, sessions.Full), err
}

// open makes a session's owner the lead.
func (s *Server) open(ctx context.Context, from caller, args api.SessionArgs) (view sessions.View, err error) {
	with, err := s.prepare(ctx, from)
	if err == nil {
		err = s.leadKnown(ctx)
	}
	if err != nil {
		return view, err
	}
	asked := -1
	err = s.await(ctx, func() (bool, error) {
		sess, err := s.find(from, args.Session)
		if err != nil {
			return false, err
		}
		if guest := s.leadOf(sess.Owner); guest != nil && guest.guest() {
			view = s.view(sess, sessions.Full) // its owner is open in another terminal, and stays there
			return true, nil
		}
		var leadArgs []string
		switch l := s.lead; {
		case l == nil:
		case l.live() && l.owner == sess.Owner:
			view = s.view(sess, sessions.Full)
			s.show(api.CuePane, api.LeadPane)
			return true, nil
		case l.live() && l.ready && (asked < 0 || asked == l.reports): // Pi does not report typing
			asked, l.awaited = l.reports, true
			l.poke()
			return false, nil
		case l.live() && (l.report.Running || l.report.Draft):
			return false, errors.New("the lead is working or has unsent text in another conversation; finish that first, " +
				"or hand this session to it with `pimux adopt`")
		case l.alive:
			l.stop()
			return false, nil
		default:
			leadArgs = pi.Lasting(l.args, s.project.Root)
		}
		view = s.view(sess, sessions.Full)
		s.show(api.CuePane, api.LeadPane)
		return true, s.launchLead(with, sess.OwnerFile, sess.Owner, leadArgs)
	})
	return view, err
}
