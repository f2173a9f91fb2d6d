package sessions

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"pimux/teams/graph"
)

// This file holds the rules for messages between agents, and for a member's questions.

// SpendMessage counts a message against the budget of a member's task.
func (s *State) SpendMessage(member string, limits Limits) error {
	t := s.Graph.Active(member)
	if t == nil {
		return ErrNoTask
	}
	if t.Sent >= limits.Messages {
		return fmt.Errorf("you have sent the %d messages that one task may send; go on without, or put it in your handoff", limits.Messages)
	}
	s.Graph.Edit(t.ID, func(t *graph.Task) { t.Sent++ })
	return nil
}

// Chat queues a message for a member, for each other member with an open task if to is All, or for
// the lead. It never reopens work. The note says if it will not arrive now.
func (s *State) Chat(from, to, text string, now time.Time) (sent []Message, note string, err error) {
	if err := checkText("the message", text); err != nil {
		return nil, "", err
	}
	m := Message{Kind: KindChat, From: from, Text: text}
	switch to = strings.TrimPrefix(strings.TrimSpace(to), "@"); strings.ToLower(to) {
	case Lead:
		// A lead that did not ask for the work is not woken by its members.
		m.To, m.Quiet = Lead, !s.Wake && s.Member(from) != nil
		return []Message{s.post(m, now)}, "", nil
	case All:
		for _, member := range s.Members {
			if t := s.Graph.Current(member.Name); member.Name != from && t != nil && t.Status.Open() {
				m.To = member.Name
				sent = append(sent, s.post(m, now))
			}
		}
		if len(sent) == 0 {
			return nil, "", errors.New("no other member has an open task")
		}
		return sent, "", nil
	}
	member, err := s.FindMember(to)
	if err != nil {
		return nil, "", err
	}
	if m.To = member.Name; m.To == from {
		return nil, "", fmt.Errorf("you are %s", from)
	}
	if !s.rouse(m) {
		note = fmt.Sprintf("%s is not working now and gets this when it next does. Do not wait for an answer.", m.To)
	}
	return []Message{s.post(m, now)}, note, nil
}

// Tell queues a message for an agent outside the session, by its name.
func (s *State) Tell(from, to, text string, now time.Time) (Message, error) {
	if err := checkText("the message", text); err != nil {
		return Message{}, err
	}
	return s.post(Message{Kind: KindChat, From: from, To: to, Text: text}, now), nil
}

// Ask makes a member's task wait for an answer, and puts the question to the lead too.
func (s *State) Ask(member, question string, now time.Time) error {
	t := s.Graph.Active(member)
	if t == nil || t.Status != graph.Running {
		return ErrNoTask
	}
	if err := checkText("the question", question); err != nil {
		return err
	}
	s.Heard(member)
	s.Pause(member, graph.PauseQuestion, "asks: "+question)
	s.Graph.Edit(t.ID, func(t *graph.Task) { t.Sent++ })
	// Past a few, questions are for the person alone, so a member and the lead cannot talk forever.
	s.post(Message{Kind: KindQuestion, From: member, To: Lead, Text: question, Quiet: !s.Wake || t.Sent > maxLeadQuestions}, now)
	return nil
}

const maxLeadQuestions = 12

// Asking returns the members that wait for an answer.
func (s *State) Asking() []string {
	var members []string
	for _, m := range s.Members {
		if t := s.Graph.Active(m.Name); t != nil && t.Progress.Pause == graph.PauseQuestion {
			members = append(members, m.Name)
		}
	}
	return members
}

// dropQuestion keeps the lead from answering what no longer waits for it.
func (s *State) dropQuestion(member string) {
	s.withdraw(Lead, "it no longer needed an answer", func(m Message) bool { return m.Kind == KindQuestion && m.From == member })
}
