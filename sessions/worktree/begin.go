package worktree

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
)

// Begin checks that the project can have worktrees, and returns the commit that they start from.
func Begin(ctx context.Context, root string, o Options) (string, error) {
	top, prefix := locate(root)
	repo := newGit(top, o.Env)
	version, err := repo.exec(ctx, "git", "version")
	if err != nil {
		return "", fmt.Errorf("worktrees need git: %w", err)
	}
	var major, minor int
	if _, err := fmt.Sscanf(version, "git version %d.%d", &major, &minor); err == nil && slices.Compare([]int{major, minor}, []int{2, 38}) < 0 {
		return "", fmt.Errorf("worktrees need git 2.38 or later, and this is %s: upgrade it, or start without worktrees", strings.TrimSpace(version))
	}
	if err := repo.do(ctx, "rev-parse", "--show-toplevel"); err != nil {
		return "", fmt.Errorf("worktrees need a git repository: run `git init` in %s and commit, or start without worktrees (%w)", root, err)
	}
	if err := Recover(ctx, root); err != nil {
		return "", err
	}
	base := repo.commit(ctx, "HEAD")
	if base == "" {
		return "", errors.New("worktrees start from a commit, and this repository has none yet: commit once, or start without worktrees")
	}
	if name := path.Clean(branchPrefix); repo.commit(ctx, "refs/heads/"+name) != "" {
		return "", fmt.Errorf("git cannot keep the members' branches under %s beside your branch %s: rename it with `git branch -m %[2]s NAME`", branchPrefix, name)
	}
	if o.AllowDirty {
		return base, nil
	}
	seeded, err := seeds(root, o.Seed)
	if err != nil {
		return "", err
	}
	missed, err := repo.missed(ctx, prefix, seeded)
	if err == nil && len(missed) > 0 {
		err = fmt.Errorf("worktrees start from the last commit, so the members would miss your changes to %s: "+
			"commit or stash them, or run `pimux config set worktree.allow_dirty true`", some(missed))
	}
	return base, err
}

// missed lists the uncommitted changes that members would not see. They get the untracked files among
// the seeds, and pimux reads its own files in .pi from the project.
func (g git) missed(ctx context.Context, prefix string, seeded []string) ([]string, error) {
	dirty, err := g.dirty(ctx)
	if err != nil || len(dirty) == 0 {
		return nil, err
	}
	added, err := g.list(ctx, "diff-index", "--cached", "--name-only", "-z", "--diff-filter=A", "HEAD", "--")
	if err != nil {
		return nil, err
	}
	untracked, _, err := g.others(ctx)
	fresh := union(added, untracked)
	return slices.DeleteFunc(dirty, func(name string) bool {
		own, inProject := strings.CutPrefix("/"+name, strings.TrimSuffix("/"+prefix, "/")+"/")
		for at := path.Clean(own); inProject && at != "."; at = path.Dir(at) {
			if has(seeded, at) && has(fresh, name) || at == ".pi" && !piReads(prefix, name) {
				return true
			}
		}
		return false
	}), err
}
