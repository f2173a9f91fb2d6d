package worktree

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
)

// Work is a task, and what its session has decided about it.
type Work struct {
	Task, Member string
	// Commit is the task's latest, if it has one.
	Commit string
	// Withheld says why the work is not accepted. It is empty for work that is.
	Withheld string
	// Unverified work lands only as a part of later work, with which it was verified.
	Unverified bool
}

// A Change is what merging a session would do to the user's branch. Land makes exactly this change.
type Change struct {
	// Branch is the user's, and Head is where it stands. If the checkout can take no merge, Obstacle says why.
	Branch, Head, Obstacle string
	// Accepted holds the commits of the accepted tasks, and Tips the fewest of them that hold all that Head lacks.
	Accepted, Tips []string
	// Onto is Head, or a stand-in for it if the work cannot bring its history along; see onto.
	Onto string
	// Tree is what the branch will hold. Patch leads there from Head, in git's format and with paths from the
	// top of the repository, and Files are those that it changes.
	Tree, Patch string
	Files       []string
	// Conflicts lists the files in which members disagree, and Clashes those in which their work conflicts
	// with the branch. The patch has the markers of both.
	Conflicts, Clashes []string
	LeftOut            []LeftOut
}

// Unresolved lists the files whose conflicts keep the change from landing.
func (c Change) Unresolved() []string { return union(c.Conflicts, c.Clashes) }

// Sides are the commits that have to be reconciled for a change with conflicts: give them to Prepare.
func (c Change) Sides() []string { return append([]string{c.Onto}, c.Tips...) }

// ID names the lines that the change adds and removes. It stays the same when the branch gets other commits.
func (c Change) ID() string {
	sum, index := sha256.New(), ""
	fmt.Fprintln(sum, c.Accepted)
	for line := range strings.Lines(c.Patch) {
		switch {
		case strings.HasPrefix(line, "index "):
			index = line
		case strings.HasPrefix(line, "Binary files "): // only its hashes tell what such a file holds
			fmt.Fprint(sum, index, line)
		case line[0] != ' ' && line[0] != '@':
			fmt.Fprint(sum, line)
		}
	}
	return fmt.Sprintf("%.6x", sum.Sum(nil))
}

// Change works out what the accepted work would do to the branch that the user has checked out.
// The work is in the order in which its tasks started. No file and no branch is touched.
func (s *Set) Change(ctx context.Context, work []Work) (c Change, err error) {
	if c.Branch, c.Head, err = s.target(ctx); err != nil {
		c.Head, c.Obstacle = cmp.Or(s.repo.commit(ctx, "HEAD"), s.base), err.Error()
	}
	h, err := s.history(ctx, c.Head, work)
	if err != nil {
		return c, err
	}
	merged, err := s.mergedWork(ctx, c.Head, h.commits)
	if err != nil {
		return c, err
	}
	if c.Onto, err = s.onto(ctx, c.Head, merged); err != nil {
		return c, err
	}
	for _, w := range work {
		if w.Withheld == "" && w.Commit != "" {
			c.Accepted = append(c.Accepted, w.Commit)
		}
	}
	c.Tips, c.LeftOut = h.choose(work, append(merged, c.Head))
	if c.LeftOut, err = s.addUncommitted(ctx, c.LeftOut, work); err != nil {
		return c, err
	}
	if c.Tree, c.Conflicts, c.Clashes, err = s.repo.apply(ctx, c.Onto, c.Tips); err != nil {
		return c, err
	}
	if c.Files, err = s.repo.changed(ctx, c.Head, c.Tree); err != nil {
		return c, err
	}
	c.Patch, err = s.repo.patch(ctx, c.Head, c.Tree)
	return c, err
}

// apply merges the tips with each other, and then into onto.
func (g git) apply(ctx context.Context, onto string, tips []string) (tree string, conflicts, clashes []string, err error) {
	if len(tips) == 0 {
		tree, err = g.tree(ctx, onto)
		return tree, nil, nil, err
	}
	all, conflicts, err := g.combine(ctx, tips)
	if err != nil {
		return "", nil, nil, err
	}
	tree, clashes, err = g.mergeTrees(ctx, onto, all)
	return tree, conflicts, clashes, err
}

// onto returns the commit into which work is merged, so that only its own changes reach head. That is head,
// unless head lacks the session's base or has the merged commits without their history. Then it is a stand-in
// with head's files, which git takes to contain them. A plain merge would bring back commits that the user
// has dropped, amended or never had on this branch.
func (s *Set) onto(ctx context.Context, head string, merged []string) (string, error) {
	if s.base != "" && !s.repo.contains(ctx, head, s.base) {
		merged = append(slices.Clip(merged), s.base)
	}
	if len(merged) == 0 {
		return head, nil
	}
	return s.repo.draft(ctx, head+"^{tree}", append([]string{head}, union(merged)...)...)
}

// squashTrailer, in the message of a commit that Land made without the work's history, has the session's id
// and the commits that it stands for.
const squashTrailer = "Pimux-Session"

// mergedWork lists the commits whose changes head has got by a squash, a cherry-pick or a rebase.
// The candidates, which head does not contain, are in order from the oldest.
func (s *Set) mergedWork(ctx context.Context, head string, candidates []taskCommit) (merged []string, err error) {
	if s.base == "" || head == s.base {
		return nil, nil
	}
	trailers, err := s.repo.run(ctx, "rev-list", "--no-commit-header", "--format=%(trailers:key="+squashTrailer+",valueonly,unfold)",
		"--grep=^"+squashTrailer+": "+s.id+" ", head, "^"+s.base, "--")
	if err != nil {
		return nil, err
	}
	for _, word := range strings.Fields(trailers) {
		if s.repo.commit(ctx, word) == word {
			merged = append(merged, word)
		}
	}
	touched, err := s.repo.changed(ctx, s.base, head)
	if err != nil {
		return nil, err
	}
	touched = storable(touched)
	for _, c := range candidates {
		if len(common(c.Files, touched)) == 0 || slices.Contains(merged, c.Commit) {
			continue
		}
		onto, err := s.onto(ctx, head, merged)
		if err != nil {
			return nil, err
		}
		if !s.repo.contains(ctx, onto, c.Commit) && s.repo.addsNothing(ctx, onto, c.Commit) {
			merged = append(merged, c.Commit)
		}
	}
	return merged, nil
}

// addsNothing reports whether merging a commit would leave every file of onto as it is.
func (g git) addsNothing(ctx context.Context, onto, commit string) bool {
	tree, conflicts, err := g.mergeTrees(ctx, onto, commit)
	return err == nil && len(conflicts) == 0 && g.same(ctx, tree, onto)
}
