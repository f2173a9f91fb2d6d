// Package job does a member's slow work: it makes the folder ready for a task, and commits and
// verifies the result. Every call blocks, so the server makes them beside its loop.
package job

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"pimux/sessions/host"
	"pimux/sessions/secret"
	"pimux/sessions/worktree"
)

// outputLimit is how much of the end of a command's output a model is shown.
const outputLimit = 8 << 10

// A Workplace is where a member works.
type Workplace struct {
	Host   host.Host
	Root   string
	Member string
	// Trees is nil for a member that works in the user's checkout.
	Trees *worktree.Set
	// Env is that of whoever set the session going, with the mark of the member's processes.
	Env []string
	// Conversation is the id of the member's Pi session, or else any name of the member.
	Conversation string
	// Counted has the variables, and WrapperDir the `pi`, through which a Pi that a command starts counts as the member's.
	Counted    []string
	WrapperDir string
	// Keys are hidden in what commands print.
	Keys *secret.Keys
}

// Dir is the member's folder.
func (w Workplace) Dir() string {
	if w.Trees == nil {
		return w.Root
	}
	return w.Trees.Dir(w.Member)
}

// Environ is the environment of what runs in that folder.
func (w Workplace) Environ() []string {
	if w.Trees == nil {
		return slices.Clone(w.Env)
	}
	return w.Trees.Environ(w.Env)
}

// output runs a command in the member's folder, and returns the end of what it printed.
func (w Workplace) output(ctx context.Context, limit time.Duration, argv ...string) (string, error) {
	tail := &host.Tail{Size: outputLimit}
	hidden := w.Keys.Writer(tail)
	// The member may have written what it runs, so it counts as an agent, as the member's own shell does.
	env := slices.Concat(w.Environ(), w.Counted, []string{"PI_SESSION_ID=" + w.Conversation})
	for i, entry := range env {
		if path, ok := strings.CutPrefix(entry, "PATH="); ok && w.WrapperDir != "" {
			env[i] = "PATH=" + w.WrapperDir + ":" + path
		}
	}
	err := w.Host.Run(ctx, host.Command{Argv: argv, Dir: w.Dir(), Env: env, Stdout: hidden, Stderr: hidden, Limit: limit})
	err = cmp.Or(err, hidden.Close())
	return tail.String(), err
}
