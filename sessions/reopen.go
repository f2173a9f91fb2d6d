package sessions

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"pimux/teams/graph"
)

// This file holds the rules that stop tasks and make them run again.

// Stop ends every open task as cancelled or interrupted. Messages from people and agents stay queued.
func (s *State) Stop(status graph.Status, why string, now time.Time) {
	for _, m := range s.Members {
		s.dropNotices(m.Name)
	}
	s.Graph.EndAll(status, why, now)
}

// Recover interrupts the tasks of a session that no server is running. It dates that at the last
// record, so the time in between does not count as work.
func (s *State) Recover(why string) {
	s.Stop(graph.Interrupted, why, s.Updated)
	s.Advance(Limits{}, s.Updated)
}

func (s *State) nothingStopped() error {
	return refuse("session %s has no failed, cancelled or interrupted task", s.ID)
}

// Resume reopens every task that ended without a result.
func (s *State) Resume(now time.Time) error {
	s.undoRejections()
	stopped := slices.DeleteFunc(s.Graph.Tasks(), func(t *graph.Task) bool { return !t.Status.Stopped() || s.obsolete(t) })
	if len(stopped) == 0 {
		return s.nothingStopped()
	}
	for _, t := range stopped {
		s.explainStop(t)
	}
	s.Graph.Reopen(stopped, now)
	return nil
}

// explainStop keeps, for a member that already has its task, why the task stopped.
func (s *State) explainStop(t *graph.Task) {
	if t.Progress.Prompt != "" {
		s.Graph.Edit(t.ID, func(t *graph.Task) { t.Reason = fmt.Sprintf("%s: %s", t.Status, t.Error) })
	}
}

// FindRetry returns the task that a retry of name means: a task's id, a member, or, if empty, the
// only task that failed.
func (s *State) FindRetry(name string) (*graph.Task, error) {
	var found []*graph.Task
	var ids []string
	for _, t := range s.Graph.Tasks() {
		meant := strings.EqualFold(t.ID, name) || strings.EqualFold(t.Member, name)
		unfinished := t.Status.Stopped() || t.Status == graph.NeedsAttention
		if name == "" && unfinished && t.ReplacedBy == "" && t.Status != graph.Skipped && len(s.Graph.Unmet(t)) == 0 || meant && unfinished {
			if t.ID == name {
				return t, nil
			}
			found, ids = append(found, t), append(ids, t.ID)
		}
	}
	switch {
	case len(found) == 1:
		return found[0], nil
	case len(found) > 1:
		return nil, fmt.Errorf("name the task to retry: %s", Clip(strings.Join(ids, ", "), 400))
	case name == "":
		return nil, s.nothingStopped()
	}
	t, err := s.FindTask(name)
	if err != nil {
		return nil, err
	}
	if t.Status.Finished() {
		return nil, refuse("%s is %s, so there is nothing to retry; `pimux task reset %s %[1]s` has it done again", t.ID, t.Status, s.ID)
	}
	return nil, refuse("%s is %s, so there is nothing to retry", t.ID, t.Status)
}

// Retry reopens one task and what depends on it. A model that is not empty becomes the member's.
func (s *State) Retry(t *graph.Task, model string, now time.Time) error {
	if err := s.reopenable(t); err != nil {
		return err
	}
	if model != "" {
		m := *s.Member(t.Member)
		m.Model = model
		s.putMember(m)
		s.Graph.Edit(t.ID, func(t *graph.Task) { t.Model = "" })
	}
	s.explainStop(t)
	s.reopen(t, now)
	return nil
}

func (s *State) reopenable(t *graph.Task) error {
	for _, id := range t.DependsOn {
		if dep := s.Graph.Get(id); dep.Status.Stopped() {
			return refuse("%s depends on %s, which is %s: retry that, or resume the session", t.ID, id, dep.Status)
		}
	}
	return nil
}

// reopen makes a task wait again, and with it everything that has built on its result.
func (s *State) reopen(t *graph.Task, now time.Time) {
	after := s.Graph.Downstream(t.ID)
	for _, d := range after {
		if d.Progress.Prompt != "" {
			s.regive(d, fmt.Sprintf("The work of %s, on which this task builds, has been redone. Check your result against it.", t.ID))
		}
	}
	s.Graph.Reopen(append(after, t), now)
}

// regive has a task given afresh, with a reason, when it next starts.
func (s *State) regive(t *graph.Task, reason string) {
	if t.Status.Active() {
		s.dropNotices(t.Member)
	}
	s.withdraw(t.Member, "its task was reopened", func(m Message) bool { return m.ID == t.Progress.Prompt })
	s.Graph.Edit(t.ID, func(t *graph.Task) { t.Progress.Prompt, t.Reason, t.Undecided = "", reason, "" })
}

// Forget is for a member whose conversation is gone: its unfinished tasks are given afresh.
func (s *State) Forget(member string) {
	for _, t := range s.Graph.Of(member) {
		if t.Progress.Prompt != "" && !t.Status.Finished() && s.byID[t.Progress.Prompt].State == Delivered {
			s.Graph.Edit(t.ID, func(t *graph.Task) { t.Progress.Prompt = "" })
		}
	}
}

// Adopt gives the session another owner, who is told how it stands.
func (s *State) Adopt(owner, file string) {
	if s.Owner != owner && s.Result != "" && s.byID[s.Result].State != Queued && s.Closed != Archived {
		s.Result, s.Wake = "", false
	}
	s.Owner, s.OwnerFile = owner, file
}

// Close parks or archives the session, and cancels what is still open.
func (s *State) Close(how Closed, now time.Time) {
	s.Stop(graph.Cancelled, "the session was "+string(how), now)
	s.Advance(Limits{}, now)
	s.Closed = how
	if how == Archived {
		every := func(Message) bool { return true }
		s.withdraw(Lead, "the session was archived", every)
		for _, m := range s.Members {
			s.withdraw(m.Name, "the session was archived", every)
		}
	}
}
