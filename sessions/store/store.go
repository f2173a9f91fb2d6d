// Package store keeps a project's sessions on disk: their journals, snapshots, locks and files.
package store

import (
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pimux/sessions"
)

// A Store is a project's folder of sessions.
type Store struct{ dir string }

// New returns the store of the project at root. It creates nothing.
func New(root string) Store { return Store{filepath.Join(root, ".pi", "teams", "session")} }

// Dir is the folder of a session.
func (st Store) Dir(id string) string { return filepath.Join(st.dir, id) }

// Create makes a session's folder, with an empty journal.
func (st Store) Create(id string) (*Journal, error) {
	if err := os.MkdirAll(st.dir, 0o755); err != nil {
		return nil, err
	}
	dir := st.Dir(id)
	if err := os.Mkdir(dir, 0o700); err != nil {
		return nil, err
	}
	// The first record's sync covers the journal itself, and these the way to it.
	err := errors.Join(
		os.WriteFile(filepath.Join(dir, ".gitignore"), []byte("*\n"), 0o600),
		os.WriteFile(filepath.Join(dir, journalName), nil, 0o600),
		Sync(dir), Sync(st.dir))
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	return st.lock(id, readersLook)
}

// Hold opens a session to change it.
func (st Store) Hold(id string) (*sessions.State, *Journal, error) {
	journal, err := st.lock(id, readersLook)
	if err != nil {
		return nil, nil, err
	}
	state, err := journal.Load()
	if err == nil {
		err = st.Vet(id)
	}
	if err != nil {
		journal.Close()
		return nil, nil, err
	}
	return state, journal, nil
}

// Open reads a session. With an error, the state is what could be read, or nil.
func (st Store) Open(id string) (*sessions.State, error) {
	s, _, err := st.replay(id)
	return s, err
}

func (st Store) replay(id string) (*sessions.State, int64, error) {
	path := filepath.Join(st.Dir(id), journalName)
	file, err := openPlain(path)
	if errors.Is(err, fs.ErrNotExist) && st.imported(id) {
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
	journal, err := st.lock(id, readersLook)
	if errors.Is(err, fs.ErrNotExist) {
		return nil // it was not saved
	} else if err != nil {
		return err
	}
	defer journal.Close()
	entries, err := os.ReadDir(st.Dir(id))
	for _, entry := range entries {
		if err == nil && entry.Name() != journalName && entry.Name() != ".gitignore" {
			err = os.RemoveAll(filepath.Join(st.Dir(id), entry.Name()))
		}
	}
	if err != nil {
		return err
	}
	return os.RemoveAll(st.Dir(id))
}

func (st Store) ids() ([]string, error) {
	entries, err := os.ReadDir(st.dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var ids []string
	for _, entry := range entries {
		if entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") {
			ids = append(ids, entry.Name())
		}
	}
	return ids, err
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
	ids, err := st.ids()
	if err != nil {
		return "", err
	}
	var found []string
	for _, id := range append(ids, more...) {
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
