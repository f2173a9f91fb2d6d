package server

import (
	"context"
	"fmt"
	"strings"

	"pimux/sessions"
	"pimux/sessions/api"
	"pimux/sessions/worktree"
	"pimux/teams"
	"pimux/teams/graph"
)

// The most that a diff may hold, in bytes, for a person and for a model.
const (
	maxPatch     = worktree.MaxPatch
	maxToolPatch = 48 << 10
)

// isolated describes a session that has worktrees, and opens them.
func (s *Server) isolated(from caller, prefix string) (sessions.View, *worktree.Set, error) {
	view, _, err := s.read(from, prefix)
	if err == nil && view.Base == "" {
		err = fmt.Errorf("session %s has no worktrees: its members work in your checkout, where `git diff` shows their changes", view.ID)
	}
	if err != nil {
		return view, nil, err
	}
	options := s.loadSettings().Worktree
	options.Env = api.CleanEnv(from.Env)
	return view, worktree.Open(s.project.Root, view.ID, view.Base, options), nil
}

func memberOf(view sessions.View, name string) (string, error) {
	var names []string
	for _, m := range view.Members {
		if names = append(names, m.Name); strings.EqualFold(m.Name, name) {
			return m.Name, nil
		}
	}
	return "", api.Errorf(api.CodeInput, "session %s has no member %q; it has %s", view.ID, name, strings.Join(names, ", "))
}

func (s *Server) diff(ctx context.Context, from caller, args api.DiffArgs) (changes api.Changes, err error) {
	view, set, err := s.isolated(from, args.Session)
	if err != nil {
		return changes, err
	}
	var diff worktree.Diff
	if args.Member == "" {
		diff, err = set.Diff(ctx)
	} else if changes.Member, err = memberOf(view, args.Member); err == nil {
		diff, err = set.MemberDiff(ctx, changes.Member)
	}
	changes.ID, changes.Patch, changes.Conflicts = view.ID, diff.Patch, diff.Conflicts
	changes.Branch, changes.Clashes = diff.Branch, diff.Clashes
	most := maxPatch
	if from.tool != nil {
		most = maxToolPatch
	}
	if len(diff.Patch) > most {
		changes.Patch, changes.Cut = diff.Patch[:strings.LastIndexByte(diff.Patch[:most], '\n')+1], true
	}
	return changes, err
}

func (s *Server) listWorktrees(ctx context.Context, from caller, args api.SessionArgs) (api.WorktreeList, error) {
	_, set, err := s.isolated(from, args.Session)
	if err != nil {
		return nil, err
	}
	return set.States(ctx)
}

func (s *Server) merge(ctx context.Context, from caller, args api.MergeArgs) (api.Merging, error) {
	view, set, err := s.isolated(from, args.Session)
	if err == nil && args.Resolve != "" {
		args.Resolve, err = memberOf(view, args.Resolve)
	}
	if err == nil && view.Status == graph.Running {
		err = fmt.Errorf("session %s is still running: wait for it with `pimux result %[1]s --wait`, or cancel it", view.ID)
	}
	if err != nil {
		return api.Merging{}, err
	}
	goal, _, _ := strings.Cut(strings.TrimSpace(view.Goal), "\n")
	merged, err := set.Merge(ctx, fmt.Sprintf("Merge %s: %s\n\nThe work of the pimux session %s.", view.Team, sessions.Clip(goal, 60), view.ID))
	if err != nil {
		return api.Merging{}, fmt.Errorf("nothing was merged: %w", err)
	}
	m := api.Merging{ID: view.ID, Branch: merged.Branch, Commit: merged.Commit, Files: merged.Files, Conflicts: merged.Conflicts}
	if len(m.Conflicts) > 0 {
		m.Note = "Nothing was merged: the work conflicts in " + strings.Join(m.Conflicts, ", ") + ". "
		if args.Resolve == "" {
			m.Note += fmt.Sprintf("`pimux merge %s --resolve MEMBER` gives that to a member as a task.", view.ID)
			return m, nil
		}
		m.Note += args.Resolve + " is resolving that."
		m.Task, err = s.assignConflict(ctx, from, set, view.ID, args.Resolve, merged)
		return m, err
	}
	switch len(m.Files) {
	case 0:
		m.Note = m.Branch + " has all the committed work already."
	case 1:
		m.Note = fmt.Sprintf("Merged into %s: %s changed.", m.Branch, m.Files[0])
	default:
		m.Note = fmt.Sprintf("Merged into %s: %d files changed.", m.Branch, len(m.Files))
	}
	if view.Status != graph.Completed {
		m.Note += fmt.Sprintf(" Not every task was completed: the session is %s.", view.Status)
	}
	if err := s.recordMerge(view.ID); err != nil {
		m.Note += fmt.Sprintf(" The session does not record the merge: %v.", err)
	}
	if m.Cleanup, err = s.cleanUp(ctx, view, false, false); err != nil {
		m.Note += fmt.Sprintf(" The worktrees stay: %v.", err)
	}
	return m, nil
}

func (s *Server) recordMerge(id string) error {
	return s.do(func() error {
		wasHeld := s.held(id) != nil
		sess, err := s.load(id)
		if err != nil {
			return err
		}
		if !wasHeld {
			defer s.release(sess)
		}
		sess.Merged = sess.WorkDigest()
		return s.commit(sess)
	})
}

// assignConflict brings the conflict into a member's worktree, and gives it the task of resolving it.
func (s *Server) assignConflict(ctx context.Context, from caller, set *worktree.Set, id, member string, merged worktree.Merged) (task string, err error) {
	if err := s.do(func() error {
		sess, err := s.findWritable(from, id)
		if err != nil {
			return err
		}
		return sess.reusable()
	}); err != nil {
		return "", fmt.Errorf("the work conflicts in %s, and %w", strings.Join(merged.Conflicts, ", "), err)
	}
	if err := s.undisturbed(ctx, id, func() error {
		_, err := set.Prepare(ctx, member, "", merged.Sides)
		return err
	}); err != nil {
		return "", err
	}
	out, err := s.extend(ctx, from, api.ContinueArgs{Session: id,
		Assignments: []teams.Assignment{{Member: member, Task: fmt.Sprintf(
			"The user wants to merge the team's work into their branch %s. Make all of it work together in your folder, and change nothing else.", merged.Branch)}}})
	for _, t := range out.Tasks {
		if t.Member == member {
			task = t.ID
		}
	}
	return task, err
}
