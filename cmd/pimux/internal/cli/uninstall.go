package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pimux/cmd/pimux/internal/config"
	"pimux/sessions/api"
	"pimux/sessions/pi"
	"pimux/sessions/store"
	"pimux/sessions/worktree"
)

func (c *cli) uninstall(ctx context.Context, args api.UninstallArgs) error {
	if os.Getenv(api.EnvPane) != "" {
		return errors.New("uninstalling would end this pane half way; run it in a terminal outside pimux")
	}
	stores, err := store.All()
	if err != nil {
		return err
	}
	projects := projectsOf(stores)
	result := api.Removal{Stopped: []string{}, Removed: []string{}, Kept: []string{}}
	if result.Program, err = os.Executable(); err != nil {
		return err
	}
	own := []string{filepath.Dir(config.UserFile()), api.StateDir(), store.EarlierDir(), api.KeyHistory()}
	if extension, err := pi.ExtensionPath(); err == nil { // otherwise the file is the user's own
		own = append(own, extension)
	}
	own = slices.DeleteFunc(own, missing)
	if !args.Yes {
		question := "This stops every pimux server of yours, with its agents. It removes their sockets and logs, and your settings,\n" +
			"themes, trust and schedules:" + strings.Join(append([]string{""}, own...), "\n  ") + "\nSessions, definitions and worktrees stay. Uninstall pimux?"
		if err := confirm(ctx, question); err != nil {
			return err
		}
	}
	for _, project := range projects {
		stopped, err := stopServer(ctx, project)
		if err != nil {
			return fmt.Errorf("nothing was removed, since the server of %s did not stop: %w", project.Root, err)
		}
		if stopped {
			result.Stopped = append(result.Stopped, project.Root)
		}
	}
	for _, stored := range stores {
		err = errors.Join(err, stored.Unregister())
		result.Kept = append(result.Kept, stored.Home())
	}
	for _, root := range store.EarlierRoots() { // whose sessions may still lie in the checkout
		result.Kept = append(result.Kept, store.LinksDir(root))
	}
	for _, path := range append(own, runtimeFiles(projects)...) {
		if failure := os.RemoveAll(path); failure != nil {
			err = errors.Join(err, failure)
		} else {
			result.Removed = append(result.Removed, path)
		}
	}
	for _, dir := range []string{store.RegistryDir(), worktree.Home(), filepath.Dir(worktree.Home())} {
		_ = os.Remove(dir) // it stays unless it is empty
	}
	result.Kept = slices.DeleteFunc(append(result.Kept, store.RegistryDir(), worktree.Home()), missing)
	return errors.Join(c.print(result), err)
}

// projectsOf returns a project for each path at which a server may have run.
func projectsOf(stores []store.Store) (projects []api.Project) {
	roots := store.EarlierRoots()
	for _, stored := range stores {
		roots = append(append(roots, stored.Root()), stored.FormerRoots()...)
	}
	slices.Sort(roots)
	for _, root := range slices.Compact(roots) {
		projects = append(projects, api.Project{Root: root})
	}
	return projects
}

// runtimeFiles returns the runtime folder, or only the projects' files in it if it also serves
// others: it is shared by all of a user's home folders.
func runtimeFiles(projects []api.Project) (files []string) {
	entries, err := os.ReadDir(api.RuntimeDir())
	shared := err != nil
	for _, entry := range entries {
		if slices.ContainsFunc(projects, func(p api.Project) bool { return strings.HasPrefix(entry.Name(), p.Key()) }) {
			files = append(files, filepath.Join(api.RuntimeDir(), entry.Name()))
		} else if ending := filepath.Ext(entry.Name()); ending == ".lock" || ending == ".log" {
			shared = true
		}
	}
	if shared {
		return files
	}
	return []string{api.RuntimeDir()}
}

func missing(path string) bool {
	_, err := os.Lstat(path)
	return err != nil
}
