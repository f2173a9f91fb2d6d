package worktree

import (
	"context"
	"slices"
	"strings"
)

// HasLanded reports whether the user has all the accepted work, however it got there: one of their branches
// contains its commits, or the branch that they have checked out has its changes. In doubt it says no.
func (s *Set) HasLanded(ctx context.Context, work []Work) bool {
	var accepted []string
	for _, w := range work {
		if w.Withheld == "" && w.Commit != "" && w.Commit != s.base {
			accepted = append(accepted, w.Commit)
		}
	}
	if len(accepted) == 0 {
		return false
	}
	lacking, err := s.repo.run(ctx, slices.Concat([]string{"rev-list", "-n1"}, accepted, []string{"--not", "--exclude=" + branchPrefix + "*", "--branches", "--"})...)
	if err == nil && lacking == "" {
		return true
	}
	if s.repo.commit(ctx, "HEAD") == s.base {
		return false
	}
	c, err := s.Change(ctx, work)
	return err == nil && c.Obstacle == "" && !strings.HasPrefix(c.Branch, branchPrefix) && len(c.Files)+len(c.Unresolved()) == 0
}

// Branches names the commits of the repository's branches and which of them is checked out. It changes with each merge.
func Branches(ctx context.Context, root string) (string, error) {
	return newGit(root, nil).run(ctx, "for-each-ref", "--format=%(objectname)%(HEAD)", "refs/heads/")
}
