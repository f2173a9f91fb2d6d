package sessions

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"pimux/teams"
	"pimux/teams/answer"
	"pimux/teams/graph"
)

// This file holds the ways in which tasks enter a session. All of them go through expand.

// AddRoles makes definitions available to steps.
func (s *State) AddRoles(roles ...teams.Member) {
	for _, role := range roles {
		if !reflect.DeepEqual(s.roles[role.Name], role) {
			s.roles[role.Name], s.pending.Roles = role, append(s.pending.Roles, role)
		}
	}
}

// Roles returns the definitions that steps can use, by name.
func (s *State) Roles() []teams.Member {
	return slices.SortedFunc(maps.Values(s.roles), func(a, b teams.Member) int { return cmp.Compare(a.Name, b.Name) })
}

// A Batch is steps, with the definitions of those of their roles that the session may lack.
type Batch struct {
	Steps []teams.Step
	Roles []teams.Member
}

// AddSteps adds a task for each step, or none.
func (s *State) AddSteps(b Batch) error {
	tasks, members, err := s.expandBatch(b)
	if err != nil {
		return err
	}
	s.AddRoles(b.Roles...)
	return s.insert(tasks, members)
}

func (s *State) expandBatch(b Batch) ([]graph.Task, []Member, error) {
	tasks := make([]graph.Task, len(b.Steps))
	used := map[string]bool{}
	for i, step := range b.Steps {
		if err := checkText("the task of "+step.ID, step.Task); err != nil {
			return nil, nil, err
		}
		used[step.Role], tasks[i] = true, graph.Task{
			ID: step.ID, Member: step.Role, Role: step.Role, Text: step.Task, DependsOn: step.DependsOn, Model: step.Model,
			Output: step.Output, Reads: step.Reads, Paths: step.Paths, Risks: step.Risks, Plans: step.Plans,
		}
	}
	var members []Member
	for _, role := range b.Roles {
		if used[role.Name] && s.Member(role.Name) == nil {
			used[role.Name], members = false, append(members, Member{Member: role})
		}
	}
	return s.expand(tasks, members)
}

// AddLoop adds a task that works on the session's goal, and a judge who sends it back until the
// goal is achieved, for at most turns turns.
func (s *State) AddLoop(worker, judge string, turns int) error {
	rounds := cmp.Or(turns-1, noRounds)
	return s.add([]graph.Task{
		{ID: "work", Member: worker, Text: loopTask, Rounds: rounds},
		{ID: "judge", Member: judge, Text: judgeTask + "\n\n" + answer.JudgeFormat, DependsOn: []string{"work"}, Check: graph.CheckGoal, Subject: "work", Rounds: rounds},
	}, nil)
}

const (
	loopTask  = "Achieve the goal. A judge then looks at the result, and sends you back with reasons if it falls short."
	judgeTask = "Decide whether the goal is achieved. Trust what you can see for yourself and what pimux has verified, not the worker's word."
)

func (s *State) add(tasks []graph.Task, members []Member) error {
	tasks, members, err := s.expand(tasks, members)
	if err != nil {
		return err
	}
	return s.insert(tasks, members)
}

func (s *State) insert(tasks []graph.Task, members []Member) error {
	if err := s.Graph.Add(tasks); err != nil {
		return err
	}
	for _, m := range members {
		s.putMember(m)
	}
	return nil
}

// expand returns tasks with the checks and holds that the session's rules give them, and the
// members that they need. Those in members replace the session's own. It changes nothing.
func (s *State) expand(tasks []graph.Task, members []Member) ([]graph.Task, []Member, error) {
	defs := map[string]Member{}
	for _, m := range members {
		defs[m.Name] = m
	}
	define := func(name string) (Member, bool) {
		if m, ok := defs[name]; ok {
			return m, true
		}
		if m := s.Member(name); m != nil {
			return *m, true
		}
		role, ok := s.roles[name]
		defs[name], members = Member{Member: role}, append(members, Member{Member: role})
		return defs[name], ok
	}
	all := make([]graph.Task, 0, len(tasks))
	checkers := map[string]string{}
	for _, t := range tasks {
		def, ok := define(t.Member)
		if !ok {
			return nil, nil, fmt.Errorf("%s needs the role %q, which this session does not have", t.ID, t.Member)
		}
		t.Holds = s.holdsFor(&t, def.Member)
		all = append(all, t)
		if check, ok := s.checkFor(&t, def.Member); ok {
			define(check.Member)
			all, checkers[t.ID] = append(all, check), check.ID
		}
	}
	// What builds on a task waits for its check too.
	for i, t := range all {
		for _, dep := range t.DependsOn {
			if check := cmp.Or(checkers[dep], s.checkerOf(dep)); check != "" && t.Subject != dep {
				all[i].DependsOn = append(slices.Clip(all[i].DependsOn), check)
			}
		}
	}
	if added := len(slices.DeleteFunc(slices.Clone(members), func(m Member) bool { return s.Member(m.Name) != nil })); len(s.Members)+added > MaxMembers {
		return nil, nil, fmt.Errorf("a session holds at most %d members", MaxMembers)
	}
	return all, members, nil
}

func (s *State) checkerOf(id string) string {
	if t := s.Graph.Get(id + reviewSuffix); t != nil && t.Subject == id {
		return t.ID
	}
	return ""
}

const reviewSuffix = ".review"

func (s *State) checkFor(t *graph.Task, def teams.Member) (graph.Task, bool) {
	check := graph.Task{ID: t.ID + reviewSuffix, Member: s.Rules.Reviewer, Role: s.Rules.Reviewer, DependsOn: []string{t.ID}, Subject: t.ID}
	switch {
	case t.Plans && s.Rules.PlanPasses > 0:
		check.Check, check.Rounds = graph.CheckPlan, s.Rules.PlanPasses
		check.Text = "Review the plan below before any of it is done: does it cover the goal, are the tasks small and clear, and are the dependencies true?"
	case !t.Plans && t.Check == "" && s.Rules.Review && def.Writes():
		check.Check = graph.CheckReview
		check.Text = fmt.Sprintf("Review the work of the task %s, and nothing else. Read the real changes. The task was:\n\n%s", t.ID, Clip(t.Text, MaxText/2))
	default:
		return check, false
	}
	check.Text += "\n\n" + answer.ReviewFormat
	return check, true
}

// Artifact is what a finished task saves as its Output.
func Artifact(t *graph.Task) string { return cmp.Or(t.Handoff, t.Summary) }

// artifact returns the latest finished task that has this output, or nil.
func (s *State) artifact(name string) *graph.Task {
	for _, t := range slices.Backward(s.Graph.Tasks()) {
		if t.Status.Finished() && cmp.Or(t.Output, t.ID+".md") == name {
			return t
		}
	}
	return nil
}
