package bundle

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"pimux/sessions"
	"pimux/sessions/store"
	"pimux/sessions/view"
	"pimux/teams"
	"pimux/teams/format"
	"pimux/teams/graph"
)

// crewExport is what pimux reads of pi-crew's run-export.json, which holds no conversations.
type crewExport struct {
	SchemaVersion int
	Manifest      struct {
		RunID, Team, Workflow, Goal, Status string
		SHA256                              string
		CreatedAt, UpdatedAt                time.Time
	}
	Tasks []struct {
		ID, Role, Title, Status, Error string
		DependsOn                      []string
	}
	Events []struct {
		Time                  time.Time
		Type, TaskID, Message string
	}
}

func openCrew(file io.Reader, size int64) (func(dir string) error, error) {
	if size > maxState {
		return nil, fmt.Errorf("it is larger than the limit of %d MiB for a run-export.json", maxState>>20)
	}
	var run crewExport
	data, err := format.ReadText("the JSON", file, maxState)
	if err == nil {
		err = checkLists(data)
	}
	if err == nil {
		err = format.DecodeJSON("the JSON", data, &run, false)
	}
	if err != nil {
		return nil, err
	}
	if run.SchemaVersion != 1 || run.Manifest.RunID == "" {
		return nil, errors.New("it is JSON, but no run-export.json of pi-crew: that has schemaVersion 1 and a manifest with a runId")
	}
	if len(run.Tasks) > graph.MaxTasks {
		return nil, fmt.Errorf("it has more than the limit of %d tasks", graph.MaxTasks)
	}
	m := run.Manifest
	if m.SHA256 != "" && m.SHA256 != crewSum(data) {
		return nil, errors.New("it has changed since pi-crew worked out the sha256 in its manifest: export it again, or delete that field to import it as it is")
	}
	v := view.Session{
		ID: m.RunID, Team: m.Team, Workflow: m.Workflow, Goal: m.Goal, Status: crewStatus(m.Status), Created: m.CreatedAt, Updated: m.UpdatedAt,
		Tasks: []view.Task{}, Members: []view.Member{},
	}
	listed := map[string]bool{}
	for _, t := range run.Tasks {
		member := t.Role
		if teams.CheckName(teams.KindMember, member) != nil {
			member = "worker"
		}
		v.Tasks = append(v.Tasks, view.Task{
			ID: t.ID, Member: member, Text: t.Title, DependsOn: append([]string{}, t.DependsOn...), Status: crewStatus(t.Status), Error: t.Error})
		if !listed[member] {
			listed[member] = true
			v.Members = append(v.Members, view.Member{Name: member, Task: t.ID})
		}
	}
	events := make([]sessions.Entry, len(run.Events))
	for i, e := range run.Events {
		events[i] = sessions.Entry{Session: m.RunID, Seq: i + 1, Time: e.Time, Task: e.TaskID,
			Kind: sessions.EventKind(e.Type), Who: cmp.Or(e.TaskID, "pi-crew"), Text: e.Message}
	}
	return func(dir string) error {
		return errors.Join(
			os.WriteFile(filepath.Join(dir, store.ImportedView), encode(v), 0o600),
			os.WriteFile(filepath.Join(dir, store.ImportedFeed), encode(events), 0o600))
	}, nil
}

// crewSum works out manifest.sha256 for valid JSON. pi-crew sums the text of JSON.stringify, and the file
// is that text with white space and the sum added. A copy that pi-crew has imported has two more fields.
func crewSum(data []byte) string {
	var compact bytes.Buffer
	_ = json.Compact(&compact, data)
	sum := sha256.New()
	writeSummed(sum, gjson.Parse(compact.String()), "")
	return hex.EncodeToString(sum.Sum(nil))
}

// writeSummed writes what the sum covers of the object at prefix, in its order and with its bytes.
func writeSummed(w io.Writer, object gjson.Result, prefix string) {
	fmt.Fprint(w, "{")
	comma := ""
	for key, value := range object.ForEach {
		if slices.Contains([]string{"manifest.sha256", "importedAt", "importedFrom"}, prefix+key.Str) {
			continue
		}
		fmt.Fprint(w, comma, key.Raw, ":")
		comma = ","
		if prefix+key.Str == "manifest" && value.IsObject() {
			writeSummed(w, value, "manifest.")
		} else {
			fmt.Fprint(w, value.Raw)
		}
	}
	fmt.Fprint(w, "}")
}

// crewStatus keeps the words that mean the same in both tools. All others are of work that was open.
func crewStatus(word string) graph.Status {
	if slices.Contains(strings.Fields("completed failed cancelled skipped needs_attention"), word) {
		return graph.Status(word)
	}
	return graph.Running
}
