package server

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"pimux/sessions"
	"pimux/sessions/api"
)

// A speaker is who sends a message: a member, a lead or a guest, or with neither a person.
type speaker struct {
	member *member
	lead   *lead
}

// nameIn is how a session knows the speaker, which is also how its members can answer.
func (sp speaker) nameIn(sess *session) string {
	switch {
	case sp.member != nil && sp.member.sess == sess:
		return sp.member.name
	case sp.member != nil:
		return sp.member.id
	case sp.lead != nil:
		return sp.lead.nameIn(sess)
	}
	return sessions.Person
}

// otherLead is what the members of a guest's team call the Pi in the lead's pane.
const otherLead = "pimux-lead"

func (l *lead) nameIn(sess *session) string {
	switch {
	case sess.Owner == l.owner:
		return sessions.Lead
	case !l.guest() && sess != l.server.outside:
		return otherLead
	}
	return l.name
}

func (sp speaker) checkBudget(limits sessions.Limits) error {
	switch {
	case sp.member != nil:
		return sp.member.sess.CheckBudget(sp.member.name, limits)
	case sp.lead != nil && limits.Messages == 0:
		return errors.New("the user has switched messages between agents off")
	case sp.lead != nil && sp.lead.sent >= limits.Messages:
		return fmt.Errorf("you have sent the %d messages that are allowed until the user speaks again", limits.Messages)
	}
	return nil
}

func (sp speaker) spend() {
	if sp.member != nil {
		sp.member.sess.SpendMessage(sp.member.name)
		sp.member.sess.dirty = true
	} else if sp.lead != nil {
		sp.lead.sent++
	}
}

func (s *Server) message(from caller, args api.MessageArgs) (receipt api.Receipt, err error) {
	var sp speaker
	if from.who == api.Member {
		// A Pi that was killed between a message and its tool's answer cannot know that it was sent.
		sp.member = from.tool.member
		first := !sp.member.spoke
		if sp.member.spoke = true; first && sp.member.sess.Repeats(sp.member.name, args.To, args.Message) {
			return receipt, errors.New("you sent this message before you were stopped, so it is not sent again; go on")
		}
	} else if sp.lead = s.leadOf(from.owner); from.who == api.Agent && sp.lead == nil {
		return receipt, errors.New("this Pi has not joined pimux, so nobody could answer it; a member uses team_message, and `pimux pi install` lets a plain Pi join")
	}
	if err := sp.checkBudget(s.settings.Limits); err != nil {
		return receipt, err
	}
	targets, err := s.address(from, sp, args)
	if err != nil {
		return receipt, err
	}
	for i, target := range targets {
		sent, note, err := target.post(sp.nameIn(target.sess), args.Message)
		if err != nil {
			return receipt, api.BadInput(err)
		}
		if i == 0 {
			sp.spend()
		}
		s.attendTarget(target, from)
		if err := s.commit(target.sess); err != nil {
			return receipt, err
		}
		receipt.Messages, receipt.Note = append(receipt.Messages, sent...), note
	}
	return receipt, nil
}

// A target is a recipient, with the session whose journal holds the message.
type target struct {
	sess *session
	to   string
	// outsider is set if the recipient is not one of the session's own.
	outsider *lead
}

func (t target) post(from, text string) ([]sessions.Message, string, error) {
	if t.outsider == nil {
		return t.sess.Chat(from, t.to, text, time.Now())
	}
	m, err := t.sess.Tell(from, t.outsider.nameIn(t.sess), t.outsider.owner, text, time.Now())
	return []sessions.Message{m}, "", err
}

// address finds who a message is for.
func (s *Server) address(from caller, sp speaker, args api.MessageArgs) ([]target, error) {
	to := strings.TrimPrefix(strings.TrimSpace(args.To), "@")
	var home *session
	var err error
	if id, name, qualified := strings.Cut(to, "/"); args.Session != "" {
		home, err = s.findWritable(from, args.Session)
	} else if qualified {
		home, err = s.runningSession(id)
		to = name
	} else if sp.member != nil {
		home = sp.member.sess
	} else if sp.lead != nil && (strings.EqualFold(to, sessions.Person) || strings.EqualFold(to, sessions.User)) {
		home, err = s.lobby()
	}
	switch {
	case err != nil:
		return nil, err
	case home == nil:
		return s.addressAnywhere(sp, to)
	}
	if _, err := home.FindMember(to); err != nil {
		for _, l := range s.leads() {
			if l != sp.lead && (l.guest() && strings.EqualFold(to, l.name) || !l.guest() && strings.EqualFold(to, otherLead)) {
				return []target{{home, to, l}}, nil
			}
		}
	}
	if strings.EqualFold(to, sessions.Lead) && sp.nameIn(home) == sessions.Lead {
		return nil, api.Errorf(api.CodeInput, "you are the lead of session %s", home.ID)
	}
	return []target{{home, to, nil}}, nil
}

// runningSession finds a session to write to. Whoever works in the project may, since they share its files.
func (s *Server) runningSession(prefix string) (*session, error) {
	id, err := s.resolve(prefix)
	if err != nil {
		return nil, err
	}
	if sess := s.held(id); sess != nil && sess.Running() {
		return sess, nil
	}
	return nil, fmt.Errorf("session %s is not running", id)
}

// addressAnywhere looks among the Pis that people talk to, and in the running sessions.
func (s *Server) addressAnywhere(sp speaker, to string) (targets []target, err error) {
	everyone := strings.EqualFold(to, sessions.All)
	var present, found []string
	for _, l := range s.leads() {
		if l == sp.lead {
			continue
		}
		if present = append(present, l.name); everyone || strings.EqualFold(l.name, to) {
			lobby, err := s.lobby()
			if err != nil {
				return nil, err
			}
			targets, found = append(targets, target{lobby, to, l}), append(found, l.name)
		}
	}
	for _, sess := range s.sessions {
		if !sess.Running() {
			continue
		}
		for _, m := range sess.Members {
			present = append(present, m.Name)
		}
		if _, err := sess.FindMember(to); everyone || err == nil {
			targets, found = append(targets, target{sess, to, nil}), append(found, sess.ID+"/"+to)
		}
	}
	switch {
	case len(present) == 0:
		return nil, api.Errorf(api.CodeInput, "there is no %q: no other agent is running", to)
	case len(targets) == 0:
		return nil, api.Errorf(api.CodeInput, "there is no %q among the agents here: %s", to, sessions.Clip(strings.Join(present, ", "), 500))
	case len(targets) > 1 && !everyone:
		return nil, api.Errorf(api.CodeInput, "%q could be %s", to, strings.Join(found, " or "))
	}
	return targets, nil
}
