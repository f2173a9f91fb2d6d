package worktree

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"pimux/sessions/view"
)

// LeftOut is work that a Change does not hold.
type LeftOut = view.LeftOut

// Of returns one member's part of the work that is left out.
func Of(left []LeftOut, member string) []LeftOut {
	return slices.DeleteFunc(slices.Clone(left), func(l LeftOut) bool { return l.Member != member })
}

// FindApproval returns the task that the user approves by name: a task, a member, or, if empty, the only one
// that is left out. It is empty if name means no such work.
func (c Change) FindApproval(name string) (string, error) {
	meant := slices.DeleteFunc(slices.Clone(c.LeftOut), func(l LeftOut) bool { return !strings.EqualFold(l.Task, name) })
	if len(meant) == 0 {
		meant = slices.DeleteFunc(slices.Clone(c.LeftOut), func(l LeftOut) bool { return name != "" && !strings.EqualFold(l.Member, name) })
	}
	var tasks []string
	for _, l := range meant {
		if l.Approve == l.Task {
			tasks = union(tasks, []string{l.Task})
		}
	}
	switch {
	case len(tasks) == 1:
		return tasks[0], nil
	case len(tasks) > 1:
		return "", fmt.Errorf("name the task whose work you approve: %s", some(tasks))
	case len(meant) > 0 && meant[0].Approve != "":
		return "", fmt.Errorf("%s is left out because %s: approve that", meant[0].Task, meant[0].Reason)
	}
	return "", nil
}

// describe names the tasks with a cause that have changed files, and those whose commits are gone.
func (h *history) describe(work []Work, causes map[string]string, present map[string]bool) (left []LeftOut) {
	files, named := map[string][]string{}, map[string]bool{}
	for _, c := range h.commits {
		if !present[c.Commit] {
			files[c.Task] = union(files[c.Task], c.Files)
		}
	}
	for _, w := range work {
		l := LeftOut{Task: w.Task, Member: w.Member, Reason: w.Withheld, Files: files[w.Task], Approve: causes[w.Task]}
		switch {
		case w.Commit != "" && !h.has(w.Commit) && w.Withheld == "" && !named[w.Commit]:
			l.Reason = "its commits were discarded or deleted"
			named[w.Commit] = true
		case l.Approve == "" || len(l.Files) == 0:
			continue
		case l.Approve != w.Task:
			l.Reason = "it builds on the work of " + l.Approve
		case l.Reason == "":
			l.Reason = "it was to be verified together with later work, which is left out"
		}
		left = append(left, l)
	}
	return left
}

// addUncommitted adds what has changed in the worktrees and on the branches since their last task's commit.
func (s *Set) addUncommitted(ctx context.Context, left []LeftOut, work []Work) ([]LeftOut, error) {
	members, err := s.Members(ctx)
	if err != nil {
		return nil, err
	}
	for _, member := range members {
		own := slices.DeleteFunc(slices.Clone(work), func(w Work) bool { return w.Member != member })
		if len(own) == 0 {
			continue
		}
		pending, err := s.uncommitted(ctx, member, own)
		if err != nil {
			return nil, err
		}
		for _, task := range slices.Sorted(maps.Keys(pending)) {
			i := slices.IndexFunc(left, func(l LeftOut) bool { return l.Task == task && l.Approve == task })
			if i >= 0 {
				left[i].Files = union(left[i].Files, pending[task])
				continue
			}
			l := LeftOut{Task: task, Member: member, Reason: "changed in its worktree after the task had ended", Files: pending[task], Approve: task}
			if i := slices.IndexFunc(work, func(w Work) bool { return w.Task == task }); i >= 0 {
				l.Reason = cmp.Or(work[i].Withheld, l.Reason)
			}
			left = append(left, l)
		}
	}
	return left, nil
}

// uncommitted maps a member's tasks to the files that they, or somebody after them, changed and no task's commit holds.
func (s *Set) uncommitted(ctx context.Context, member string, own []Work) (map[string][]string, error) {
	r, latest, err := s.latest(ctx, member)
	if err != nil {
		return nil, err
	}
	if r.Last == "" && s.repo.contains(ctx, s.base, latest) { // it has not begun, or its work was discarded
		return nil, nil
	}
	r.Task = cmp.Or(r.Task, own[len(own)-1].Task)
	for _, w := range slices.Backward(own) { // for a record that an earlier pimux wrote
		if r.Last == "" && w.Commit != "" {
			r.Last = s.repo.commit(ctx, w.Commit)
		}
		if r.Seen == "" && w.Task == r.Task {
			r.Seen = w.Commit
		}
	}
	if err := s.account(ctx, r, latest); err != nil {
		return nil, err
	}
	pending, err := s.remaining(ctx, r, latest)
	if err != nil || !s.present(member) || r.Stage != "" {
		return pending, err
	}
	foreign, err := s.git(member).otherRepositories(ctx, r)
	if len(foreign) > 0 {
		pending[r.Task] = union(pending[r.Task], foreign)
	}
	return pending, err
}
