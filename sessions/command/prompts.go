package command

import (
	"fmt"
	"log/slog"
	"strings"

	"pimux/sessions"
	"pimux/sessions/agent"
	"pimux/sessions/server"
	"pimux/teams/memory"
)

// This file holds what pimux adds to the system prompts.

// A memberPrompt is a member's system prompt, but for what must be read from the project's files.
type memberPrompt struct {
	member           *agent.Member
	root, team, role string
	isolated, memory bool
}

func promptOf(tx *server.Tx, m *agent.Member) *memberPrompt {
	sess := m.Session
	return &memberPrompt{m, tx.Project().Root, sess.Team, sess.RolePrompt(m.Name), sess.Isolated(m.Name), m.Def.Memory != ""}
}

func (p *memberPrompt) write(loop *server.Loop) string {
	briefing, err := memory.Briefing(p.root, p.team)
	if err != nil {
		loop.Post(func(tx *server.Tx) { tx.Note(p.member.Agent, sessions.EventWarning, err.Error()) })
	}
	prompt := strings.TrimSpace(p.role+"\n"+briefing) + "\n"
	if p.isolated {
		prompt += "\nYou work in a git worktree of your own. pimux commits your work when your task ends; stay on your branch.\n"
	}
	if !p.memory {
		return prompt
	}
	notes, err := memory.Of(p.root, p.team).Read()
	if err != nil {
		slog.Warn("memory", "error", err)
		notes = "It cannot be read: " + err.Error()
	}
	if over := len(notes) - memory.MaxInPrompt; over > 0 {
		notes = "(The start is left out here; team_memory reads it.)\n" + strings.ToValidUTF8(notes[over:], "")
	}
	if notes != "" {
		prompt += "\n## The team's project memory\n\n" + notes + "\n"
	}
	return prompt
}

// briefing keeps a lead's sessions in front of it after a compaction.
func briefing(owned []*server.Session) string {
	if len(owned) == 0 {
		return ""
	}
	var b strings.Builder
	b.WriteString("Your pimux team sessions at the time of this summary (team_status gives their state now):")
	for _, sess := range owned {
		fmt.Fprintf(&b, "\n- %s (team %s, %s): %s", sess.ID, sess.Team, sess.Graph.Status(), sessions.Clip(sess.Goal, 200))
	}
	return b.String()
}

// leadPrompt tells a lead when to hand work to a team.
func leadPrompt(delegation string) string {
	const how = " A team costs more than working alone. Give it the goal, the acceptance criteria and true dependencies, and do not repeat its work."
	switch delegation {
	case "manual":
		return "Start a pimux team only when the user asks for one." + how
	case "assisted":
		return "Start a pimux team yourself when work has several independent parts or needs an independent review; do small tasks alone." + how
	case "aggressive":
		return "Hand all but trivial work to a pimux team without asking, and keep to coordinating and reporting." + how
	}
	return "When work has several independent parts or needs an independent review, suggest a pimux team, and start it once the user agrees or has asked." + how
}
