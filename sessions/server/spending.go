package server

import (
	"cmp"
	"log/slog"
	"maps"
	"time"

	"pimux/sessions"
	"pimux/sessions/api"
)

// This file connects what Pis spend, and what people say, to sessions.Unattended.

// openAccounts takes up what an earlier server has counted. The accounts then live in memory, so
// they bound the spending even while the lobby cannot be written.
func (s *Server) openAccounts() {
	s.unattended = sessions.Unattended{}
	if s.outside != nil {
		maps.Copy(s.unattended, s.outside.Spending().Unattended)
	}
}

// account outlasts /new and /reload, and for the lead's pane also its Pi.
func (l *lead) account() string {
	if l.guest() {
		return cmp.Or(l.join.Process, l.name)
	}
	return sessions.Lead
}

// accountOf returns the account of an agent that calls, through its tools or from its shell.
func (s *Server) accountOf(from caller) string {
	if from.tool != nil && from.tool.lead != nil {
		return from.tool.lead.account()
	}
	parent := getenv(from.Env, api.EnvParent)
	switch role := s.roleOf(parent).(type) {
	case *lead:
		return role.account()
	case *member:
		return role.sess.Account
	}
	return cmp.Or(parent, from.owner)
}

// roleOf returns the lead or the member whose Pi has named itself so, or nil.
func (s *Server) roleOf(process string) role {
	if process == "" {
		return nil
	}
	for _, l := range s.leads() {
		if l.join.Process == process {
			return l
		}
	}
	for _, sess := range s.sessions {
		for _, m := range sess.members {
			if m.join.Process == process {
				return m
			}
		}
	}
	return nil
}

// pauseOf says why an account's lead and sessions may not spend, or returns "".
func (s *Server) pauseOf(account string) string {
	return s.unattended.Pause(account, s.settings.Unattended)
}

// saveAccount makes an account's new sum durable, with any charges of its lead.
func (s *Server) saveAccount(account string, charges []sessions.Charge) {
	lobby, err := s.lobby()
	if err == nil {
		lobby.RecordSpending(sessions.Spending{Charges: charges, Unattended: sessions.Unattended{account: s.unattended[account]}})
		err = s.commit(lobby)
	}
	if err != nil {
		slog.Error("spending is counted only until this server stops", "error", err)
	}
	for _, sess := range s.sessions {
		if pause := s.pauseOf(account); sess.Account == account && sess.Unattended != pause {
			sess.Unattended = pause
			sess.dirty = true
			s.touch()
		}
	}
}

// chargeLead counts what a lead, or a Pi in its shell, has spent.
func (s *Server) chargeLead(account string, charges []sessions.Charge) {
	if len(charges) == 0 {
		return
	}
	for _, c := range charges {
		s.metrics.spend(c.Usage)
		if !c.Attended {
			s.unattended.Spend(account, c.Usage)
		}
	}
	s.saveAccount(account, charges)
}

// charge counts what a session has used since it had used was.
func (s *Server) charge(sess *session, was sessions.Usage) {
	if used := sess.Usage().Since(was); sess.Account != "" && (used.Tokens > 0 || used.Cost > 0) {
		s.unattended.Spend(sess.Account, used)
		s.saveAccount(sess.Account, nil)
	}
}

// attend starts an account afresh, because a person has spoken.
func (s *Server) attend(account string) {
	if s.unattended[account] > 0 {
		delete(s.unattended, account)
		s.saveAccount(account, nil)
		s.touch()
	}
}

// inPerson reports whether a command is a person's word. One that a Pi has run is not, even an
// extension's, which may otherwise do what a person may.
func (from caller) inPerson() bool {
	return from.who == api.Person && getenv(from.Env, api.EnvMark) == "" && getenv(from.Env, api.EnvParent) == ""
}

// attendSession follows a command that directs a session's work.
func (s *Server) attendSession(sess *session, from caller) {
	if from.inPerson() {
		s.attend(sess.Account)
	}
}

// attendTarget follows a message.
func (s *Server) attendTarget(t target, from caller) {
	s.attendSession(t.sess, from)
	if t.outsider != nil && from.inPerson() {
		s.attend(t.outsider.account())
	}
}

// countSpending takes the charges of a lead's report, and the person's word if there was one.
func (l *lead) countSpending(r api.Report) {
	s := l.server
	if r.Spoke {
		l.cutShort = false
		s.attend(l.account())
		for _, sess := range l.owned() { // an earlier Pi may have started them
			s.attend(sess.Account)
		}
	}
	s.chargeLead(l.account(), r.Charges)
}

// pause says why the lead may not spend, or returns "".
func (l *lead) pause() string {
	if why := l.server.pauseOf(l.account()); why != "" {
		return "paused: " + why + ". Your next prompt lets it go on."
	}
	return ""
}

// followPauses tells the person of each lead that has paused, and wakes one that was cut short and
// may go on.
func (s *Server) followPauses() {
	for _, l := range s.leads() {
		pause := l.pause()
		if pause != "" && !l.paused {
			s.noteOutside(sessions.EventWarning, l.name, pause)
			s.startNeedHook(api.Need{Who: l.name, Reason: pause}, l.env)
		}
		l.paused = pause != ""
		if l.cutShort && !l.paused {
			l.cutShort = false
			l.wakeAfterPause()
		}
	}
}

func (l *lead) wakeAfterPause() {
	lobby, err := l.server.lobby()
	if err == nil {
		lobby.WakeAfterPause(l.name, l.owner, time.Now())
		err = l.server.commit(lobby)
	}
	if err != nil {
		slog.Warn("the lead was not told to go on", "error", err)
	}
}

// child counts what a Pi in an agent's shell has spent, and says whether it may ask its model again.
func (s *Server) child(from caller, args api.ChildReport) (api.Verdict, error) {
	switch parent := s.roleOf(args.Parent).(type) {
	case *member:
		sess := parent.sess
		was := sess.Usage()
		for _, c := range args.Charges {
			sess.MeasureShell(parent.name, c.Usage)
		}
		s.charge(sess, was)
		if err := s.commit(sess); err != nil {
			return api.Verdict{}, err
		}
		return api.Verdict{Block: sess.WhyNotSpend(parent.name, time.Now())}, nil
	case *lead:
		parent.shell = parent.shell.Plus(sessions.Charges(args.Charges).Total())
		s.chargeLead(parent.account(), args.Charges)
		s.touch()
		return api.Verdict{Block: s.pauseOf(parent.account())}, nil
	}
	s.chargeLead(args.Parent, args.Charges)
	if getenv(from.Env, api.EnvMark) != "" {
		return api.Verdict{Block: "the agent that started it has ended"}, nil
	}
	return api.Verdict{Block: s.pauseOf(args.Parent)}, nil // its parent is a plain Pi that has left
}

// needs lists what waits for the person outside the sessions.
func (s *Server) needs() []api.Need {
	var needs []api.Need
	for _, l := range s.leads() {
		if pause := l.pause(); pause != "" {
			needs = append(needs, api.Need{Who: l.name, Reason: pause})
		}
	}
	if s.timetable.book != nil {
		for _, entry := range s.timetable.book.Schedules {
			if entry.Need() != "" {
				needs = append(needs, api.ScheduleNeed(entry))
			}
		}
	}
	return needs
}
