package server

import (
	"cmp"
	"maps"
	"slices"

	"pimux/sessions"
	"pimux/sessions/agent"
	"pimux/sessions/api"
	"pimux/sessions/view"
)

// shownReservations bounds those that an agent's presence lists.
const shownReservations = 8

// View describes a held session, with what its agents are doing.
func (tx *Tx) View(sess *Session, detail view.Detail) view.Session {
	v := view.Of(sess.State, detail)
	v.Problem, v.Dir = sess.Problem, sess.Dir()
	for i := range v.Members {
		m := &v.Members[i]
		unseen := m.Unseen
		m.Presence = tx.Presence(sess.Agent(m.Name))
		m.Unseen = m.Unseen || unseen
	}
	return v
}

// Views describes every held session.
func (tx *Tx) Views(detail view.Detail) []view.Session {
	views := make([]view.Session, len(tx.fleet.sessions))
	for i, sess := range tx.fleet.sessions {
		views[i] = tx.View(sess, detail)
	}
	return views
}

// Presence describes what an agent is doing.
func (tx *Tx) Presence(a *agent.Agent) view.Presence {
	p := view.Presence{Context: a.Context, Branch: a.Branch, Unseen: a.Unseen, Activity: a.Job}
	if a.HasPane {
		p.Pane = a.ID
	}
	if !a.Phase.Up() {
		return p
	}
	p.PID, p.Busy, p.Silent, p.LastActive = a.PID, a.Running, a.Silent, a.LastActive
	p.Activity = cmp.Or(a.Job, a.Activity)
	held := tx.fleet.reservations.Of(a)
	for _, r := range held[:min(len(held), shownReservations)] {
		p.Reserved = append(p.Reserved, r.Text)
	}
	return p
}

// Pane describes the lead or a guest.
func (tx *Tx) Pane(l *agent.Lead) api.Pane {
	p := api.Pane{
		Presence: tx.Presence(l.Agent), Name: l.Name, Exit: l.Exit, Owner: l.Owner, Model: l.Model,
		Usage: l.Usage.Plus(l.Shell), Transcript: l.File,
	}
	if l.Phase.Alive() {
		p.Dialog, p.SignedOut = cmp.Or(l.Dialog, l.Paused), l.SignedOut
	}
	return p
}

// Version rises with every change to the Fleet.
func (tx *Tx) Version() uint64 { return tx.fleet.version }

// Fleet is everything that the sidebar shows.
func (tx *Tx) Fleet() api.Fleet {
	f := tx.fleet
	fleet := api.Fleet{Version: f.version, Panes: []api.Pane{}, Guests: []api.Pane{}, Sessions: tx.Views(view.Live), Cue: f.cue}
	for _, l := range f.leads {
		if l.Guest() {
			fleet.Guests = append(fleet.Guests, tx.Pane(l))
		} else if l.HasPane {
			fleet.Panes = append(fleet.Panes, tx.Pane(l))
		}
		if l.Paused != "" {
			fleet.Needs = append(fleet.Needs, api.Need{Who: l.Name, Reason: l.Paused})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(f.services)) {
		fleet.Panes = append(fleet.Panes, f.services[name].Panes...)
		fleet.Needs = append(fleet.Needs, f.services[name].Needs...)
	}
	return fleet
}

// withReports puts the session's report, as it is now, into each message that tells of a session's end.
func (tx *Tx) withReports(messages []sessions.Message) []sessions.Message {
	messages = slices.Clone(messages)
	for i, m := range messages {
		if m.Kind != sessions.KindResult {
			continue
		}
		for _, sess := range tx.fleet.sessions {
			if sess.Result == m.ID {
				v := tx.View(sess, view.Full)
				messages[i].Text = v.Notice()
			}
		}
	}
	return messages
}
