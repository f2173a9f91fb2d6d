package worktree

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Fingerprint sums up the checkout that dir lies in. Two fingerprints differ if in between a file
// that git does not ignore was changed, or a commit was made.
func Fingerprint(ctx context.Context, dir string) (string, error) {
	top, prefix := locate(dir)
	repo := newGit(top, nil)
	dirty, err := repo.dirty(ctx, ":(exclude,literal)"+path.Join(prefix, ".pi/teams"))
	if err != nil {
		return "", err
	}
	return repo.commit(ctx, "HEAD") + stamp(top, dirty...), nil
}

// stamp sums up the names, sizes and times of the files at or below the paths in dir.
func stamp(dir string, paths ...string) string {
	sum := sha256.New()
	for _, name := range paths {
		_ = filepath.WalkDir(filepath.Join(dir, name), func(name string, entry fs.DirEntry, err error) error {
			if err != nil {
				fmt.Fprintln(sum, err)
			} else if info, err := entry.Info(); err == nil && !info.IsDir() {
				fmt.Fprintln(sum, name, info.Mode(), info.Size(), info.ModTime().UnixNano())
			}
			return nil
		})
	}
	return fmt.Sprintf("%x", sum.Sum(nil)[:12])
}

// dirty lists the files that are changed, staged or untracked.
func (g git) dirty(ctx context.Context, pathspec ...string) ([]string, error) {
	overlooked, err := g.overlooked(ctx)
	if err != nil {
		return nil, err
	}
	if len(overlooked) > 0 {
		var remove func()
		if g, remove, err = g.aside(ctx); err != nil {
			return nil, err
		}
		defer remove()
		if err := g.heed(ctx, overlooked); err != nil {
			return nil, err
		}
	}
	args := []string{"status", "--porcelain", "-z", "--untracked-files=all", "--no-renames", "--ignore-submodules=none", "--"}
	entries, err := g.list(ctx, append(args, pathspec...)...)
	for i, entry := range entries {
		entries[i] = entry[min(len(entry), len("XY ")):]
	}
	return union(entries), err
}

// others lists what git does not track. An ignored folder, and a repository inside this one, is one
// name that ends with a slash.
func (g git) others(ctx context.Context) (untracked, ignored []string, err error) {
	entries, err := g.list(ctx, "status", "--porcelain", "-z", "--untracked-files=all", "--no-renames", "--ignored=matching")
	for _, entry := range entries {
		if name, ok := strings.CutPrefix(entry, "?? "); ok {
			untracked = append(untracked, name)
		} else if name, ok := strings.CutPrefix(entry, "!! "); ok {
			ignored = append(ignored, name)
		}
	}
	return untracked, ignored, err
}

func (g git) unmerged(ctx context.Context) ([]string, error) {
	return g.list(ctx, "diff-files", "--name-only", "-z", "--diff-filter=U")
}

// stage puts the member's work in the index, and returns it as a tree.
func (g git) stage(ctx context.Context, r *record) (string, error) {
	overlooked, err := g.overlooked(ctx)
	if err := errors.Join(err, g.heed(ctx, overlooked)); err != nil {
		return "", err
	}
	if err := g.do(ctx, "add", "--update", "--sparse"); err != nil {
		return "", err
	}
	untracked, err := g.list(ctx, "ls-files", "-z", "--others", "--exclude-standard")
	if err != nil {
		return "", err
	}
	// Git would record a nested repository as a link to a commit that exists nowhere else.
	untracked = slices.DeleteFunc(untracked, func(name string) bool { return r.Given[name] != "" || strings.HasSuffix(name, "/") })
	if err := g.reading(untracked).do(ctx, "update-index", "--add", "--remove", "--replace", "-z", "--stdin"); err != nil {
		return "", err
	}
	return g.run(ctx, "write-tree")
}

// mergeTrees merges two commits without touching any checkout.
func (g git) mergeTrees(ctx context.Context, ours, theirs string) (tree string, conflicts []string, err error) {
	out, err := g.list(ctx, "merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", ours, theirs)
	if f, failed := errors.AsType[*failure](err); len(out) == 0 || err != nil && (!failed || f.code != 1) {
		return "", nil, err
	}
	if err != nil && len(out) == 1 {
		// Some conflicts between renamed folders belong to no file.
		out = append(out, ".")
	}
	return out[0], out[1:], nil
}

// combine merges commits into one that no branch holds. Conflicts stay in it, with their markers.
func (g git) combine(ctx context.Context, commits []string) (commit string, conflicts []string, err error) {
	commit = commits[0]
	for _, next := range commits[1:] {
		tree, files, err := g.mergeTrees(ctx, commit, next)
		if err != nil {
			return "", nil, err
		}
		if commit, err = g.draft(ctx, tree, commit, next); err != nil {
			return "", nil, err
		}
		conflicts = union(conflicts, files)
	}
	return commit, conflicts, nil
}

// draft makes a commit that is only for working out and looking at. The same arguments give the same commit.
func (g git) draft(ctx context.Context, tree string, parents ...string) (string, error) {
	newest, err := g.run(ctx, slices.Concat([]string{"rev-list", "--timestamp", "--max-count=1"}, parents, []string{"--"})...)
	if err != nil {
		return "", err
	}
	seconds, _, _ := strings.Cut(newest, " ")
	for _, role := range []string{"GIT_AUTHOR", "GIT_COMMITTER"} {
		g = g.with(role+"_NAME=pimux", role+"_EMAIL=pimux@localhost", role+"_DATE=@"+seconds+" +0000")
	}
	return g.run(ctx, append([]string{"commit-tree", "--no-gpg-sign", "-m", "draft", tree}, parentFlags(parents)...)...)
}

func parentFlags(parents []string) (flags []string) {
	for _, parent := range parents {
		flags = append(flags, "-p", parent)
	}
	return flags
}

func (g git) tree(ctx context.Context, commit string) (string, error) {
	return g.run(ctx, "rev-parse", "--verify", commit+"^{tree}")
}

// changed lists the files in which two commits or trees differ.
func (g git) changed(ctx context.Context, from, to string) ([]string, error) {
	return g.list(ctx, "diff-tree", "-r", "--name-only", "-z", "--ignore-submodules=none", from, to, "--")
}

// heads returns HEAD and, during a merge, the commit that is being merged.
func (g git) heads(ctx context.Context) ([]string, error) {
	head, err := g.run(ctx, "rev-parse", "--verify", "HEAD")
	if other := g.commit(ctx, "MERGE_HEAD"); other != "" {
		return []string{head, other}, err
	}
	return []string{head}, err
}

// same reports whether two commits or trees hold the same files.
func (g git) same(ctx context.Context, a, b string) bool {
	return g.ok(ctx, "diff-tree", "--quiet", "--ignore-submodules=none", "-r", a, b, "--")
}
