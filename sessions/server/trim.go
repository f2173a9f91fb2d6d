package server

import (
	"slices"
	"time"

	"pimux/sessions"
	"pimux/teams/graph"
)

const (
	// endedInFleet is how many ended sessions stay in the fleet. The others are in the browser, and
	// cost a server that runs for months no memory.
	endedInFleet = 10
	// maxInView bounds the further ones that stay for a person's attention. `status` lists the others too.
	maxInView = 100
)

// trim lets go of the ended sessions that were last used longest ago.
func (tx *Tx) trim() {
	if len(tx.fleet.sessions) <= endedInFleet {
		return
	}
	var ended []*Session
	inView := 0
	for _, sess := range slices.Backward(tx.fleet.sessions) {
		awaited := tx.LeadOf(sess.Owner) != nil && sessions.Wakes(sess.Queue(sessions.Lead))
		switch {
		case sess.inUse() || awaited || sess.Problem != "" || sess.Graph.Status() == graph.Interrupted:
		case inView < maxInView && sess.StaysInView():
			inView++
		default:
			ended = append(ended, sess)
		}
	}
	used := func(sess *Session) time.Time {
		return slices.MaxFunc([]time.Time{sess.held, sess.Updated}, time.Time.Compare)
	}
	slices.SortFunc(ended, func(a, b *Session) int { return used(b).Compare(used(a)) })
	for _, sess := range ended[min(len(ended), endedInFleet):] {
		tx.Release(sess)
	}
}
