package schedule

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/google/renameio/v2"
)

const (
	format = 1
	// Max bounds a project's schedules.
	Max = 100
	// Grace is how late a run may start. Later than that it is missed.
	Grace = 5 * time.Minute
)

// A Schedule starts a run at given times.
type Schedule struct {
	ID   string `json:"id"`
	Goal string `json:"goal"`
	When When   `json:"when"`
	// Run holds the arguments of the run.
	Run json.RawMessage `json:"run"`
	// Cost is the money budget of each run.
	Cost float64 `json:"cost"`
	// CatchUp makes one run stand in for those that were missed.
	CatchUp bool `json:"catch_up,omitempty"`
	Paused  bool `json:"paused,omitempty"`
	// Next is zero if the schedule is paused or over.
	Next   time.Time `json:"next,omitzero"`
	Runs   int       `json:"runs"`
	Missed int       `json:"missed"`
	// Session is that of the latest run, and Last says what happened when the schedule was last due.
	Session string `json:"session,omitempty"`
	Last    string `json:"last,omitempty"`
	// UnderWay says that the end of that session has not been counted yet.
	UnderWay bool `json:"under_way,omitempty"`
	// Failures counts the runs in a row that have failed.
	Failures int `json:"failures,omitempty"`
}

// Tick moves a schedule that is due on to its next time, and reports whether to start a run now.
// busy says that its latest run has not ended.
func (s *Schedule) Tick(now time.Time, busy bool) (run bool) {
	due := s.Next
	s.Next = s.When.Next(now)
	if s.When.Every > 0 { // an interval keeps its rhythm
		s.Next = due.Add(now.Sub(due).Truncate(s.When.Every) + s.When.Every)
	}
	stamp := due.Local().Format("2006-01-02 15:04:05")
	switch {
	case busy:
		s.Missed++
		s.Last = fmt.Sprintf("skipped %s: session %s was still running", stamp, s.Session)
	case now.Sub(due) > Grace && !s.CatchUp:
		s.Missed++
		s.Last = fmt.Sprintf("missed %s and any run up to %s: the server was down or asleep", stamp, now.Local().Format("2006-01-02 15:04"))
	default:
		s.Last, run = "starting for "+stamp, true
	}
	return run
}

// A Book is a project's schedules. It lies outside the project, so a repository cannot bring any.
type Book struct {
	Format int `json:"format"`
	// Root tells a person which project the file is for.
	Root      string      `json:"root"`
	Schedules []*Schedule `json:"schedules"`
	path      string
}

// Open reads the book at path, which need not exist.
func Open(path, root string) (*Book, error) {
	b := &Book{Format: format, Root: root, path: path}
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return b, nil
	}
	if err == nil {
		err = json.Unmarshal(data, b)
	}
	if err == nil && b.Format > format {
		err = fmt.Errorf("it has format %d: upgrade pimux", b.Format)
	}
	if err == nil && slices.Contains(b.Schedules, nil) {
		err = errors.New("a schedule is null")
	}
	if err != nil {
		return nil, fmt.Errorf("the schedules in %s cannot be read: %w", path, err)
	}
	return b, nil
}

// Save returns once the book is on disk.
func (b *Book) Save() error {
	data, err := json.MarshalIndent(b, "", "  ")
	if err == nil {
		err = os.MkdirAll(filepath.Dir(b.path), 0o700)
	}
	if err != nil {
		return err
	}
	return renameio.WriteFile(b.path, append(data, '\n'), 0o600, renameio.WithTempDir(filepath.Dir(b.path)))
}

// Find returns the only schedule whose id starts with prefix.
func (b *Book) Find(prefix string) (*Schedule, error) {
	var found []*Schedule
	for _, s := range b.Schedules {
		if prefix != "" && strings.HasPrefix(s.ID, strings.ToLower(prefix)) {
			found = append(found, s)
		}
	}
	if len(found) != 1 {
		return nil, fmt.Errorf("%q names %d schedules; `pimux schedule list` shows them", prefix, len(found))
	}
	return found[0], nil
}

// Next returns the schedule that is due first, or nil.
func (b *Book) Next() (first *Schedule) {
	for _, s := range b.Schedules {
		if !s.Next.IsZero() && (first == nil || s.Next.Before(first.Next)) {
			first = s
		}
	}
	return first
}
