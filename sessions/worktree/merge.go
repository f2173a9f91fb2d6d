package worktree

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// Merged is the outcome of Merge.
type Merged struct {
	// Branch is the user's branch, and Commit is where it stands now.
	Branch, Commit string
	// Files lists what the merge changed.
	Files []string
	// Conflicts lists the files that stopped the merge, which then changed nothing. Sides are the
	// commits that have to be reconciled: give them to Prepare.
	Conflicts, Sides []string
}

// Merge brings the members' commits into the branch that the user has checked out: all of them or
// none. The result is worked out apart from the checkout, which is then fast-forwarded to it.
func (s *Set) Merge(ctx context.Context, message string) (Merged, error) {
	defer lock(s.repo.dir)()
	g := s.repo.author(ctx)
	if err := g.recover(ctx); err != nil {
		return Merged{}, err
	}
	branch, head, err := s.target(ctx)
	if err != nil {
		return Merged{}, err
	}
	tips, err := s.tips(ctx)
	if err != nil {
		return Merged{}, err
	}
	m := Merged{Branch: branch, Commit: head}
	result := head
	for _, tip := range tips {
		if g.contains(ctx, tip, result) {
			result = tip
			continue
		}
		tree, conflicts, err := g.mergeTrees(ctx, result, tip)
		if err != nil {
			return m, err
		}
		if len(conflicts) > 0 {
			sides := append([]string{head}, tips...)
			_, all, err := g.combine(ctx, sides)
			m.Conflicts, m.Sides = union(conflicts, all), sides
			return m, err
		}
		if g.contains(ctx, result, tip) {
			continue
		}
		if result, err = g.mergeCommit(ctx, tree, result, tip, message); err != nil {
			return m, err
		}
	}
	if result == head {
		return m, nil
	}
	if m.Files, err = g.list(ctx, "diff-tree", "-r", "--name-only", "-z", "--ignore-submodules=none", head, result); err != nil {
		return m, err
	}
	m.Commit = result
	return m, g.advance(ctx, head, m)
}

// target returns the user's branch, if it is in a state to take a merge.
func (s *Set) target(ctx context.Context) (branch, head string, err error) {
	dir, err := s.repo.run(ctx, "rev-parse", "--absolute-git-dir")
	if err != nil {
		return "", "", err
	}
	for file, what := range map[string]string{
		"MERGE_HEAD": "merge", "CHERRY_PICK_HEAD": "cherry-pick", "REVERT_HEAD": "revert", "rebase-merge": "rebase", "rebase-apply": "rebase",
	} {
		// In a repository with reftable, some of them are no files.
		if exists(filepath.Join(dir, file)) || strings.HasSuffix(file, "_HEAD") && s.repo.commit(ctx, file) != "" {
			return "", "", fmt.Errorf("your checkout is in the middle of a %s: finish or abort it first", what)
		}
	}
	branch, _ = s.repo.run(ctx, "branch", "--show-current")
	if head = s.repo.commit(ctx, "HEAD"); branch == "" || head == "" {
		return "", "", errors.New("your checkout is on no branch with a commit: switch to the one that should get the work")
	}
	return branch, head, nil
}

// tips returns the fewest commits that hold all the members' committed work.
func (s *Set) tips(ctx context.Context) ([]string, error) {
	members, err := s.Members(ctx)
	if err != nil {
		return nil, err
	}
	var tips []string
	for _, member := range members {
		r, err := s.load(member)
		if err != nil {
			return nil, err
		}
		tip := s.repo.commit(ctx, s.ref(member))
		if tip == "" || s.repo.contains(ctx, s.base, tip) {
			continue
		}
		// Of several conflicting merges in a row, all but the last are committed with their markers.
		if len(r.Conflicts) > 0 && s.repo.ok(ctx, slices.Concat([]string{"grep", "-qE", "^>+ [0-9a-f]{40}", tip, "--"}, literal(r.Conflicts))...) {
			return nil, fmt.Errorf("%s has not resolved the conflicts in %s: let it finish its task first", member, some(r.Conflicts))
		}
		tips = append(tips, tip)
	}
	if len(tips) == 0 {
		return nil, nil
	}
	return s.repo.independent(ctx, tips)
}

func (g git) mergeCommit(ctx context.Context, tree, ours, theirs, message string) (string, error) {
	args := []string{"commit-tree", "-p", ours, "-p", theirs, tree}
	// Unlike commit, commit-tree does not read this setting.
	if sign, _ := g.run(ctx, "config", "--type=bool", "commit.gpgSign"); sign == "true" {
		args = append(args, "-S")
	}
	g.stdin = strings.ReplaceAll(message, "\x00", "") + "\n"
	return g.run(ctx, args...)
}

// advance fast-forwards the user's checkout from head.
func (g git) advance(ctx context.Context, head string, m Merged) error {
	dirty, err := g.dirty(ctx)
	if err != nil {
		return err
	}
	touched := union(m.Files)
	clashes := slices.DeleteFunc(dirty, func(name string) bool { return !has(touched, name) })
	if len(clashes) > 0 {
		return fmt.Errorf("the merge would overwrite your uncommitted changes to %s: commit or stash them first", some(clashes))
	}
	// Stopping now would leave half of the files written.
	ctx = context.WithoutCancel(ctx)
	g = g.with("GIT_REFLOG_ACTION=pimux merge", "PIMUX_NO_OPTIONS=")
	return g.wholly(ctx, head, m.Commit, func(g git) error {
		// The user's own options (--squash) and strategy (ours) would overrule the fast-forward.
		err := g.do(ctx, "--config-env=branch."+m.Branch+".mergeOptions=PIMUX_NO_OPTIONS",
			"merge", "-q", "--ff-only", "--strategy=ort", "--no-autostash", "--no-verify-signatures", "--no-overwrite-ignore", m.Commit)
		if err == nil || g.commit(ctx, "HEAD") == m.Commit {
			return nil
		}
		return fmt.Errorf("git refused the merge: %w", errors.Unwrap(err))
	})
}
