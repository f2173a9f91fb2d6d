package job

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"pimux/sessions/agent"
	"pimux/sessions/worktree"
	"pimux/teams"
	"pimux/teams/catalog"
)

// A Start is what a task starts from.
type Start struct {
	Task string
	// Commits hold the work that the task depends on.
	Commits []string
	// Before, if it has arguments, is a program whose output joins the task's prompt.
	Before teams.Program
	// Trusted reports whether the user has trusted this content of a project's file.
	Trusted func(path string, content []byte) bool
}

// MakeFolder makes the worktree for a Pi that starts without a task to prepare.
func (w Workplace) MakeFolder(ctx context.Context) agent.JobDone {
	return agent.JobDone{Error: w.words(w.Trees.Ensure(ctx, w.Member))}
}

// Prepare brings the folder to where a task starts from.
func (w Workplace) Prepare(ctx context.Context, start Start) agent.JobDone {
	var prepared worktree.Prepared
	var err error
	if w.Trees != nil {
		prepared, err = w.Trees.Prepare(ctx, w.Member, start.Task, start.Commits)
	}
	note := prepared.Note()
	if err == nil && len(start.Before.Argv) > 0 {
		var output string
		output, err = w.runBefore(ctx, start)
		note = strings.TrimSpace(note + "\n\n" + output)
	}
	return agent.JobDone{Error: w.words(err), Lost: prepared.Lost, Note: w.Keys.Hide(note), Reload: prepared.Reload}
}

func (w Workplace) runBefore(ctx context.Context, start Start) (string, error) {
	program := start.Before
	path := filepath.Join(w.Root, program.Argv[0])
	scripts, _ := catalog.ProjectScripts(w.Root) // one that cannot be read is not trusted
	text, named := scripts[path]
	switch {
	case !named && program.Optional:
		return "", nil
	case !named:
		return "", fmt.Errorf("%s is not a file of at most 1 MiB that one of your workflows names", path)
	case !start.Trusted(path, text):
		return "", Untrusted(path)
	}
	output, err := w.output(ctx, time.Duration(program.TimeoutMS)*time.Millisecond, append([]string{path}, program.Argv[1:]...)...)
	if err != nil && !program.Optional {
		return "", fmt.Errorf("%s failed (%w): %s", program.Argv[0], err, output)
	}
	return fmt.Sprintf("Output of %s:\n\n%s", program.Argv[0], output), nil
}

// Untrusted is the refusal of a program that the user has not trusted.
func Untrusted(path string) error {
	return fmt.Errorf("%s is a program that came with the project, and is not trusted as it is now: "+
		"the user must read it, and then run `pimux trust`", path)
}

// words returns an error as it may be stored, or "" for none.
func (w Workplace) words(err error) string {
	if err == nil {
		return ""
	}
	return w.Keys.Hide(err.Error())
}
