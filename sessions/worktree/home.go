package worktree

import (
	"os"
	"path/filepath"
	"strings"
)

// Home holds all worktrees. It lies outside every project, where no test runner scans it, Pi finds
// no second copy of the context files above it, and `git clean` does not reach it. It does not follow
// XDG_DATA_HOME, which may differ between the terminals that go on with one session.
func Home() string {
	dir, _ := filepath.EvalSymlinks(os.Getenv("HOME"))
	return filepath.Join("/", dir, ".local/share/pimux/worktrees")
}

// projectFile, in a session's folder of worktrees, holds the project's root.
const projectFile = ".project"

// Project returns the root of the project to which dir belongs, if dir lies in a member's worktree.
func Project(dir string) (root string, ok bool) {
	home, _ := filepath.EvalSymlinks(Home())
	rest, inside := strings.CutPrefix(dir, home+"/")
	if home == "" || !inside {
		return "", false
	}
	id, _, _ := strings.Cut(rest, "/")
	data, err := os.ReadFile(filepath.Join(home, id, projectFile))
	return string(data), err == nil
}

// Sessions returns the ids of the project's sessions that have a folder of worktrees.
func Sessions(root string) (ids []string) {
	entries, _ := os.ReadDir(Home()) // there is none before the first worktree
	for _, entry := range entries {
		if owner, ok := Project(filepath.Join(Home(), entry.Name())); ok && owner == root {
			ids = append(ids, entry.Name())
		}
	}
	return ids
}
