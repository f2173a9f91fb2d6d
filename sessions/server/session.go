package server

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"pimux/sessions"
	"pimux/sessions/api"
	"pimux/sessions/store"
	"pimux/teams/graph"
)

// A session is a team session that the server holds.
type session struct {
	*sessions.State
	journal *store.Journal // nil if the session is not saved
	members map[string]*member
	// launch is how to start Pi, from whoever last set the session going. It is never stored.
	launch launch
	// dirty asks for reconcile after this operation.
	dirty bool
	// problem says why the last change could not be saved.
	problem string
	// collected says that somebody has read the result, so an unsaved session may be forgotten.
	collected bool
	// held is when the server took the session up.
	held time.Time
	// sweeps counts the clean-ups that must end before a Pi starts.
	sweeps   int
	observed observed

	// deadline is set for the next thing that time alone brings about.
	deadline *time.Timer

	snapshotSeq    int
	snapshotStatus graph.Status
	snapshotTimer  *time.Timer
}

func (s *Server) hold(state *sessions.State, journal *store.Journal) *session {
	sess := &session{State: state, journal: journal, members: map[string]*member{}, dirty: true, held: time.Now(), observed: observedOf(state)}
	i, _ := slices.BinarySearchFunc(s.sessions, state.Created, func(other *session, t time.Time) int { return other.Created.Compare(t) })
	s.sessions = slices.Insert(s.sessions, i, sess)
	s.touch()
	return sess
}

// release forgets a session that has no processes.
func (s *Server) release(sess *session) {
	s.snapshot(sess)
	sess.journal.Close()
	for _, m := range sess.members {
		m.cancelTimer()
		s.hub.Remove(m.id)
	}
	s.sessions = slices.DeleteFunc(s.sessions, func(other *session) bool { return other == sess })
	s.touch()
}

func (s *Server) held(id string) *session {
	if i := slices.IndexFunc(s.sessions, func(sess *session) bool { return sess.ID == id }); i >= 0 {
		return s.sessions[i]
	}
	return nil
}

func (s *Server) resolve(prefix string) (string, error) {
	ids := make([]string, len(s.sessions))
	for i, sess := range s.sessions {
		ids[i] = sess.ID
	}
	id, err := s.store.Resolve(prefix, ids)
	if _, ok := errors.AsType[*store.IDError](err); ok {
		err = api.BadInput(err)
	}
	return id, err
}

// load holds a stored session. Tasks that it finds open have lost their server.
func (s *Server) load(id string) (*session, error) {
	if sess := s.held(id); sess != nil {
		return sess, nil
	}
	state, journal, err := s.store.Hold(id)
	if err != nil {
		return nil, err
	}
	sess := s.hold(state, journal)
	if sess.Running() {
		sess.Recover(sessions.ServerLost)
		s.sweep(sess)
		_ = s.commit(sess) // the session shows the problem
	}
	return sess, nil
}

// find holds the session that a caller names, if the caller may act on it.
func (s *Server) find(from caller, prefix string) (*session, error) {
	id, err := s.resolve(prefix)
	if err != nil {
		return nil, err
	}
	wasHeld := s.held(id) != nil
	sess, err := s.load(id)
	if err != nil {
		return nil, err
	}
	if err = from.mayUse(id, sess.Owner); err != nil && !wasHeld && sess.quiet() {
		s.release(sess)
	}
	return sess, err
}

// findWritable is find for a command that changes the session.
func (s *Server) findWritable(from caller, prefix string) (*session, error) {
	sess, err := s.find(from, prefix)
	if err == nil && sess.Closed == sessions.Archived {
		if sess.quiet() {
			s.release(sess)
		}
		return nil, fmt.Errorf("session %s is archived, so it can only be read", sess.ID)
	}
	return sess, err
}

func (from caller) mayUse(id, owner string) error {
	if from.who == api.Person || from.owner == owner {
		return nil
	}
	return fmt.Errorf("ownership error: session %s belongs to the Pi session %s, not to this one; "+
		"the user can /resume the owner, or hand it over with `pimux adopt %s`", id, owner, id)
}

// reusable says why a session takes no further assignments, or returns nil.
func (sess *session) reusable() error {
	switch {
	case sess.journal == nil:
		return fmt.Errorf("session %s was started with save: false, so it cannot be reused", sess.ID)
	case sess.Ephemeral:
		return fmt.Errorf("session %s is ephemeral, so it cannot be reused", sess.ID)
	}
	return nil
}

// quiet reports whether no process of the session is running or being ended.
func (sess *session) quiet() bool {
	for _, m := range sess.members {
		if m.alive || m.chore != nil {
			return false
		}
	}
	return sess.sweeps == 0
}
