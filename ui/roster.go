package ui

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"pimux/sessions"
	"pimux/sessions/api"
	"pimux/teams/graph"
	"pimux/ui/cells"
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
	held  *sessions.TaskView
	alert alert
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

func memberEntry(s *sessions.View, m *sessions.MemberView) *entry {
	task := cmp.Or(s.Task(m.Task), &sessions.TaskView{})
	return &entry{
		Presence: m.Presence, id: memberID(s.ID, m.Name), model: m.Model, name: cmp.Or(m.DisplayName, m.Name), usage: m.Usage,
		status: cmp.Or(string(task.Status), "idle"), session: s, member: m, task: task,
	}
}

// A roster is the fleet as a list, with the person's selection, filter and folds.
type roster struct {
	// all starts with the lead. listed is what the filter and the folds leave of it.
	all, listed []*entry
	// selected is an entry's id, and before is the one selected before it.
	selected, before string
	filter           string
	folded           map[string]bool
	// noticed has the key of the alert that the person has last looked at, by entry.
	noticed map[string]string
}

func (r *roster) build(fleet *api.Fleet) {
	r.all = nil
	if len(fleet.Panes) == 0 || fleet.Panes[0].Pane != api.LeadPane {
		absent := &api.Pane{Presence: sessions.Presence{Pane: api.LeadPane}, Name: sessions.Lead, Exit: "is not running"}
		r.all = append(r.all, paneEntry(absent))
	}
	for i := range fleet.Panes {
		r.all = append(r.all, paneEntry(&fleet.Panes[i]))
	}
	for i := range fleet.Guests {
		r.all = append(r.all, guestEntry(&fleet.Guests[i]))
	}
	// The newest team is the one most likely to matter, so it sits under the lead.
	for i := range slices.Backward(fleet.Sessions) {
		s := &fleet.Sessions[i]
		r.all = append(r.all, &entry{id: teamID(s.ID), name: s.Team, usage: s.Usage, status: string(s.Status), session: s, held: heldAside(s)})
		for j := range s.Members {
			r.all = append(r.all, memberEntry(s, &s.Members[j]))
		}
	}
	for _, e := range r.all {
		e.alert = alertOf(e)
		e.noticed = r.noticed[e.id] == e.alert.key
	}
	r.list()
}

func (r *roster) list() {
	r.listed = nil
	var team *entry // until one of its members is listed
	for _, e := range r.all {
		switch {
		case r.filter == "":
			if e.member == nil || !r.folded[e.session.ID] {
				r.listed = append(r.listed, e)
			}
		case e.isTeam():
			team = e
		case e.matches(r.filter):
			if team != nil {
				r.listed, team = append(r.listed, team), nil
			}
			r.listed = append(r.listed, e)
		}
	}
}

func (e *entry) matches(filter string) bool {
	text := e.name + " " + e.status + " " + cells.Word(e.status)
	if e.member != nil {
		text += " " + e.member.Name + " " + e.member.Role + " " + e.task.ID + " " + e.session.Team + " " + e.session.ID
	}
	if e.guest != nil {
		text += " guest"
	}
	return hasWords(text, filter)
}

func hasWords(text, filter string) bool {
	text = strings.ToLower(text)
	return !slices.ContainsFunc(strings.Fields(strings.ToLower(filter)), func(word string) bool { return !strings.Contains(text, word) })
}

func (r *roster) find(id string) *entry {
	if i := slices.IndexFunc(r.all, func(e *entry) bool { return e.id == id }); i >= 0 {
		return r.all[i]
	}
	return nil
}

func (r *roster) lead() *entry    { return r.all[0] }
func (r *roster) current() *entry { return cmp.Or(r.find(r.selected), r.lead()) }

// reveal undoes the filter or fold that hides an entry.
func (r *roster) reveal(e *entry) {
	if slices.Contains(r.listed, e) {
		return
	}
	if r.filter = ""; e.member != nil {
		delete(r.folded, e.session.ID)
	}
	r.list()
}

// numbered returns the entries that have a pane, in the order of their numbers.
func (r *roster) numbered() []*entry {
	return append(r.all[:1:1], where(r.listed, func(e *entry) bool { return !e.isTeam() && !e.isLead() })...)
}

func where(entries []*entry, keep func(*entry) bool) []*entry {
	var kept []*entry
	for _, e := range entries {
		if keep(e) {
			kept = append(kept, e)
		}
	}
	return kept
}
