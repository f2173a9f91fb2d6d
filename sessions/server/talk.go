package server

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"pimux/sessions"
	"pimux/sessions/api"
)

// lobby holds the session of the agents that are in no team, and makes it if there is none.
func (s *Server) lobby() (*session, error) {
	if s.outside != nil {
		return s.outside, nil
	}
	state, journal, err := s.store.OpenLobby(time.Now())
	if err != nil {
		return nil, fmt.Errorf("cannot keep messages outside a team: %w", err)
	}
	s.outside = &session{State: state, journal: journal}
	return s.outside, nil
}

// mailboxes returns the sessions that may hold messages for a lead or a guest.
func (s *Server) mailboxes() []*session {
	if s.outside == nil {
		return slices.Clone(s.sessions)
	}
	return append(slices.Clone(s.sessions), s.outside)
}

func (s *Server) noteOutside(kind sessions.EventKind, who, text string) {
	lobby, err := s.lobby()
	if err == nil {
		lobby.Note(kind, who, text)
		err = s.commit(lobby)
	}
	if err != nil {
		slog.Warn("feed", "error", err)
	}
}

func (s *Server) message(from caller, args api.MessageArgs) (receipt api.Receipt, err error) {
	sender, budget := sessions.Person, func() error { return nil }
	var home *session
	switch l := s.leadOf(from.owner); {
	case from.who == api.Member:
		m := from.tool.member
		sender, home, budget = m.name, m.sess, func() error { return m.sess.SpendMessage(m.name, s.settings.Limits) }
	case from.who == api.Agent && l == nil:
		return receipt, errors.New("this Pi has not joined pimux, so nobody could answer it; a member uses team_message, and `pimux pi install` lets a plain Pi join")
	case from.who == api.Agent:
		sender, budget = l.name, l.spendMessage
	}
	targets, err := s.address(from, home, args)
	if err == nil {
		err = budget()
	}
	for _, target := range targets {
		if err != nil {
			break
		}
		name := sender
		if from.who == api.Agent && target.sess.Owner == from.owner {
			name = sessions.Lead
		}
		var sent []sessions.Message
		if sent, receipt.Note, err = target.post(name, args.Message); err == nil {
			receipt.Messages, err = append(receipt.Messages, sent...), s.commit(target.sess)
		}
	}
	return receipt, err
}

// A target is a recipient, with the session whose journal holds the message.
type target struct {
	sess    *session
	to      string
	outside bool // not one of the session's own
}

func (t target) post(from, text string) ([]sessions.Message, string, error) {
	if t.outside {
		m, err := t.sess.Tell(from, t.to, text, time.Now())
		return []sessions.Message{m}, "", api.BadInput(err)
	}
	sent, note, err := t.sess.Chat(from, t.to, text, time.Now())
	return sent, note, api.BadInput(err)
}

// address finds who a message is for. home is the sender's session, if the sender is a member.
func (s *Server) address(from caller, home *session, args api.MessageArgs) (targets []target, err error) {
	to := strings.TrimPrefix(strings.TrimSpace(args.To), "@")
	if args.Session != "" {
		if home, err = s.findWritable(from, args.Session); err != nil {
			return nil, err
		}
	}
	everyone := strings.EqualFold(to, sessions.All)
	if home != nil {
		if _, err := home.FindMember(to); err != nil && s.guestNamed(to) != nil {
			return []target{{home, s.guestNamed(to).name, true}}, nil
		}
		return []target{{home, to, false}}, nil
	}
	var names []string
	for _, l := range s.leads() {
		if names = append(names, l.name); l.owner != from.owner && (everyone || strings.EqualFold(l.name, to)) {
			lobby, err := s.lobby()
			if err != nil {
				return nil, err
			}
			targets = append(targets, target{lobby, l.name, true})
		}
	}
	id, name, qualified := strings.Cut(to, "/")
	if !qualified {
		id, name = "", to
	}
	for _, sess := range s.sessions {
		if _, err := sess.FindMember(name); sess.Running() && strings.HasPrefix(sess.ID, id) && (everyone || err == nil) {
			targets = append(targets, target{sess, name, false})
		}
	}
	switch {
	case len(targets) == 0:
		return nil, api.Errorf(api.CodeInput, "there is nobody else named %q: no running team has such a member, and the Pis present are [%s]",
			to, strings.Join(names, ", "))
	case len(targets) > 1 && !everyone:
		return nil, api.Errorf(api.CodeInput, "several teams have a %s; write it as SESSION/%[1]s", to)
	}
	return targets, nil
}

// spendMessage bounds what a lead or a guest says between two prompts of its person.
func (l *lead) spendMessage() error {
	if limit := l.server.settings.Limits.Messages; l.sent >= limit {
		return fmt.Errorf("you have sent the %d messages that are allowed until the user speaks again", limit)
	}
	l.sent++
	return nil
}

func (s *Server) ask(from caller, args api.AskArgs) (api.Reply, error) {
	m := from.tool.member
	if err := m.sess.Ask(m.name, args.Question, time.Now()); err != nil {
		return api.Reply{}, err
	}
	m.yielding = true
	return api.Reply{Text: "Asked. Stop here: the answer comes as a message.", Last: true}, s.commit(m.sess)
}

func (s *Server) respond(ctx context.Context, from caller, args api.RespondArgs) (api.Receipt, error) {
	err := s.do(func() error {
		m, err := s.findMember(from, args.MemberArgs)
		if err == nil && !slices.Contains(m.sess.Asking(), m.name) {
			err = fmt.Errorf("%s is not waiting for an answer; `pimux steer` sends it guidance", m.name)
		}
		return err
	})
	if err != nil {
		return api.Receipt{}, err
	}
	return s.steer(ctx, from, api.SteerArgs{SessionArgs: args.SessionArgs, Member: args.Member, Message: args.Message})
}
