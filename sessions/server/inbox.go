package server

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"pimux/sessions"
	"pimux/sessions/api"
)

// This file holds what a lead or a guest is told, and when.

func (l *lead) owned() []*session {
	if l.server.leadOf(l.owner) != l { // another Pi has the same session open
		return nil
	}
	return slices.DeleteFunc(slices.Clone(l.server.sessions), func(sess *session) bool { return sess.Owner != l.owner })
}

// mail is what a session holds for this Pi: as its owner, and in person.
func (l *lead) mail(sess *session) []sessions.Message {
	if l.server.leadOf(l.owner) != l {
		return nil
	}
	queue := sess.Awaiting(l.owner)
	if sess.Owner == l.owner {
		queue = append(queue, slices.DeleteFunc(sess.Queue(sessions.Lead), func(m sessions.Message) bool { return m.Reader != "" })...)
	}
	return queue
}

// inbox is the queued messages for this Pi, from all sessions.
func (l *lead) inbox() []sessions.Message {
	var inbox []sessions.Message
	for _, sess := range l.server.mailboxes() {
		for _, m := range l.mail(sess) {
			m.Quiet = m.Quiet || l.hushed[m.ID]
			if sess.problem == "" && !l.has[m.ID] {
				inbox = append(inbox, m)
			}
		}
	}
	slices.SortStableFunc(inbox, func(a, b sessions.Message) int { return a.Time.Compare(b.Time) })
	return inbox
}

// deliverable is the inbox without what Pi would only hold in memory: it writes no session until a
// model has answered, so a quiet message waits for the person's first prompt. A paused lead gets nothing.
func (l *lead) deliverable() []sessions.Message {
	inbox := l.inbox()
	if !sessions.Wakes(inbox) && l.report.Usage.Tokens == 0 || l.pause() != "" {
		return nil
	}
	return inbox
}

// acknowledge marks what has entered the conversation. A receipt counts once the transcript is on
// disk, or if Pi saves none.
func (l *lead) acknowledge(ids []string) {
	for _, id := range ids {
		l.has[id] = true
	}
	if len(l.has) == 0 || l.file != "" && !exists(l.file) {
		return
	}
	received := slices.Sorted(maps.Keys(l.has))
	clear(l.has)
	for _, sess := range l.server.mailboxes() {
		for _, id := range received {
			if m := sess.Message(id); m != nil && (m.Reader == l.owner || m.To == sessions.Lead && sess.Owner == l.owner) {
				sess.Received(m.To, []string{id})
			}
		}
		sess.collected = sess.collected || sess.Owner == l.owner && !sess.Running()
		if sess.problem == "" {
			_ = l.server.commit(sess) // the session shows the problem, and the bridge knows what it has
		}
	}
}

func (l *lead) reported(r api.Report) (api.Orders, error) {
	if l.reports++; l.awaited {
		l.awaited = false
		l.server.touch()
	}
	l.acknowledge(r.Received)
	l.countSpending(r)
	paused := l.pause() != ""
	if r.Typed {
		l.sent = 0
	}
	if r.Typed || r.At == api.AtSettled {
		l.heard = l.spoken
	}
	if r.At != "" {
		l.carried = map[string]bool{}
	}
	// Neither Esc nor a run that cannot start is followed by another try at once.
	if r.At == api.AtSettled && (r.Ending.Aborted && !l.cutShort && !paused || r.Unstarted) {
		hushed := map[string]bool{}
		for _, m := range l.inbox() {
			hushed[m.ID] = true
		}
		l.hushed = hushed
	}
	l.fleetKeys, l.shown = l.wantsFleetKeys(), l.widget()
	orders := api.Orders{FleetKeys: l.fleetKeys, Widget: l.shown, Warm: !paused}
	// Even a reply without tools may be followed by another, if an extension has queued a prompt.
	if paused && (r.At == api.AtStart || r.At == api.AtTurn) {
		orders.Abort = true
		l.cutShort = l.cutShort || r.At == api.AtStart || r.Working
	}
	if l.guest() {
		orders.Held = l.server.claimsOf(&l.agent)
	}
	if l.ready && (r.Idle || r.At == api.AtTurn) {
		orders.Messages = deliveries(l.deliverable())
	}
	if r.At == api.AtCompacted || r.At == api.AtReady {
		orders.Briefing, orders.Prompt = l.briefing(), l.server.leadPrompt()
	}
	return orders, nil
}

func (l *lead) briefing() string {
	var b strings.Builder
	for _, sess := range l.owned() {
		fmt.Fprintf(&b, "\n- %s (team %s, %s): %s", sess.ID, sess.Team, sess.Graph.Status(), sessions.Clip(sess.Goal, 200))
	}
	if b.Len() == 0 {
		return ""
	}
	return "Your pimux team sessions at the time of this summary (team_status gives their state now):" + b.String()
}

// leadPrompt tells a lead when to hand work to a team.
func (s *Server) leadPrompt() string {
	const how = " A team costs more than working alone. Give it the goal, the acceptance criteria and true dependencies, and do not repeat its work."
	switch s.settings.Delegation {
	case "manual":
		return "Start a pimux team only when the user asks for one." + how
	case "assisted":
		return "Start a pimux team yourself when work has several independent parts or needs an independent review; do small tasks alone." + how
	case "aggressive":
		return "Hand all but trivial work to a pimux team without asking, and keep to coordinating and reporting." + how
	}
	return "When work has several independent parts or needs an independent review, suggest a pimux team, and start it once the user agrees or has asked." + how
}

func (l *lead) wantsFleetKeys() bool {
	return !l.guest() && l.server.attached() && len(l.server.sessions) > 0
}

// pokeLeads asks each lead for a report if the answer would have news for it.
func (s *Server) pokeLeads() {
	for _, l := range s.leads() {
		if l.fleetKeys != l.wantsFleetKeys() || l.report.Idle && len(l.deliverable()) > 0 || !slices.Equal(l.shown, l.widget()) {
			l.poke()
		}
	}
}
