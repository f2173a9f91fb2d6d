package fleet

import (
	"cmp"
	"strings"
	"time"

	"pimux/panes"
	"pimux/panes/input"
	"pimux/panes/vt"
	"pimux/sessions"
	"pimux/sessions/api"
	"pimux/sessions/view"
	"pimux/teams/graph"
	"pimux/ui/base"
)

// An Entry is something that the sidebar lists: a pane, a guest, a paused schedule, a team session, or one of its
// members. Each state of the fleet makes new entries, so what must last keeps the ID.
type Entry struct {
	view.Presence
	Source          *Source
	ID, Name, Model string
	Usage           sessions.Usage
	// Status is a task's, or Idle or Exited.
	Status graph.Status

	OwnPane  *api.Pane // of the lead or of a command
	Guest    *api.Pane
	Schedule *api.Need
	Session  *view.Session // of a team or a member
	Member   *view.Member
	Task     *view.Task // never nil for a member, and empty if it has none

	// Held is a team's task that needs input and that no member stands for.
	Held *view.Task
	// flawed is the last of a member's tasks that has stopped with a Flaw.
	flawed *view.Task
	Alert  Alert
	// alertSeen means that the person has looked at the alert.
	alertSeen bool
}

// The states of an entry without a task.
const (
	Idle   graph.Status = "idle"
	Exited graph.Status = "exited"
)

// IsLead reports whether the entry is a source's lead.
func (e *Entry) IsLead() bool { return e.OwnPane != nil && e.Pane == api.LeadPane }

// IsTeam reports whether the entry is a whole session.
func (e *Entry) IsTeam() bool { return e.Session != nil && e.Member == nil }

// IsPi reports whether the entry's pane is for a Pi.
func (e *Entry) IsPi() bool { return e.IsLead() || e.Member != nil }

// TakesMessages reports whether the entry is a team, a member or a guest. The lead is typed to in its pane.
func (e *Entry) TakesMessages() bool { return e.Session != nil || e.Guest != nil }

// Alive reports whether a program runs in the entry's pane.
func (e *Entry) Alive() bool {
	return e.OwnPane != nil && e.OwnPane.Exit == "" || e.Member != nil && e.PID != 0
}

// Retired reports whether the entry is a member that has worked and has no Pi now.
func (e *Entry) Retired() bool {
	return e.Member != nil && !e.Alive() && (len(e.Task.Runs) > 0 || e.Usage.Tokens > 0)
}

// Working reports whether the entry is a member with an active task.
func (e *Entry) Working() bool { return e.Member != nil && e.Task.Status.Active() }

// Unstarted reports whether the entry is a member whose task waits or is held.
func (e *Entry) Unstarted() bool { return e.Member != nil && Unstarted(e.Task) }

// OpenMode is the mode in which the entry opens. The lead and commands take the keys at once. A member is only
// watched, because a stray Esc would interrupt its task.
func (e *Entry) OpenMode() string {
	if e.OwnPane != nil {
		return base.ModePane
	}
	return base.ModeWatch
}

// Transcript is the path of the entry's conversation on its source's machine, or empty.
func (e *Entry) Transcript() string {
	if e.Member != nil {
		return e.Session.Transcript(e.Member.Name)
	}
	return cmp.Or(e.OwnPane, e.Guest, &api.Pane{}).Transcript
}

// Recipient is who a message goes to unless it names others.
func (e *Entry) Recipient() string {
	switch {
	case e.Session == nil:
		return e.Name
	case e.Member == nil:
		return sessions.All
	}
	return e.Member.Name
}

// SessionArgs name the entry's session.
func (e *Entry) SessionArgs() api.SessionArgs { return api.SessionArgs{Session: e.Session.ID} }

// MemberArgs name the entry's member.
func (e *Entry) MemberArgs() api.MemberArgs {
	return api.MemberArgs{Session: e.Session.ID, Member: e.Member.Name}
}

// Screen is what the entry's pane shows, or nil.
func (e *Entry) Screen() *panes.Screen { return e.Source.Panes.Screen(e.Pane) }

// Modes are those of the entry's pane. All are off unless its program runs.
func (e *Entry) Modes() vt.Modes {
	if screen := e.Screen(); screen != nil && !screen.Exited {
		return screen.Modes
	}
	return vt.Modes{}
}

// Send writes events to the entry's pane, encoded as its program asked for them.
func (e *Entry) Send(events ...input.Event) {
	for _, ev := range events {
		if data := input.Encode(ev, e.Modes()); len(data) > 0 {
			e.Source.Panes.Write(e.Pane, data)
		}
	}
}

// Doing says in a few words what the entry does, waits for or failed of. It may be empty.
func (e *Entry) Doing(now time.Time) string {
	switch {
	case e.Schedule != nil:
		return e.Need()
	case e.Session == nil:
		return cmp.Or(cmp.Or(e.OwnPane, e.Guest).Exit, e.Need(), e.Activity)
	case e.Member == nil:
		return cmp.Or(e.Session.Problem, e.Need())
	case e.Task.ID == "":
		return "has no task"
	case RetryText(e.Task, now) != "" && e.Task.Progress.Limit.Provider != "":
		return RetryText(e.Task, now) + ": " + e.Task.Progress.Limit.String()
	case RetryText(e.Task, now) != "":
		return RetryText(e.Task, now) + ": " + e.Task.Reason
	case e.Task.Status == graph.Running && e.Alert.Text != "":
		return strings.TrimSuffix(e.Alert.Text+": "+e.Activity, ": ")
	case e.Task.Status == graph.Running:
		return e.Activity
	case e.Task.Status == graph.NeedsInput:
		return e.Task.Reason
	case len(e.Task.WaitsFor) > 0:
		return "waits for " + strings.Join(e.Task.WaitsFor, ", ")
	case e.Task.Status == graph.Waiting:
		return "waits for its turn"
	}
	return cmp.Or(Flaw(e.Task), e.Task.Error)
}

func (s *Source) appendEntries(entries []*Entry) []*Entry {
	state := &s.State
	if len(state.Panes) == 0 || state.Panes[0].Pane != api.LeadPane {
		entries = append(entries, s.paneEntry(&api.Pane{Pane: api.LeadPane, Name: sessions.Lead, Exit: "is not running"}))
	}
	for i := range state.Panes {
		entries = append(entries, s.paneEntry(&state.Panes[i]))
	}
	for i := range state.Guests {
		e := s.paneEntry(&state.Guests[i])
		e.ID = s.Key + "guest:" + e.Name
		e.OwnPane, e.Guest = nil, e.OwnPane
		entries = append(entries, e)
	}
	for i := range state.Needs {
		if need := &state.Needs[i]; need.Schedule != "" { // a paused lead or guest has its own entry
			entries = append(entries, &Entry{Source: s, ID: s.Key + "schedule:" + need.Schedule, Name: need.Who, Status: graph.NeedsInput, Schedule: need})
		}
	}
	// The newest team is the one most likely to matter, so it sits under the lead.
	for i := len(state.Sessions) - 1; i >= 0; i-- {
		entries = s.appendTeam(entries, &state.Sessions[i])
	}
	return entries
}

func (s *Source) paneEntry(p *api.Pane) *Entry {
	e := &Entry{Presence: p.Presence, Source: s, ID: s.PaneID(p.Pane), Name: p.Name, Model: p.Model, Usage: p.Usage, Status: Idle, OwnPane: p}
	switch {
	case p.Exit != "":
		e.Status = Exited
	case p.Dialog != "":
		e.Status = graph.NeedsInput
	case p.Busy:
		e.Status = graph.Running
	}
	return e
}

// appendTeam adds a team's entry and then its members', with one pass over its tasks.
func (s *Source) appendTeam(entries []*Entry, session *view.Session) []*Entry {
	current, flawed := map[string]*view.Task{}, map[string]*view.Task{}
	for i := range session.Members {
		current[session.Members[i].Task] = &view.Task{}
	}
	for i := range session.Tasks {
		t := &session.Tasks[i]
		if current[t.ID] != nil {
			current[t.ID] = t
		}
		if !t.Status.Finished() && Flaw(t) != "" {
			flawed[t.Member] = t
		}
	}
	entries = append(entries, &Entry{
		Source: s, ID: s.TeamID(session.ID), Name: session.Team, Usage: session.Usage, Status: session.Status,
		Session: session, Held: heldWithoutMember(session, current),
	})
	for i := range session.Members {
		m := &session.Members[i]
		task := current[m.Task]
		entries = append(entries, &Entry{
			Presence: m.Presence, Source: s, ID: s.MemberID(session.ID, m.Name), Name: cmp.Or(m.DisplayName, m.Name), Model: m.Model,
			Usage: m.Usage, Status: cmp.Or(task.Status, Idle), Session: session, Member: m, Task: task, flawed: flawed[m.Name],
		})
	}
	return entries
}
