package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"pimux/sessions"
	"pimux/sessions/worktree"
	"pimux/teams/graph"
)

// This file holds how pimux finds out for itself what a task has done.

func (m *member) touch() {
	m.sess.Touch(m.name)
	_ = m.server.commit(m.sess) // the session shows the problem
}

// beforeShell returns what to do, beside the loop, before a member's shell command. In a shared
// checkout the first one of a task notes how the tree was, to tell later whether anything changed.
func (m *member) beforeShell() func(context.Context) {
	m.touch()
	t := m.sess.Graph.Active(m.name)
	if t == nil || m.sess.Isolated(m.name) || m.edited || m.shelled || !m.sess.Writes(t) {
		return nil
	}
	m.shelled = true
	dir := m.dir()
	return func(ctx context.Context) {
		before, _ := worktree.Fingerprint(ctx, dir) // outside git there is none, and nothing is flagged
		m.server.post(func() { m.fingerprint = before })
	}
}

// examine finds out for itself what a task that is Closing has done.
func (m *member) examine(t *graph.Task) {
	sess := m.sess
	commands, before := sess.VerifyCommands(t), m.fingerprint
	fresh := t.TouchedIn == 0 || t.TouchedIn == t.Starts // else it may have done its work in an earlier run
	found := sessions.Findings{Unchanged: !m.edited && fresh && (!m.shelled || before != ""), Feedback: m.feedback}
	m.feedback = ""
	compare := found.Unchanged && m.shelled
	conclude := func() {
		found.Feedback = m.server.keys.Hide(found.Feedback)
		found.Error = m.server.keys.Hide(found.Error)
		sess.Examined(m.name, found, m.server.settings.Limits, time.Now())
	}
	if !sess.Isolated(m.name) && len(commands) == 0 && !compare || found.Feedback != "" {
		conclude()
		return
	}
	trees, shell, isolated, first := m.worktrees(), m.shell(), sess.Isolated(m.name), fresh && t.Commit == ""
	message := fmt.Sprintf("%s: %s", t.ID, sessions.Clip(sessions.OneLine(t.Progress.Report.Summary), 200))
	m.startChore(cmp.Or(strings.Join(commands, "; "), "committing"), func(ctx context.Context) func() {
		if isolated {
			committed, err := trees.Commit(ctx, m.name, message)
			if _, notReady := errors.AsType[*worktree.NotReadyError](err); notReady {
				found.Feedback = err.Error()
			} else if err != nil {
				found.Error = err.Error()
			}
			found.Commit, found.Unchanged = committed.Commit, !committed.Changed && first
			if found.Uncommitted = err != nil; found.Uncommitted {
				return conclude
			}
		} else if compare {
			after, _ := worktree.Fingerprint(ctx, shell.dir)
			found.Unchanged = after == before
		}
		for _, command := range commands {
			if output, err := shell.output(ctx, verifyLimit, "sh", "-c", command); err != nil {
				found.Feedback = fmt.Sprintf("pimux ran `%s`, and it failed (%v):\n\n%s", command, err, output)
				break
			}
			found.Verified = append(found.Verified, command)
		}
		return func() {
			for _, command := range found.Verified {
				m.note(sessions.EventTest, command+" (verified by pimux)")
			}
			conclude()
		}
	})
}
