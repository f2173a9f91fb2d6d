package store

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"

	"pimux/sessions/places"
)

// A project is an entry of the registry. It is found by its folder's id, or by the mark in that folder.
type project struct {
	// ID is random, so no archive of somebody else's has it in its mark.
	ID   string `json:"id"`
	Root string `json:"root"`
	// Sessions is chosen once, so terminals with another XDG_DATA_HOME find the same.
	Sessions   string    `json:"sessions"`
	Registered time.Time `json:"registered"`
	// Folders ends with the project's folder. Those before it were left for another file system.
	Folders []folderID `json:"folders"`
	Device  uint64     `json:"device"`
	// InGit says that the mark is also in the folder .git.
	InGit bool `json:"in_git,omitempty"`
	// Former holds the roots that it has had, and Moved says that Follow has work to do.
	Former []string `json:"former,omitempty"`
	Moved  bool     `json:"moved,omitempty"`
	// CopyOf is the project whose mark the folder came with, and Heir says that the user has taken its place.
	CopyOf string `json:"copy_of,omitempty"`
	Heir   bool   `json:"heir,omitempty"`
}

func dataDir() string {
	if data := os.Getenv("XDG_DATA_HOME"); filepath.IsAbs(data) { // a relative path would let a repository bring sessions
		return filepath.Join(data, "pimux")
	}
	return places.FixedDir()
}

// RegistryDir has ID.json for each project, and a link to that under the id of the project's folder.
func RegistryDir() string { return filepath.Join(places.FixedDir(), "registry") }

// readProject returns nil if the registry has no such entry.
func readProject(name string) (*project, error) {
	path := filepath.Join(RegistryDir(), name)
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	p := new(project)
	if err == nil {
		err = json.Unmarshal(data, p)
	}
	if err == nil && (!isProjectID(p.ID) || len(p.Folders) == 0 || !filepath.IsAbs(p.Sessions)) {
		err = errors.New("it lacks the id, the folder or the place of the sessions")
	}
	if err != nil {
		return nil, fmt.Errorf("%s, which says where this project's sessions are, cannot be read; mend it, or remove it to start afresh: %w", path, err)
	}
	return p, nil
}

func newProject() *project {
	id := strings.ToLower(rand.Text())
	return &project{ID: id, Sessions: filepath.Join(dataDir(), "sessions", id), Registered: time.Now()}
}

func isProjectID(id string) bool {
	return id != "" && len(id) <= 64 && strings.Trim(id, "abcdefghijklmnopqrstuvwxyz234567") == ""
}

func (p *project) folder() folderID { return p.Folders[len(p.Folders)-1] }

// inPlace reports whether the project's folder is where it was last seen.
func (p *project) inPlace() bool {
	now, err := factsOf(p.Root)
	return err == nil && now.folderID == p.folder()
}

func (p *project) addFormer(root string) {
	if root != "" && !slices.Contains(p.Former, root) {
		p.Former = append(p.Former, root)
	}
}

// save needs the registry's lock.
func (p *project) save() error {
	data, err := json.MarshalIndent(p, "", "  ")
	if err != nil {
		return err
	}
	dir, name := RegistryDir(), p.ID+".json"
	if err := renameio.WriteFile(filepath.Join(dir, name), append(data, '\n'), 0o600, renameio.WithTempDir(dir)); err != nil {
		return err
	}
	return errors.Join(renameio.Symlink(name, filepath.Join(dir, p.folder().String())), Sync(dir))
}

// change runs work on the project's entry while no other process changes it or moves its sessions.
// The lock is the project folder's, since a new project has no id yet.
func change(root string, work func(Store) error) error {
	now, err := factsOf(root)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(RegistryDir(), 0o700); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(RegistryDir(), now.String()+".lock"))
	if err := lock.Lock(); err != nil && !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	defer lock.Close()
	st := New(root)
	if st.err != nil {
		return st.err
	}
	return work(st)
}

// All returns the store of every project in the registry, whether or not its folder is still there.
func All() (all []Store, err error) {
	entries, err := os.ReadDir(RegistryDir())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) != ".json" {
			continue
		}
		p, readErr := readProject(entry.Name())
		if p != nil {
			st := Store{root: p.Root, project: p}
			st.trackedNames = st.listTracked
			all = append(all, st)
		}
		err = errors.Join(err, readErr)
	}
	return all, err
}

// Unregister removes the entry of a project without sessions. That of any other is the only way to them.
func (st Store) Unregister() error {
	_ = os.Remove(st.Home()) // it stays unless it is empty
	if exists(st.Home()) {
		return nil
	}
	paths := []string{st.leaseFile(".json"), st.leaseFile(".lock"), st.leaseFile(".pipe")}
	for _, folder := range st.project.Folders {
		link := filepath.Join(RegistryDir(), folder.String())
		if target, _ := os.Readlink(link); target == st.ID()+".json" {
			paths = append(paths, link, link+".lock")
		}
	}
	var err error
	for _, path := range paths {
		err = errors.Join(err, os.RemoveAll(path))
	}
	return err
}

// EarlierDir is where releases without a registry noted each root that had a server, under its PathKey.
func EarlierDir() string { return filepath.Join(places.FixedDir(), "projects") }

// EarlierRoots returns the roots in EarlierDir.
func EarlierRoots() (roots []string) {
	entries, _ := os.ReadDir(EarlierDir()) // most users have none
	for _, entry := range entries {
		if root, err := os.ReadFile(filepath.Join(EarlierDir(), entry.Name())); err == nil && places.PathKey(string(root)) == entry.Name() {
			roots = append(roots, string(root))
		}
	}
	return roots
}
