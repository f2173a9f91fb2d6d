package worktree

import (
	"os"
	"path/filepath"
)

// Home is the folder that holds the worktrees of all projects.
func Home() string { return home() }

// Sessions returns the ids of the project's sessions that have a folder of worktrees.
func Sessions(root string) (ids []string) {
	entries, _ := os.ReadDir(home()) // there is none before the first worktree
	for _, entry := range entries {
		if owner, ok := Project(filepath.Join(home(), entry.Name())); ok && owner == root {
			ids = append(ids, entry.Name())
		}
	}
	return ids
}
