package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"pimux/sessions"
	"pimux/sessions/api"
)

// visitTime is how long a Pi that a person has asked for stays up, at least.
const visitTime = 5 * time.Minute

func (s *Server) revive(ctx context.Context, from caller, args api.MemberArgs) (api.None, error) {
	with, err := s.prepare(ctx, from)
	if err != nil {
		return api.None{}, err
	}
	tried := false
	return api.None{}, s.await(ctx, func() (bool, error) {
		m, err := s.findMember(from, args)
		switch {
		case err != nil:
			return false, err
		case m.alive && m.ending || m.sess.sweeps > 0 || !m.alive && m.chore != nil:
			return false, nil
		case m.sess.IsScript(m.sess.Graph.Current(m.name)):
			return false, errors.New("a script has no Pi; a resume or a retry runs it again")
		case m.sess.Closed == sessions.Archived || !m.alive && m.sess.journal == nil:
			return false, fmt.Errorf("session %s is archived or was not saved, so %s cannot come back", m.sess.ID, m.name)
		}
		m.visited = time.Now()
		m.cancelTimer()
		if m.sess.dirty = true; m.alive {
			return true, nil
		}
		if !m.sess.Running() {
			m.sess.launch = with
		}
		if tried {
			return false, errors.New(cmp.Or(m.unusable, "its Pi did not start"))
		}
		tried = true
		m.ensureFolder(m.startOrFail)
		s.touch()
		return false, nil
	})
}
