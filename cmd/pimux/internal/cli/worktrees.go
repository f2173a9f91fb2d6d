package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"pimux/sessions/api"
	"pimux/teams/graph"
)

func (c *cli) diff(ctx context.Context, args api.DiffArgs) error {
	changes, err := call(ctx, c, api.Diff, args)
	if err != nil {
		return err
	}
	if c.json {
		return c.print(changes)
	}
	if isTerminal(os.Stdout) {
		changes.Patch = colorPatch(printable(changes.Patch))
	}
	_, err = fmt.Print(changes.Patch)
	for _, remark := range changes.Remarks() {
		fmt.Fprintln(os.Stderr, printable(remark))
	}
	return err
}

// colorPatch uses git's colours.
func colorPatch(patch string) string {
	if os.Getenv("NO_COLOR") != "" {
		return patch
	}
	var b strings.Builder
	header := false
	for line := range strings.Lines(patch) {
		header = line[0] == 'd' || header && line[0] != '@'
		color := map[byte]string{'+': "32", '-': "31", '@': "36"}[line[0]]
		if header {
			color = "1"
		}
		fmt.Fprintf(&b, "\x1b[%sm%s\x1b[m\n", color, strings.TrimSuffix(line, "\n"))
	}
	return b.String()
}

// merge waits for a member that resolves a conflict, and then merges again.
func (c *cli) merge(ctx context.Context, args api.MergeArgs) error {
	m, err := call(ctx, c, api.Merge, args)
	if err == nil && m.Task != "" {
		fmt.Fprintf(os.Stderr, "%s resolves the conflicts in %s…\n", args.Resolve, printable(strings.Join(m.Conflicts, ", ")))
		if err = c.awaitTask(ctx, m.ID, m.Task); err == nil {
			m, err = call(ctx, c, api.Merge, api.MergeArgs{Session: m.ID})
		}
	}
	if err != nil {
		return err
	}
	if c.json || !m.Refused() {
		err = c.print(m)
	}
	if m.Refused() {
		err = errors.New(m.String())
	}
	return err
}

func (c *cli) awaitTask(ctx context.Context, id, task string) error {
	out, err := call(ctx, c, api.Result, api.ResultArgs{Session: id, Wait: true})
	if ctx.Err() != nil {
		return fmt.Errorf("nothing was merged, and the task goes on: run `pimux merge %s` when it has ended", id)
	} else if err != nil {
		return err
	}
	if t := out.Task(task); t.Status != graph.Completed {
		return fmt.Errorf("nothing was merged: %s: %s: %s", task, t.Status, oneLine(t.Error, 400))
	}
	return nil
}
