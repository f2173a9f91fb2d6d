package sessions

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"pimux/teams/graph"
)

// This file holds the changes that a person or the lead makes to single tasks. A change that is
// refused leaves all as it was.

// FindTask returns the task that a person or an agent means: by its id, or a member's present one.
func (s *State) FindTask(name string) (*graph.Task, error) {
	ids, err := s.FindIDs([]string{name})
	if err != nil {
		return nil, err
	}
	return s.Graph.Get(ids[0]), nil
}

// A Refusal is the error of a request that is sound, but not allowed as the session stands.
type Refusal struct{ Why error }

func (r Refusal) Error() string { return r.Why.Error() }

func refuse(format string, args ...any) error { return Refusal{fmt.Errorf(format, args...)} }

// FindIDs spells the names of tasks as their ids.
func (s *State) FindIDs(names []string) ([]string, error) {
	folded := sync.OnceValue(func() map[string]*graph.Task {
		tasks := map[string]*graph.Task{}
		for _, t := range slices.Backward(s.Graph.Tasks()) {
			tasks[strings.ToLower(t.ID)] = t
		}
		return tasks
	})
	ids := make([]string, len(names))
	for i, name := range names {
		t := s.Graph.Get(name)
		if t == nil {
			t = folded()[strings.ToLower(name)]
		}
		if t == nil {
			if m, err := s.FindMember(name); err == nil {
				t = s.Graph.Current(m.Name)
			}
		}
		if t == nil {
			var all []string
			for _, t := range s.Graph.Tasks() {
				all = append(all, t.ID)
			}
			return nil, fmt.Errorf("session %s has no task %q; it has %s", s.ID, name, Clip(strings.Join(all, ", "), 400))
		}
		ids[i] = t.ID
	}
	return ids, nil
}

// AddTask adds one step to the board. What a person adds needs no approval of its own, though it
// waits with a plan that has none yet.
func (s *State) AddTask(b Batch, byPerson bool) error {
	pending := slices.ContainsFunc(s.Graph.Tasks(), func(t *graph.Task) bool {
		return t.Status == graph.Waiting && slices.Contains(t.Holds, graph.HoldPlan)
	})
	if err := s.AddSteps(b); err != nil {
		return err
	}
	if byPerson && !pending {
		s.lift(s.Graph.Get(b.Steps[0].ID), graph.HoldPlan)
	}
	return nil
}

// Block holds a task until a person approves it. One that is active stops, and later goes on.
func (s *State) Block(t *graph.Task, now time.Time) error {
	if !t.Status.Open() || slices.Contains(t.Holds, graph.HoldBlock) {
		return refuse("%s has ended or is blocked already", t.ID)
	}
	if t.Status.Active() {
		s.dropNotices(t.Member)
		s.Graph.Edit(t.ID, func(t *graph.Task) { t.Reason = "it was blocked for a while" })
		s.Graph.Reopen([]*graph.Task{t}, now)
	}
	s.Graph.Edit(t.ID, func(t *graph.Task) { t.Holds = append(slices.Clip(t.Holds), graph.HoldBlock) })
	return nil
}

// Reset has a task done again from its start, and then everything that depends on it. A person's
// reset renews their rounds, and after an agent's they need their approvals again.
func (s *State) Reset(t *graph.Task, byPerson bool, now time.Time) error {
	affected := append(s.Graph.Downstream(t.ID), t)
	if i := slices.IndexFunc(affected, func(t *graph.Task) bool { return t.Undecided != "" }); i >= 0 && !byPerson {
		return refuse("%s waits for the user's decision", affected[i].ID)
	}
	if t.Starts == 0 && t.Status == graph.Waiting {
		return refuse("%s has not started", t.ID)
	}
	if err := s.reopenable(t); err != nil {
		return err
	}
	if t.Starts > 0 {
		s.regive(t, "It has been reset. Do it again from the start, checking what is already there.")
	}
	s.reopen(t, now)
	for _, t := range affected {
		s.setDraft(t.ID, nil)
		if byPerson {
			s.Graph.Edit(t.ID, func(t *graph.Task) { t.Revisions, t.Verdicts = 0, nil })
		} else if t.Starts > 0 {
			s.holdAgain(t)
		}
	}
	return nil
}

// Amend changes the text or the dependencies of a task that has no result and is not active. An
// agent's change needs the approvals again.
func (s *State) Amend(t *graph.Task, text string, deps []string, byPerson bool) error {
	if t.Status.Active() || t.Status.Finished() {
		return refuse("%s is %s; block or reset it first", t.ID, t.Status)
	}
	if (t.Check != "" || t.Undecided != "") && !byPerson {
		return refuse("%s is a check or waits for a decision, so only the user can change it", t.ID)
	}
	if err := checkText("the task", cmp.Or(text, t.Text)); err != nil {
		return err
	}
	if deps != nil {
		if err := s.rewire(t, deps, byPerson); err != nil {
			return err
		}
	}
	if t.Progress.Prompt != "" {
		s.regive(t, "It has been changed.")
	}
	s.Graph.Edit(t.ID, func(t *graph.Task) { t.Text = cmp.Or(text, t.Text) })
	if !byPerson {
		s.holdAgain(t)
	}
	if check := s.Graph.Get(s.checkerOf(t.ID)); check != nil {
		if fresh, ok := s.checkFor(t, s.Member(t.Member).Member); ok {
			s.Graph.Edit(check.ID, func(check *graph.Task) { check.Text = fresh.Text })
		}
	}
	return nil
}

// rewire gives a task other dependencies. An agent cannot take it from behind a decision.
func (s *State) rewire(t *graph.Task, names []string, byPerson bool) error {
	deps, err := s.FindIDs(names)
	if err != nil {
		return err
	}
	deps = s.withChecks(deps, t.ID)
	if t.Subject != "" {
		deps = append(deps, t.Subject)
	}
	if !byPerson {
		kept := s.upstream(deps)
		for id := range s.upstream(t.DependsOn) {
			if gate := s.Graph.Get(id); !kept[id] && (len(gate.Holds) > 0 || gate.Undecided != "") {
				return refuse("%s waits for the user's decision on a task before it, so only the user can detach it", t.ID)
			}
		}
	}
	return s.Graph.Rewire(t.ID, deps)
}

// upstream returns ids and all that they depend on.
func (s *State) upstream(ids []string) map[string]bool {
	found := map[string]bool{}
	for queue := slices.Clone(ids); len(queue) > 0; queue = queue[1:] {
		if id := queue[0]; !found[id] {
			found[id], queue = true, append(queue, s.Graph.Get(id).DependsOn...)
		}
	}
	return found
}

// Split replaces a waiting task by parts that can run side by side. The task itself becomes the first.
func (s *State) Split(t *graph.Task, parts []string, byPerson bool) error {
	if t.Status != graph.Waiting || !works(t) || t.Undecided != "" {
		return refuse("%s cannot be split: only a waiting task that neither plans nor checks can", t.ID)
	}
	if len(parts) < 2 {
		return errors.New("give at least two parts")
	}
	var tasks []graph.Task
	var ids []string
	taken, n := s.Taken(""), 1
	for i, text := range parts {
		if err := checkText("a part", text); err != nil {
			return err
		}
		id := t.ID
		for i > 0 && taken(id) {
			n++
			id = fmt.Sprintf("%s-%d", t.ID, n)
		}
		role := cmp.Or(s.Member(t.Member).Of, t.Member)
		ids, tasks = append(ids, id), append(tasks, graph.Task{
			ID: id, Member: role, Role: role, Text: text, DependsOn: t.DependsOn, Model: t.Model, Reads: t.Reads, Risks: t.Risks,
		})
	}
	later := s.Graph.Dependents(t.ID)
	if err := s.add(tasks[1:], nil); err != nil {
		return err
	}
	if err := s.Amend(t, parts[0], nil, byPerson); err != nil {
		return err
	}
	for _, id := range ids[1:] {
		s.Graph.Edit(id, func(part *graph.Task) { part.Holds = t.Holds })
	}
	s.alsoAwait(later, ids[1:])
	return nil
}
