package server

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strings"

	"pimux/panes"
	"pimux/sessions"
	"pimux/sessions/api"
	"pimux/sessions/pi"
	"pimux/teams/graph"
)

// recentSessions is how many of its ended sessions come back to the sidebar with a lead.
const recentSessions = 5

// The lead is the Pi that a person talks to.
type lead struct {
	agent
	server *Server
	args   []string
	// owner and file name its Pi session, from before the bridge has joined if pimux chose it.
	owner, file string
	exit        string
	// spoken counts what the person has said to it, and heard is that count when it last took a prompt in.
	spoken, heard int
	// carried holds the messages that tool results of this turn deliver.
	carried map[string]bool
	// hushed holds the messages that were queued when the person pressed Esc. They start no run.
	hushed    map[string]bool
	fleetKeys bool // as last ordered
	briefed   bool
	// inProject is false after /resume of another folder's session, whose trust is not this project's.
	inProject bool
}

// live reports whether there is a lead whose session is known.
func (l *lead) live() bool { return l != nil && l.alive && !l.ending && l.owner != "" }

// bequest is the arguments that members get from the lead. The answer to Pi's trust question is
// among them only if the user gave one: a project may gain something to trust after the lead started.
func (l *lead) bequest() []string {
	if l == nil {
		return nil
	}
	args := pi.Inherited(l.args)
	switch {
	case l.join.Session == "":
	case !l.join.Trusted:
		args = append(args, "--no-approve")
	case l.join.Asked && l.inProject:
		args = append(args, "--approve")
	}
	return args
}

func (s *Server) startLead(ctx context.Context, from caller, args api.LeadArgs) (pane api.Pane, err error) {
	with, err := s.prepare(ctx, from)
	if err != nil {
		return pane, err
	}
	err = s.do(func() (err error) {
		switch l := s.lead; {
		case l != nil && l.alive && len(args.Args) > 0:
			return errors.New("the lead is already running, so it cannot take Pi arguments: run `pimux` alone, or quit the lead first")
		case l != nil && l.alive:
		case pi.ChoosesSession(args.Args):
			err = s.launchLead(with, "", "", args.Args)
		case l != nil && l.owner != "" && (s.attached() || s.unfinished(l.owner)):
			err = s.launchLead(with, l.file, l.owner, append(pi.Lasting(l.args), args.Args...))
		default:
			file, owner := s.lastLead()
			err = s.launchLead(with, file, owner, args.Args)
		}
		if err == nil {
			pane = s.lead.view()
		}
		return err
	})
	return pane, err
}

func unfinished(v sessions.View) bool {
	return v.Closed == "" && (v.Status == graph.Running || v.Interrupted() || v.Unread > 0)
}

func (s *Server) unfinished(owner string) bool {
	return slices.ContainsFunc(s.views(sessions.Brief), func(v sessions.View) bool { return v.Owner == owner && unfinished(v) })
}

// lastLead returns the Pi session that last worked with a team, if it has unfinished ones.
func (s *Server) lastLead() (file, owner string) {
	views := slices.DeleteFunc(s.allViews(), func(v sessions.View) bool { return v.OwnerFile == "" })
	if len(views) == 0 {
		return "", ""
	}
	last := slices.MaxFunc(views, func(a, b sessions.View) int { return a.Updated.Compare(b.Updated) })
	if slices.ContainsFunc(views, func(v sessions.View) bool { return v.Owner == last.Owner && unfinished(v) }) {
		return last.OwnerFile, last.Owner
	}
	return "", ""
}

func (s *Server) allViews() []sessions.View {
	views, err := s.store.List(s.views(sessions.Brief))
	if err != nil {
		slog.Error("list sessions", "error", err)
	}
	return views
}

func (s *Server) launchLead(with launch, file, owner string, args []string) error {
	if _, err := os.Stat(file); err != nil {
		file = "" // Pi writes a session only once it has a message
	}
	l := &lead{server: s, args: args, owner: owner, file: file}
	l.id, l.role = api.LeadPane, l
	if err := s.spawn(&l.agent, with.pi.Lead(file, owner, args), with.env, s.project.Root, s.project.Mark(api.LeadPane)); err != nil {
		return err
	}
	s.lead = l
	return nil
}

func (l *lead) joined() (api.Setup, error) {
	s := l.server
	previous := l.owner
	l.owner, l.file, l.briefed = l.join.Session, l.join.File, false
	l.inProject = l.join.Dir == s.project.Root
	for _, sess := range slices.Clone(s.sessions) {
		if previous != l.owner && sess.Owner == previous && !sess.Running() && sess.quiet() && sess.journal != nil {
			s.release(sess)
		}
	}
	recent := 0
	for _, v := range s.allViews() {
		if v.Owner != l.owner || v.Closed != "" {
			continue
		}
		if recent++; recent <= recentSessions || unfinished(v) {
			if _, err := s.load(v.ID); err != nil {
				slog.Error("load", "error", err)
			}
		}
	}
	tools, err := api.Tools(api.LeadCommands())
	return api.Setup{Tools: tools, Commands: slashCommands()}, err
}

func (l *lead) owned() []*session {
	return slices.DeleteFunc(slices.Clone(l.server.sessions), func(sess *session) bool { return sess.Owner != l.owner })
}

// inbox is the lead's queued messages, from all its sessions.
func (l *lead) inbox() []sessions.Message {
	var inbox []sessions.Message
	for _, sess := range l.owned() {
		for _, m := range sess.Queue(sessions.Lead) {
			m.Quiet = m.Quiet || l.hushed[m.ID]
			inbox = append(inbox, m)
		}
	}
	slices.SortStableFunc(inbox, func(a, b sessions.Message) int { return a.Time.Compare(b.Time) })
	return inbox
}

// deliverable is the inbox without what Pi would only hold in memory: it writes no session until a
// model has answered, so a quiet message waits for the person's first prompt.
func (l *lead) deliverable() []sessions.Message {
	inbox := l.inbox()
	if !sessions.Wakes(inbox) && l.report.Usage.Tokens == 0 {
		return nil
	}
	return inbox
}

func (l *lead) reported(r api.Report) (api.Orders, error) {
	s := l.server
	for _, sess := range l.owned() {
		if len(r.Received) > 0 && sess.problem == "" {
			sess.Received(sessions.Lead, r.Received)
			sess.collected = sess.collected || !sess.Running()
			_ = s.commit(sess) // the session shows the problem, and the bridge knows what it has
		}
	}
	if r.Typed || r.At == api.AtSettled {
		l.heard = l.spoken
	}
	if r.At != "" {
		l.carried = map[string]bool{}
	}
	if r.At == api.AtSettled && r.Ending.Aborted {
		hushed := map[string]bool{}
		for _, m := range l.inbox() {
			hushed[m.ID] = true
		}
		l.hushed = hushed
	}
	l.fleetKeys = s.wantsFleetKeys()
	orders := api.Orders{FleetKeys: l.fleetKeys, Warm: true}
	if l.ready && (r.Idle || r.At == api.AtTurn) {
		orders.Messages = deliveries(l.deliverable())
	}
	if r.At == api.AtCompacted || !l.briefed {
		orders.Briefing, l.briefed = l.briefing(), true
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

func (s *Server) wantsFleetKeys() bool {
	return s.attached() && slices.ContainsFunc(s.sessions, func(sess *session) bool { return sess.Running() })
}

// pokeLead asks the lead for a report if the answer would have news for it.
func (s *Server) pokeLead() {
	if l := s.lead; l.live() && (l.fleetKeys != s.wantsFleetKeys() || l.report.Idle && len(l.deliverable()) > 0) {
		l.poke()
	}
}

func (l *lead) exited(exit panes.Exit) { l.exit = describeExit(exit) }

func (l *lead) view() api.Pane {
	p := api.Pane{
		Presence: l.presence(), Name: sessions.Lead, Exit: l.exit, Owner: l.owner, Model: l.report.Model,
		Usage: l.report.Usage, Transcript: l.file,
	}
	if l.alive {
		p.Dialog, p.SignedOut = l.report.Dialog, l.report.SignedOut
	}
	return p
}
