package server

import (
	"context"
)

// A chore is slow work for a member, done beside the loop. A member has one at a time.
type chore struct {
	name   string
	run    string // the run that it is for, if any
	cancel context.CancelFunc
}

// startChore runs work, and then on the loop what that returns, unless the chore was cancelled.
func (m *member) startChore(name string, work func(context.Context) func()) {
	ctx, cancel := context.WithCancel(m.server.ctx)
	m.chore, m.litter = &chore{name, m.currentRun(), cancel}, true
	m.server.chores++
	m.server.touch()
	go func() {
		defer cancel()
		then := work(ctx)
		m.server.post(func() {
			m.server.chores--
			m.server.touch()
			wanted := ctx.Err() == nil && (m.chore.run == "" || m.chore.run == m.currentRun())
			if m.chore, m.sess.dirty = nil, true; wanted {
				then()
			}
		})
	}()
}
