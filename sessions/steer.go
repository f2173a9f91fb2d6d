package sessions

import (
	"fmt"
	"strings"
	"time"

	"pimux/teams/graph"
)

// A Steering is guidance from a person or the lead.
type Steering struct {
	From, To, Text string
	Later          bool
	// Reusable says whether the session can take a follow-up task.
	Reusable error
}

// Steer queues guidance for a member, or for each if To is All. The note says when it will arrive,
// if not at once.
func (s *State) Steer(st Steering, now time.Time) (sent []Message, note string, err error) {
	m := Message{Kind: KindSteer, From: st.From, Text: st.Text, Later: st.Later}
	if strings.EqualFold(strings.TrimPrefix(st.To, "@"), All) {
		if err := s.checkMessage(m.Text, s.memberNames()...); err != nil {
			return nil, "", err
		}
		var asleep []string
		for _, member := range s.Members {
			m.To = member.Name
			if !s.rouse(m) {
				asleep = append(asleep, m.To)
			}
			sent = append(sent, s.post(m, now))
		}
		if len(asleep) > 0 {
			note = "held until they next work: " + strings.Join(asleep, ", ")
		}
		return sent, note, nil
	}
	member, err := s.FindMember(st.To)
	if err == nil {
		err = s.checkMessage(m.Text, member.Name)
	}
	if err != nil {
		return nil, "", err
	}
	m.To = member.Name
	switch t := s.Graph.Current(m.To); {
	case s.rouse(m):
	case t == nil:
		note = fmt.Sprintf("held until %s has a task", m.To)
	case t.Status.Active():
		note = fmt.Sprintf("held, because %s needs a person: %s", m.To, t.Reason)
	case t.Status == graph.Waiting:
		note = fmt.Sprintf("held until the task of %s starts", m.To)
	case t.Status.Stopped():
		note = fmt.Sprintf("held, because the task of %s is %s: resume or retry delivers it", m.To, t.Status)
	case st.Reusable != nil:
		return nil, "", fmt.Errorf("%s has finished, and %w", m.To, st.Reusable)
	case st.From != Person:
		note = fmt.Sprintf("%s has finished and gets this with its next task; team_continue gives it one", m.To)
	default:
		id := s.nextTaskID(m.To)
		if err := s.addFollowUp(id, m); err != nil {
			return nil, "", err
		}
		m.Later, note = false, fmt.Sprintf("%s had finished, so this starts the follow-up task %s", m.To, id)
	}
	return []Message{s.post(m, now)}, note, nil
}

// addFollowUp adds the task in which a member that had finished takes a person's message. It has the checks
// of any task, and no holds, since the person has asked for it.
func (s *State) addFollowUp(id string, m Message) error {
	tasks, members, err := s.expand([]graph.Task{{ID: id, Member: m.To, Text: followUpTask}}, nil)
	if err != nil {
		return err
	}
	for i := range tasks {
		tasks[i].Holds = nil
		if tasks[i].Check != "" {
			tasks[i].Text += "\n\nThe message, from the user, was:\n\n" + Clip(m.Text, MaxText/4)
		}
	}
	return s.insert(tasks, members)
}

// rouse reports whether a message will reach its member now. Only a person's words end a pause,
// except that the lead may answer a question.
func (s *State) rouse(m Message) bool {
	if m.From == Person {
		s.Unpause(m.To, graph.PauseEscape, graph.PauseRounds)
	}
	if m.From == Person || m.From == Lead {
		s.Unpause(m.To, graph.PauseQuestion)
	}
	t := s.Graph.Active(m.To)
	return t != nil && t.Status == graph.Running
}
