package store

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"pimux/sessions"
	"pimux/sessions/view"
	"pimux/teams/graph"
)

// An imported session's folder has these files in place of a journal. Without a journal no server
// can hold it, so nothing in it can ever run.
const (
	ImportedView = "imported.json"
	ImportedFeed = "events.json"
)

// Import has fill write a session's files, and gives the folder its id once they are complete and sound.
func (st Store) Import(id string, fill func(dir string) error) error {
	st, err := st.registered()
	if err != nil {
		return err
	}
	if err := st.makeSessionsDir(); err != nil {
		return err
	}
	dir, err := os.MkdirTemp(st.Home(), ".import")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if err := fill(dir); err != nil {
		return err
	}
	if _, err := readImported(dir, view.Brief); err != nil {
		return err
	}
	if err := os.Rename(dir, st.own(id)); err != nil {
		return err
	}
	st.addLink(id)
	return nil
}

func isImported(dir string) bool {
	return exists(filepath.Join(dir, ImportedView)) && !exists(filepath.Join(dir, journalName))
}

// readImported drops all that points outside the folder or claims to be alive: anybody may have written the file.
func readImported(dir string, detail view.Detail) (view.Session, error) {
	var v view.Session
	err := readJSON(dir, ImportedView, &v)
	if err == nil && (v.ID == "" || v.Tasks == nil || v.Members == nil) {
		err = fmt.Errorf("%s lacks the id, the tasks or the members", ImportedView)
	}
	if len(v.Tasks) > graph.MaxTasks || len(v.Members) > sessions.MaxMembers {
		err = fmt.Errorf("it has more than the limit of %d tasks or %d members", graph.MaxTasks, sessions.MaxMembers)
	}
	for i, m := range v.Members {
		v.Members[i].Presence = view.Presence{}
		if !filepath.IsLocal(m.Name) || filepath.Base(m.Name) != m.Name {
			err = fmt.Errorf("%.200q cannot name a member, whose transcript must lie in the session's folder", m.Name)
		}
	}
	seen := map[string]bool{}
	for i := range v.Tasks {
		t := &v.Tasks[i]
		if seen[t.ID] && err == nil {
			err = fmt.Errorf("%s has the task %q twice", ImportedView, t.ID)
		}
		seen[t.ID] = true
		if t.Status.Open() {
			t.Status, t.Error, t.WaitsFor = graph.Interrupted, "it was still open when the session was exported", nil
		}
		if t.Ticking() {
			t.Runs[len(t.Runs)-1].End = v.Updated
		}
		if detail != view.Full {
			t.Text, t.Handoff = "", ""
		}
	}
	if err != nil {
		return view.Session{Imported: "?", Status: sessions.Unknown, Tasks: []view.Task{}, Members: []view.Member{}}, err
	}
	if v.Status == graph.Running {
		v.Status = graph.Interrupted
	}
	if detail == view.Brief {
		v.Messages = nil
	}
	v.Imported, v.Closed, v.Owner, v.OwnerFile, v.Base, v.Unread = v.ID, sessions.Archived, "", "", "", 0
	return v, nil
}

func readJSON(dir, name string, value any) error {
	data, err := readPlain(filepath.Join(dir, name), maxWhole)
	if err == nil {
		err = json.Unmarshal(data, value)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}
