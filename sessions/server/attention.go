package server

import (
	"log/slog"
	"slices"

	"pimux/sessions"
)

// maxInView bounds the ended sessions that a server holds for a person's attention. `status` lists the others too.
const maxInView = 100

// holdInView brings back to the fleet the newest of the views that still need a person.
func (s *Server) holdInView(views []sessions.View) {
	views = slices.DeleteFunc(slices.Clone(views), func(v sessions.View) bool { return !v.StaysInView() })
	for _, v := range views[:min(len(views), maxInView)] {
		if _, err := s.load(v.ID); err != nil {
			slog.Error("load", "error", err)
		}
	}
}

// inView returns the newest of the held sessions that still need a person.
func (s *Server) inView() map[*session]bool {
	kept := map[*session]bool{}
	for _, sess := range slices.Backward(s.sessions) {
		if len(kept) < maxInView && !sess.Running() && sess.StaysInView() {
			kept[sess] = true
		}
	}
	return kept
}
