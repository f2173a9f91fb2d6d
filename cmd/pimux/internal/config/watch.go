package config

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/fsnotify/fsnotify"
)

// settle lets an editor finish saving, which can take several writes and renames.
const settle = 50 * time.Millisecond

// Watch calls changed, from a goroutine of its own until ctx ends, whenever a settings file, a theme or the
// user's trust changes. The files and their folders need not exist yet.
func Watch(ctx context.Context, projectRoot string, changed func(Config, []Problem)) error {
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		return err
	}
	files := watchFolders(watcher, projectRoot)
	go func() {
		defer watcher.Close()
		var due <-chan time.Time
		for {
			select {
			case <-ctx.Done():
				return
			case ev := <-watcher.Events:
				if slices.ContainsFunc(files, func(file string) bool {
					match, _ := filepath.Match(filepath.Base(file), filepath.Base(ev.Name))
					return match && filepath.Dir(ev.Name) == filepath.Dir(file) || strings.HasPrefix(file, ev.Name+"/")
				}) {
					due = time.After(settle)
				}
			case <-watcher.Errors: //nolint:errcheck // whatever it is, events were lost
				due = time.After(settle)
			case <-due:
				files = watchFolders(watcher, projectRoot)
				changed(Load(projectRoot))
			}
		}
	}()
	return nil
}

// watchFolders watches the nearest folder that exists above each file of interest, and returns those files.
func watchFolders(watcher *fsnotify.Watcher, projectRoot string) (files []string) {
	for _, dir := range watcher.WatchList() {
		_ = watcher.Remove(dir) // it may be gone already
	}
	for _, file := range []string{UserFile(), projectFile(projectRoot), filepath.Join(themeDir(), "*.toml"), filepath.Join(string(Trust()), "*")} {
		files = append(files, filepath.Join(realPath(filepath.Dir(file)), filepath.Base(file)), realPath(file))
	}
	for _, file := range files {
		for dir := filepath.Dir(file); errors.Is(watcher.Add(dir), fs.ErrNotExist) && dir != filepath.Dir(dir); {
			dir = filepath.Dir(dir)
		}
	}
	return files
}
