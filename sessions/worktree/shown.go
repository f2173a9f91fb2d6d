package worktree

import (
	"encoding/json"
	"errors"
	"os"
	"slices"

	"github.com/google/renameio/v2"
)

// A shownChange is the change that the user last looked at.
type shownChange struct {
	ID       string   `json:"id"`
	Accepted []string `json:"accepted"`
}

const shownChangeFile = ".change"

// NoteShown remembers that the user has looked at a change.
func (s *Set) NoteShown(c Change) error {
	if !exists(s.recordPath("")) {
		return nil // no member has begun
	}
	data, err := json.Marshal(shownChange{c.ID(), c.Accepted})
	if err != nil {
		return err
	}
	return renameio.WriteFile(s.recordPath(shownChangeFile), data, 0o600)
}

// ErrNotAsShown says that the same work would now change other lines than when the user looked at it.
var ErrNotAsShown = errors.New("your branch has changed since you looked at the diff, and with it what would land")

// checkShown passes a change that nobody has looked at, and one whose work was approved or added since.
func (s *Set) checkShown(c Change) error {
	var shown shownChange
	data, _ := os.ReadFile(s.recordPath(shownChangeFile))
	if json.Unmarshal(data, &shown) == nil && slices.Equal(shown.Accepted, c.Accepted) && shown.ID != c.ID() {
		return ErrNotAsShown
	}
	return nil
}
