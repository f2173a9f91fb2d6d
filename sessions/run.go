package sessions

import (
	"cmp"
	"errors"
	"fmt"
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
	t := s.Graph.Active(member)
	if t == nil || t.Status != graph.Running {
		return nil
	}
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
	if due = append(prompt, due...); !idle {
		return due
	}
	if !Wakes(due) {
		due = append(due, later...)
	}
	if reason := t.Reason; !Wakes(due) || reason != "" && prompt == nil {
		due = append(due, s.notify(member, goOnPrompt(reason), now))
	}
	if t.Reason != "" {
		s.Graph.Edit(t.ID, func(t *graph.Task) { t.Reason = "" })
	}
	return due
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
	if t := s.Graph.Active(member); t != nil && t.Progress.Report != nil {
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
	s.Graph.Edit(t.ID, func(t *graph.Task) { t.Progress.Report = &report })
	return nil
}

// Turn counts a model reply, and reports whether the member may have another. working says that
// the reply called tools, so Pi would go on by itself.
func (s *State) Turn(member string, working bool, now time.Time) bool {
	t, limit := s.Graph.Active(member), s.Member(member).MaxTurns
	if t == nil || limit == 0 {
		return t != nil
	}
	s.Graph.Edit(t.ID, func(t *graph.Task) { t.Progress.Turns++ })
	if t.Progress.Turns == limit-1 && t.Progress.Report == nil && working {
		s.notify(member, lastTurnPrompt, now)
	}
	return t.Progress.Turns < limit
}

// An Ending is how a run of a member's Pi settled.
type Ending struct {
	// Aborted means Esc, or an abort that pimux asked for.
	Aborted bool `json:"aborted,omitempty"`
	// Error holds the provider's words.
	Error string `json:"error,omitempty"`
	// Text is the last text that the model wrote.
	Text string `json:"text,omitempty"`
}

// Settled ends a member's task, or arranges for it to go on.
func (s *State) Settled(member string, end Ending, now time.Time) {
	t := s.Graph.Active(member)
	if t == nil {
		return
	}
	s.Unpause(member, graph.PauseDialog)
	limit, report := s.Member(member).MaxTurns, t.Progress.Report
	spent := limit > 0 && t.Progress.Turns >= limit
	switch {
	case end.Aborted && !spent:
		s.Pause(member, graph.PauseEscape, "stopped with Esc; steer it or type in its pane to go on")
	case end.Error != "" && !end.Aborted:
		s.end(t, graph.Failed, end.Error, now)
	case !spent && s.unheard(member):
		s.Heard(member)
	case report != nil && report.Blocked:
		s.conclude(t, *report, graph.Failed, "blocked: "+report.Summary, now)
	case report != nil:
		s.conclude(t, *report, graph.Completed, "", now)
	case spent:
		s.conclude(t, graph.Report{Summary: end.Text}, graph.Failed, fmt.Sprintf("reached max_turns (%d) without calling team_finish", limit), now)
	case !t.Progress.Reminded:
		s.Graph.Edit(t.ID, func(t *graph.Task) { t.Progress.Reminded = true })
		s.notify(member, reminderPrompt, now)
	default:
		s.conclude(t, graph.Report{Summary: end.Text}, graph.NeedsAttention, "unconfirmed: the member did not call team_finish", now)
	}
}

// unheard reports whether somebody's words to a member are still queued.
func (s *State) unheard(member string) bool {
	return slices.ContainsFunc(s.queues[member], func(m *Message) bool { return m.From != Engine && !m.Quiet })
}

func (s *State) conclude(t *graph.Task, report graph.Report, status graph.Status, why string, now time.Time) {
	s.Graph.Edit(t.ID, func(t *graph.Task) { t.Summary, t.Handoff = report.Summary, report.Handoff })
	s.end(t, status, why, now)
}

func (s *State) end(t *graph.Task, status graph.Status, why string, now time.Time) {
	s.dropNotices(t.Member)
	s.Graph.End(t.ID, status, why, now)
}

// dropNotices withdraws reminders and warnings, which mean nothing after their run.
func (s *State) dropNotices(member string) {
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
	s.Graph.Edit(t.ID, func(t *graph.Task) {
		if t.Progress.Pause == graph.PauseRounds {
			t.Revisions--
			t.Progress.Turns = 0
		}
		t.Status, t.Progress.Pause, t.Reason = graph.Running, "", ""
	})
}
