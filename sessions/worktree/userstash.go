package worktree

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

// A program that calls git by its full path passes the member's script, and may pop the user's stash.
// That cannot be prevented, so it is found out and undone before the work is committed.

// A stashEntry is one of the user's.
type stashEntry struct {
	Commit  string `json:"commit"`
	Message string `json:"message"`
}

// userStash lists the newest entries of the user's stash.
func (s *Set) userStash(ctx context.Context) (entries []stashEntry) {
	out, _ := s.repo.run(ctx, "log", "-g", "-n100", "--no-show-signature", "--format=%H %gs", "refs/stash", "--") // it fails if there is none
	for line := range strings.Lines(out) {
		commit, message, _ := strings.Cut(strings.TrimSpace(line), " ")
		entries = append(entries, stashEntry{commit, message})
	}
	return entries
}

// returnStash puts back the entries that have left the user's stash since the task began, and whose changes
// the task has brought into the worktree. It returns a *NotReadyError if there are any.
func (s *Set) returnStash(ctx context.Context, member string, r *record) error {
	if len(r.UserStash) == 0 {
		return nil
	}
	now := s.userStash(ctx)
	var files []string
	for _, entry := range slices.Backward(r.UserStash) {
		if slices.Contains(now, entry) {
			continue
		}
		taken := s.takenFrom(ctx, member, r, entry)
		if len(taken) == 0 {
			continue
		}
		if err := s.repo.do(ctx, "stash", "store", "-m", entry.Message, entry.Commit); err != nil {
			return fmt.Errorf("%s took the user's stash %s, which cannot be put back: %w", member, entry.Commit, err)
		}
		files = union(files, taken)
	}
	if len(files) == 0 {
		return nil
	}
	return &NotReadyError{"you popped the user's own stash into " + some(s.relative(files)) + ". It has been put back for them. " +
		"Undo those changes here, and call git only by its plain name, which gives you a stash of your own"}
}

// takenFrom returns the files in which the worktree holds an entry's changes, and did not when the task began.
func (s *Set) takenFrom(ctx context.Context, member string, r *record, entry stashEntry) []string {
	tree, err := s.git(member).files(ctx, r)
	if err != nil || len(r.Start) == 0 {
		return nil
	}
	holds := func(tree string) bool {
		onto, err := s.repo.draft(ctx, tree, entry.Commit+"^1")
		if err != nil || !s.repo.addsNothing(ctx, onto, entry.Commit) {
			return false
		}
		untracked := s.repo.commit(ctx, entry.Commit+"^3")
		if untracked == "" {
			return true
		}
		differing, err := s.repo.list(ctx, "diff-tree", "-r", "--name-only", "-z", "--diff-filter=a", untracked, tree)
		return err == nil && len(differing) == 0
	}
	if !holds(tree) || holds(r.Start[0]+"^{tree}") {
		return nil
	}
	files, _ := s.repo.list(ctx, "stash", "show", "--include-untracked", "--name-only", "-z", entry.Commit) // it has just been read
	return files
}
