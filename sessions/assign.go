package sessions

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"pimux/teams"
	"pimux/teams/graph"
)

// Limits are the settings that the rules obey.
type Limits struct {
	// Concurrency is how many of a session's tasks may be active at once.
	Concurrency int
	// Revisions is how many revisions one task may request before a person decides.
	Revisions int
}

// Assign adds one task for each assignment, or none. The members take their definitions from team.
// A dependency names a member: its task among these assignments, or else its latest one.
func (s *State) Assign(team *teams.Team, goal string, assignments []teams.Assignment) error {
	if err := checkText("the goal", goal); err != nil {
		return err
	}
	if len(assignments) == 0 {
		return errors.New("there are no assignments")
	}
	var members []Member
	ids, added := map[string]string{}, 0
	for _, a := range assignments {
		def, err := team.Member(a.Member)
		if err != nil {
			return err
		}
		if ids[def.Name] != "" {
			return fmt.Errorf("%s has two assignments; give each member one", def.Name)
		}
		if err := checkText("the task of "+def.Name, a.Task); err != nil {
			return err
		}
		if s.Member(def.Name) == nil {
			added++
		}
		ids[def.Name], members = s.nextTaskID(def.Name), append(members, Member{Member: def})
	}
	if len(s.Members)+added > MaxMembers {
		return fmt.Errorf("a session holds at most %d members", MaxMembers)
	}
	tasks := make([]graph.Task, len(assignments))
	for i, a := range assignments {
		name := members[i].Name
		tasks[i] = graph.Task{ID: ids[name], Member: name, Text: a.Task}
		for _, dep := range a.DependsOn {
			if id := s.dependency(team, ids, dep); !slices.Contains(tasks[i].DependsOn, id) {
				tasks[i].DependsOn = append(tasks[i].DependsOn, id)
			}
		}
	}
	if err := s.Graph.Add(tasks); err != nil {
		return err
	}
	for _, m := range members {
		s.putMember(m)
	}
	s.Goal = goal
	return nil
}

func (s *State) dependency(team *teams.Team, fresh map[string]string, name string) string {
	def, err := team.Member(name)
	if err != nil {
		return strings.TrimSpace(name) // a task's id, or a mistake for the graph to report
	}
	if id := fresh[def.Name]; id != "" {
		return id
	}
	if earlier := s.Graph.Of(def.Name); len(earlier) > 0 {
		return earlier[len(earlier)-1].ID
	}
	return def.Name
}

// nextTaskID names a member's tasks "tester", "tester.2" and so on.
func (s *State) nextTaskID(member string) string {
	for n := len(s.Graph.Of(member)) + 1; ; n++ {
		id := fmt.Sprintf("%s.%d", member, n)
		if n == 1 {
			id = member
		}
		if s.Graph.Get(id) == nil {
			return id
		}
	}
}

// Advance starts what is ready, and tells the lead when the session has ended. It follows every
// other rule.
func (s *State) Advance(limits Limits, now time.Time) {
	for _, t := range s.Graph.Start(limits.Concurrency, now) {
		if t.Progress.Prompt == "" {
			m := s.post(Message{Kind: KindTask, From: Engine, To: t.Member, Text: s.taskPrompt(t)}, now)
			s.Graph.Edit(t.ID, func(t *graph.Task) { t.Progress.Prompt, t.Reason = m.ID, "" })
		}
	}
	status := s.Graph.Status()
	switch {
	case status == graph.Running && s.Result != "":
		s.withdraw(Lead, "the session went on", func(m Message) bool { return m.ID == s.Result })
		s.Result, s.Closed = "", ""
	case status != graph.Running && s.Result == "":
		// Whoever stopped the work does not want the lead to take it up again.
		quiet := !s.Wake || status == graph.Cancelled || status == graph.Interrupted
		view := s.View(Full)
		s.Result = s.post(Message{Kind: KindResult, From: Engine, To: Lead, Text: view.Report(noticeHandoff), Quiet: quiet}, now).ID
		s.Wake = s.Wake && !status.Finished()
	}
}
