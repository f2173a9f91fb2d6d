// Package store keeps a project's sessions on disk: their journals, snapshots, locks and files.
package store

import (
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"pimux/sessions"
)

// A Store is a project's sessions. Its own lie in the user's data folder, and only those can be held.
// Those that lie in the checkout can be read.
type Store struct {
	root    string
	project *project // nil until it is registered
	// original is the project that this folder is a copy of.
	original *project
	err      error // why the registry cannot say
	// trackedNames asks git once, however many sessions lie in the checkout.
	trackedNames func() map[string]bool
}

// Home is the folder of the project's own sessions. It is empty until the project is registered.
func (st Store) Home() string {
	if st.project == nil {
		return ""
	}
	return st.project.Sessions
}

// own is a session's folder in Home, or empty.
func (st Store) own(id string) string {
	if st.project == nil {
		return ""
	}
	return filepath.Join(st.project.Sessions, id)
}

// places returns the folders that have sessions. Of two with one id, the first counts.
func (st Store) places() []string {
	places := []string{LinksDir(st.root)}
	if st.project != nil {
		places = slices.Insert(places, 0, st.project.Sessions)
	}
	if root, ok := st.Orphaned(); ok && root == st.root { // as after a restore from a backup
		places = append(places, st.original.Sessions)
	}
	return places
}

// Dir is the folder of a session, or the one that it would have.
func (st Store) Dir(id string) string {
	places := st.places()
	for _, place := range places {
		if info, err := os.Lstat(filepath.Join(place, id)); err == nil && info.IsDir() {
			return filepath.Join(place, id)
		}
	}
	return filepath.Join(places[0], id)
}

// Owns reports whether the session lies in the user's data folder.
func (st Store) Owns(id string) bool { return exists(st.own(id)) }

// registered is for a write.
func (st Store) registered() (Store, error) {
	if st.project != nil {
		return st, nil
	}
	return Register(st.root)
}

func (st Store) makeSessionsDir() error {
	dir := st.project.Sessions
	if exists(dir) {
		return nil
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	return errors.Join(Sync(filepath.Dir(dir)), Sync(filepath.Dir(filepath.Dir(dir))))
}

// addLink is tried again by the next command if it fails, and the session works without.
func (st Store) addLink(id string) {
	if st.makeLinksDir() == nil {
		_ = st.link(id)
	}
}

// Create makes a session's folder, with an empty journal.
func (st Store) Create(id string) (*Journal, error) {
	st, err := st.registered()
	if err != nil {
		return nil, err
	}
	if err := st.makeSessionsDir(); err != nil {
		return nil, err
	}
	journal, err := NewJournal(st.own(id))
	if err == nil {
		st.addLink(id)
	}
	return journal, err
}

// NewJournal makes a folder with an empty journal.
func NewJournal(dir string) (*Journal, error) {
	if err := os.Mkdir(dir, 0o700); err != nil {
		return nil, err
	}
	// The first record's sync covers the journal itself, and these the way to it.
	if err := errors.Join(os.WriteFile(filepath.Join(dir, journalName), nil, 0o600), Sync(dir), Sync(filepath.Dir(dir))); err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	return lockDir(dir, readersLook)
}

// Hold opens a session to change it.
func (st Store) Hold(id string) (*sessions.State, *Journal, error) {
	st = New(st.root) // `pimux trust` may have changed the entry
	if !st.Owns(id) {
		if err := st.bringIn(id); err != nil {
			return nil, nil, err
		}
	}
	journal, err := lockDir(st.Dir(id), readersLook)
	if err != nil {
		return nil, nil, err
	}
	state, err := journal.Load()
	if err != nil {
		journal.Close()
		return nil, nil, err
	}
	st.followScript(state)
	return state, journal, nil
}

// bringIn moves a session that could not be moved before, as when an earlier release held it, or says why not.
func (st Store) bringIn(id string) error {
	if _, err := st.Open(id); err != nil {
		return err
	}
	if err := st.Vet(id); err != nil {
		return err
	}
	return change(st.root, func(st Store) error {
		if err := st.enter(); err != nil || st.Owns(id) {
			return err
		}
		defer st.addLink(id)
		return st.take(st.Dir(id), false)
	})
}

// Open reads a session. With an error, the state is what could be read, or nil.
func (st Store) Open(id string) (*sessions.State, error) {
	s, _, err := replay(st.Dir(id))
	return s, err
}

func replay(dir string) (*sessions.State, int64, error) {
	id, path := filepath.Base(dir), filepath.Join(dir, journalName)
	file, err := openPlain(path)
	if errors.Is(err, fs.ErrNotExist) && isImported(dir) {
		return nil, 0, fmt.Errorf("session %s %w", id, sessions.ErrImported)
	} else if errors.Is(err, fs.ErrNotExist) {
		return nil, 0, fmt.Errorf("session %s has no %s: %w", id, journalName, sessions.ErrForeign)
	} else if err != nil {
		return nil, 0, err
	}
	defer file.Close()
	s, size, err := sessions.Replay(file, nil)
	if err == nil && s.Seq == 0 {
		err = errors.New("it is empty, so the session never started")
	}
	if err == nil && s.ID != id {
		err = fmt.Errorf("it belongs to session %q; give the folder that name", s.ID)
	}
	if err != nil {
		return s, 0, fmt.Errorf("%s: %w", path, err)
	}
	return s, size, nil
}

// Delete removes a session's folder. The journal goes last, so that a folder that could only be
// removed in part is still known as pimux's own.
func (st Store) Delete(id string) error {
	dir := st.Dir(id)
	if dir != st.own(id) && filepath.Dir(dir) != LinksDir(st.root) {
		return st.vet(dir)
	}
	journal, err := lockDir(dir, readersLook)
	if errors.Is(err, fs.ErrNotExist) {
		return nil // it was not saved
	} else if err != nil {
		return err
	}
	defer journal.Close()
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if err == nil && !slices.Contains([]string{journalName, ImportedView, ".gitignore"}, entry.Name()) {
			err = os.RemoveAll(filepath.Join(dir, entry.Name()))
		}
	}
	if err != nil {
		return err
	}
	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	link := filepath.Join(LinksDir(st.root), id)
	if target, _ := os.Readlink(link); target == dir {
		_ = os.Remove(link) // the next command removes a link that leads nowhere
	}
	return nil
}

// dirs returns the folder of every session, by id.
func (st Store) dirs() (map[string]string, error) {
	dirs, failure := map[string]string{}, st.err
	for _, place := range slices.Backward(st.places()) {
		entries, err := os.ReadDir(place)
		if !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) {
			failure = errors.Join(failure, err)
		}
		for _, entry := range entries {
			if entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") {
				dirs[entry.Name()] = place + "/" + entry.Name()
			}
		}
	}
	return dirs, failure
}

// has spares a whole id the listing. It takes only ids like NewID's, whose letter case is certain.
func (st Store) has(id string) bool {
	if _, err := hex.DecodeString(id); err != nil || id == "" || id != strings.ToLower(id) {
		return false
	}
	info, err := os.Lstat(st.Dir(id))
	return err == nil && info.IsDir()
}

// An IDError means that a text names no session, or several.
type IDError struct{ message string }

func (e *IDError) Error() string { return e.message }

// Resolve completes a unique prefix of an id. more holds ids that may not be on disk.
func (st Store) Resolve(prefix string, more []string) (string, error) {
	prefix = strings.TrimSpace(prefix)
	if slices.Contains(more, prefix) || st.has(prefix) {
		return prefix, nil
	}
	dirs, err := st.dirs()
	if err != nil {
		return "", err
	}
	var found []string
	for _, id := range append(slices.Sorted(maps.Keys(dirs)), more...) {
		if id == prefix {
			return id, nil
		}
		if prefix != "" && strings.HasPrefix(strings.ToLower(id), strings.ToLower(prefix)) && !slices.Contains(found, id) {
			found = append(found, id)
		}
	}
	switch len(found) {
	case 0:
		return "", &IDError{fmt.Sprintf("there is no session %q in this project; `pimux sessions` lists them", prefix)}
	case 1:
		return found[0], nil
	}
	return "", &IDError{fmt.Sprintf("%q fits %d sessions: %s", prefix, len(found), sessions.Clip(strings.Join(found, ", "), 200))}
}

// Feed returns a stored session's entries after a sequence number. With an error, they are those
// before the damage.
func (st Store) Feed(id string, after int) ([]sessions.Entry, error) {
	state, err := st.Open(id)
	if errors.Is(err, sessions.ErrImported) {
		entries := []sessions.Entry{}
		err = readJSON(st.Dir(id), ImportedFeed, &entries)
		return entries[min(after, len(entries)):], err
	}
	if state == nil {
		return nil, err
	}
	return state.Feed(after), err
}

// JournalSize changes whenever a stored session does. It is -1 without a journal.
func (st Store) JournalSize(id string) int64 {
	info, err := os.Stat(filepath.Join(st.Dir(id), journalName))
	if err != nil {
		return -1
	}
	return info.Size()
}
