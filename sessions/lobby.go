package sessions

import (
	"encoding/json"
	"fmt"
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
	path := filepath.Join(st.Dir(Lobby), journalName)
	info, err := os.Stat(path)
	if err != nil || info.Size() == 0 {
		if err := os.RemoveAll(st.Dir(Lobby)); err != nil {
			return nil, nil, err
		}
		journal, err := st.Create(Lobby)
		return New(Header{ID: Lobby, Created: now}), journal, err
	}
	if err := st.Vet(Lobby); err != nil {
		return nil, nil, err
	}
	state, journal, err := st.Open(Lobby)
	if err != nil || info.Size() < maxLobby {
		return state, journal, err
	}
	if err := state.startOver(path, now); err != nil {
		return nil, nil, err
	}
	return st.Open(Lobby)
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
