package sessions

import (
	"fmt"
	"strings"

	"pimux/teams/graph"
)

// This file holds what pimux says to models.

const (
	reminderPrompt = "You stopped without calling team_finish. If work remains, do it. Then call team_finish with " +
		`a summary, or with status "blocked" if you cannot go on.`
	lastTurnPrompt = "Your next reply is the last one allowed for this task. Wrap up now: call team_finish, and say " +
		"what is done and what is not."
	followUpTask = "Follow up on your earlier work, as the message after this one asks."

	// noticeHandoff bounds each handoff in the message that wakes the lead.
	noticeHandoff = 4000
)

func goOnPrompt(reason string) string {
	if reason != "" {
		reason = fmt.Sprintf("Your task had stopped (%s). ", reason)
	}
	return reason + "Go on with it from where you were. Check first what your last step really did. End with team_finish."
}

// RolePrompt is what is added to a member's system prompt.
func (s *State) RolePrompt(member string) string {
	m := s.Member(member)
	var b strings.Builder
	fmt.Fprintf(&b, "You are the team member %q.\n", m.Name)
	if m.Role != "" {
		fmt.Fprintf(&b, "Your role: %s\n", m.Role)
	}
	b.WriteString("Do only the task you are given; other members do the rest. End every task by calling team_finish " +
		"on its own. Those who come after you see its summary and handoff, and nothing else of this conversation.\n")
	if m.Prompt != "" {
		fmt.Fprintf(&b, "\n%s\n", m.Prompt)
	}
	return b.String()
}

func (s *State) taskPrompt(t *graph.Task) string {
	var b strings.Builder
	fmt.Fprintf(&b, "## Goal of the team\n\n%s\n\n## Your task\n\n%s\n", s.Goal, t.Text)
	if t.Reason != "" {
		fmt.Fprintf(&b, "\n## Why you get this task again\n\n%s\n", t.Reason)
	}
	for _, id := range t.DependsOn {
		dep := s.Graph.Get(id)
		fmt.Fprintf(&b, "\n## From %s\n\n", dep.ID)
		if dep.Status == graph.NeedsAttention {
			b.WriteString("Unconfirmed: this member did not report that it had finished. Its last words were:\n\n")
		}
		fmt.Fprintf(&b, "%s\n", dep.Summary)
		if dep.Handoff != "" {
			fmt.Fprintf(&b, "\nHandoff:\n\n%s\n", dep.Handoff)
		}
	}
	if limit := s.Member(t.Member).MaxTurns; limit > 0 {
		fmt.Fprintf(&b, "\nYou have at most %d replies for this task, the call of team_finish included.\n", limit)
	}
	return b.String()
}

// Wording is a message as its recipient's model reads it.
func (m Message) Wording() string {
	switch m.From {
	case Engine:
		return m.Text
	case Person:
		return "Message from the user:\n\n" + m.Text
	case Lead:
		return "Message from the lead:\n\n" + m.Text
	}
	return fmt.Sprintf("Message from %s:\n\n%s", m.From, m.Text)
}
