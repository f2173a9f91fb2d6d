package command

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"pimux/sessions"
	"pimux/sessions/agent"
	"pimux/sessions/api"
	"pimux/sessions/server"
	"pimux/sessions/store"
	"pimux/teams/memory"
)

// This file holds what pimux adds to the system prompts, and to a member's messages.

// A memberPrompt is what a member is told, but for what must be read from the project's files.
type memberPrompt struct {
	member           *agent.Member
	root, team, role string
	// dir is the session's folder, if it has one.
	dir              string
	isolated, memory bool
	// room is sessions.PromptRoom for the member's model.
	room int
}

func promptOf(tx *server.Tx, m *agent.Member) *memberPrompt {
	sess := m.Session
	return &memberPrompt{
		member: m, root: tx.Project().Root, team: sess.Team, role: sess.RolePrompt(m.Name), dir: tx.SessionOf(m.Agent).Dir(),
		isolated: sess.Isolated(m.Name), memory: m.Def.Memory != "", room: cmp.Or(sessions.PromptRoom(m.Window), math.MaxInt32),
	}
}

// complete adds the system prompt and the team's notes to orders where they are due, and fits the messages to the model.
//
// The notes change often, and a change in the system prompt would void the provider's cache of the whole
// conversation. So they go ahead of a task as messages, and follow the summary of a compaction.
func (p *memberPrompt) complete(loop *server.Loop, report agent.Report, orders *api.Orders) {
	warn := func(err error) {
		if err != nil {
			loop.Post(func(tx *server.Tx) { tx.Note(p.member.Agent, sessions.EventWarning, err.Error()) })
		}
	}
	room := p.room
	starts := report.Idle && len(orders.Messages) > 0
	var notes []api.Delivery
	if starts || report.At == agent.AtReady || report.At == agent.AtCompacted {
		system, systemErr := p.system()
		texts, notesErr := p.notes()
		warn(errors.Join(systemErr, notesErr))
		orders.Prompt = system
		if !starts {
			orders.Briefing = strings.Join(texts, "\n\n")
		}
		for _, text := range texts {
			// The bridge leaves out an id that the conversation has, so only notes that have changed are sent again.
			id := fmt.Sprintf("notes:%.8x", sha256.Sum256([]byte(text)))
			notes = append(notes, api.Delivery{ID: id, Kind: sessions.KindNotice, From: sessions.Engine, Text: text})
			room -= len(text)
		}
	}
	p.fit(orders.Messages, room, warn)
	if starts {
		orders.Messages = append(notes, orders.Messages...)
	}
}

func (p *memberPrompt) system() (string, error) {
	briefing, err := memory.Briefing(p.root, p.team)
	prompt := strings.TrimSpace(p.role+"\n"+sessions.CutMiddle(briefing, p.room/4, "")) + "\n"
	if p.isolated {
		prompt += "\nYou work in a git worktree of your own. pimux commits your work when your task ends; stay on your branch.\n"
	}
	return prompt, err
}

// notes returns the team's typed notes, and its memory if the member may read that.
func (p *memberPrompt) notes() (texts []string, _ error) {
	kept := memory.Of(p.root, p.team)
	typed, err := kept.Notes()
	if text := memory.DescribeNotes(typed, memory.MaxOfKind); text != "" {
		texts = append(texts, "## The team's notes\n\n"+sessions.CutMiddle(text, p.room/8, "; `pimux note` shows them"))
	}
	if !p.memory {
		return texts, err
	}
	text, readErr := kept.Read()
	if readErr != nil {
		text = "It cannot be read: " + readErr.Error()
	}
	if over := len(text) - min(memory.MaxInPrompt, p.room/8); over > 0 {
		text = "(The start is left out here; team_memory reads it.)\n" + strings.ToValidUTF8(text[over:], "")
	}
	if text != "" {
		texts = append(texts, "## The team's project memory\n\n"+text)
	}
	return texts, err
}

// fit shortens the longest messages until they fit together, and saves each of those whole for the member to read.
func (p *memberPrompt) fit(messages []api.Delivery, room int, warn func(error)) {
	order := make([]*api.Delivery, len(messages))
	for i := range messages {
		order[i] = &messages[i]
	}
	slices.SortStableFunc(order, func(a, b *api.Delivery) int { return len(a.Text) - len(b.Text) })
	for i, m := range order {
		if share := max(room/(len(order)-i), minMessage); len(m.Text) > share {
			rest := "\n\nThis was shortened to fit your context window."
			if p.dir != "" {
				path, err := store.SaveMessage(p.dir, m.ID, m.Text)
				warn(err)
				if err == nil {
					rest += " Read the parts that you need in " + path
				}
			}
			m.Text = sessions.Fit(m.Text, share, rest)
		}
		room -= len(m.Text)
	}
}

// minMessage is the length to which a message is shortened at most.
const minMessage = 1000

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
