package worktree

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/google/renameio/v2"
)

// This file keeps a merge from overwriting bytes that git does not hold, where git's own checks would let it.

// holds reports whether git can make a file of the checkout again, byte for byte, from a tree.
func (g git) holds(ctx context.Context, tree, name string) bool {
	file := filepath.Join(g.dir, name)
	if target, err := os.Readlink(file); err == nil {
		return g.holdsText(ctx, tree, name, target)
	}
	text, err := readPlain(file)
	return err == nil && g.holdsText(ctx, tree, name, string(text))
}

func (g git) holdsText(ctx context.Context, tree, name, text string) bool {
	return slices.ContainsFunc([]string{"blob", "--filters"}, func(form string) bool {
		g.most = len(text) + 1
		held, err := g.output(ctx, "cat-file", form, tree+":"+name)
		return err == nil && held == text
	})
}

// stripped lists the files that git takes for unchanged only because a filter drops part of them, as
// nbstripout does with a notebook's results.
func (g git) stripped(ctx context.Context, head string, names []string) (stripped []string, err error) {
	attributes, err := g.reading(names).output(ctx, "check-attr", "-z", "--stdin", "filter")
	for entry := range slices.Chunk(strings.Split(attributes, "\x00"), 3) {
		if len(entry) < 3 || entry[2] == "unspecified" || entry[2] == "unset" || entry[2] == "lfs" { // Git LFS drops nothing
			continue
		}
		text, err := readPlain(filepath.Join(g.dir, entry[0]))
		if err != nil || g.holdsText(ctx, head, entry[0], string(text)) {
			continue
		}
		// A filter that fails here fails the merge too, which then says why.
		if held, err := g.output(ctx, "cat-file", "--filters", head+":"+entry[0]); err == nil && unixLines(held) != unixLines(string(text)) {
			stripped = append(stripped, entry[0])
		}
	}
	return stripped, err
}

func unixLines(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }

// A watch keeps open each version of some files, so that one can still be read after git has replaced it.
// Git checks all files first and then writes them one by one, which with a filter can take minutes.
type watch struct {
	dir      string
	names    []string
	versions map[string][]version
	open     int
	stop     func()
}

// A version is a file that has been at a path. One that was there from the start has its state at that time.
type version struct {
	*os.File
	initial os.FileInfo
}

// maxWatched leaves file descriptors for the rest of the server.
const maxWatched = 4000

func watchFiles(dir string, names []string) *watch {
	// Each file comes to have at least two versions: the old one and git's.
	w := &watch{dir: dir, names: names[:min(len(names), maxWatched/3)], versions: map[string][]version{}}
	w.look(true)
	stop, stopped := make(chan struct{}), make(chan struct{})
	w.stop = sync.OnceFunc(func() {
		close(stop)
		<-stopped
	})
	go func() {
		defer close(stopped)
		for {
			select {
			case <-stop:
				return
			case <-time.After(10 * time.Millisecond): // an editor may save by putting a new file in the place
				w.look(false)
			}
		}
	}()
	return w
}

func (w *watch) look(first bool) {
	for _, name := range w.names {
		path := filepath.Join(w.dir, name)
		info, err := os.Lstat(path)
		if err != nil || !info.Mode().IsRegular() || w.open == maxWatched || slices.ContainsFunc(w.versions[name], func(v version) bool { return v.is(info) }) {
			continue
		}
		file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0)
		if err != nil {
			continue
		}
		v := version{File: file}
		if first {
			v.initial = info
		}
		w.versions[name] = append(w.versions[name], v)
		w.open++
	}
}

func (v version) is(info os.FileInfo) bool {
	own, err := v.Stat()
	return err == nil && info != nil && os.SameFile(own, info)
}

func (w *watch) close() {
	w.stop()
	for _, versions := range w.versions {
		for _, v := range versions {
			_ = v.Close() // it was only read
		}
	}
}

// replaced returns the latest version of a file that was written during the watch and is no longer in its place.
func (w *watch) replaced(name string) (text []byte, mode os.FileMode, ok bool) {
	current, _ := os.Lstat(filepath.Join(w.dir, name))
	for _, v := range slices.Backward(w.versions[name]) {
		info, err := v.Stat()
		if err != nil || v.is(current) || v.initial != nil && v.initial.Size() == info.Size() && v.initial.ModTime().Equal(info.ModTime()) {
			continue
		}
		text, err = io.ReadAll(v)
		return text, info.Mode().Perm(), err == nil
	}
	return nil, 0, false
}

// restoreSaves puts back what the user saved, and git then replaced, on the way between two commits.
func (g git) restoreSaves(ctx context.Context, w *watch, from, to string) (restored []string) {
	w.stop()
	for _, name := range w.names {
		text, mode, ok := w.replaced(name)
		if !ok || g.holdsText(ctx, from, name, string(text)) || g.holdsText(ctx, to, name, string(text)) {
			continue
		}
		file := filepath.Join(g.dir, name)
		if info, err := os.Lstat(file); err == nil && info.IsDir() {
			name += ".saved"
			file += ".saved"
		}
		if exists(file) && !g.holds(ctx, to, name) {
			continue // the user has saved it again
		}
		_ = os.MkdirAll(filepath.Dir(file), 0o777) // the write then fails
		if renameio.WriteFile(file, text, mode) == nil {
			restored = append(restored, name)
		}
	}
	return restored
}
