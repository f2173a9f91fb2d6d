package sessions

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"pimux/teams/graph"
)

// This file holds what the lead is told of a session that has not ended.

// toldTasks bounds the tasks that one notice names.
const toldTasks = 20

// trouble names what keeps a task from going on by itself, if the lead should know. A question reaches it
// as such, and a person who pressed Esc or has a dialog open is at the pane.
func (s *State) trouble(t *graph.Task) string {
	switch pause := t.Progress.Pause; {
	case t.Status == graph.Failed && s.Rules.Script == nil: // a script sees to its own calls
		return string(graph.Failed)
	case t.Status == graph.Waiting && len(t.Holds) > 0 && len(s.Graph.Unmet(t)) == 0:
		return string(graph.PauseHold)
	case pause == graph.PauseRounds || pause == graph.PauseBudget && s.Unattended == "":
		return string(pause)
	}
	return ""
}

// tellTroubles tells the lead, once, of each task that has failed or paused while the session goes on.
func (s *State) tellTroubles(now time.Time) {
	var lines []string
	mended := false
	for _, t := range slices.Concat(s.Graph.Edited(), s.Graph.Held()) {
		trouble := s.trouble(t)
		if trouble == t.Told {
			continue
		}
		s.Graph.Edit(t.ID, func(t *graph.Task) { t.Told = trouble })
		if trouble == "" {
			mended = true
		} else {
			lines = append(lines, "- "+describeTrouble(t))
		}
	}
	troubled := func(t *graph.Task) bool { return t.Told != "" }
	if !s.Running() || mended && !slices.ContainsFunc(s.Graph.Tasks(), troubled) {
		s.withdraw(Lead, "it was out of date", func(m Message) bool { return m.Kind == KindNotice })
		return
	}
	if more := len(lines) - toldTasks; more > 0 {
		lines = append(lines[:toldTasks], fmt.Sprintf("- and %d more", more))
	}
	if len(lines) > 0 {
		text := fmt.Sprintf("Team session %s has not ended, and:\n%s\nIts result will come as a message: do not poll.", s.ID, strings.Join(lines, "\n"))
		s.post(Message{Kind: KindNotice, From: Engine, To: Lead, Text: text, Quiet: !s.Wake}, now)
	}
}

func describeTrouble(t *graph.Task) string {
	if t.Status == graph.Failed {
		return fmt.Sprintf(`%s has failed (%s). What depends on it is skipped. team {action:"retry"} runs it again.`, t.ID, Clip(OneLine(t.Error), 500))
	}
	why := t.Reason
	if t.Status == graph.Waiting {
		why = "it needs an approval"
	}
	return fmt.Sprintf("%s waits for the user's decision, which you cannot make; tell the user (%s).", t.ID, Clip(OneLine(why), 300))
}

// Cancel ends the open tasks of one member. What depends on them is skipped, and the rest goes on.
func (s *State) Cancel(member, why string, now time.Time) error {
	open := slices.DeleteFunc(s.Graph.Of(member), func(t *graph.Task) bool { return !t.Status.Open() })
	if len(open) == 0 {
		return refuse("%s has no open task", member)
	}
	for _, t := range open {
		if t.Status.Open() { // else it depended on an earlier one
			s.end(t, graph.Cancelled, why, now)
		}
	}
	return nil
}
