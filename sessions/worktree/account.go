package worktree

import (
	"cmp"
	"context"
	"maps"
	"slices"
)

// This file holds how pimux knows which task changed what. A commit alone does not tell: it may hold what
// an earlier task of the member left behind when it failed.

// A taskCommit is a commit in which changes of a task first appear.
type taskCommit struct {
	Task   string   `json:"task"`
	Commit string   `json:"commit"`
	Files  []string `json:"files,omitempty"`
}

// account puts down to the member's latest task what has changed between the last look and now, a tree or a commit.
func (s *Set) account(ctx context.Context, r *record, now string) error {
	if r.Task != "" && r.Seen != now {
		// An earlier pimux noted no tree.
		seen := slices.DeleteFunc(slices.Concat([]string{r.Seen}, r.Start), func(name string) bool { return name == "" })
		i := slices.IndexFunc(seen, func(name string) bool { return s.repo.ok(ctx, "cat-file", "-e", name) })
		from := s.base
		if i >= 0 {
			from = seen[i]
		}
		files, err := s.repo.changed(ctx, from, now)
		if err != nil {
			return err
		}
		if r.Pending == nil {
			r.Pending = map[string][]string{}
		}
		r.Pending[r.Task] = union(r.Pending[r.Task], storable(files))
	}
	r.Seen = now
	return nil
}

// remaining returns the pending changes that have not been taken back by now, a tree or a commit.
func (s *Set) remaining(ctx context.Context, r *record, now string) (map[string][]string, error) {
	remaining := map[string][]string{}
	changed, err := s.repo.changed(ctx, cmp.Or(r.Last, s.base), now)
	changed = storable(changed)
	for task, files := range r.Pending {
		if files = common(files, changed); len(files) > 0 {
			remaining[task] = files
		}
	}
	return remaining, err
}

// recordCommit notes whose changes a commit of the member holds, and keeps the commit from `git gc`.
func (s *Set) recordCommit(ctx context.Context, member string, r *record, commit string) error {
	tree, err := s.repo.tree(ctx, commit)
	if err != nil {
		return err
	}
	if err := s.account(ctx, r, tree); err != nil {
		return err
	}
	remaining, err := s.remaining(ctx, r, commit)
	if err != nil {
		return err
	}
	if _, changed := remaining[r.Task]; !changed {
		remaining[r.Task] = nil // the record then shows that the task changed nothing
	}
	for _, task := range slices.Sorted(maps.Keys(remaining)) {
		r.Commits = append(r.Commits, taskCommit{task, commit, remaining[task]})
	}
	r.Last, r.Pending = commit, nil
	return s.keep(ctx, member, commit)
}

// storable returns the names, sorted, as they come back from a record: JSON replaces bytes that are not UTF-8.
func storable(names []string) []string {
	stored := make([]string, len(names))
	for i, name := range names {
		stored[i] = string([]rune(name))
	}
	return union(stored)
}

// common returns the names that a sorted list has too.
func common(names, sorted []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !has(sorted, name) })
}

// keptPrefix holds the refs that keep a session's commits for as long as it exists, whatever becomes of
// its branches. Under refs/pimux/, git would take them for the branches of the same names.
const keptPrefix = "refs/pimux-kept/"

func (s *Set) keptRef(member string) string {
	return keptPrefix + s.id + "/members/" + refName(member)
}

func (s *Set) keep(ctx context.Context, member, commit string) error {
	return s.repo.do(ctx, "update-ref", s.keptRef(member), commit)
}

func (s *Set) seenRef(member string) string { return keptPrefix + s.id + "/seen/" + refName(member) }

// keepSeen keeps the tree of the last look from `git gc`, unless the worktree's head does.
func (s *Set) keepSeen(ctx context.Context, member string, r *record, head string) error {
	if s.repo.same(ctx, head, r.Seen) {
		return nil
	}
	commit, err := s.repo.draft(ctx, r.Seen, head)
	if err != nil {
		return err
	}
	return s.repo.do(ctx, "update-ref", s.seenRef(member), commit)
}
