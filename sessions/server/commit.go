package server

import (
	"cmp"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"pimux/sessions"
	"pimux/sessions/agent"
)

// saveAgainAfter is when a session that the disk has refused is tried again, if nobody asks for it sooner.
const saveAgainAfter = 30 * time.Second

// transact runs a handler, lets sessions and agents follow until nothing changes any more, and saves
// the changes. It is the only place that writes a journal. The caller then answers, carries out the
// transaction's orders and work, and tells the clients.
func (f *fleet) transact(now time.Time, handler func(*Tx) error) (*Tx, Commit, error) {
	tx := &Tx{Now: now, fleet: f}
	err := handler(tx)
	for _, sess := range f.sessions {
		if sess.Problem == "" && sess.Changed() {
			tx.named = append(tx.named, sess)
		}
	}
	for _, sess := range tx.named {
		sess.stale = true
	}
	var commit Commit
	var settled []*Session
	for first := true; ; first = false {
		stale := slices.DeleteFunc(tx.Mailboxes(), func(sess *Session) bool { return !tx.needsLook(sess) })
		if !first && len(stale) == 0 {
			break
		}
		for _, sess := range stale {
			err = cmp.Or(err, tx.settle(sess))
			if !slices.Contains(settled, sess) {
				settled = append(settled, sess)
			}
		}
		tx.settleLeads()
		commit.Charges = append(commit.Charges, tx.saveAccounts()...)
		tx.saveLimits()
	}
	if tx.changed {
		tx.observe(&commit, settled)
		tx.trim()
	}
	tx.finish()
	return tx, commit, err
}

func (tx *Tx) needsLook(sess *Session) bool {
	return sess.stale || due(sess.wakeAt, tx.Now) || sess.Problem == "" && sess.Changed() ||
		sess.Unattended != tx.World().Accounts.Pause(sess.Account) || sess.providersSeen != tx.fleet.providers.Version
}

// settle lets a session and its agents follow what has changed, and saves that as one record.
// It returns an error only if the handler named the session.
func (tx *Tx) settle(sess *Session) error {
	sess.stale = false
	if version := tx.fleet.providers.Version; sess.providersSeen != version {
		sess.providersSeen, tx.changed = version, true // the leads look again too
	}
	sess.Advance(tx.World())
	tx.reserveTaskPaths(sess)
	sess.wakeAt = time.Time{}
	for _, a := range sess.Agents() {
		tx.step(a, agent.Look{})
		sess.wakeAt = earlier(sess.wakeAt, a.WakeAt)
	}
	sess.Advance(tx.World())
	sess.wakeAt = earlier(sess.wakeAt, sess.NextDeadline(tx.Now))
	named := slices.Contains(tx.named, sess)
	if sess.Problem != "" {
		if !named && tx.Now.Before(sess.retryAt) {
			sess.wakeAt = earlier(sess.wakeAt, sess.retryAt)
			return nil
		}
		sess.Note(sessions.EventWarning, sessions.Engine, sess.Problem)
	}
	record, changed := sess.Changes(tx.Now)
	if !changed {
		return nil
	}
	sess.stale, tx.changed = true, true
	if err := sess.save(record); err != nil {
		err = tx.halt(sess, err)
		if named {
			return err
		}
		return nil
	}
	sess.Problem = ""
	return nil
}

// halt takes a session that the disk refuses back to its last saved state, and stops it, since its
// members would spend money on work that could not be recorded.
func (tx *Tx) halt(sess *Session, cause error) error {
	err := fmt.Errorf("session %s cannot be saved, so its work has stopped: %w", sess.ID, cause)
	slog.Error("commit", "error", err)
	sess.Problem, sess.retryAt = err.Error(), tx.Now.Add(saveAgainAfter)
	tx.named = slices.DeleteFunc(tx.named, func(other *Session) bool { return other == sess })
	if saved, err := sess.journal.Load(); err == nil {
		*sess.State = *saved
	}
	sess.Recover("the session could not be saved: " + cause.Error())
	for _, a := range sess.Agents() {
		tx.step(a, agent.Stop{})
	}
	return err
}

// settleLeads tells the lead and the guests of what has changed.
func (tx *Tx) settleLeads() {
	for _, l := range tx.fleet.leads {
		if !tx.changed && !due(l.WakeAt, tx.Now) {
			continue
		}
		if !l.Phase.Alive() {
			tx.Unreserve(l.Agent)
		}
		tx.step(l.Agent, agent.Look{}) // the display tells of a pause that this finds
		tx.step(l.Agent, agent.Show{Display: tx.display(l)})
	}
}

func (tx *Tx) saveAccounts() []sessions.Charge {
	spending, changed := tx.fleet.accounts.Changes()
	if changed {
		tx.changed = true
		tx.changeOutside(func(outside *Session) { outside.RecordSpending(spending) })
	}
	return spending.Charges
}

func (tx *Tx) saveLimits() {
	if changes := tx.fleet.providers.Changes(); len(changes) > 0 {
		tx.changeOutside(func(outside *Session) { outside.RecordLimits(changes) })
	}
}

// finish writes the snapshots that are due, and lets go of the released sessions.
func (tx *Tx) finish() {
	f := tx.fleet
	for _, sess := range f.sessions {
		if due(sess.snapshotAt, tx.Now) {
			sess.snapshot()
		}
	}
	tx.released = slices.DeleteFunc(tx.released, func(sess *Session) bool { return sess.Running() || !sess.Quiet() })
	for _, sess := range tx.released {
		if i := slices.Index(f.sessions, sess); i >= 0 {
			sess.close()
			f.sessions = slices.Delete(slices.Clone(f.sessions), i, i+1)
			tx.changed = true
		}
	}
	if tx.changed {
		f.version++
	}
}
