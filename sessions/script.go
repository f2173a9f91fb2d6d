package sessions

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"pimux/teams/graph"
)

// This file holds the rules for a session whose tasks a script adds. The script is itself a task, of
// a member without a Pi, so it is started, stopped and resumed like any other.

// ScriptID names both the script's task and its member.
const ScriptID = "script"

// A Script is a dynamic workflow as it was started.
type Script struct {
	// Path is absolute. Project says that the project supplied it, so it needs the user's trust.
	Path    string `json:"path"`
	Project bool   `json:"project,omitempty"`
	// Args is JSON.
	Args string `json:"args,omitempty"`
	// Seconds bounds each start of it.
	Seconds float64 `json:"seconds"`
}

// IsScript reports whether a task is the session's script.
func (s *State) IsScript(t *graph.Task) bool {
	return s.Rules.Script != nil && t != nil && t.ID == ScriptID
}

// Isolated reports whether a member works in a worktree of its own.
func (s *State) Isolated(member string) bool { return s.Base != "" && !s.Member(member).Shared }

// AddScript adds the task of Rules.Script.
func (s *State) AddScript() error {
	runner := Member{Name: ScriptID, Role: "runs " + s.Rules.Workflow, Tools: []string{}, Shared: true}
	return s.add([]graph.Task{{ID: ScriptID, Member: ScriptID, Text: "Run " + s.Rules.Script.Path}}, []Member{runner})
}

// Call adds the task of one of the script's calls, with a member of its own named like it. If an
// earlier start of the script made the same call, that task stands, and goes on if it was cut short.
func (s *State) Call(member Member, text string, now time.Time) error {
	if s.Graph.Active(ScriptID) == nil {
		return errors.New("the script has been stopped")
	}
	if t := s.Graph.Get(member.Name); t != nil {
		if t.Status == graph.Cancelled || t.Status == graph.Interrupted {
			return s.Retry(t, "", now)
		}
		return nil
	}
	if err := checkText("the prompt", text); err != nil {
		return err
	}
	return s.add([]graph.Task{{ID: member.Name, Member: member.Name, Text: text, Output: member.Name + ".md"}}, []Member{member})
}

// CallEnded reports whether a call's task has ended, and its review too.
func (s *State) CallEnded(id string) bool {
	check := s.Graph.Get(s.checkerOf(id))
	return !s.Graph.Get(id).Status.Open() && (check == nil || !check.Status.Open())
}

// Mail sends the script's nth message, from 0, unless an earlier start of it has.
func (s *State) Mail(nth int, to, text string, now time.Time) (id string, err error) {
	for _, m := range s.messages {
		if m.From == ScriptID && m.Text == text && m.Nth == nth+1 {
			return m.ID, nil
		}
	}
	first := len(s.pending.Messages)
	sent, _, err := s.Chat(ScriptID, to, text, now)
	if err != nil {
		return "", err
	}
	for i, m := range sent {
		s.byID[m.ID].Nth, s.pending.Messages[first+i].Nth = nth+1, nth+1
	}
	return sent[0].ID, nil
}

// Replies returns, for each of the script's messages that has one, the first that its recipient, or
// a person, has sent to the script since.
func (s *State) Replies(ids []string) map[string]Message {
	replies, used := map[string]Message{}, map[string]bool{}
	for _, id := range ids {
		at := slices.Index(s.messages, s.byID[id])
		if at < 0 {
			continue
		}
		for _, m := range s.messages[at+1:] {
			if m.To == ScriptID && (m.From == s.byID[id].To || m.From == Person) && !used[m.ID] {
				s.Received(ScriptID, []string{m.ID})
				replies[id], used[m.ID] = *m, true
				break
			}
		}
	}
	return replies
}

// EndScript ends the script's task with its result or its error, and cancels the calls that nothing
// waits for any more.
func (s *State) EndScript(result, failure string, now time.Time) {
	t := s.Graph.Active(ScriptID)
	if t == nil {
		return
	}
	if failure != "" {
		s.end(t, graph.Failed, failure, now)
	} else {
		s.Graph.Edit(t.ID, func(t *graph.Task) { t.Output = "summary.md" })
		summary := cmp.Or(Clip(OneLine(result), 200), fmt.Sprintf("%s made %d calls and set no result", s.Rules.Workflow, len(s.Members)-1))
		s.conclude(t, graph.Report{Summary: summary, Handoff: Clip(result, MaxText)}, graph.Completed, "", now)
	}
	s.Stop(graph.Cancelled, "the script had ended", now)
}
