package api

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"pimux/sessions"
	"pimux/sessions/view"
)

// The commands by which agents and people keep out of each other's way, and in touch.
var (
	Message = define[MessageArgs, Receipt](Command{
		Name: "message", Group: GroupTeams, Who: Anyone | Member, Tool: "team_message",
		Summary: "Send a message to a member, a guest, the lead or all",
		Guide:   `Tell another agent something that it needs now. to is a name, "lead", "user" or "all".`,
	})
	Ask = define[AskArgs, Reply](Command{
		Name: "ask", Who: Member, Tool: "team_ask",
		Summary: "Ask the user and the lead what you cannot find out or decide. You pause until the answer comes.",
	})
	Respond = define[RespondArgs, Receipt](Command{
		Name: "respond", Group: GroupTeams, Who: Anyone, Tool: "team:respond",
		Summary: "Answer a member's question", Guide: "answer a member",
	})
	Reserve = define[ReserveArgs, Reply](Command{
		Name: "reserve", Who: Agent | Member, Tool: "team_reserve",
		Summary: "Keep other agents from editing files, folders or globs, or release them.",
	})
	Feed = define[FeedArgs, FeedPage](Command{
		Name: "feed", Group: GroupSessions, Who: Anyone, Tool: "team:events",
		Summary: "Show joins, tasks, edits, commits, test runs, messages and reservations",
		Guide:   "recent activity",
	})
	Presence = define[None, PresentAgents](Command{
		Name: "who", Group: GroupSessions, Who: Anyone, Tool: "team:who",
		Summary: "Show each agent's model, branch, tool, last activity and reservations",
		Guide:   "the agents present",
	})
	PiInstall = define[None, Written](Command{
		Name: "pi install", Group: GroupSetup, Who: Person, Local: true,
		Summary: "Let a plain Pi in any terminal own teams, send messages and reserve files",
	})
	PiUninstall = define[None, Written](Command{
		Name: "pi uninstall", Group: GroupSetup, Who: Person, Local: true,
		Summary: "Remove pimux from Pi's extensions",
	})
	PiBridge = define[None, GuestKit](Command{
		Name: "pi bridge", Group: GroupSetup, Who: Anyone, Local: true,
		Summary: "Print what the installed extension loads",
	})
)

// MessageArgs are the arguments of Message.
type MessageArgs struct {
	To      string `json:"to" cli:"TO"`
	Message string `json:"message" cli:"TEXT...,stdin" is:"prose"`
	Session string `json:"session_id,omitempty" cli:"--session" tool:"-" jsonschema:"the session, if several have such a member"`
}

// AskArgs are the arguments of Ask.
type AskArgs struct {
	Question string `json:"question" is:"prose"`
}

// RespondArgs are the arguments of Respond.
type RespondArgs struct {
	MemberArgs
	Message string `json:"message" cli:"TEXT...,stdin" is:"prose"`
}

// ReserveArgs are the arguments of Reserve.
type ReserveArgs struct {
	Paths   []string `json:"paths,omitempty"`
	Reason  string   `json:"reason,omitempty" is:"prose"`
	Release bool     `json:"release,omitempty" jsonschema:"with no paths, all"`
}

// FeedArgs are the arguments of Feed.
type FeedArgs struct {
	// Session, if empty, means every session in the fleet, and the agents that are in none.
	Session string `json:"session_id,omitempty" cli:"[ID]"`
	Member  string `json:"member,omitempty" cli:"--member" jsonschema:"only what this agent did or was told"`
	Chat    bool   `json:"chat,omitempty" cli:"--chat" tool:"-" jsonschema:"only messages"`
	Limit   Count  `json:"limit,omitempty" cli:"--limit" jsonschema:"how many past entries to show (default 50)"`
	// Follow makes the server wait for entries past After. The CLI then goes on asking.
	Follow bool `json:"follow,omitempty" cli:"--follow" tool:"-" jsonschema:"keep printing what happens"`
	// After is the Cursor of the previous page. With it, Limit does not apply.
	After map[string]int `json:"after,omitzero" tool:"-"`
}

// A FeedPage is a stretch of the feed, oldest first.
type FeedPage struct {
	Entries []sessions.Entry `json:"entries"`
	// Cursor has the last sequence number of each session, and what else the next page needs.
	Cursor map[string]int `json:"cursor"`
}

func (p FeedPage) String() string {
	lines := make([]string, len(p.Entries))
	for i, e := range p.Entries {
		text := strings.ReplaceAll(sessions.Clip(view.Sentence(e), 2000), "\n", "\n    ")
		lines[i] = fmt.Sprintf("%s  %-12s %s", e.Time.Local().Format(time.TimeOnly), e.Who, text)
	}
	return strings.Join(lines, "\n")
}

// A PresentAgent is an agent whose Pi is running.
type PresentAgent struct {
	Name string `json:"name"`
	// Session is empty for the lead and the guests.
	Session string `json:"session,omitempty"`
	Model   string `json:"model"`
	view.Presence
}

// PresentAgents are the result of Presence.
type PresentAgents []PresentAgent

func (r PresentAgents) String() string {
	if len(r) == 0 {
		return "No agent is running."
	}
	lines := make([]string, len(r))
	for i, a := range r {
		facts := []string{strings.TrimPrefix(a.Session+"/"+a.Name, "/"), a.Model, a.Branch, a.Activity}
		if !a.LastActive.IsZero() {
			facts = append(facts, fmt.Sprintf("active %s ago", time.Since(a.LastActive).Round(time.Second)))
		}
		if a.Silent {
			facts = append(facts, "SILENT")
		}
		if len(a.Reserved) > 0 {
			facts = append(facts, "reserved "+strings.Join(a.Reserved, ", "))
		}
		lines[i] = strings.Join(slices.DeleteFunc(facts, func(fact string) bool { return fact == "" }), " · ")
	}
	return strings.Join(lines, "\n")
}

// Written is the result of a command that writes or removes a file.
type Written struct {
	Path string `json:"path"`
	Note string `json:"note"`
}

func (w Written) String() string { return w.Note }
