// Package worktree gives each member of a session a git worktree and a branch of its own, hands
// work from one to the next, and merges and removes them without losing any.
//
// Every call that takes a context blocks, and is safe from several goroutines of one process.
package worktree

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"
)

// Options are the user's settings.
type Options struct {
	// AllowDirty lets a session begin beside uncommitted changes, which its members do not see.
	AllowDirty bool
	// Setup is a shell command that prepares each new worktree.
	Setup string
	// Seed lists files, folders and globs of the project that are copied into each new worktree.
	Seed []string
	// Env is the environment of git and Setup. Nil means this process's.
	Env []string
}

// A Set is the worktrees of one session.
type Set struct {
	root, id, base string
	options        Options
	// repo runs in the top folder of the user's checkout, and root is prefix below that.
	repo   git
	prefix string
	dir    string
}

// Open returns the worktrees of a session of the project at root. Base is what Begin gave.
func Open(root, id, base string, o Options) *Set {
	top, prefix := locate(root)
	return &Set{root, id, base, o, newGit(top, o.Env), prefix, filepath.Join(home(), id)}
}

// Begin checks that the project can have worktrees, and returns the commit that they start from.
func Begin(ctx context.Context, root string, o Options) (string, error) {
	top, prefix := locate(root)
	repo := newGit(top, o.Env)
	version, err := repo.run(ctx, "version")
	if err != nil {
		return "", fmt.Errorf("worktrees need git: %w", err)
	}
	var major, minor int
	if _, err := fmt.Sscanf(version, "git version %d.%d", &major, &minor); err == nil && major == 2 && minor < 38 {
		return "", fmt.Errorf("worktrees need git 2.38 or later, and this is %s", version)
	}
	if err := repo.do(ctx, "rev-parse", "--show-toplevel"); err != nil {
		return "", fmt.Errorf("worktrees need a git repository: run `git init` in %s and commit, or start without worktrees (%w)", root, err)
	}
	base := repo.commit(ctx, "HEAD")
	if base == "" {
		return "", errors.New("worktrees start from a commit, and this repository has none yet: commit once, or start without worktrees")
	}
	if o.AllowDirty {
		return base, nil
	}
	// Members get these from the project's folder, committed or not.
	spec := []string{":(exclude,literal)" + path.Join(prefix, ".pi")}
	for _, seed := range o.Seed {
		spec = append(spec, ":(exclude)"+path.Join(prefix, seed))
	}
	dirty, err := repo.dirty(ctx, spec...)
	if err != nil {
		return "", err
	}
	if len(dirty) > 0 {
		return "", fmt.Errorf("worktrees start from the last commit, so the members would miss your changes to %s: "+
			"commit or stash them, or run `pimux config set worktree.allow_dirty true`", some(dirty))
	}
	return base, nil
}

// Dir is the folder in which the member works. It never changes, because Pi ties a conversation to it.
func (s *Set) Dir(member string) string { return filepath.Join(s.top(member), s.prefix) }

// Branch is the name of the member's branch.
func (s *Set) Branch(member string) string {
	// Git refuses some names with dots, such as "a.lock".
	return branchPrefix + s.id + "/" + strings.ReplaceAll(member, ".", "%2E")
}

const branchPrefix = "pimux/"

func (s *Set) ref(member string) string { return "refs/heads/" + s.Branch(member) }
func (s *Set) top(member string) string { return filepath.Join(s.dir, member) }
func (s *Set) git(member string) git    { return newGit(s.top(member), s.options.Env) }

// home holds all worktrees. It lies outside every project, where no test runner scans it, Pi finds
// no second copy of the context files above it, and `git clean` does not reach it. It does not follow
// XDG_DATA_HOME, which may differ between the terminals that go on with one session.
func home() string {
	dir, _ := filepath.EvalSymlinks(os.Getenv("HOME"))
	return filepath.Join("/", dir, ".local/share/pimux/worktrees")
}

// projectFile, in a session's folder of worktrees, holds the project's root.
const projectFile = ".project"

// Project returns the root of the project to which dir belongs, if dir lies in a member's worktree.
func Project(dir string) (root string, ok bool) {
	home, _ := filepath.EvalSymlinks(home())
	rest, inside := strings.CutPrefix(dir, home+"/")
	if home == "" || !inside {
		return "", false
	}
	id, _, _ := strings.Cut(rest, "/")
	data, err := os.ReadFile(filepath.Join(home, id, projectFile))
	return string(data), err == nil
}

// locate splits root into the top of its repository and the path below that.
func locate(root string) (top, prefix string) {
	for at := root; at != filepath.Dir(at); at = filepath.Dir(at) {
		if exists(filepath.Join(at, ".git")) {
			return at, strings.TrimPrefix(root[len(at):], "/")
		}
	}
	return root, ""
}

func exists(name string) bool {
	_, err := os.Lstat(name)
	return !errors.Is(err, os.ErrNotExist)
}
