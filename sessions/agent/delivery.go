package agent

import (
	"iter"
	"slices"

	"pimux/sessions"
)

// A message reaches every agent the same way. It stays queued in its session until the bridge has
// found its id in the transcript, and that transcript is on disk. Until then it may be handed over
// any number of times, because the bridge leaves out what the transcript already holds.

// An opening is a point at which messages can enter a conversation.
type opening int

const (
	whileIdle    opening = iota // they may start a run
	betweenTurns                // they join the run
	beforePrompt                // they go ahead of what a person has typed
	inToolResult                // they are part of the answer to a tool
)

// A mailbox is a policy's side of delivery.
type mailbox interface {
	// sessions are those that may hold messages for the agent.
	sessions(*World) iter.Seq[*Session]
	// queue returns the messages that a session holds for the agent.
	queue(*World, *Session) []sessions.Message
	// addressed reports whether a message, in any state, is for the agent.
	addressed(*Session, *sessions.Message) bool
	// due returns the messages that are to enter the conversation at an opening.
	due(*step, opening) []sessions.Message
}

// receipts are the ids of the messages in an agent's conversation.
type receipts struct {
	arrived map[string]bool
	// unsaved are those among them that Pi has only in memory. It writes no transcript until a model has answered.
	unsaved []string
}

func (a *Agent) takeReceipts(s *step, e Reported) {
	if a.arrived == nil {
		a.arrived = map[string]bool{}
	}
	for _, id := range e.Received {
		a.arrived[id] = true
	}
	a.unsaved = append(a.unsaved, e.Received...)
	if !e.Saved || len(a.unsaved) == 0 {
		return
	}
	for sess := range a.policy.sessions(s.World) {
		for _, id := range a.unsaved {
			if m := sess.Message(id); m != nil && a.policy.addressed(sess, m) {
				sess.received(m.To, id)
			}
		}
	}
	a.unsaved = nil
}

// recordReceipts catches up on sessions that were not open, or could not be saved, when a receipt came.
func (a *Agent) recordReceipts(s *step) {
	if len(a.arrived) == 0 || len(a.unsaved) > 0 {
		return
	}
	for sess := range a.policy.sessions(s.World) {
		for _, m := range a.policy.queue(s.World, sess) {
			if a.arrived[m.ID] {
				sess.received(m.To, m.ID)
			}
		}
	}
}

// Inbox returns the messages that have yet to enter the agent's conversation, oldest first.
func (a *Agent) Inbox(w *World) []sessions.Message {
	var inbox []sessions.Message
	for sess := range a.policy.sessions(w) {
		if sess.Problem == "" { // else its receipts could not be saved
			inbox = append(inbox, a.policy.queue(w, sess)...)
		}
	}
	inbox = slices.DeleteFunc(inbox, func(m sessions.Message) bool { return a.arrived[m.ID] })
	slices.SortStableFunc(inbox, func(a, b sessions.Message) int { return a.Time.Compare(b.Time) })
	return inbox
}

func (a *Agent) deliver(s *step, at opening) {
	messages := a.policy.due(s, at)
	if len(messages) == 0 {
		return
	}
	if at == whileIdle && sessions.Wakes(messages) {
		a.Phase = Running
	}
	s.emit(Deliver{Messages: messages})
}

// AwaitsTranscript reports whether the agent has receipts that count only once its transcript is on disk.
func (a *Agent) AwaitsTranscript() bool { return len(a.unsaved) > 0 }
