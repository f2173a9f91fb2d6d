package server

import (
	"fmt"
	"slices"
	"time"

	"pimux/sessions"
	"pimux/sessions/api"
	"pimux/teams/graph"
)

// This file holds what the server does about the reports of a member's bridge.

func (m *member) reported(r api.Report) (orders api.Orders, err error) {
	sess, now := m.sess, time.Now()
	sess.dirty = true
	sess.Received(m.name, r.Received)
	if r.Typed {
		sess.Heard(m.name)
	}
	was := sess.Usage()
	sess.Measure(m.name, r.Usage, r.Model)
	m.server.charge(sess, was)
	mayGoOn := true
	switch r.At {
	case api.AtReady:
		m.unusable = m.checkFit(r)
	case api.AtStart:
		if m.run == "" && m.given() { // a person has typed into the pane
			sess.Unpause(m.name, graph.PauseEscape, graph.PauseRounds, graph.PauseQuestion)
			m.run = m.currentRun()
		}
	case api.AtTurn:
		mayGoOn = m.onTask() && sess.Turn(m.name, r.Working, now)
	case api.AtSettled:
		if m.onTask() && !m.yielding && (!m.interrupting || !r.Ending.Aborted) {
			m.settled(r.Ending, now)
		}
		m.endRun()
	}
	if m.ready && m.unusable != "" && sess.Graph.Active(m.name) != nil {
		m.giveUp(r.SignedOut)
		m.stop()
	}
	m.server.advance(sess)

	t := sess.Graph.Active(m.name)
	if r.At != "" && r.Running && t != nil && t.Progress.Pause == graph.PauseBudget {
		m.yielding, mayGoOn = true, false
	}
	orders.Abort = !mayGoOn || m.mustAbort()
	m.aborted = m.aborted || orders.Abort
	var messages []sessions.Message
	if m.ready && !orders.Abort && (r.At == api.AtTurn || r.Idle && m.fits() && m.prepared == m.currentRun()) {
		messages = sess.Outbox(m.name, r.Idle, now)
	}
	if err := m.server.commit(sess); err != nil {
		return api.Orders{Abort: true}, err
	}
	if r.Idle {
		if m.run = ""; len(messages) > 0 {
			m.run = m.currentRun()
		}
	}
	if r.Idle && len(messages) > 0 || r.At == api.AtReady {
		orders.Prompt = m.systemPrompt()
	}
	orders.Messages, orders.Warm = deliveries(messages), t != nil && t.Status == graph.Running
	return orders, nil
}

// settled ends a run. What needs no slow work is decided in the same record.
func (m *member) settled(end sessions.Ending, now time.Time) {
	t := m.sess.Graph.Active(m.name)
	var feedback string
	if !end.Aborted && end.Error == "" {
		feedback = m.readPlan(t, end.Text)
	}
	if feedback != "" && t.Progress.Report == nil { // a reminder to finish would not say what is wrong
		_ = m.sess.Finish(m.name, graph.Report{Summary: "There is no valid plan yet."}) // the task is active, and the text is sound
	}
	m.sess.Settled(m.name, end, m.server.settings.Limits, now)
	if t.Progress.Closing && m.chore == nil {
		m.feedback = feedback
		m.examine(t)
	}
}

// typed decides about text that a person submits in the member's own pane. Outside a task it
// becomes a steer, so that it gets around no dependency and any work shows as a task.
func (m *member) typed(in api.Input) (api.InputVerdict, error) {
	sess := m.sess
	// Words that end a pause become a steer, since pimux then starts the run.
	given := m.given()
	m.server.attend(sess.Account)
	m.server.advance(sess)
	if given && m.report.Idle {
		held := slices.DeleteFunc(sess.Queue(m.name), func(m sessions.Message) bool { return m.Later || m.Kind == sessions.KindTask })
		return api.InputVerdict{Messages: quietly(deliveries(held))}, nil
	}
	if given {
		return api.InputVerdict{}, nil
	}
	if sess.Closed == sessions.Archived {
		return api.InputVerdict{}, fmt.Errorf("session %s is archived, so it can only be read", sess.ID)
	}
	_, note, err := sess.Steer(sessions.Steering{From: sessions.Person, To: m.name, Text: in.Text, Reusable: sess.reusable()}, time.Now())
	if err == nil {
		err = m.server.commit(sess)
	}
	return api.InputVerdict{Handled: true, Notice: note}, err
}
