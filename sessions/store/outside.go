package store

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/google/renameio/v2"

	"pimux/sessions"
)

// maxOutside is the size at which the outside session's journal is set aside. Every server replays it, and it never ends.
const maxOutside = 8 << 20

// OpenOutside opens the Outside, and makes it first if there is none.
func (st Store) OpenOutside(now time.Time) (*sessions.State, *Journal, error) {
	st, err := st.registered()
	if err != nil {
		return nil, nil, err
	}
	dir := st.own(sessions.Outside) // one that came with the checkout is left alone
	journal, err := lockDir(dir, 0)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, nil, err
	}
	size := st.JournalSize(sessions.Outside)
	if journal == nil || size <= 0 {
		defer journal.Close()
		if err := os.RemoveAll(dir); err != nil {
			return nil, nil, err
		}
		fresh, err := st.Create(sessions.Outside)
		return sessions.New(sessions.Header{ID: sessions.Outside, Created: now}), fresh, err
	}
	state, err := journal.Load()
	if err == nil && size >= maxOutside {
		if err = startOver(state, filepath.Join(dir, journalName), now); err == nil {
			state, err = journal.Load()
		}
	}
	if err != nil {
		journal.Close()
		return nil, nil, err
	}
	return state, journal, nil
}

// startOver keeps the journal under another name, and replaces it with one that has only what is queued and the sums spent.
func startOver(s *sessions.State, path string, now time.Time) error {
	next := sessions.New(sessions.Header{ID: sessions.Outside, Created: now})
	record, _ := next.Changes(now)
	record.Messages = s.Undelivered()
	record.Spending = s.Spending()
	line, err := json.Marshal(record)
	if err != nil {
		return err
	}
	if err := os.Link(path, fmt.Sprintf("%s.%d", path, now.UnixMilli())); err != nil {
		return err
	}
	if err := renameio.WriteFile(path, append(line, '\n'), 0o600, renameio.WithTempDir(filepath.Dir(path))); err != nil {
		return err
	}
	return Sync(filepath.Dir(path))
}
