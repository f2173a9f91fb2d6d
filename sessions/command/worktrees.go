package command

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"pimux/sessions"
	"pimux/sessions/api"
	"pimux/sessions/server"
	"pimux/sessions/view"
	"pimux/sessions/worktree"
	"pimux/teams"
	"pimux/teams/graph"
)

// The most that a diff may hold, in bytes, for a person and for a model.
const (
	maxPatch     = worktree.MaxPatch
	maxToolPatch = 48 << 10
)

// worktrees shows and lands the work of sessions that have worktrees.
type worktrees struct {
	*control
	root     string
	settings func() server.Settings
}

func (h *worktrees) route(r *server.Routes) {
	r.Handle(api.Diff, h.diff)
	r.Handle(api.Merge, h.merge)
	r.Handle(api.Worktrees, h.list)
}

// isolated describes a session that has worktrees, and opens them.
func (h *worktrees) isolated(from server.Caller, prefix string) (view.Session, *worktree.Set, error) {
	v, _, err := h.sessions.Read(from, prefix)
	if err == nil && v.Base == "" {
		err = fmt.Errorf("session %s has no worktrees: its members work in your checkout, where `git diff` shows their changes", v.ID)
	}
	if err != nil {
		return v, nil, err
	}
	options := h.settings().Worktree
	options.Env = api.CleanEnv(from.Env)
	return v, worktree.Open(h.root, v.ID, v.Base, options), nil
}

func memberOf(v view.Session, name string) (string, error) {
	var names []string
	for _, m := range v.Members {
		names = append(names, m.Name)
		if strings.EqualFold(m.Name, name) {
			return m.Name, nil
		}
	}
	return "", api.Errorf(api.CodeInput, "session %s has no member %q; it has %s", v.ID, name, strings.Join(names, ", "))
}

// workOf hands a session's decisions to its worktrees.
func workOf(v view.Session) (work []worktree.Work) {
	for _, w := range v.Work {
		work = append(work, worktree.Work(w))
	}
	return work
}

func (h *worktrees) diff(ctx context.Context, from server.Caller, args api.DiffArgs) (changes api.Changes, err error) {
	v, set, err := h.isolated(from, args.Session)
	if err == nil && args.Member != "" {
		args.Member, err = memberOf(v, args.Member)
	}
	if err != nil {
		return changes, err
	}
	var change worktree.Change
	running := v.Status == graph.Running
	if !running {
		if change, err = set.Change(ctx, workOf(v)); err != nil {
			return changes, err
		}
	}
	var diff worktree.Diff
	switch {
	case args.Member != "":
		diff, err = set.MemberDiff(ctx, args.Member)
		changes = previewOf(v.ID, args.Member, diff, change.LeftOut)
	case args.All || running:
		diff, err = set.Diff(ctx)
		changes = previewOf(v.ID, "", diff, change.LeftOut)
	default:
		changes = changesOf(v.ID, change)
		if from.Who == api.Person {
			err = set.NoteShown(change)
		}
	}
	changes.Running = running
	if from.Tool != nil {
		return changes.Shortened(maxToolPatch), err
	}
	return changes.Shortened(maxPatch), err
}

// losses maps members to what went with their worktrees, so that whoever sets them going hears of it at once.
func (h *worktrees) losses(ctx context.Context, from server.Caller, id string) map[string]string {
	v, set, err := h.isolated(from, id)
	if err != nil {
		return nil
	}
	lost := map[string]string{}
	for _, m := range v.Members {
		lost[m.Name] = set.Lost(ctx, m.Name)
	}
	return lost
}

func (h *worktrees) list(ctx context.Context, from server.Caller, args api.SessionArgs) (api.WorktreeList, error) {
	_, set, err := h.isolated(from, args.Session)
	if err != nil {
		return nil, err
	}
	return set.States(ctx)
}

func (h *worktrees) merge(ctx context.Context, from server.Caller, args api.MergeArgs) (api.Merging, error) {
	v, set, err := h.isolated(from, args.Session)
	if err == nil && args.Resolve != "" {
		args.Resolve, err = memberOf(v, args.Resolve)
	}
	if err == nil && v.Status == graph.Running {
		err = fmt.Errorf("session %s is still running: wait for it with `pimux result %[1]s --wait`, or cancel it", v.ID)
	}
	if err != nil {
		return api.Merging{}, err
	}
	change, err := set.Change(ctx, workOf(v))
	if err != nil {
		return api.Merging{}, fmt.Errorf("nothing was merged: %w", err)
	}
	if args.Expect != "" && args.Expect != change.ID() {
		return api.Merging{}, fmt.Errorf("nothing was merged: what would land is no longer the change %s: look again with `pimux diff %s`", args.Expect, v.ID)
	}
	if len(change.Unresolved()) > 0 && change.Obstacle == "" {
		m := conflictOf(v.ID, change, args.Resolve)
		if args.Resolve != "" {
			m.Task, err = h.assignConflict(ctx, from, set, v.ID, args.Resolve, change)
		}
		return m, err
	}
	goal, _, _ := strings.Cut(strings.TrimSpace(v.Goal), "\n")
	landed, err := set.Land(ctx, change, fmt.Sprintf("Merge %s: %s\n\nThe work of the pimux session %s.", v.Team, sessions.Clip(goal, 60), v.ID))
	if errors.Is(err, worktree.ErrNotAsShown) {
		err = fmt.Errorf("%w: look again with `pimux diff %s`", err, v.ID)
	}
	if err != nil {
		return api.Merging{}, fmt.Errorf("nothing was merged: %w", err)
	}
	m := mergingOf(v, change, landed)
	if m.Refused() {
		return m, nil
	}
	if err := h.recordOn(from, v.ID, func(state *sessions.State) { state.Merged = state.WorkDigest() }); err != nil {
		m.Note += fmt.Sprintf(" The session does not record the merge: %v.", err)
	}
	if m.Cleanup, err = h.cleanUp(ctx, v, false, false); err != nil {
		m.Note += fmt.Sprintf(" The worktrees stay: %v.", err)
	}
	return m, nil
}

// recordOn makes a change that sets nothing going, so an archived session takes it too.
func (h *worktrees) recordOn(from server.Caller, id string, change func(*sessions.State)) error {
	_, err := h.sessions.Use(from, id, func(tx *server.Tx, sess *server.Session) error {
		change(sess.State)
		tx.ReleaseIfJustHeld(sess)
		return nil
	})
	return err
}

// approveWork approves work that a merge would leave out, and reports whether the arguments name such work.
func (h *worktrees) approveWork(ctx context.Context, from server.Caller, args api.DecisionArgs) (v view.Session, approved bool, err error) {
	v, set, err := h.isolated(from, args.Session)
	if err != nil || !sessions.TakesWorkApproval(v.Status, args.Task) {
		return v, false, nil //nolint:nilerr // any other approval reports that itself
	}
	change, err := set.Change(ctx, workOf(v))
	if err != nil {
		return v, false, err
	}
	id, err := change.FindApproval(args.Task)
	if err != nil || id == "" {
		return v, false, err
	}
	t := v.Task(id)
	err = h.sessions.Quiesce(v.ID, func() error {
		commit, err := set.Accept(ctx, worktree.Work{Task: t.ID, Member: t.Member, Commit: t.Commit}, t.ID+": approved by the user as it is")
		if err != nil {
			return fmt.Errorf("the work of %s cannot be approved: %w", t.ID, err)
		}
		return h.recordOn(from, v.ID, func(state *sessions.State) { state.ApproveWork(t.ID, commit) })
	})
	if err == nil {
		v, _, err = h.sessions.Read(from, v.ID)
	}
	return v, true, err
}

// assignConflict brings the conflict into a member's worktree, and gives it the task of resolving it.
func (h *worktrees) assignConflict(ctx context.Context, from server.Caller, set *worktree.Set, id, member string, change worktree.Change) (task string, err error) {
	if left := worktree.Of(change.LeftOut, member); len(left) > 0 {
		return "", fmt.Errorf("%s cannot resolve the conflict, because its worktree holds work that is left out: %s. Approve that, or name another member", member, left[0])
	}
	if _, err := h.sessions.Change(from, id, func(_ *server.Tx, sess *server.Session) error { return sess.Reusable() }); err != nil {
		return "", fmt.Errorf("the work conflicts in %s, and %w", strings.Join(change.Unresolved(), ", "), err)
	}
	if err := h.sessions.Quiesce(id, func() error {
		_, err := set.Prepare(ctx, member, "", change.Sides())
		return err
	}); err != nil {
		return "", err
	}
	out, err := h.extend(ctx, from, api.ContinueArgs{Session: id,
		Assignments: []teams.Assignment{{Member: member, Task: fmt.Sprintf(
			"The user wants to merge the team's work into their branch %s. Make all of it work together in your folder, and change nothing else.", change.Branch)}}})
	for _, t := range out.Tasks {
		if t.Member == member {
			task = t.ID
		}
	}
	return task, err
}
