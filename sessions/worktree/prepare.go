package worktree

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Prepared is the state in which a task finds its worktree.
type Prepared struct {
	// Conflicts lists the files that the member has to resolve, relative to its folder.
	Conflicts []string
	// Reload is set if files changed that Pi reads when it starts, or its folder was made again.
	Reload bool
	// Lost says what earlier work is gone, for the member and the user.
	Lost string
}

// Note tells the member what is lost and what conflicts. It is empty if nothing is or does.
func (p Prepared) Note() string {
	if len(p.Conflicts) == 0 {
		return p.Lost
	}
	return strings.TrimSpace(p.Lost + "\n\nThe work that this task builds on was merged into your folder, and it conflicts in: " + strings.Join(p.Conflicts, ", ") +
		". Resolve these files first, keeping the intent of both sides and removing every conflict marker. Do not abort the merge.")
}

// Prepare makes the member's worktree include the commits before the task starts or goes on.
// Uncommitted work stays so, unless the merge conflicts.
func (s *Set) Prepare(ctx context.Context, member, task string, commits []string) (Prepared, error) {
	defer lock(s.top(member))()
	r, err := s.ensure(ctx, member)
	if err != nil {
		return Prepared{}, err
	}
	p, err := s.prepare(ctx, member, task, commits, r)
	if err != nil {
		return Prepared{}, fmt.Errorf("cannot bring earlier work into %s, whose files are kept: %w", s.top(member), err)
	}
	return p, nil
}

func (s *Set) prepare(ctx context.Context, member, task string, commits []string, r *record) (p Prepared, err error) {
	g := s.git(member)
	if err := g.recover(ctx); err != nil {
		return p, err
	}
	tree, err := g.files(ctx, r)
	if err != nil {
		return p, err
	}
	if err := s.account(ctx, r, tree); err != nil {
		return p, err
	}
	needs, missing, err := s.available(ctx, commits)
	if err != nil {
		return p, err
	}
	spans := len(r.Spans)
	heads, reload, err := s.takeIn(ctx, member, needs, r)
	if len(r.Spans) > spans { // what was merged in is not the task's own change
		seen, failed := g.files(context.WithoutCancel(ctx), r)
		r.Seen = seen
		err = errors.Join(err, failed, s.save(member, r))
	}
	if err != nil {
		return p, err
	}
	if err := s.keepSeen(ctx, member, r, heads[0]); err != nil {
		return p, err
	}
	if r.Task != task {
		r.Task, r.Start = task, heads
		r.UserStash = s.userStash(ctx)
	}
	p = Prepared{Reload: reload || r.Lost != "", Lost: strings.TrimSpace(r.Lost + " " + missing)}
	r.Needs, r.Lost = needs, ""
	err = s.noteConflicts(ctx, member, r)
	p.Conflicts = s.relative(r.Conflicts)
	return p, err
}

// available returns the fewest commits that hold the given ones. For those that the repository no longer
// has it takes the user's own, where a squash will have put their work, and then says so.
func (s *Set) available(ctx context.Context, commits []string) (found []string, missing string, err error) {
	commits = slices.DeleteFunc(slices.Clone(commits), func(commit string) bool { return commit == "" })
	if len(commits) == 0 {
		return nil, "", nil
	}
	if found, err = s.repo.independent(ctx, commits); err == nil {
		return found, "", nil
	}
	head := s.repo.commit(ctx, "HEAD")
	for i, commit := range commits {
		if s.repo.commit(ctx, commit) == "" {
			commits[i] = head
			missing = fmt.Sprintf("The commit %.12s, which this task builds on, is gone from the repository. "+
				"The project's current commit %.12s was merged into the worktree in its place.", commit, head)
		}
	}
	found, err = s.repo.independent(ctx, commits)
	return found, missing, err
}

// takeIn merges the commits that the worktree lacks. It returns the worktree's heads, and whether files
// changed that Pi reads when it starts.
func (s *Set) takeIn(ctx context.Context, member string, commits []string, r *record) (heads []string, reload bool, err error) {
	g := s.git(member)
	if heads, err = g.heads(ctx); err != nil {
		return nil, false, err
	}
	for _, commit := range commits {
		if slices.ContainsFunc(heads, func(head string) bool { return g.contains(ctx, head, commit) }) {
			continue
		}
		before, err := s.merge(ctx, member, commit, r)
		if err != nil {
			return nil, false, err
		}
		if heads, err = g.heads(ctx); err != nil {
			return nil, false, err
		}
		if n := len(r.Spans); n > 0 {
			r.Spans[n-1].To = before
		}
		r.Spans, r.Start = append(r.Spans, span{From: heads}), heads
		changed, err := g.list(ctx, "diff-index", "--cached", "--name-only", "-z", before)
		if err = errors.Join(err, s.save(member, r)); err != nil {
			return nil, false, err
		}
		reload = reload || slices.ContainsFunc(changed, func(name string) bool { return piReads(s.prefix, name) })
	}
	return heads, reload, nil
}

// merge merges one commit, leaving a conflict in the files. It returns the commit it merged into.
func (s *Set) merge(ctx context.Context, member, commit string, r *record) (before string, err error) {
	g := s.git(member).author(ctx)
	if err := errors.Join(s.noteConflicts(ctx, member, r), s.onBranch(ctx, member)); err != nil {
		return "", err
	}
	began, err := g.heads(ctx)
	if err != nil {
		return "", err
	}
	if before, err = g.commitAll(ctx, r, "Save unfinished work of "+member); err != nil {
		return "", err
	}
	saved, message := len(began) == 1 && began[0] != before, "Merge earlier work for "+member
	unmerged, err := g.mergeInto(ctx, r, before, commit, message)
	switch after := context.WithoutCancel(ctx); {
	case err != nil && saved && g.commit(after, "HEAD") == before:
		_ = g.do(after, "reset", "-q", "--soft", began[0]) // git refuses this in the middle of a merge
		return "", err
	case err != nil:
		return "", err
	case saved && len(unmerged) == 0:
		return g.uncommit(after, began[0], before, commit, message)
	}
	return before, s.markUnmarked(ctx, member, r, unmerged, before, commit)
}

// mergeInto merges a commit into a worktree that has all its work in head, and returns the conflicts.
func (g git) mergeInto(ctx context.Context, r *record, head, commit, message string) (unmerged []string, err error) {
	tree, _, err := g.mergeTrees(ctx, head, commit)
	if err != nil {
		return nil, err
	}
	// An untouched copy from a seed or from set-up gives way to the same file from the commit.
	added, _ := g.list(ctx, "diff-tree", "-r", "--name-only", "-z", "--diff-filter=A", head, tree)
	for _, name := range added {
		if r.untouched(g.dir, name) {
			_ = os.Remove(filepath.Join(g.dir, name)) // if it stays, it is in the way
		}
	}
	var unfinished error // such as a signer's
	err = g.wholly(ctx, head, tree, func(g git) error {
		err := g.do(ctx, "merge", "-q", "--ff", "--commit", "--no-edit", "--no-log", "--no-autostash", "--no-verify-signatures",
			"--strategy=ort", "-m", message, commit)
		// Once git has recorded the merge, its files stand.
		after := context.WithoutCancel(ctx)
		if heads, _ := g.heads(after); slices.Equal(heads, []string{head}) {
			return err
		}
		if unmerged, _ = g.unmerged(after); len(unmerged) == 0 {
			unfinished = err
		}
		return nil
	})
	return unmerged, errors.Join(err, unfinished)
}

// uncommit takes the commit saved, of unfinished work on top of began, out of the merge with commit and
// leaves the files. The work then meets the user's hooks when its task ends. It returns what was merged into.
func (g git) uncommit(ctx context.Context, began, saved, commit, message string) (string, error) {
	if !g.contains(ctx, commit, began) {
		tree, conflicts, err := g.mergeTrees(ctx, began, commit)
		if err != nil || len(conflicts) > 0 {
			return saved, err
		}
		if commit, err = g.commitTree(ctx, tree, message, began, commit); err != nil {
			return saved, err
		}
	}
	return began, g.do(ctx, "reset", "-q", "--soft", commit)
}

// relative turns paths from the repository's top into paths from the project's folder.
func (s *Set) relative(names []string) []string {
	var out []string
	for _, name := range names {
		rel, _ := filepath.Rel("/"+s.prefix, "/"+name)
		out = append(out, rel)
	}
	return out
}
