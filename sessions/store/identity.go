package store

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/google/renameio/v2"

	"pimux/sessions/places"
)

// This file decides which project a folder is.

// The marks hold the project's id. `git clean` removes the first, and only a repository has the second.
const (
	linksMark = ".pimux-project"
	gitMark   = "pimux-project"
)

// New returns the store of the project at root. It changes nothing. The store of a project that is
// not registered has only what lies in the checkout.
func New(root string) Store {
	st := Store{root: root}
	st.trackedNames = sync.OnceValue(st.listTracked)
	st.project, st.original, st.err = identify(root)
	if st.project != nil && st.project.CopyOf != "" && !st.project.Heir {
		st.original, _ = readProject(st.project.CopyOf + ".json") // another project's damage is not this one's
	}
	return st
}

// identify returns the project that the folder is, or else the one that it is a copy of, if any.
func identify(root string) (is, copyOf *project, err error) {
	now, err := factsOf(root)
	if err != nil {
		return nil, nil, nil //nolint:nilerr // a folder that is gone has no sessions
	}
	marks := readMarks(root)
	p, err := readProject(now.String())
	if err != nil || p != nil && p.isFolder(root, now, marks) {
		return p, nil, err
	}
	if len(marks) == 0 {
		return nil, nil, nil
	}
	if p, err = readProject(marks[0] + ".json"); p != nil && p.movedTo(root, now) {
		return p, nil, nil
	}
	return nil, p, err
}

// isFolder reports whether this very folder has been the project's, and still holds it.
func (p *project) isFolder(root string, now facts, marks []string) bool {
	switch {
	case !slices.Contains(p.Folders, now.folderID):
		return false
	case slices.Contains(marks, p.ID):
		return true
	case p.InGit && len(sessionDirs(p.Sessions)) > 0: // both marks are gone, so it was emptied
		return false
	}
	return now.Born != 0 || root == p.Root // a later folder may have been given the inode
}

// movedTo judges another folder that has the project's mark. Only a move between file systems makes a
// new folder; within one it is a copy. File systems without birth times may renumber a folder that stays.
func (p *project) movedTo(root string, now facts) bool {
	return !p.inPlace() && (now.device != p.Device || now.Born == 0 && root == p.Root)
}

func readMarks(root string) (ids []string) {
	for _, path := range []string{filepath.Join(root, ".git", gitMark), filepath.Join(LinksDir(root), linksMark)} {
		data, _ := readPlain(path, 100) // one that cannot be read is none
		if id := strings.TrimSpace(string(data)); isProjectID(id) {
			ids = append(ids, id)
		}
	}
	return ids
}

func (p *project) writeMark(path string) error {
	if data, _ := readPlain(path, 100); string(data) == p.ID+"\n" {
		return nil
	}
	return renameio.WriteFile(path, []byte(p.ID+"\n"), 0o600, renameio.WithTempDir(filepath.Dir(path)))
}

// IsProject finds a project in a subfolder of a repository, after `git clean` has removed its .pi.
func IsProject(dir string) bool {
	st := New(dir)
	return st.project != nil && len(sessionDirs(st.Home())) > 0 && exists(filepath.Join(st.gitTop(), ".git"))
}

// gitTop is the top of the repository that the project lies in, or "/".
func (st Store) gitTop() string {
	at := st.root
	for at != filepath.Dir(at) && !exists(filepath.Join(at, ".git")) {
		at = filepath.Dir(at)
	}
	return at
}

// Register gives the project at root an entry in the registry, or notes that it has moved there. It
// brings the user's own sessions out of the checkout, and mends the links.
func Register(root string) (registered Store, err error) {
	err = change(root, func(st Store) error {
		if err := st.enter(); err != nil {
			return err
		}
		registered = st
		st.tidy()
		return nil
	})
	return registered, err
}

// Refresh is Register for every command: it is quick if nothing has changed, and leaves alone a folder
// in which pimux has nothing to keep.
func Refresh(root string) error {
	st := New(root)
	switch {
	case st.err != nil:
		return st.err
	case st.project == nil && st.original != nil: // a copy, whose links lead to the original's sessions
	case st.project == nil && !slices.ContainsFunc(st.strays(), st.isOwn):
		return nil
	case st.project != nil && st.project.Root == root && st.project.inPlace() && st.isTidy():
		return nil
	}
	_, err := Register(root)
	return err
}

// enter writes the project's entry as the folder is now.
func (st *Store) enter() error {
	before := st.project
	p := newProject()
	if before != nil {
		p = new(*before)
	} else if st.original != nil {
		p.CopyOf = st.original.ID
	}
	now, err := factsOf(st.root)
	if err != nil {
		return err
	}
	// If an earlier folder turns up, the later one was a copy after all.
	if i := slices.Index(p.Folders, now.folderID); i >= 0 {
		p.Folders = p.Folders[:i]
	}
	p.Folders = append(slices.Clone(p.Folders), now.folderID)
	if before != nil && p.Root != st.root {
		p.addFormer(p.Root)
		p.Moved = true
	}
	p.Root, p.Device = st.root, now.device
	st.project = p
	// The entry comes first, since a copy's mark is all that says whose copy it is.
	if !reflect.DeepEqual(before, p) {
		if err := p.save(); err != nil {
			return err
		}
	}
	git := filepath.Join(st.root, ".git")
	info, err := os.Lstat(git)
	if inGit := err == nil && info.IsDir() && p.writeMark(filepath.Join(git, gitMark)) == nil; inGit != p.InGit {
		p.InGit = inGit
		return p.save()
	}
	return nil
}

// ID names the project wherever it moves. It is empty until the project is registered.
func (st Store) ID() string {
	if st.project == nil {
		return ""
	}
	return st.project.ID
}

// Root is the project's folder.
func (st Store) Root() string { return st.root }

// FormerRoots returns the other paths that the project has had.
func (st Store) FormerRoots() []string {
	if st.project == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(st.project.Former), func(root string) bool { return root == st.root })
}

// FormerNames returns the names under which files that are now the project's may be kept: the ID of
// the project whose place it has taken, and the PathKey of each of its roots that is no other's.
func (st Store) FormerNames() []string {
	names := []string{places.PathKey(st.root)}
	for _, root := range st.FormerRoots() {
		if !exists(root) {
			names = append(names, places.PathKey(root))
		}
	}
	if st.project != nil && st.project.Heir {
		names = append(names, st.project.CopyOf)
	}
	return names
}

// Born is when the folder of a registered project was made, or 1970 if the file system does not say.
func (st Store) Born() time.Time { return time.Unix(0, st.project.Folders[0].Born) }

// Replaced reports whether the root has come to hold another project than this registered one.
func (st Store) Replaced() bool {
	now := New(st.root)
	return now.err == nil && now.ID() != st.ID()
}

// Abandoned reports whether a registered project has sessions, and its folder is not where it was last seen.
func (st Store) Abandoned() bool {
	return !st.project.inPlace() && len(sessionDirs(st.Home())) > 0
}
