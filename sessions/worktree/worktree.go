// Package worktree gives each member of a session a git worktree and a branch of its own, hands
// work from one to the next, and merges and removes them without losing any.
//
// Every call that takes a context blocks, and is safe from several goroutines of one process.
package worktree

import (
	"os"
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

// Open returns the worktrees of a session of the project at root. Base is what Begin gave, or
// empty for a session that is gone, whose States can still be read.
func Open(root, id, base string, o Options) *Set {
	top, prefix := locate(root)
	dir := filepath.Join(Home(), id)
	if earlier, err := os.ReadFile(filepath.Join(dir, prefixFile)); err == nil {
		prefix = string(earlier)
	}
	return &Set{root, id, base, o, newGit(top, o.Env), prefix, dir}
}

// Dir is the folder in which the member works. It never changes, because Pi ties a conversation to it.
func (s *Set) Dir(member string) string { return filepath.Join(s.top(member), s.prefix) }

// Branch is the name of the member's branch.
func (s *Set) Branch(member string) string { return branchPrefix + s.id + "/" + refName(member) }

// refName avoids the names with dots that git refuses, such as "a.lock".
func refName(member string) string { return strings.ReplaceAll(member, ".", "%2E") }

const branchPrefix = "pimux/"

func (s *Set) ref(member string) string { return "refs/heads/" + s.Branch(member) }
func (s *Set) top(member string) string { return filepath.Join(s.dir, member) }
func (s *Set) git(member string) git    { return newGit(s.top(member), s.options.Env) }

// locate splits root into the top of its repository and the path below that.
func locate(root string) (top, prefix string) {
	for at := root; at != filepath.Dir(at); at = filepath.Dir(at) {
		if exists(filepath.Join(at, ".git")) {
			return at, strings.TrimPrefix(root[len(at):], "/")
		}
	}
	return root, ""
}
