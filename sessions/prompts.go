package sessions

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"pimux/teams/graph"
)

// This file holds what pimux says to models.

const (
	reminderPrompt = "You stopped without calling team_finish. If work remains, do it. Then call team_finish with " +
		`a summary, or with status "blocked" if you cannot go on. If you need an answer first, use team_ask.`
	lastTurnPrompt = "Your next reply is the last one allowed for this task. Wrap up now: call team_finish, and say " +
		"what is done and what is not."
	followUpTask = "Follow up on your earlier work, as the message after this one asks."

	// maxRequest bounds each of the person's prompts in a task's, and maxRoster the members that it names.
	maxRequest = 4000
	maxRoster  = 24
	// promptShare bounds the handoffs in one prompt together, and each artifact.
	promptShare = 200_000
	// shownQuestion bounds a question in the reason of the task that waits for its answer.
	shownQuestion = 4000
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
		"on its own. The lead and those who come after you see its summary and handoff, and nothing else of this conversation.\n")
	if m.Prompt != "" {
		fmt.Fprintf(&b, "\n%s\n", m.Prompt)
	}
	return b.String()
}

// TaskPrompt is the message that gives a member its task.
func (s *State) TaskPrompt(t *graph.Task) string {
	var b strings.Builder
	fmt.Fprintf(&b, "## Goal of the team\n\n%s\n", s.Goal)
	if s.Request != "" && !strings.Contains(s.Goal, s.Request) {
		fmt.Fprintf(&b, "\n## The user's own words\n\nThe user said this to the lead, who then set the goal. "+
			"Respect its wishes and limits, and do only your task.\n\n> %s\n", strings.ReplaceAll(s.Request, "\n", "\n> "))
	}
	b.WriteString(s.roster(t))
	fmt.Fprintf(&b, "\n## Your task\n\n%s\n", t.Text)
	if commands := s.VerifyCommands(t); len(commands) > 0 {
		fmt.Fprintf(&b, "\nWhen you finish, pimux runs these commands, and each must succeed:\n- %s\n", strings.Join(commands, "\n- "))
	}
	if len(t.Paths) > 0 {
		fmt.Fprintf(&b, "\nThese paths are reserved for you: %s\n", strings.Join(t.Paths, ", "))
	}
	if limit := s.Member(t.Member).MaxTurns; limit > 0 {
		fmt.Fprintf(&b, "\nYou have at most %d replies for this task, the call of team_finish included.\n", limit)
	}
	if t.Reason != "" {
		fmt.Fprintf(&b, "\n## Why you get this task again\n\n%s\n", t.Reason)
	}
	if t.Starts > 1 {
		b.WriteString("\nAny earlier summary and handoff of this task are withdrawn, so give both whole again.\n")
	}
	if t.Planned {
		b.WriteString("\nYour earlier plan has become tasks, and they stay. Submit only tasks that are missing, if any are.\n")
	}
	share := max(promptShare/max(1, len(t.DependsOn)), 200)
	for _, id := range t.DependsOn {
		dep := s.Graph.Get(id)
		fmt.Fprintf(&b, "\n## From %s\n\n", dep.ID)
		if dep.Status == graph.NeedsAttention {
			b.WriteString("Unconfirmed: this member did not report that it had finished. Its last words were:\n\n")
		}
		if !dep.Status.Finished() { // in a preview
			b.WriteString("(its summary and its handoff)")
		}
		fmt.Fprintf(&b, "%s\n", Clip(dep.Summary, share))
		if dep.Handoff != "" {
			fmt.Fprintf(&b, "\nHandoff:\n\n%s\n", Clip(dep.Handoff, share))
		}
		if len(dep.Verified) > 0 {
			fmt.Fprintf(&b, "\nVerified by pimux, each with exit code 0: %s\n", strings.Join(dep.Verified, "; "))
		}
		if dep.Warning != "" {
			fmt.Fprintf(&b, "\nNote from pimux: %s\n", dep.Warning)
		}
		if dep.Commit != "" && dep.Check == "" {
			fmt.Fprintf(&b, "\nIts work is in your folder, as of commit %.12s. The session started from %.12s.\n", dep.Commit, s.Base)
		}
		if plan := s.drafts[dep.ID]; plan != nil {
			fmt.Fprintf(&b, "\nIts plan:\n\n%s", Clip(describePlan(plan), promptShare))
		}
	}
	for _, name := range t.Reads {
		switch source := s.artifact(name); {
		case source == nil:
		case slices.Contains(t.DependsOn, source.ID):
			fmt.Fprintf(&b, "\n%s is the result of %s, above.\n", name, source.ID)
		default:
			fmt.Fprintf(&b, "\n## From %s\n\nThis is %s:\n\n%s\n", source.ID, name, Clip(Artifact(source), promptShare))
		}
	}
	return b.String()
}

// NoteRequest keeps the person's latest prompts to the lead, oldest first, for the members to read.
func (s *State) NoteRequest(prompts []string) {
	var kept []string
	for _, text := range prompts {
		if text = strings.TrimSpace(text); text != "" {
			kept = append(kept, CutMiddle(text, maxRequest, ""))
		}
	}
	if len(kept) > 0 {
		s.Request = strings.Join(kept, "\n\n")
	}
}

// roster names a task's member and the others, so that it knows whom to write to and what is not its job.
func (s *State) roster(t *graph.Task) string {
	if len(s.Members) < 2 || s.Rules.Script != nil { // a script's agents are meant to be independent
		return ""
	}
	var b strings.Builder
	b.WriteString("\n## The team\n\n")
	for _, m := range s.Members[:min(len(s.Members), maxRoster)] {
		b.WriteString("- " + m.Name)
		if m.Name == t.Member {
			b.WriteString(" (you)")
		}
		if about := OneLine(Clip(cmp.Or(m.Description, m.Role), 120)); about != "" && about != m.Name {
			b.WriteString(": " + about)
		}
		b.WriteString("\n")
	}
	if more := len(s.Members) - maxRoster; more > 0 {
		fmt.Fprintf(&b, "- and %d more\n", more)
	}
	return b.String()
}

// Wording is a message as its recipient's model reads it.
func (m Message) Wording() string {
	session, _, _ := strings.Cut(m.ID, ":")
	switch {
	case m.From == Engine:
		return m.Text
	case m.From == Person:
		return "Message from the user:\n\n" + m.Text
	case m.From == Lead:
		return "Message from the lead:\n\n" + m.Text
	case m.Kind == KindQuestion:
		return fmt.Sprintf("%s (team session %s) waits for an answer. Give it with team_steer if you know it; "+
			"else leave it to the user, who sees it too.\n\n%s", m.From, session, m.Text)
	case m.To == Lead && session != Outside:
		return fmt.Sprintf("Message from %s (team session %s):\n\n%s", m.From, session, m.Text)
	}
	return fmt.Sprintf("Message from %s:\n\n%s", m.From, m.Text)
}
