package server

import "os/exec"

// cloned reports whether git tracks the session's journal. A journal holds commands, budgets and
// approvals, so one that a repository brings must never be set going.
func (sess *session) cloned() bool {
	if !sess.vetted {
		cmd := exec.Command("git", "ls-files", "--error-unmatch", "--", "journal.ndjson")
		cmd.Dir = sess.journal.Dir()
		sess.vetted = cmd.Run() != nil
	}
	return !sess.vetted
}
