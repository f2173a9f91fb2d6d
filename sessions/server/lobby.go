package server

import (
	"fmt"
	"log/slog"
	"slices"
	"time"

	"pimux/sessions"
)

// lobby holds the session of the agents that are in no team, and makes it if there is none.
func (s *Server) lobby() (*session, error) {
	if s.outside != nil && s.outside.problem == "" {
		return s.outside, nil
	}
	if s.outside != nil {
		s.outside.journal.Close()
	}
	state, journal, err := s.store.OpenLobby(time.Now())
	if err != nil {
		return nil, fmt.Errorf("cannot keep messages outside a team: %w", err)
	}
	s.outside = &session{State: state, journal: journal}
	return s.outside, nil
}

// mailboxes returns the sessions that may hold messages for a lead or a guest.
func (s *Server) mailboxes() []*session {
	if s.outside == nil {
		return slices.Clone(s.sessions)
	}
	return append(slices.Clone(s.sessions), s.outside)
}

func (s *Server) noteOutside(kind sessions.EventKind, who, text string) {
	lobby, err := s.lobby()
	if err == nil {
		lobby.Note(kind, who, text)
		err = s.commit(lobby)
	}
	if err != nil {
		slog.Warn("feed", "error", err)
	}
}
