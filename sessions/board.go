package sessions

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"pimux/teams"
	"pimux/teams/graph"
)

// This file holds what is done to single tasks: holds, decisions, and changes to the plan.

// FindTask returns the task that a person or an agent means: by its id, or a member's present one.
func (s *State) FindTask(name string) (*graph.Task, error) {
	if t := s.Graph.Get(name); t != nil {
		return t, nil
	}
	var ids []string
	for _, t := range s.Graph.Tasks() {
		if ids = append(ids, t.ID); strings.EqualFold(t.ID, name) {
			return t, nil
		}
	}
	if m, err := s.FindMember(name); err == nil && s.Graph.Current(m.Name) != nil {
		return s.Graph.Current(m.Name), nil
	}
	return nil, fmt.Errorf("session %s has no task %q; it has %s", s.ID, name, Clip(strings.Join(ids, ", "), 400))
}

func (s *State) holdsFor(t *graph.Task, def teams.Member) (holds []graph.Hold) {
	if s.Rules.ApprovePlan && !t.Plans && t.Check == "" && def.Writes() {
		holds = append(holds, graph.HoldPlan)
	}
	if slices.ContainsFunc(t.Risks, func(risk string) bool {
		return slices.ContainsFunc(s.Rules.RiskLabels, func(label string) bool { return strings.EqualFold(label, risk) })
	}) {
		holds = append(holds, graph.HoldRisk)
	}
	return holds
}

func describeHolds(t *graph.Task) string {
	switch t.Holds[0] {
	case graph.HoldPlan:
		return "waits for you to approve the plan"
	case graph.HoldRisk:
		return "waits for you to approve its risk: " + strings.Join(t.Risks, ", ")
	default:
		return "blocked until you approve it"
	}
}

// undecided returns the task that name means, or without a name the only one that waits for a
// decision now.
func (s *State) undecided(name string) (*graph.Task, error) {
	waits := func(t *graph.Task) bool {
		return t.Status == graph.Waiting && len(t.Holds) > 0 || t.Progress.Pause == graph.PauseRounds
	}
	if name != "" {
		t, err := s.FindTask(name)
		if err == nil && !waits(t) {
			err = fmt.Errorf("%s waits for no decision: it is %s", t.ID, t.Status)
		}
		return t, err
	}
	var ids []string
	for _, t := range s.Graph.Tasks() {
		if waits(t) && len(s.Graph.Unmet(t)) == 0 {
			if ids = append(ids, t.ID); slices.Contains(t.Holds, graph.HoldPlan) {
				return t, nil
			}
		}
	}
	switch len(ids) {
	case 0:
		return nil, fmt.Errorf("nothing in session %s waits for a decision", s.ID)
	case 1:
		return s.Graph.Get(ids[0]), nil
	}
	return nil, fmt.Errorf("name the task: %s", strings.Join(ids, ", "))
}

// Approve lifts the first thing that a task waits for. The plan is approved as a whole, and a task
// that ran out of rounds is accepted as it is.
func (s *State) Approve(name string, now time.Time) error {
	t, err := s.undecided(name)
	if err != nil {
		return err
	}
	if t.Progress.Pause == graph.PauseRounds {
		s.Note(EventApproval, Person, "accepted "+t.ID+" as it is")
		s.Graph.Edit(t.ID, func(t *graph.Task) { t.Warning = "accepted by the user when it was " + t.Reason })
		s.end(t, graph.Completed, "", now)
		return nil
	}
	hold, tasks, what := t.Holds[0], []*graph.Task{t}, t.ID
	if hold == graph.HoldPlan {
		tasks, what = s.Graph.Tasks(), "the plan"
	}
	for _, t := range tasks {
		if slices.Contains(t.Holds, hold) {
			s.Graph.Edit(t.ID, func(t *graph.Task) {
				t.Holds = slices.DeleteFunc(slices.Clone(t.Holds), func(h graph.Hold) bool { return h == hold })
			})
		}
	}
	s.Note(EventApproval, Person, "approved "+what)
	return nil
}

// Reject ends a task that waits for a decision, or every task of a plan that does. Their holds stay,
// so a resume asks again.
func (s *State) Reject(name string, now time.Time) error {
	t, err := s.undecided(name)
	if err != nil {
		return err
	}
	s.Note(EventApproval, Person, "rejected "+t.ID)
	if t.Progress.Pause == graph.PauseRounds {
		s.end(t, graph.Failed, "rejected by the user when it was "+t.Reason, now)
		return nil
	}
	plan := t.Holds[0] == graph.HoldPlan
	for _, other := range s.Graph.Tasks() {
		if other.Status == graph.Waiting && (other == t || plan && slices.Contains(other.Holds, graph.HoldPlan)) {
			s.Graph.End(other.ID, graph.Cancelled, "rejected by the user", now)
		}
	}
	return nil
}

// Block holds a task until a person approves it. One that is active stops, and later goes on.
func (s *State) Block(t *graph.Task, now time.Time) error {
	if !t.Status.Open() || slices.Contains(t.Holds, graph.HoldBlock) {
		return fmt.Errorf("%s has ended or is blocked already", t.ID)
	}
	if t.Status.Active() {
		s.dropNotices(t.Member)
		s.Graph.Edit(t.ID, func(t *graph.Task) { t.Reason = "it was blocked for a while" })
		s.Graph.Reopen([]*graph.Task{t}, now)
	}
	s.Graph.Edit(t.ID, func(t *graph.Task) { t.Holds = append(slices.Clip(t.Holds), graph.HoldBlock) })
	return nil
}

// Reset has a task done again from its start, and then everything that depends on it.
func (s *State) Reset(t *graph.Task, now time.Time) error {
	if t.Starts > 0 {
		s.regive(t, "It has been reset. Do it again from the start, checking what is already there.")
	}
	s.Graph.Edit(t.ID, func(t *graph.Task) { t.Revisions = 0 })
	return s.Retry(t, "", now)
}

// Amend changes the text or the dependencies of a task that has no result and is not active. An
// agent's change needs the approvals again.
func (s *State) Amend(t *graph.Task, text string, deps []string, byPerson bool) error {
	if t.Status.Active() || t.Status.Finished() {
		return fmt.Errorf("%s is %s; block or reset it first", t.ID, t.Status)
	}
	if err := checkText("the task", cmp.Or(text, t.Text)); err != nil {
		return err
	}
	if deps != nil {
		for _, dep := range deps {
			if check := s.checkerOf(dep); check != "" && check != t.ID {
				deps = append(deps, check)
			}
		}
		if t.Subject != "" {
			deps = append(deps, t.Subject)
		}
		if err := s.Graph.Rewire(t.ID, deps); err != nil {
			return err
		}
	}
	if t.Progress.Prompt != "" {
		s.regive(t, "It has been changed.")
	}
	s.Graph.Edit(t.ID, func(t *graph.Task) {
		t.Text = cmp.Or(text, t.Text)
		for _, hold := range s.holdsFor(t, s.Member(t.Member).Member) {
			if !byPerson && !slices.Contains(t.Holds, hold) {
				t.Holds = append(slices.Clip(t.Holds), hold)
			}
		}
	})
	if check := s.Graph.Get(s.checkerOf(t.ID)); check != nil {
		if fresh, ok := s.checkFor(t, s.Member(t.Member).Member); ok {
			s.Graph.Edit(check.ID, func(check *graph.Task) { check.Text = fresh.Text })
		}
	}
	return nil
}

// Split replaces a waiting task by parts that can run side by side. The task itself becomes the first.
func (s *State) Split(t *graph.Task, parts []string, byPerson bool) error {
	if t.Status != graph.Waiting || t.Plans || t.Check != "" {
		return fmt.Errorf("%s cannot be split: only a waiting task that neither plans nor checks can", t.ID)
	}
	if len(parts) < 2 {
		return errors.New("give at least two parts")
	}
	var tasks []graph.Task
	var ids []string
	for i, text := range parts {
		if err := checkText("a part", text); err != nil {
			return err
		}
		id := t.ID
		for n := i + 1; i > 0 && (s.Graph.Get(id) != nil || slices.Contains(ids, id)); n++ {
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
	for _, id := range ids[1:] {
		if slices.Contains(t.Holds, graph.HoldBlock) {
			s.Graph.Edit(id, func(part *graph.Task) { part.Holds = append(part.Holds, graph.HoldBlock) })
		}
	}
	s.alsoAwait(later, ids[1:])
	return s.Amend(t, parts[0], nil, byPerson)
}
