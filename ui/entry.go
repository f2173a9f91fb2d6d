package ui

import (
	"cmp"
	"strings"
	"time"

	"pimux/sessions"
	"pimux/sessions/api"
	"pimux/teams/graph"
)

// An entry is something that the sidebar lists: a pane, a guest, a team session, or one of its members.
type entry struct {
	sessions.Presence
	id, name, model string
	usage           sessions.Usage
	// status is a task's status, or "idle" or "exited".
	status string

	pane    *api.Pane // of the lead or of a command
	guest   *api.Pane
	session *sessions.View // of a team or a member
	member  *sessions.MemberView
	task    *sessions.TaskView // never nil for a member, and empty if it has none

	// held is a team's task that needs input and that no member stands for.
	held *sessions.TaskView
	// flawed is the last of a member's tasks that has stopped with a flaw.
	flawed *sessions.TaskView
	alert  alert
	// noticed means that the person has looked at the alert.
	noticed bool
}

func (e *entry) isLead() bool { return e.id == api.LeadPane }
func (e *entry) isTeam() bool { return e.session != nil && e.member == nil }
func (e *entry) isPi() bool   { return e.isLead() || e.member != nil }

// alive reports whether a program runs in the entry's pane.
func (e *entry) alive() bool {
	return e.pane != nil && e.pane.Exit == "" || e.member != nil && e.PID != 0
}

// retired reports whether the entry is a member that has worked and has no Pi now.
func (e *entry) retired() bool {
	return e.member != nil && !e.alive() && (len(e.task.Runs) > 0 || e.usage.Tokens > 0)
}

func (e *entry) working() bool { return e.member != nil && e.task.Status.Active() }

// unstarted reports whether the entry is a member whose task waits or is held.
func (e *entry) unstarted() bool {
	return e.member != nil && (e.task.Status == graph.Waiting || e.task.Progress.Pause == graph.PauseHold)
}

func (e *entry) transcript() string {
	switch {
	case e.member != nil:
		return e.session.Transcript(e.member.Name)
	case e.pane != nil:
		return e.pane.Transcript
	case e.guest != nil:
		return e.guest.Transcript
	}
	return ""
}

func (e *entry) sessionArgs() api.SessionArgs { return api.SessionArgs{Session: e.session.ID} }

func (e *entry) memberArgs() api.MemberArgs {
	return api.MemberArgs{SessionArgs: e.sessionArgs(), Member: e.member.Name}
}

// doing says in a few words what the entry does, waits for or failed of. It may be empty.
func (e *entry) doing(now time.Time) string {
	switch {
	case e.pane != nil:
		return cmp.Or(e.pane.Exit, e.need(), e.Activity)
	case e.guest != nil:
		return cmp.Or(e.guest.Exit, e.need(), e.Activity)
	case e.member == nil:
		return cmp.Or(e.session.Problem, e.need())
	case e.task.ID == "":
		return "has no task"
	case retryText(e.task, now) != "":
		return retryText(e.task, now) + ": " + e.task.Reason
	case e.task.Status == graph.Running && e.alert.key != "":
		return strings.TrimSuffix(e.alert.text+": "+e.Activity, ": ")
	case e.task.Status == graph.Running:
		return e.Activity
	case e.task.Status == graph.NeedsInput:
		return e.task.Reason
	case len(e.task.WaitsFor) > 0:
		return "waits for " + strings.Join(e.task.WaitsFor, ", ")
	case e.task.Status == graph.Waiting:
		return "waits for its turn"
	}
	return cmp.Or(flaw(e.task), e.task.Error)
}

func paneEntry(p *api.Pane) *entry {
	e := &entry{Presence: p.Presence, id: p.Pane, name: p.Name, model: p.Model, usage: p.Usage, status: "idle", pane: p}
	switch {
	case p.Exit != "":
		e.status = "exited"
	case p.Dialog != "":
		e.status = string(graph.NeedsInput)
	case p.Busy:
		e.status = string(graph.Running)
	}
	return e
}

func guestEntry(p *api.Pane) *entry {
	e := paneEntry(p)
	e.id, e.pane, e.guest = "guest:"+p.Name, nil, p
	return e
}

func teamID(session string) string           { return "team:" + session }
func memberID(session, member string) string { return "member:" + session + "/" + member }

// teamEntries returns a team's entry and then its members', with one pass over its tasks.
func teamEntries(s *sessions.View) []*entry {
	team := &entry{id: teamID(s.ID), name: s.Team, usage: s.Usage, status: string(s.Status), session: s}
	shown, flawed := map[string]*sessions.TaskView{}, map[string]*sessions.TaskView{}
	for i := range s.Members {
		shown[s.Members[i].Task] = &sessions.TaskView{}
	}
	for i := range s.Tasks {
		t := &s.Tasks[i]
		if shown[t.ID] != nil {
			shown[t.ID] = t
		}
		if !t.Status.Finished() && flaw(t) != "" {
			flawed[t.Member] = t
		}
	}
	team.held = heldAside(s, shown)
	entries := []*entry{team}
	for i := range s.Members {
		m := &s.Members[i]
		e := memberEntry(s, m, shown[m.Task])
		e.flawed, entries = flawed[m.Name], append(entries, e)
	}
	return entries
}

func memberEntry(s *sessions.View, m *sessions.MemberView, task *sessions.TaskView) *entry {
	return &entry{
		Presence: m.Presence, id: memberID(s.ID, m.Name), model: m.Model, name: cmp.Or(m.DisplayName, m.Name), usage: m.Usage,
		status: cmp.Or(string(task.Status), "idle"), session: s, member: m, task: task,
	}
}
