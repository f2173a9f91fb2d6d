package sessions

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"

	"pimux/teams/graph"
)

// This file holds the rules for one run of a task, which follow the events of the member's Pi.

// ErrNoTask refuses a member's tool when the member has no active task.
var ErrNoTask = errors.New("you have no active task; stop here")

// Outbox returns the messages that a member with a running task should get now. If the member is
// idle, there is always one that sets it going.
func (s *State) Outbox(member string, idle bool, now time.Time) []Message {
	if !s.Due(member, now) {
		return nil
	}
	t := s.Graph.Active(member)
	var prompt, due, later []Message
	for _, m := range s.Queue(member) {
		switch {
		case m.ID == t.Progress.Prompt:
			prompt = append(prompt, m)
		case m.Kind == KindTask: // belongs to another task of this member, which was stopped
		case m.Later:
			later = append(later, m)
		default:
			due = append(due, m)
		}
	}
	due = append(prompt, due...)
	if !idle {
		return due
	}
	if !Wakes(due) {
		due = append(due, later...)
	}
	if reason := t.Reason; !Wakes(due) || reason != "" && prompt == nil {
		due = append(due, s.notify(member, goOnPrompt(reason), now))
	}
	if t.Reason != "" || !t.Progress.RetryAt.IsZero() {
		s.Graph.Edit(t.ID, func(t *graph.Task) { t.Reason, t.Progress.RetryAt = "", time.Time{} })
	}
	return due
}

// Due reports whether a member should be at work now.
func (s *State) Due(member string, now time.Time) bool {
	t := s.Graph.Active(member)
	if t == nil || t.Status != graph.Running || t.Progress.Closing {
		return false
	}
	// Time alone does not end the wait for a provider's limit.
	return t.Progress.Limit.Provider == "" && !now.Before(t.Progress.RetryAt) && s.overBudget(t, now) == ""
}

// Inform adds to what a member is told with its task.
func (s *State) Inform(member, text string, now time.Time) {
	s.post(Message{Kind: KindNotice, From: Engine, To: member, Text: text, Quiet: true}, now)
}

// Wakes reports whether any of the messages calls for a model request.
func Wakes(messages []Message) bool {
	return slices.ContainsFunc(messages, func(m Message) bool { return !m.Quiet })
}

func (s *State) notify(member, text string, now time.Time) Message {
	return s.post(Message{Kind: KindNotice, From: Engine, To: member, Text: text}, now)
}

// Heard notes that something was said to a member. A team_finish from before no longer counts.
func (s *State) Heard(member string) {
	if t := s.Graph.Active(member); t != nil && t.Progress.Report != nil && !t.Progress.Closing {
		s.Graph.Edit(t.ID, func(t *graph.Task) { t.Progress.Report = nil })
	}
}

// Finish takes a member's team_finish.
func (s *State) Finish(member string, report graph.Report) error {
	t := s.Graph.Active(member)
	if t == nil {
		return ErrNoTask
	}
	if err := checkText("the summary", report.Summary); err != nil {
		return err
	}
	if err := checkText("the handoff", cmp.Or(strings.TrimSpace(report.Handoff), "-")); err != nil {
		return err
	}
	report, err := withVerdict(t, report)
	if err != nil {
		return err
	}
	report = withEarlierWords(t, report)
	s.Graph.Edit(t.ID, func(t *graph.Task) {
		t.Progress.Report = &report
		t.Progress.Answer = ""
		if report.Handoff != "" || t.Progress.Earlier == nil || t.Progress.Earlier.Handoff == "" {
			t.Progress.Earlier = &report
		}
	})
	return nil
}

// Turn counts a model reply, and reports whether the member may have another. working says that
// the reply called tools, so Pi would go on by itself.
func (s *State) Turn(member string, working bool, now time.Time) bool {
	t, limit := s.Graph.Active(member), s.Member(member).MaxTurns
	if t == nil || t.Progress.Report != nil && s.overBudget(t, now) != "" {
		return false
	}
	if answer := t.Progress.Answer; working && answer != "" && len(answer) < shortRemark {
		s.Graph.Edit(t.ID, func(t *graph.Task) { t.Progress.Answer = "" })
	}
	if working {
		s.forgetCuts(t)
	}
	if limit == 0 {
		return true
	}
	s.Graph.Edit(t.ID, func(t *graph.Task) { t.Progress.Turns++ })
	if t.Progress.Turns == limit-1 && t.Progress.Report == nil && working {
		s.notify(member, lastTurnPrompt, now)
	}
	return t.Progress.Turns < limit
}

// dropNotices withdraws reminders, warnings and questions, which mean nothing after their run.
func (s *State) dropNotices(member string) {
	s.dropQuestion(member)
	s.withdraw(member, "its task had ended", func(m Message) bool { return m.Kind == KindNotice })
}

// Fail fails a member's active task, if it has one.
func (s *State) Fail(member, why string, now time.Time) { s.EndActive(member, graph.Failed, why, now) }

// EndActive ends a member's active task, if it has one, without a result.
func (s *State) EndActive(member string, status graph.Status, why string, now time.Time) {
	if t := s.Graph.Active(member); t != nil {
		s.end(t, status, why, now)
	}
}

// Pause makes a member's running task wait for a person.
func (s *State) Pause(member string, pause graph.Pause, reason string) {
	if t := s.Graph.Active(member); t != nil && t.Status == graph.Running {
		s.Graph.Edit(t.ID, func(t *graph.Task) { t.Status, t.Progress.Pause, t.Reason = graph.NeedsInput, pause, reason })
	}
}

// Unpause lets a member's task run again if it waits for one of the causes. A task
// that ran out of revisions gets one more.
func (s *State) Unpause(member string, causes ...graph.Pause) {
	t := s.Graph.Active(member)
	if t == nil || t.Status != graph.NeedsInput || !slices.Contains(causes, t.Progress.Pause) {
		return
	}
	s.dropQuestion(member)
	s.Graph.Edit(t.ID, func(t *graph.Task) {
		if t.Progress.Pause == graph.PauseRounds {
			t.Revisions, t.Verdicts, t.Undecided = t.Revisions-1, nil, ""
			t.Progress.Turns = 0
		}
		t.Status, t.Progress.Pause, t.Reason = graph.Running, "", ""
	})
}
