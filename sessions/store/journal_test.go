package store

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pimux/sessions"
	"pimux/sessions/view"
	"pimux/teams"
	"pimux/teams/graph"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func dump(t *testing.T, s *sessions.State) string {
	data, err := json.Marshal(view.Of(s, view.Full))
	must(t, err)
	return string(data)
}

// newRoot returns an empty project of a user who has never run pimux.
func newRoot(t *testing.T) string {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_DATA_HOME", "")
	temp, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	root := filepath.Join(temp, "project")
	must(t, os.Mkdir(root, 0o755))
	return root
}

func newStore(t *testing.T) Store {
	st, err := Register(newRoot(t))
	must(t, err)
	return st
}

// story returns the journal of a session with one task that waits.
func story(t *testing.T, id string) []byte {
	s := sessions.New(sessions.Header{ID: id, Team: "t"})
	team := &teams.Team{Name: "t", Members: []teams.Member{{Name: "a"}}}
	must(t, s.Assign(team, sessions.Request{Goal: "the goal", Assignments: []teams.Assignment{{Member: "a", Task: "the task"}}}))
	record, _ := s.Changes(time.Unix(1, 0).UTC())
	line, err := json.Marshal(record)
	must(t, err)
	return append(line, '\n')
}

func TestAppendReplacesATornLine(t *testing.T) {
	store, story := newStore(t), story(t, "s")
	journal, err := store.Create("s")
	must(t, err)
	path := filepath.Join(store.Dir("s"), journalName)
	must(t, os.WriteFile(path, append(story, `{"seq":`+strings.Repeat("1", 10_000)...), 0o600))
	s, err := journal.Load()
	must(t, err)
	s.Stop(graph.Cancelled, "cancelled", time.Unix(2, 0).UTC())
	record, _ := s.Changes(time.Unix(2, 0).UTC())
	must(t, journal.Append(record))
	again, err := store.Open("s")
	must(t, err)
	if dump(t, again) != dump(t, s) {
		t.Errorf("the journal gives\n%s\nwant\n%s", dump(t, again), dump(t, s))
	}
}

func TestAppendKeepsAnotherWritersRecords(t *testing.T) {
	store, story := newStore(t), story(t, "s")
	journal, err := store.Create("s")
	must(t, err)
	must(t, os.WriteFile(filepath.Join(store.Dir("s"), journalName), story, 0o600))
	if err := journal.Append(sessions.Record{Seq: 1}); err == nil || store.JournalSize("s") != int64(len(story)) {
		t.Errorf("the error is %v, and %d of %d bytes are left", err, store.JournalSize("s"), len(story))
	}
}

func TestALongOutsideSessionStartsOverWithWhatIsQueued(t *testing.T) {
	store := newStore(t)
	outside, journal, err := store.OpenOutside(time.Unix(1, 0))
	must(t, err)
	queued, err := outside.Tell(sessions.Person, sessions.Lead, "one", "still to come", time.Unix(1, 0))
	must(t, err)
	for range maxOutside / sessions.MaxText {
		m, err := outside.Tell(sessions.Person, sessions.Lead, "one", strings.Repeat("x", sessions.MaxText), time.Unix(1, 0))
		must(t, err)
		outside.Received(sessions.Lead, []string{m.ID})
	}
	outside.RecordSpending(sessions.Spending{Charges: sessions.Charges{{Model: "m", Tokens: 7}}, Unattended: sessions.Unattended{sessions.Lead: 2}})
	record, _ := outside.Changes(time.Unix(1, 0))
	must(t, journal.Append(record))

	if _, _, err := store.OpenOutside(time.Unix(2, 0)); err == nil {
		t.Error("an outside session that is held was opened again")
	}
	journal.Close()
	outside, journal, err = store.OpenOutside(time.Unix(2, 0))
	must(t, err)
	if spent := outside.Spending(); spent.Charges.Total().Tokens != 7 || spent.Unattended[sessions.Lead] != 2 {
		t.Errorf("the spending is now %v", spent)
	}
	kept, err := filepath.Glob(filepath.Join(journal.Dir(), journalName+".*"))
	must(t, err)
	if left := outside.Awaiting("one"); len(left) != 1 || left[0].ID != queued.ID || journal.size > 1000 || len(kept) != 1 {
		t.Errorf("%d messages are queued in %d bytes, beside %q", len(left), journal.size, kept)
	}
}
