package sessions

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"pimux/teams"
	"pimux/teams/graph"
)

// This file holds the ways in which tasks enter a session. All of them end in add.

// AddRoles makes definitions available to steps.
func (s *State) AddRoles(roles ...teams.Member) {
	for _, role := range roles {
		s.roles[role.Name], s.pending.Roles = role, append(s.pending.Roles, role)
	}
}

// Roles returns the definitions that steps can use, by name.
func (s *State) Roles() []teams.Member {
	return slices.SortedFunc(maps.Values(s.roles), func(a, b teams.Member) int { return cmp.Compare(a.Name, b.Name) })
}

// AddSteps adds a task for each step, or none. Their roles must have been added.
func (s *State) AddSteps(steps []teams.Step) error {
	tasks := make([]graph.Task, len(steps))
	for i, step := range steps {
		if err := checkText("the task of "+step.ID, step.Task); err != nil {
			return err
		}
		tasks[i] = graph.Task{
			ID: step.ID, Member: step.Role, Role: step.Role, Text: step.Task, DependsOn: step.DependsOn, Model: step.Model,
			Output: step.Output, Reads: step.Reads, Paths: step.Paths, Risks: step.Risks, Plans: step.Plans,
		}
	}
	return s.add(tasks, nil)
}

// AddLoop adds a task that works on the session's goal, and a judge who sends it back until the
// goal is achieved, for at most turns turns.
func (s *State) AddLoop(worker, judge string, turns int) error {
	rounds := cmp.Or(turns-1, noRounds)
	return s.add([]graph.Task{
		{ID: "work", Member: worker, Text: loopTask, Rounds: rounds},
		{ID: "judge", Member: judge, Text: judgeTask + "\n\n" + teams.JudgeFormat, DependsOn: []string{"work"}, Check: graph.CheckGoal, Subject: "work", Rounds: rounds},
	}, nil)
}

const (
	loopTask  = "Achieve the goal. A judge then looks at the result, and sends you back with reasons if it falls short."
	judgeTask = "Decide whether the goal is achieved. Trust what you can see for yourself and what pimux has verified, not the worker's word."
)

// add adds tasks with the checks and holds that the session's rules give them. members are
// definitions that replace the session's own.
func (s *State) add(tasks []graph.Task, members []Member) error {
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
	var all []graph.Task
	checkers := map[string]string{}
	for _, t := range tasks {
		def, ok := define(t.Member)
		if !ok {
			return fmt.Errorf("%s needs the role %q, which this session does not have", t.ID, t.Member)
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
		return fmt.Errorf("a session holds at most %d members", MaxMembers)
	}
	if err := s.Graph.Add(all); err != nil {
		return err
	}
	for _, m := range members {
		s.putMember(m)
	}
	return nil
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
	check.Text += "\n\n" + teams.ReviewFormat
	return check, true
}

// Draft takes the plan of a member's planning task. It becomes tasks once that task and its review
// have finished.
func (s *State) Draft(member string, steps []teams.Step) error {
	t := s.Graph.Active(member)
	if t == nil || !t.Plans {
		return errors.New("your task is not to plan")
	}
	s.setDraft(t.ID, steps)
	return nil
}

// Drafted reports whether a task has a plan waiting.
func (s *State) Drafted(id string) bool { return s.drafts[id] != nil }

func (s *State) setDraft(id string, steps []teams.Step) {
	if s.pending.Drafts == nil {
		s.pending.Drafts = map[string][]teams.Step{}
	}
	if s.pending.Drafts[id], s.drafts[id] = steps, steps; steps == nil {
		delete(s.drafts, id)
	}
}

// adoptPlans turns the accepted plans into tasks. What waited for a planner then waits for its
// tasks too.
func (s *State) adoptPlans() {
	for _, id := range slices.Sorted(maps.Keys(s.drafts)) {
		planner, check := s.Graph.Get(id), s.Graph.Get(s.checkerOf(id))
		if planner == nil || !planner.Status.Finished() || check != nil && !check.Status.Finished() {
			continue
		}
		steps, later := slices.Clone(s.drafts[id]), s.Graph.Dependents(id)
		s.setDraft(id, nil)
		var ids []string
		for i, step := range steps {
			if ids = append(ids, step.ID); len(step.DependsOn) == 0 {
				steps[i].DependsOn = []string{id}
			}
		}
		if err := s.AddSteps(steps); err != nil { // the graph has changed since the plan was checked
			s.overrule(planner, "its plan no longer fits the session: "+err.Error(), s.Updated)
			continue
		}
		s.alsoAwait(later, ids)
	}
}

// alsoAwait makes waiting tasks, other than checks, depend on more tasks and on their checks.
func (s *State) alsoAwait(tasks []*graph.Task, ids []string) {
	for _, id := range ids {
		if check := s.checkerOf(id); check != "" {
			ids = append(ids, check)
		}
	}
	for _, t := range tasks {
		if t.Check == "" && !t.Status.Active() && !t.Status.Finished() {
			if err := s.Graph.Rewire(t.ID, slices.Concat(t.DependsOn, ids)); err != nil {
				s.Note(EventWarning, Engine, err.Error())
			}
		}
	}
}

func describePlan(steps []teams.Step) string {
	var b strings.Builder
	for _, step := range steps {
		fmt.Fprintf(&b, "- %s (%s; after [%s]): %s\n", step.ID, step.Role, strings.Join(step.DependsOn, ", "), strings.ReplaceAll(step.Task, "\n", "\n  "))
	}
	return b.String()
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
