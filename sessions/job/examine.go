package job

import (
	"context"
	"errors"
	"fmt"
	"time"

	"pimux/sessions"
	"pimux/sessions/agent"
	"pimux/sessions/worktree"
)

// verifyLimit bounds one verify command, so that a test that hangs cannot hold a task all night.
const verifyLimit = 30 * time.Minute

// A Result is a task's work, about to be examined.
type Result struct {
	agent.Job
	// Message is that of its commit. First says that no earlier run of the task has done any work.
	Message string
	First   bool
	// Verify holds the shell commands that must succeed.
	Verify []string
}

// Examine finds out what a task has done.
func (w Workplace) Examine(ctx context.Context, r Result) agent.JobDone {
	found := r.Findings
	if w.Trees != nil {
		found = w.commit(ctx, r)
	} else if r.Fingerprint != "" {
		after, _ := worktree.Fingerprint(ctx, w.Root) // without one, the task is not flagged
		found.Unchanged = after == r.Fingerprint
	}
	if found.Uncommitted {
		return agent.JobDone{Findings: found}
	}
	for _, command := range r.Verify {
		output, err := w.output(ctx, verifyLimit, "sh", "-c", command)
		if err != nil {
			found.Feedback = w.Keys.Hide(fmt.Sprintf("pimux ran `%s`, and it failed (%v):\n\n%s", command, err, output))
			break
		}
		found.Verified = append(found.Verified, command)
	}
	return agent.JobDone{Findings: found}
}

func (w Workplace) commit(ctx context.Context, r Result) sessions.Findings {
	committed, err := w.Trees.Commit(ctx, w.Member, r.Message)
	found := sessions.Findings{Commit: committed.Commit, Unchanged: !committed.Changed && r.First, Uncommitted: err != nil}
	if _, notReady := errors.AsType[*worktree.NotReadyError](err); notReady {
		found.Feedback = w.words(err)
	} else {
		found.Error = w.words(err)
	}
	return found
}
