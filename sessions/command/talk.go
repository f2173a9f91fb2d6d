package command

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"pimux/sessions"
	"pimux/sessions/agent"
	"pimux/sessions/api"
	"pimux/sessions/server"
)

// talk takes messages between agents.
type talk struct {
	loop     *server.Loop
	sessions *server.Registry
}

func (h *talk) route(r *server.Routes) { r.Handle(api.Message, h.message) }

func (h *talk) message(_ context.Context, from server.Caller, args api.MessageArgs) (receipt api.Receipt, err error) {
	to := strings.TrimPrefix(strings.TrimSpace(args.To), "@")
	send := func(tx *server.Tx, home *server.Session) error {
		sender, err := senderOf(tx, from, args)
		if err != nil {
			return err
		}
		targets, err := sender.address(tx, home, to)
		if err != nil {
			return err
		}
		receipt, err = sender.send(tx, from, targets, args.Message)
		return err
	}
	prefix, name, qualified := strings.Cut(to, "/")
	switch {
	case args.Session != "":
		_, err = h.sessions.Change(from, args.Session, send)
	case qualified:
		to = name
		err = h.inRunning(prefix, send)
	default:
		err = h.loop.Update(func(tx *server.Tx) error { return send(tx, nil) })
	}
	return receipt, err
}

// inRunning changes a session that is running. Whoever works in the project may write to it, since they share its files.
func (h *talk) inRunning(prefix string, apply change) error {
	id, err := h.sessions.Resolve(prefix)
	if err != nil {
		return err
	}
	return h.loop.Update(func(tx *server.Tx) error {
		if sess := tx.Session(id); sess != nil && sess.Running() {
			return apply(tx, sess)
		}
		return fmt.Errorf("session %s is not running", id)
	})
}

// A sender is a member, a lead or a guest, or with neither a person.
type sender struct {
	member *agent.Member
	lead   *agent.Lead
}

// senderOf refuses a caller that may not send this message.
func senderOf(tx *server.Tx, from server.Caller, args api.MessageArgs) (sender, error) {
	limits := tx.Settings().Limits
	if from.Who == api.Member {
		m := from.Tool.Agent.Member()
		// A Pi that was killed between a message and its tool's answer cannot know that it was sent.
		repeat := !m.Messaged && m.Session.Repeats(m.Name, args.To, args.Message)
		m.Messaged = true
		if repeat {
			return sender{}, errors.New("you sent this message before you were stopped, so it is not sent again; go on")
		}
		return sender{member: m}, m.Session.CheckBudget(m.Name, limits)
	}
	l := tx.LeadOf(from.Owner)
	switch {
	case l == nil && from.Who == api.Agent:
		return sender{}, errors.New("this Pi has not joined pimux, so nobody could answer it; a member uses team_message, and `pimux pi install` lets a plain Pi join")
	case l != nil && limits.Messages == 0:
		return sender{}, errors.New("the user has switched messages between agents off")
	case l != nil && l.Sent >= limits.Messages:
		return sender{}, fmt.Errorf("you have sent the %d messages that are allowed until the user speaks again", limits.Messages)
	}
	return sender{lead: l}, nil
}

func (s sender) nameIn(sess *server.Session) string {
	switch {
	case s.member != nil:
		return s.member.NameIn(sess.Session)
	case s.lead != nil:
		return s.lead.NameIn(sess.Session)
	}
	return sessions.Person
}

func (s sender) send(tx *server.Tx, from server.Caller, targets []target, text string) (receipt api.Receipt, err error) {
	for i, t := range targets {
		sent, note, err := t.post(tx, s.nameIn(t.sess), text)
		if err != nil {
			return receipt, api.BadInput(err)
		}
		if i == 0 && s.member != nil {
			s.member.Session.SpendMessage(s.member.Name)
		} else if i == 0 && s.lead != nil {
			s.lead.Sent++
		}
		attend(tx, from, t.sess.Account)
		if t.outsider != nil {
			attend(tx, from, t.outsider.Account())
		}
		receipt.Messages, receipt.Note = append(receipt.Messages, sent...), note
	}
	return receipt, nil
}

// A target is a recipient, with the session whose journal holds the message.
type target struct {
	sess *server.Session
	to   string
	// outsider is set if the recipient is not one of the session's own.
	outsider *agent.Lead
}

func (t target) post(tx *server.Tx, from, text string) ([]sessions.Message, string, error) {
	if t.outsider == nil {
		return t.sess.Chat(from, t.to, text, tx.Now)
	}
	m, err := t.sess.Tell(from, t.outsider.NameIn(t.sess.Session), t.outsider.Owner, text, tx.Now)
	return []sessions.Message{m}, "", err
}

// address finds who a message is for. home is the session that the sender has named, if any.
func (s sender) address(tx *server.Tx, home *server.Session, to string) (_ []target, err error) {
	switch {
	case home != nil:
	case s.member != nil:
		home = tx.SessionOf(s.member.Agent)
	case s.lead != nil && (strings.EqualFold(to, sessions.Person) || strings.EqualFold(to, sessions.User)):
		if home, err = tx.Outside(); err != nil {
			return nil, err
		}
	default:
		return s.addressAnywhere(tx, to)
	}
	if _, err := home.FindMember(to); err != nil {
		for _, l := range tx.Leads() {
			if l != s.lead && (l.Guest() && strings.EqualFold(to, l.Name) || !l.Guest() && strings.EqualFold(to, agent.OtherLead)) {
				return []target{{home, to, l}}, nil
			}
		}
	}
	if strings.EqualFold(to, sessions.Lead) && s.nameIn(home) == sessions.Lead {
		return nil, api.Errorf(api.CodeInput, "you are the lead of session %s", home.ID)
	}
	return []target{{home, to, nil}}, nil
}

// addressAnywhere looks among the Pis that people talk to, and in the running sessions.
func (s sender) addressAnywhere(tx *server.Tx, to string) (targets []target, err error) {
	everyone := strings.EqualFold(to, sessions.All)
	var present, found []string
	for _, l := range tx.Leads() {
		if l == s.lead {
			continue
		}
		present = append(present, l.Name)
		if everyone || strings.EqualFold(l.Name, to) {
			outside, err := tx.Outside()
			if err != nil {
				return nil, err
			}
			targets, found = append(targets, target{outside, to, l}), append(found, l.Name)
		}
	}
	for _, sess := range tx.Sessions() {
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
