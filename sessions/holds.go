package sessions

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"pimux/teams"
	"pimux/teams/graph"
)

// This file holds what waits for a person's decision.

func (s *State) holdsFor(t *graph.Task, def teams.Member) (holds []graph.Hold) {
	if s.Rules.ApprovePlan && works(t) && def.Writes() {
		holds = append(holds, graph.HoldPlan)
	}
	if slices.ContainsFunc(t.Risks, func(risk string) bool {
		return slices.ContainsFunc(s.Rules.RiskLabels, func(label string) bool { return foldLabel(label) == foldLabel(risk) })
	}) {
		holds = append(holds, graph.HoldRisk)
	}
	return holds
}

// foldLabel makes "API contract" and "api_contract" the label api-contract.
func foldLabel(label string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(label), func(r rune) bool { return strings.ContainsRune(" -_", r) }), "-")
}

// holdAgain withdraws the approvals of a task, which were for something else than it will now do.
func (s *State) holdAgain(t *graph.Task) {
	for _, hold := range s.holdsFor(t, s.Member(t.Member).Member) {
		if !slices.Contains(t.Holds, hold) {
			s.Graph.Edit(t.ID, func(t *graph.Task) { t.Holds = append(slices.Clip(t.Holds), hold) })
		}
	}
}

func (s *State) lift(t *graph.Task, hold graph.Hold) {
	if slices.Contains(t.Holds, hold) {
		s.Graph.Edit(t.ID, func(t *graph.Task) {
			t.Holds = slices.DeleteFunc(slices.Clone(t.Holds), func(h graph.Hold) bool { return h == hold })
		})
	}
}

func awaitsDecision(t *graph.Task) bool {
	return t.Status == graph.Waiting && len(t.Holds) > 0 || t.Progress.Pause == graph.PauseRounds
}

// undecided returns the task that name means, or without a name the only one that waits for a
// decision now.
func (s *State) undecided(name string) (*graph.Task, error) {
	if status := s.Graph.Status(); status != graph.Running && !status.Finished() {
		return nil, refuse("session %s is %s; `pimux resume %[1]s` asks again", s.ID, status)
	}
	if name != "" {
		t, err := s.FindTask(name)
		if err != nil || awaitsDecision(t) {
			return t, err
		}
		if check := s.Graph.Get(s.checkerOf(t.ID)); check != nil && check.Progress.Pause == graph.PauseRounds {
			return check, nil
		}
		return nil, refuse("%s waits for no decision: it is %s", t.ID, t.Status)
	}
	var ids []string
	for _, t := range s.Graph.Tasks() {
		if awaitsDecision(t) && len(s.Graph.Unmet(t)) == 0 {
			ids = append(ids, t.ID)
			if t.Status == graph.Waiting && t.Holds[0] == graph.HoldPlan {
				return t, nil
			}
		}
	}
	switch len(ids) {
	case 0:
		return nil, refuse("nothing in session %s waits for a decision", s.ID)
	case 1:
		return s.Graph.Get(ids[0]), nil
	}
	return nil, fmt.Errorf("name the task: %s", Clip(strings.Join(ids, ", "), 400))
}

// Approve lifts the first thing that a task waits for. The plan is approved as a whole, and a task
// that ran out of rounds is accepted as it is.
func (s *State) Approve(name string, now time.Time) error {
	t, err := s.undecided(name)
	if err != nil {
		return err
	}
	if t.Progress.Pause == graph.PauseRounds {
		if t.Warning == uncommitted {
			return refuse("%s cannot be accepted, because %s: mend its worktree and steer it, or reject it", t.ID, uncommitted)
		}
		s.Note(EventApproval, Person, "accepted "+t.ID+" as it is")
		s.Graph.Edit(t.ID, func(t *graph.Task) {
			t.Warning = "accepted by the user when it was " + t.Reason
			t.Undecided, t.Unverified = "", false
		})
		s.end(t, graph.Completed, "", now)
		return nil
	}
	hold, tasks, what := t.Holds[0], []*graph.Task{t}, t.ID
	if hold == graph.HoldPlan {
		tasks, what = s.Graph.Tasks(), "the plan"
	}
	for _, t := range tasks {
		s.lift(t, hold)
	}
	s.Note(EventApproval, Person, "approved "+what)
	return nil
}

// Reject ends a task that waits for a decision, or every task of a plan that does. A resume
// asks again.
func (s *State) Reject(name string, now time.Time) error {
	t, err := s.undecided(name)
	if err != nil {
		return err
	}
	s.Note(EventApproval, Person, "rejected "+t.ID)
	if t.Progress.Pause == graph.PauseRounds {
		s.rejectResult(t, now)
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

// rejectResult fails a task that ran out of rounds. If it is a check, so does the task that it was
// checking, whose work is what the person turns down. One on which others have built keeps its status,
// and is withheld from a merge all the same.
func (s *State) rejectResult(t *graph.Task, now time.Time) {
	reason := t.Reason
	s.end(t, graph.Failed, "rejected by the user when it was "+reason, now)
	subject := s.Graph.Get(t.Subject)
	inUse := func(later *graph.Task) bool { return later.Status.Active() || later.Status.Finished() }
	if subject != nil && subject.Status == graph.Completed && !s.Graph.Leads(subject.ID, inUse) {
		s.end(subject, graph.Failed, fmt.Sprintf("rejected by the user when %s was %s", t.ID, reason), now)
	}
}

// undoRejections gives their results back to the tasks that rejectResult failed, so that their checks ask again.
func (s *State) undoRejections() {
	for _, t := range s.Graph.Tasks() {
		if subject := s.Graph.Get(t.Subject); subject != nil && subject.Status == graph.Failed && t.Undecided != "" {
			s.Graph.Edit(subject.ID, func(t *graph.Task) { t.Status, t.Error = graph.Completed, "" })
		}
	}
}
