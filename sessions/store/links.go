package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// LinksDir has a link to each session. A folder in it came with the checkout, or is another tool's.
func LinksDir(root string) string { return filepath.Join(root, ".pi", "teams", "session") }

// tidy moves the user's own sessions out of the checkout, and mends the links. What fails is tried again
// by the next command, and stops none: a session can be read where it is, and needs no link.
func (st Store) tidy() {
	err := errors.Join(st.migrate(), st.mendLinks())
	now := time.Now()
	if err == nil {
		_ = os.Chtimes(filepath.Join(LinksDir(st.root), linksMark), now, now) // for isTidy
	}
}

// isTidy reports whether no entry has come or gone since tidy, without listing thousands.
func (st Store) isTidy() bool {
	links := LinksDir(st.root)
	mark, err := os.Lstat(filepath.Join(links, linksMark))
	if err != nil {
		return !exists(st.project.Sessions) && !exists(links)
	}
	return !slices.ContainsFunc([]string{links, st.project.Sessions}, func(dir string) bool {
		now, err := factsOf(dir)
		return err == nil && !now.changed.Before(mark.ModTime())
	})
}

// Problem says why the project's sessions cannot be kept or linked as they should, or returns nil.
func (st Store) Problem() error {
	if st.project == nil {
		return st.err
	}
	return change(st.root, func(st Store) error { return errors.Join(st.migrate(), st.mendLinks()) })
}

func (st Store) mendLinks() error {
	links := LinksDir(st.root)
	ours, err := os.ReadDir(st.project.Sessions)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if len(ours) == 0 && !exists(filepath.Join(links, linksMark)) {
		return nil
	}
	if err := st.makeLinksDir(); err != nil {
		return err
	}
	entries, err := os.ReadDir(links)
	present := map[string]bool{}
	for _, entry := range entries {
		if st.isStaleLink(entry) {
			err = errors.Join(err, os.Remove(filepath.Join(links, entry.Name())))
		} else {
			present[entry.Name()] = true
		}
	}
	for _, entry := range ours {
		if id := entry.Name(); entry.IsDir() && isSession(id) && !present[id] {
			err = errors.Join(err, st.link(id))
		}
	}
	return err
}

// isStaleLink finds the links to a session that is gone, or that is the original's in a copy of a project.
func (st Store) isStaleLink(entry fs.DirEntry) bool {
	if entry.Type() != fs.ModeSymlink {
		return false
	}
	target, _ := os.Readlink(filepath.Join(LinksDir(st.root), entry.Name()))
	if target == st.own(entry.Name()) {
		return !exists(target)
	}
	return strings.HasSuffix(filepath.Dir(filepath.Dir(target)), "/pimux/sessions")
}

func (st Store) link(id string) error {
	err := os.Symlink(st.own(id), filepath.Join(LinksDir(st.root), id))
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	return err
}

// Mark lets a project that has no session yet be known after a move to another file system.
func (st Store) Mark() {
	if !st.project.InGit {
		_ = st.makeLinksDir() // without it, the project is still known after a rename
	}
}

// makeLinksDir never makes the root, which may just have been moved or deleted.
func (st Store) makeLinksDir() error {
	links := LinksDir(st.root)
	for _, dir := range []string{filepath.Join(st.root, ".pi"), filepath.Dir(links), links} {
		if err := os.Mkdir(dir, 0o755); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	if info, err := os.Lstat(links); err != nil || !info.IsDir() { // a repository's link could lead anywhere
		return errors.Join(err, fmt.Errorf("%s is not a plain folder, so it gets no links to the sessions", links))
	}
	if err := st.hideLinks(); err != nil {
		return err
	}
	return st.project.writeMark(filepath.Join(links, linksMark))
}

// hideLinks keeps the links and the mark out of `git status`. A .gitignore that the project has there stays as it is.
func (st Store) hideLinks() error {
	ignore := filepath.Join(LinksDir(st.root), ".gitignore")
	if !exists(ignore) {
		return appendLine(ignore, "*")
	}
	if hasLine(ignore, "*") || !exists(filepath.Join(st.gitTop(), ".git")) {
		return nil
	}
	out, err := st.git("rev-parse", "--path-format=absolute", "--git-path", "info/exclude")
	if err != nil {
		return fmt.Errorf("git cannot be told to ignore the links in %s: %w", LinksDir(st.root), err)
	}
	const pattern = "**/.pi/teams/session/*"
	exclude := strings.TrimSuffix(out, "\n")
	if hasLine(exclude, pattern) {
		return nil
	}
	return errors.Join(os.MkdirAll(filepath.Dir(exclude), 0o755), appendLine(exclude, "\n"+pattern))
}

func hasLine(path, line string) bool {
	data, _ := readPlain(path, 1<<20) // a file that cannot be read has no lines
	return slices.Contains(strings.Split(string(data), "\n"), line)
}
