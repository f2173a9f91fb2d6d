package sessions

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"pimux/teams"
	"pimux/teams/graph"
)

// This file holds the way from a planner's draft to tasks.

// maxPlanners bounds the planning tasks of a session, since a plan may hold more of them.
const maxPlanners = 32

// Draft takes the plan of a member's planning task, if it could be added now. It becomes tasks once
// that task and its review have finished.
func (s *State) Draft(member string, b Batch) error {
	t := s.Graph.Active(member)
	if t == nil || !t.Plans {
		return errors.New("your task is not to plan")
	}
	tasks, _, err := s.expandBatch(b)
	if err == nil {
		err = s.Graph.Check(tasks)
	}
	if err != nil {
		return err
	}
	planners := count(s.Graph.Tasks(), func(t *graph.Task) bool { return t.Plans })
	drafts := maps.Clone(s.drafts)
	drafts[t.ID] = b.Steps
	for _, steps := range drafts {
		planners += count(steps, func(step teams.Step) bool { return step.Plans })
	}
	if planners > maxPlanners && slices.ContainsFunc(b.Steps, func(step teams.Step) bool { return step.Plans }) {
		return fmt.Errorf("a session has at most %d planning tasks; plan this work in full", maxPlanners)
	}
	s.AddRoles(b.Roles...)
	s.setDraft(t.ID, b.Steps)
	return nil
}

func count[T any](items []T, match func(T) bool) (n int) {
	for _, item := range items {
		if match(item) {
			n++
		}
	}
	return n
}

// Drafted reports whether a task has a plan waiting.
func (s *State) Drafted(id string) bool { return s.drafts[id] != nil }

// Taken returns a test for the ids that are in use: by tasks, and in the drafts of other tasks than planner.
func (s *State) Taken(planner string) func(id string) bool {
	promised := map[string]bool{}
	for id, steps := range s.drafts {
		for _, step := range steps {
			promised[step.ID] = promised[step.ID] || id != planner
		}
	}
	return func(id string) bool { return promised[id] || s.Graph.Get(id) != nil }
}

func (s *State) setDraft(id string, steps []teams.Step) {
	if steps == nil && s.drafts[id] == nil {
		return
	}
	if s.pending.Drafts == nil {
		s.pending.Drafts = map[string][]teams.Step{}
	}
	s.pending.Drafts[id], s.drafts[id] = steps, steps
	if steps == nil {
		delete(s.drafts, id)
	}
}

// adoptPlans turns the accepted plans into tasks. What waited for a planner then waits for its
// tasks too.
func (s *State) adoptPlans(now time.Time) {
	for _, id := range slices.Sorted(maps.Keys(s.drafts)) {
		planner, check := s.Graph.Get(id), s.Graph.Get(s.checkerOf(id))
		if planner == nil || !planner.Status.Finished() || check != nil && !check.Status.Finished() {
			continue
		}
		steps, later := slices.Clone(s.drafts[id]), s.Graph.Dependents(id)
		s.setDraft(id, nil)
		ids, own := make([]string, len(steps)), map[string]bool{}
		for i, step := range steps {
			ids[i], own[step.ID] = step.ID, true
		}
		for i, step := range steps {
			if !slices.ContainsFunc(step.DependsOn, func(dep string) bool { return own[dep] }) {
				steps[i].DependsOn = append(slices.Clip(step.DependsOn), id)
			}
		}
		if err := s.AddSteps(Batch{Steps: steps}); err != nil { // the graph has changed since the plan was checked
			s.overrule(planner, "its plan no longer fits the session: "+err.Error(), now)
			continue
		}
		s.Graph.Edit(id, func(t *graph.Task) { t.Planned = true })
		s.alsoAwait(later, ids)
	}
}

// alsoAwait makes tasks that have no result, other than checks, depend on more tasks and on their
// checks. None waits for a task that builds on it.
func (s *State) alsoAwait(tasks []*graph.Task, ids []string) {
	ids = s.withChecks(ids, "")
	for _, t := range tasks {
		if t.Check != "" || t.Status.Active() || t.Status.Finished() {
			continue
		}
		after := map[string]bool{}
		for _, d := range s.Graph.Downstream(t.ID) {
			after[d.ID] = true
		}
		if err := s.Graph.Rewire(t.ID, slices.DeleteFunc(slices.Concat(t.DependsOn, ids), func(id string) bool { return after[id] })); err != nil {
			s.Note(EventWarning, Engine, err.Error())
		}
	}
}

// withChecks adds to ids those of their checks, except self.
func (s *State) withChecks(ids []string, self string) []string {
	all := slices.Clone(ids)
	for _, id := range ids {
		if check := s.checkerOf(id); check != "" && check != self {
			all = append(all, check)
		}
	}
	return all
}

func describePlan(steps []teams.Step) string {
	var b strings.Builder
	for _, step := range steps {
		fmt.Fprintf(&b, "- %s (%s; after [%s]; risks [%s]): %s\n", step.ID, step.Role, strings.Join(step.DependsOn, ", "),
			strings.Join(step.Risks, ", "), strings.ReplaceAll(step.Task, "\n", "\n  "))
	}
	return b.String()
}
