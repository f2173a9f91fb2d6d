package server

import (
	"context"
	"slices"
	"strings"
	"time"

	"pimux/sessions/worktree"
	"pimux/teams/graph"
)

// This file holds where a member works, and how that is made ready for a task.

// worktrees returns the session's worktrees. What they run is marked as the member's, so that it
// does not outlive a cancel or a crash.
func (m *member) worktrees() *worktree.Set {
	s, sess := m.server, m.sess
	options := s.settings.Worktree
	options.Env = append(slices.Clone(sess.launch.env), s.project.Mark(sess.ID, m.name))
	return worktree.Open(s.project.Root, sess.ID, sess.Base, options)
}

func (m *member) dir() string {
	if !m.sess.Isolated(m.name) {
		return m.server.project.Root
	}
	return m.worktrees().Dir(m.name)
}

// environ is the environment of what runs in the member's folder.
func (m *member) environ() []string {
	if m.sess.Isolated(m.name) {
		return m.worktrees().Environ(m.sess.launch.env)
	}
	return slices.Clone(m.sess.launch.env)
}

// ensureFolder makes the worktree for a Pi that starts without a task to prepare.
func (m *member) ensureFolder(then func()) {
	if !m.sess.Isolated(m.name) {
		then()
		return
	}
	trees := m.worktrees()
	m.startChore("preparing its worktree", func(ctx context.Context) func() {
		if err := trees.Ensure(ctx, m.name); err != nil {
			return func() { m.unusable = m.server.keys.Hide(err.Error()) } // its task tries again, and reports it
		}
		return then
	})
}

// prepare brings the member's folder to where its task starts from, and reports whether that is done.
func (m *member) prepare(t *graph.Task) bool {
	sess, run := m.sess, m.currentRun()
	program, hasProgram := sess.Rules.Before[t.ID]
	if m.prepared == run || !sess.Isolated(m.name) && !hasProgram {
		m.prepared = run
		return true
	}
	if m.chore != nil || sess.sweeps > 0 || m.alive && m.report.Running {
		return false
	}
	id, trees, shell, isolated := t.ID, m.worktrees(), m.shell(), sess.Isolated(m.name)
	root, trusted, commits := m.server.project.Root, m.server.settings.Trusted, sess.UpstreamCommits(t)
	m.startChore("preparing", func(ctx context.Context) func() {
		var prepared worktree.Prepared
		var err error
		if isolated {
			prepared, err = trees.Prepare(ctx, m.name, id, commits)
		}
		note := prepared.Note()
		if err == nil && hasProgram {
			var output string
			output, err = shell.before(ctx, root, program, trusted)
			note = strings.TrimSpace(note + "\n\n" + output)
		}
		return func() {
			sess.NoteLoss(m.name, prepared.Lost)
			if err != nil {
				sess.Fail(m.name, m.server.keys.Hide(err.Error()), time.Now())
				return
			}
			if m.prepared = run; note != "" {
				sess.Inform(m.name, m.server.keys.Hide(note), time.Now())
			}
			if prepared.Reload {
				m.stop()
			}
		}
	})
	return false
}
