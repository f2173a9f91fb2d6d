package worktree

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Landed is the outcome of Land.
type Landed struct {
	// Commit is where the user's branch stands now.
	Commit string
	// Saved lists the files that the user saved while git was writing. They hold the user's version.
	Saved []string
}

// Land makes a change, whole or not at all. The commit is made apart from the user's checkout, which is
// then fast-forwarded to it.
func (s *Set) Land(ctx context.Context, c Change, message string) (Landed, error) {
	defer lock(s.repo.dir)()
	g := s.repo.author(ctx)
	switch err := g.recover(ctx); {
	case err != nil:
		return Landed{}, err
	case c.Obstacle != "":
		return Landed{}, errors.New(c.Obstacle)
	case len(c.Unresolved()) > 0:
		return Landed{}, fmt.Errorf("the work conflicts in %s", some(c.Unresolved()))
	case len(c.Tips) == 0, len(c.Files) == 0 && c.Onto != c.Head:
		return Landed{Commit: c.Head}, nil
	}
	if err := s.checkShown(c); err != nil {
		return Landed{}, err
	}
	commit, err := s.commitChange(ctx, g, c, message)
	if err != nil {
		return Landed{}, err
	}
	// A signer may have waited for the user, who was free to use git meanwhile.
	if branch, head, err := s.target(ctx); err != nil {
		return Landed{}, err
	} else if branch != c.Branch || head != c.Head {
		return Landed{}, errors.New("your checkout changed during the merge: try again")
	}
	saved, err := g.advance(ctx, c, commit)
	if err != nil {
		return Landed{}, err
	}
	_ = os.Remove(s.recordPath(shownChangeFile)) // the user may not have looked
	return Landed{commit, saved}, nil
}

// commitChange returns a commit that contains the branch's head, and has the change's tree.
func (s *Set) commitChange(ctx context.Context, g git, c Change, message string) (string, error) {
	switch {
	case c.Onto != c.Head:
		message += fmt.Sprintf("\n\n%s: %s %s", squashTrailer, s.id, strings.Join(c.Tips, " "))
		return g.commitTree(ctx, c.Tree, message, c.Head)
	case len(c.Tips) == 1 && g.contains(ctx, c.Tips[0], c.Head):
		return c.Tips[0], nil
	}
	return g.commitTree(ctx, c.Tree, message, c.Sides()...)
}

// target returns the user's branch, if it is in a state to take a merge.
func (s *Set) target(ctx context.Context) (branch, head string, err error) {
	if what, err := s.repo.underWay(ctx); err != nil {
		return "", "", err
	} else if what != "" {
		return "", "", fmt.Errorf("your checkout is in the middle of a %s: finish or abort it first", what)
	}
	branch, _ = s.repo.run(ctx, "branch", "--show-current")
	if head = s.repo.commit(ctx, "HEAD"); branch == "" || head == "" {
		return "", "", errors.New("your checkout is on no branch with a commit: switch to the one that should get the work")
	}
	return branch, head, nil
}

// underWay names the command that has stopped halfway in the checkout, if one has.
func (g git) underWay(ctx context.Context) (string, error) {
	dir, err := g.run(ctx, "rev-parse", "--absolute-git-dir")
	if err != nil {
		return "", err
	}
	if exists(filepath.Join(dir, "rebase-merge")) || exists(filepath.Join(dir, "rebase-apply")) {
		return "rebase", nil
	}
	for name, what := range map[string]string{"MERGE_HEAD": "merge", "CHERRY_PICK_HEAD": "cherry-pick", "REVERT_HEAD": "revert"} {
		// In a repository with reftable, some of them are no files.
		if exists(filepath.Join(dir, name)) || exists(filepath.Join(dir, "reftable")) && g.commit(ctx, name) != "" {
			return what, nil
		}
	}
	return "", nil
}

// commitTree commits with the user's signer, and without hooks.
func (g git) commitTree(ctx context.Context, tree, message string, parents ...string) (string, error) {
	args := append([]string{"commit-tree", tree}, parentFlags(parents)...)
	// Unlike commit, commit-tree does not read this setting.
	if sign, _ := g.run(ctx, "config", "--type=bool", "commit.gpgSign"); sign == "true" {
		args = append(args, "-S")
	}
	g.stdin = strings.ReplaceAll(message, "\x00", "") + "\n"
	return g.run(ctx, args...)
}

// advance fast-forwards the user's checkout to the commit of a change.
func (g git) advance(ctx context.Context, c Change, commit string) (saved []string, err error) {
	watch := watchFiles(g.dir, c.Files)
	defer watch.close()
	dirty, err := g.dirty(ctx)
	if err != nil {
		return nil, err
	}
	if clashes := common(dirty, union(c.Files)); len(clashes) > 0 {
		return nil, fmt.Errorf("the merge would overwrite your uncommitted changes to %s: commit or stash them first", some(clashes))
	}
	if stripped, err := g.stripped(ctx, c.Head, c.Files); err != nil {
		return nil, err
	} else if len(stripped) > 0 {
		return nil, fmt.Errorf("the merge would overwrite %s, of which a filter keeps a part out of git: "+
			"move that away and `git restore` it first", some(stripped))
	}
	// Stopping now would leave half of the files written.
	ctx = context.WithoutCancel(ctx)
	g = g.with("GIT_REFLOG_ACTION=pimux merge", "PIMUX_NO_OPTIONS=")
	err = g.wholly(ctx, c.Head, commit, func(g git) error {
		// The user's own options (--squash) and strategy (ours) would overrule the fast-forward.
		err := g.do(ctx, "--config-env=branch."+c.Branch+".mergeOptions=PIMUX_NO_OPTIONS",
			"merge", "-q", "--ff-only", "--strategy=ort", "--no-autostash", "--no-verify-signatures", "--no-overwrite-ignore", commit)
		saved = g.restoreSaves(ctx, watch, c.Head, commit)
		if err == nil || g.commit(ctx, "HEAD") == commit {
			return nil
		}
		return fmt.Errorf("git refused the merge: %w", errors.Unwrap(err))
	})
	return saved, err
}
