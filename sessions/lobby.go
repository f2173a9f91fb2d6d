package sessions

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/google/renameio/v2"
)

// Lobby is the id of the project's one session without tasks. It holds the messages and the feed of
// agents that are in no team, and is never listed.
const Lobby = ".lobby"

// maxLobby is the size at which the lobby's journal is set aside. Every server replays it, and it never ends.
const maxLobby = 8 << 20

// OpenLobby opens the Lobby, and makes it first if there is none.
func (st Store) OpenLobby(now time.Time) (*State, *Journal, error) {
	journal, err := st.lock(Lobby, 0)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, nil, err
	}
	size := st.JournalSize(Lobby)
	if journal == nil || size <= 0 {
		defer journal.Close()
		if err := os.RemoveAll(st.Dir(Lobby)); err != nil {
			return nil, nil, err
		}
		fresh, err := st.Create(Lobby)
		return New(Header{ID: Lobby, Created: now}), fresh, err
	}
	var state *State
	if err = st.Vet(Lobby); err == nil {
		state, err = journal.Load()
	}
	if err == nil && size >= maxLobby {
		if err = state.startOver(filepath.Join(st.Dir(Lobby), journalName), now); err == nil {
			state, err = journal.Load()
		}
	}
	if err != nil {
		journal.Close()
		return nil, nil, err
	}
	return state, journal, nil
}

// startOver keeps the journal under another name, and replaces it with one that has only what is queued.
func (s *State) startOver(path string, now time.Time) error {
	next := New(Header{ID: Lobby, Created: now})
	record, _ := next.Changes(now)
	for _, m := range s.messages {
		if m.State == Queued {
			record.Messages = append(record.Messages, *m)
		}
	}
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
