package reader

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"

	"github.com/fsnotify/fsnotify"

	"pimux/sessions/transcript"
)

// A source is one reading of a transcript. It is never changed, so any goroutine may use it.
type source struct {
	file  *transcript.File
	items []transcript.Item
	// whole is false while items is only the end of the branch.
	whole bool
	// aside marks a branch that the conversation has left.
	aside bool
	// problem says why there are no items, or why they are not kept up to date.
	problem string
}

// watch publishes the end of a transcript, then all of it, and then again after every change,
// until ctx ends.
func watch(ctx context.Context, path string, through int64, publish func(source)) {
	if path == "" {
		publish(source{whole: true, problem: "This session is not saved, so it has no transcript."})
		return
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	l := loader{ctx: ctx, path: filepath.Clean(path), through: through}
	if l.open() == nil && through == 0 {
		if items, err := l.file.Tail(); err == nil {
			publish(source{file: l.file, items: items})
		}
	}
	// Watching the folder also covers a file that is yet to be created, or is replaced.
	watcher, err := fsnotify.NewWatcher()
	if err == nil {
		defer watcher.Close()
		err = watcher.Add(filepath.Dir(path))
	}
	s := l.read()
	if err != nil && s.problem == "" {
		s.problem = "not following: " + err.Error()
	}
	publish(s)
	for err == nil {
		select {
		case <-ctx.Done():
			return
		case <-watcher.Errors: //nolint:errcheck // whatever it is, events were lost
		case event := <-watcher.Events:
			if filepath.Clean(event.Name) != l.path {
				continue
			}
		}
		publish(l.read())
	}
}

// A loader keeps a transcript open until its context ends.
type loader struct {
	ctx     context.Context
	path    string
	through int64
	file    *transcript.File
}

func (l *loader) open() (err error) {
	if l.file != nil {
		if !l.file.Stale() {
			return nil
		}
		l.file.Close()
	}
	if l.file, err = transcript.Open(l.path); err == nil {
		context.AfterFunc(l.ctx, l.file.Close) // this also ends a long scan
	}
	return err
}

func (l *loader) read() source {
	s := source{whole: true}
	err := l.open()
	if err == nil {
		var active bool
		s.items, active, err = l.file.Branch(l.through)
		s.file, s.aside = l.file, !active && err == nil
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		s.problem = err.Error()
	}
	return s
}
