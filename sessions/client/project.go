package client

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"pimux/sessions/api"
	"pimux/sessions/store"
	"pimux/sessions/worktree"
)

// FindProject returns the project that dir lies in: the closest folder with .git or .pi/teams, or
// dir itself. A member's worktree belongs to the project that it was made from.
func FindProject(dir string) (api.Project, error) {
	dir, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return api.Project{}, err
	}
	if root, ok := worktree.Project(dir); ok {
		return worktreesProject(root)
	}
	// Settings in the home folder do not make one project of everything below it.
	home, _ := filepath.EvalSymlinks(os.Getenv("HOME"))
	for at := dir; at != home && at != filepath.Dir(at); at = filepath.Dir(at) {
		for _, mark := range []string{".git", ".pi/teams"} {
			if _, err := os.Stat(filepath.Join(at, mark)); err == nil {
				return api.Project{Root: at}, nil
			}
		}
		if store.IsProject(at) {
			return api.Project{Root: at}, nil
		}
	}
	return api.Project{Root: dir}, nil
}

// worktreesProject finds the project that was at root when a worktree was made. After a move the worktree
// names the old place, until a server has run in the new one.
func worktreesProject(root string) (api.Project, error) {
	if _, err := os.Stat(root); err == nil {
		return api.Project{Root: root}, nil
	}
	all, _ := store.All() // a damaged entry is another project's
	for _, st := range all {
		if _, err := os.Stat(st.Root()); err == nil && slices.Contains(st.FormerRoots(), root) {
			return api.Project{Root: st.Root()}, nil
		}
	}
	return api.Project{}, fmt.Errorf("this worktree belongs to a project that is no longer in %s; if you have moved it, run `pimux status` there once", root)
}
