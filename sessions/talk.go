package sessions

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"pimux/teams/graph"
)

// This file holds the rules for messages between agents, and for a member's questions.

// User is what agents call the Person, unless a member has that name.
const User = "user"

// CheckBudget refuses a message from a member whose task has sent all that it may.
func (s *State) CheckBudget(member string, limits Limits) error {
	t := s.Graph.Active(member)
	if t == nil {
		return ErrNoTask
	}
	if t.Sent >= limits.Messages {
		return fmt.Errorf("you have sent the %d messages that one task may send; go on without, or put it in your handoff", limits.Messages)
	}
	return nil
}

// SpendMessage counts a message against the budget of a member's task.
func (s *State) SpendMessage(member string) {
	if t := s.Graph.Active(member); t != nil {
		s.Graph.Edit(t.ID, func(t *graph.Task) { t.Sent++ })
	}
}

// Repeats reports whether a message is the last one that a member's task sent, to the same recipients.
func (s *State) Repeats(member, to, text string) bool {
	t := s.Graph.Active(member)
	lacking, err := s.recipients(member, to)
	if t == nil || err != nil {
		return false
	}
	for _, m := range slices.Backward(s.messages) {
		own := m.Kind == KindChat && m.From == member
		if m.ID == t.Progress.Prompt || own && m.Text != text {
			break
		}
		lacking = slices.DeleteFunc(lacking, func(name string) bool { return own && name == m.To })
	}
	return len(lacking) == 0
}

// Chat queues a message for a member, for each other member with an open task if to is All, or for
// the lead or the person. It never reopens work. The note says if it will not arrive now.
func (s *State) Chat(from, to, text string, now time.Time) (sent []Message, note string, err error) {
	recipients, err := s.recipients(from, to)
	if err == nil {
		err = s.checkMessage(text, recipients...)
	}
	if err != nil {
		return nil, "", err
	}
	for _, to := range recipients {
		m := Message{Kind: KindChat, From: from, To: to, Text: text}
		switch {
		case to == Person:
			note = "It is in the user's feed. Do not wait for an answer."
		case to == Lead:
			// A lead that did not ask for the work is not woken by its members.
			m.Quiet = !s.Wake && s.Member(from) != nil
			if m.Quiet {
				note = "The lead gets this when the user next talks to it. Do not wait for an answer."
			}
		case !s.rouse(m) && len(recipients) == 1:
			note = fmt.Sprintf("%s is not working now and gets this when it next does. Do not wait for an answer.", to)
		}
		m = s.post(m, now)
		if to == Person { // who has no transcript, and reads the feed
			s.Received(Person, []string{m.ID})
		}
		sent = append(sent, *s.Message(m.ID))
	}
	return sent, note, nil
}

func (s *State) recipients(from, to string) ([]string, error) {
	to = strings.TrimPrefix(strings.TrimSpace(to), "@")
	member, err := s.FindMember(to)
	switch lower := strings.ToLower(to); {
	case lower == Lead:
		return []string{Lead}, nil
	case lower == Person || lower == User && err != nil:
		return []string{Person}, nil
	case lower == All:
		open := slices.DeleteFunc(s.memberNames(), func(name string) bool {
			t := s.Graph.Current(name)
			return name == from || t == nil || !t.Status.Open()
		})
		if len(open) == 0 {
			return nil, errors.New("no other member has an open task")
		}
		return open, nil
	case err != nil:
		return nil, err
	case member.Name == from:
		return nil, fmt.Errorf("you are %s", from)
	}
	return []string{member.Name}, nil
}

// Tell queues a message for a Pi that is no member of the session. It is for that Pi's present
// session, reader, and never for another that has the same name later.
func (s *State) Tell(from, to, reader, text string, now time.Time) (Message, error) {
	if err := s.checkMessage(text, to); err != nil {
		return Message{}, err
	}
	return s.post(Message{Kind: KindChat, From: from, To: to, Reader: reader, Text: text}, now), nil
}

// Awaiting returns the messages queued for a Pi session by Tell, oldest first for each name it had.
func (s *State) Awaiting(reader string) (queue []Message) {
	for _, messages := range s.queues {
		for _, m := range messages {
			if m.Reader != "" && m.Reader == reader {
				queue = append(queue, *m)
			}
		}
	}
	return queue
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
	if s.asked(t) >= maxQuestions {
		return fmt.Errorf(`you have asked %d questions without a word from the user; decide for yourself, or finish with status "blocked"`, maxQuestions)
	}
	s.Heard(member)
	s.Pause(member, graph.PauseQuestion, "asks: "+Clip(question, shownQuestion))
	s.post(Message{Kind: KindQuestion, From: member, To: Lead, Text: question, Quiet: !s.Wake}, now)
	return nil
}

// maxQuestions keeps a member and the lead from asking and answering forever.
const maxQuestions = 12

// asked counts a task's questions since a person last wrote to its member.
func (s *State) asked(t *graph.Task) (n int) {
	for _, m := range slices.Backward(s.messages) {
		if m.ID == t.Progress.Prompt || m.From == Person && m.To == t.Member {
			break
		}
		if m.Kind == KindQuestion && m.From == t.Member {
			n++
		}
	}
	return n
}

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
