package sessions

import (
	"fmt"
	"slices"
	"time"

	"pimux/sessions/provider"
	"pimux/teams/graph"
)

// This file holds the rules for the end of a run.

// An Ending is how a run of a member's Pi settled.
type Ending struct {
	// Aborted means Esc, or an abort that pimux asked for.
	Aborted bool `json:"aborted,omitempty"`
	// Error holds the provider's words.
	Error    string            `json:"error,omitempty" is:"error"`
	Response provider.Response `json:"response,omitzero"`
	// Truncated says that the last reply stopped at the limit of output tokens.
	Truncated bool `json:"truncated,omitempty"`
	// Text is the last text that the model wrote.
	Text string `json:"text,omitempty" is:"prose"`
	// Background is the command of a process whose end may wake the member.
	Background string `json:"-"`
}

// Settled ends a member's task, or arranges for it to go on. A task that has a result is left
// Closing, for Examined to end.
func (s *State) Settled(member string, end Ending, limits Limits, now time.Time) {
	t := s.Graph.Active(member)
	if t == nil {
		return
	}
	s.Unpause(member, graph.PauseDialog, graph.PauseBudget)
	limit, report := s.Member(member).MaxTurns, t.Progress.Report
	spent := s.OutOfReplies(t) || report != nil && s.overBudget(t, now) != ""
	end.Text = s.WholeText(member, end.Text)
	if end.Error == "" && !end.Truncated {
		s.forgetCuts(t)
	}
	switch {
	case end.Aborted && !spent:
		s.Pause(member, graph.PauseEscape, "stopped with Esc; steer it or type in its pane to go on")
	case end.Error != "" && !end.Aborted:
		s.retryOrFail(t, end.Trouble(now), limits, now)
	case end.Truncated && report == nil && !spent:
		s.continueReply(t, end.Text, limits, now)
	case !spent && s.unheard(member):
		s.Heard(member)
	case report != nil && report.Blocked:
		s.conclude(t, *report, graph.Failed, "blocked: "+report.Summary, now)
	case report != nil:
		s.Graph.Edit(t.ID, func(t *graph.Task) { t.Progress.Closing = true })
	case spent:
		s.conclude(t, lastWords(t, end.Text), graph.Failed, fmt.Sprintf("reached max_turns (%d) without calling team_finish", limit), now)
	case !t.Progress.Reminded:
		s.Graph.Edit(t.ID, func(t *graph.Task) {
			t.Progress.Reminded = true
			t.Progress.Answer = Clip(end.Text, MaxText)
		})
		s.notify(member, reminderPrompt+waitOffer(end.Background), now)
	default:
		s.Graph.Edit(t.ID, func(t *graph.Task) {
			t.Progress.Report, t.Progress.Closing = new(lastWords(t, end.Text)), true
			t.Progress.Answer = ""
		})
	}
}

func waitOffer(command string) string {
	if command == "" {
		return ""
	}
	return fmt.Sprintf(" But if you need the outcome of `%s`, which runs in the background, only say that you wait for it, and stop: you are woken when it ends.", command)
}

// OutOfReplies reports whether a task has used its member's max_turns.
func (s *State) OutOfReplies(t *graph.Task) bool {
	limit := s.Member(t.Member).MaxTurns
	return limit > 0 && t.Progress.Turns >= limit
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
	if t.Status.Active() { // else the notices are those of another task of its member
		s.dropNotices(t.Member)
	}
	s.Graph.End(t.ID, status, why, now)
}
