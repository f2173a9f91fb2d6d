package sessions

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"pimux/sessions/reserve"
	"pimux/teams"
	"pimux/teams/graph"
)

// Assign adds one task for each assignment, or none. The members take their definitions from team.
// A dependency names a member: its task among these assignments, or else its latest one.
func (s *State) Assign(team *teams.Team, goal string, assignments []teams.Assignment) error {
	if err := CheckGoal(goal); err != nil {
		return err
	}
	if len(assignments) == 0 {
		return errors.New("there are no assignments")
	}
	var members []Member
	ids := map[string]string{}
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
		for _, path := range a.Paths {
			if err := reserve.Check(path); err != nil {
				return fmt.Errorf("the paths of %s: %w", def.Name, err)
			}
		}
		earlier := *cmp.Or(s.Member(def.Name), &Member{})
		earlier.Member = def
		ids[def.Name], members = s.nextTaskID(def.Name), append(members, earlier)
	}
	tasks := make([]graph.Task, len(assignments))
	for i, a := range assignments {
		name := members[i].Name
		tasks[i] = graph.Task{ID: ids[name], Member: name, Text: a.Task, Paths: a.Paths, Plans: members[i].Plans}
		for _, dep := range a.DependsOn {
			tasks[i].DependsOn = append(tasks[i].DependsOn, s.dependency(team, ids, dep))
		}
	}
	if err := s.add(tasks, members); err != nil {
		return err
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
