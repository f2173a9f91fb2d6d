package agent

import (
	"slices"
	"time"

	"pimux/sessions"
	"pimux/teams/graph"
)

// This file holds a task's wait for a process that an extension runs in the background. The extension
// starts the next run itself when the process ends.

// backgroundLimit bounds the wait, since the process may be a server that never ends.
const backgroundLimit = time.Hour

// startsWaiting takes the end of a run for a wait, if the member has stopped again after the reminder
// to finish, which offers it that.
func (m *Member) startsWaiting(t *graph.Task, e Reported) bool {
	plainStop := !e.Ending.Aborted && e.Ending.Error == "" && !e.Ending.Truncated && t.Progress.Report == nil
	if e.Background == "" || !plainStop || !t.Progress.Reminded || m.Session.OutOfReplies(t) {
		return false
	}
	m.Work.waiting = &e.Ending
	return true
}

// waitsForBackground reports whether the member is to be left alone. If its process ends and nothing wakes it, pimux does.
func (m *Member) waitsForBackground() bool {
	return m.Work.waiting != nil && m.Background != "" &&
		!slices.ContainsFunc(m.Session.Queue(m.Name), func(m sessions.Message) bool { return !m.Quiet })
}

// boundWait lets the run that began the wait end its task after all.
func (m *Member) boundWait(s *step) {
	m.Activity = "waits for " + m.Background
	if m.waited(s, "background", backgroundLimit) {
		ending := *m.Work.waiting
		m.Work.waiting = nil
		m.Session.Settled(m.Name, ending, s.Limits, s.Now)
	}
}

// adopt makes a run that pimux did not start part of the member's task. Only a person's word ends a
// pause, so an extension's run is adopted only while the task may go on anyway.
func (m *Member) adopt(s *step) {
	if m.prompted {
		m.Session.Unpause(m.Name, graph.PauseEscape, graph.PauseRounds, graph.PauseQuestion)
	}
	t := m.Session.Graph.Active(m.Name)
	if m.prompted || m.Session.Due(m.Name, s.Now) || t.Progress.Pause == graph.PauseDialog {
		m.run = m.ActiveRun()
	}
	if m.Work.waiting != nil { // what it does next deserves a reminder of its own
		m.Session.Graph.Edit(t.ID, func(t *graph.Task) { t.Progress.Reminded = false })
	}
}
