package server

import (
	"context"
	"errors"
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

// workOf hands a session's decisions to its worktrees.
func workOf(view sessions.View) (work []worktree.Work) {
	for _, w := range view.Work() {
		work = append(work, worktree.Work(w))
	}
	return work
}

func (s *Server) diff(ctx context.Context, from caller, args api.DiffArgs) (changes api.Changes, err error) {
	view, set, err := s.isolated(from, args.Session)
	if err == nil && args.Member != "" {
		args.Member, err = memberOf(view, args.Member)
	}
	if err != nil {
		return changes, err
	}
	var change worktree.Change
	running := view.Status == graph.Running
	if !running {
		if change, err = set.Change(ctx, workOf(view)); err != nil {
			return changes, err
		}
	}
	var diff worktree.Diff
	switch {
	case args.Member != "":
		diff, err = set.MemberDiff(ctx, args.Member)
		changes = api.PreviewOf(view.ID, args.Member, diff, change.LeftOut)
	case args.All || running:
		diff, err = set.Diff(ctx)
		changes = api.PreviewOf(view.ID, "", diff, change.LeftOut)
	default:
		changes = api.ChangesOf(view.ID, change)
		if from.who == api.Person {
			err = set.NoteShown(change)
		}
	}
	changes.Running = running
	if from.tool != nil {
		return changes.Shortened(maxToolPatch), err
	}
	return changes.Shortened(maxPatch), err
}

// losses maps members to what went with their worktrees, so that whoever sets them going hears of it at once.
func (s *Server) losses(ctx context.Context, from caller, id string) map[string]string {
	view, set, err := s.isolated(from, id)
	if err != nil {
		return nil
	}
	lost := map[string]string{}
	for _, m := range view.Members {
		lost[m.Name] = set.Lost(ctx, m.Name)
	}
	return lost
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
	change, err := set.Change(ctx, workOf(view))
	if err != nil {
		return api.Merging{}, fmt.Errorf("nothing was merged: %w", err)
	}
	if args.Expect != "" && args.Expect != change.ID() {
		return api.Merging{}, fmt.Errorf("nothing was merged: what would land is no longer the change %s: look again with `pimux diff %s`", args.Expect, view.ID)
	}
	if len(change.Unresolved()) > 0 && change.Obstacle == "" {
		m := api.ConflictOf(view.ID, change, args.Resolve)
		if args.Resolve != "" {
			m.Task, err = s.assignConflict(ctx, from, set, view.ID, args.Resolve, change)
		}
		return m, err
	}
	goal, _, _ := strings.Cut(strings.TrimSpace(view.Goal), "\n")
	landed, err := set.Land(ctx, change, fmt.Sprintf("Merge %s: %s\n\nThe work of the pimux session %s.", view.Team, sessions.Clip(goal, 60), view.ID))
	if errors.Is(err, worktree.ErrNotAsShown) {
		err = fmt.Errorf("%w: look again with `pimux diff %s`", err, view.ID)
	}
	if err != nil {
		return api.Merging{}, fmt.Errorf("nothing was merged: %w", err)
	}
	m := api.MergingOf(view, change, landed)
	if m.Refused() {
		return m, nil
	}
	if err := s.recordOn(view.ID, func(state *sessions.State) { state.Merged = state.WorkDigest() }); err != nil {
		m.Note += fmt.Sprintf(" The session does not record the merge: %v.", err)
	}
	if m.Cleanup, err = s.cleanUp(ctx, view, false, false); err != nil {
		m.Note += fmt.Sprintf(" The worktrees stay: %v.", err)
	}
	return m, nil
}

// recordOn makes a change that sets nothing going, so an archived session takes it too.
func (s *Server) recordOn(id string, change func(*sessions.State)) error {
	return s.do(func() error {
		wasHeld := s.held(id) != nil
		sess, err := s.load(id)
		if err != nil {
			return err
		}
		if !wasHeld {
			defer s.release(sess)
		}
		change(sess.State)
		return s.commit(sess)
	})
}

// approveWork approves work that a merge would leave out. Any other approval is a decision about a task that waits.
func (s *Server) approveWork(ctx context.Context, from caller, args api.DecisionArgs) (sessions.View, error) {
	view, set, err := s.isolated(from, args.Session)
	if err != nil || !view.TakesWorkApproval(args.Task) {
		return s.approve(ctx, from, args)
	}
	change, err := set.Change(ctx, workOf(view))
	if err != nil {
		return view, err
	}
	id, err := change.FindApproval(args.Task)
	if err != nil {
		return view, err
	} else if id == "" {
		return s.approve(ctx, from, args)
	}
	t := view.Task(id)
	if err := s.undisturbed(ctx, view.ID, func() error {
		commit, err := set.Accept(ctx, worktree.Work{Task: t.ID, Member: t.Member, Commit: t.Commit}, t.ID+": approved by the user as it is")
		if err != nil {
			return fmt.Errorf("the work of %s cannot be approved: %w", t.ID, err)
		}
		return s.recordOn(view.ID, func(state *sessions.State) { state.ApproveWork(t.ID, commit) })
	}); err != nil {
		return view, err
	}
	view, _, err = s.read(from, view.ID)
	return view, err
}

// assignConflict brings the conflict into a member's worktree, and gives it the task of resolving it.
func (s *Server) assignConflict(ctx context.Context, from caller, set *worktree.Set, id, member string, change worktree.Change) (task string, err error) {
	if left := worktree.Of(change.LeftOut, member); len(left) > 0 {
		return "", fmt.Errorf("%s cannot resolve the conflict, because its worktree holds work that is left out: %s. Approve that, or name another member", member, left[0])
	}
	if err := s.do(func() error {
		sess, err := s.findWritable(from, id)
		if err != nil {
			return err
		}
		return sess.reusable()
	}); err != nil {
		return "", fmt.Errorf("the work conflicts in %s, and %w", strings.Join(change.Unresolved(), ", "), err)
	}
	if err := s.undisturbed(ctx, id, func() error {
		_, err := set.Prepare(ctx, member, "", change.Sides())
		return err
	}); err != nil {
		return "", err
	}
	out, err := s.extend(ctx, from, api.ContinueArgs{Session: id,
		Assignments: []teams.Assignment{{Member: member, Task: fmt.Sprintf(
			"The user wants to merge the team's work into their branch %s. Make all of it work together in your folder, and change nothing else.", change.Branch)}}})
	for _, t := range out.Tasks {
		if t.Member == member {
			task = t.ID
		}
	}
	return task, err
}
