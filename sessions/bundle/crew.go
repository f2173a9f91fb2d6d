package bundle

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"pimux/sessions"
	"pimux/teams"
	"pimux/teams/graph"
)

// crewExport is what pimux reads of pi-crew's run-export.json, which holds no conversations.
type crewExport struct {
	SchemaVersion int
	Manifest      struct {
		RunID, Team, Workflow, Goal, Status string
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
	data, err := teams.ReadText("the JSON", file, maxState)
	if err == nil {
		err = checkLists(data)
	}
	if err == nil {
		err = teams.DecodeJSON("the JSON", data, &run, false)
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
	view := sessions.View{
		ID: m.RunID, Team: m.Team, Workflow: m.Workflow, Goal: m.Goal, Status: crewStatus(m.Status), Created: m.CreatedAt, Updated: m.UpdatedAt,
		Tasks: []sessions.TaskView{}, Members: []sessions.MemberView{},
	}
	listed := map[string]bool{}
	for _, t := range run.Tasks {
		member := t.Role
		if teams.CheckName(teams.KindMember, member) != nil {
			member = "worker"
		}
		view.Tasks = append(view.Tasks, sessions.TaskView{Task: graph.Task{
			ID: t.ID, Member: member, Text: t.Title, DependsOn: append([]string{}, t.DependsOn...), Status: crewStatus(t.Status), Error: t.Error,
		}})
		if !listed[member] {
			listed[member] = true
			view.Members = append(view.Members, sessions.MemberView{Name: member, Task: t.ID})
		}
	}
	events := make([]sessions.Entry, len(run.Events))
	for i, e := range run.Events {
		events[i] = sessions.Entry{Session: m.RunID, Seq: i + 1, Time: e.Time, Task: e.TaskID,
			Event: sessions.Event{Kind: sessions.EventKind(e.Type), Who: cmp.Or(e.TaskID, "pi-crew"), Text: e.Message}}
	}
	return func(dir string) error {
		return errors.Join(
			os.WriteFile(filepath.Join(dir, sessions.ImportedView), encode(view), 0o600),
			os.WriteFile(filepath.Join(dir, sessions.ImportedFeed), encode(events), 0o600))
	}, nil
}

// crewStatus keeps the words that mean the same in both tools. All others are of work that was open.
func crewStatus(word string) graph.Status {
	if slices.Contains(strings.Fields("completed failed cancelled skipped needs_attention"), word) {
		return graph.Status(word)
	}
	return graph.Running
}
