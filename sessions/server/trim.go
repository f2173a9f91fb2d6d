package server

import (
	"slices"
	"time"

	"pimux/sessions"
	"pimux/teams/graph"
)

// endedInFleet is how many ended sessions stay in the fleet. The others are in the browser, and
// cost a server that runs for months no memory.
const endedInFleet = 10

// trim lets go of the ended sessions that were last used longest ago.
func (s *Server) trim() {
	if len(s.sessions) <= endedInFleet {
		return
	}
	inView := s.inView()
	ended := slices.DeleteFunc(slices.Clone(s.sessions), func(sess *session) bool {
		awaited := s.leadOf(sess.Owner) != nil && sessions.Wakes(sess.Queue(sessions.Lead))
		return sess.Running() || !sess.quiet() || awaited || sess.problem != "" || sess.Graph.Status() == graph.Interrupted ||
			inView[sess] || sess.journal == nil && !sess.collected
	})
	used := func(sess *session) time.Time {
		return slices.MaxFunc([]time.Time{sess.held, sess.Updated}, time.Time.Compare)
	}
	slices.SortFunc(ended, func(a, b *session) int { return used(b).Compare(used(a)) })
	for _, sess := range ended[min(len(ended), endedInFleet):] {
		s.release(sess)
	}
}
