package worktree

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"github.com/google/renameio/v2"
)

// A record is what git cannot tell about a member's worktree. It lies beside the worktree, and
// outlives it.
type record struct {
	// Stage is the step of making the worktree that has begun and not ended.
	Stage stage `json:"stage,omitempty"`
	// Given maps the untracked paths that seeds and set-up left to their stamps. They are no one's work.
	Given map[string]string `json:"given,omitempty"`
	// Task is the latest task, and Start the commits whose merge it began with.
	Task  string   `json:"task,omitempty"`
	Start []string `json:"start,omitempty"`
	// Needs are the commits that were handed to the latest task.
	Needs []string `json:"needs,omitempty"`
	// Last is the latest commit of a task. Every later one contains it.
	Last string `json:"last,omitempty"`
	// Seen is the worktree's tree at the last look. Pending maps tasks to the files that they changed
	// between Last and then, and Commits holds what they changed before.
	Seen    string              `json:"seen,omitempty"`
	Pending map[string][]string `json:"pending,omitempty"`
	Commits []taskCommit        `json:"commits,omitempty"`
	// Lost says what went with a worktree that somebody removed, until the member's next task has been told.
	Lost string `json:"lost,omitempty"`
	// UserStash is the user's stash as the latest task found it.
	UserStash []stashEntry `json:"user_stash,omitempty"`
	// Conflicts lists the files that the member has yet to resolve.
	Conflicts []string `json:"conflicts,omitempty"`
	// Spans are the stretches of the branch that the member wrote itself. The last one is open.
	Spans []span `json:"spans,omitempty"`
	// Tip is where the branch stood when it was removed as merged.
	Tip string `json:"tip,omitempty"`
}

// untouched reports whether a path in the worktree at dir is as seeds and set-up left it.
func (r *record) untouched(dir, name string) bool {
	return r.Given[name] != "" && r.Given[name] == stamp(dir, name)
}

type stage string

const (
	checkingOut stage = "checkout"
	settingUp   stage = "setup"
)

// A span leads from the merge of some commits to another commit.
type span struct {
	From []string `json:"from"`
	To   string   `json:"to,omitempty"`
}

// No member's name starts with a dot.
func (s *Set) recordPath(member string) string { return filepath.Join(s.dir, ".members", member) }

func (s *Set) load(member string) (*record, error) {
	r := new(record)
	data, err := os.ReadFile(s.recordPath(member))
	if errors.Is(err, os.ErrNotExist) {
		return r, nil
	}
	if err == nil {
		err = json.Unmarshal(data, r)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", s.recordPath(member), err)
	}
	return r, nil
}

func (s *Set) save(member string, r *record) error {
	data, err := json.Marshal(r)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(s.recordPath(member)), 0o700); err != nil {
		return err
	}
	return renameio.WriteFile(s.recordPath(member), data, 0o600)
}

var locks sync.Map

// lock keeps this process's other goroutines from changing dir until unlock is called.
func lock(dir string) (unlock func()) {
	held, _ := locks.LoadOrStore(dir, new(sync.Mutex))
	mutex := held.(*sync.Mutex)
	mutex.Lock()
	return mutex.Unlock
}
