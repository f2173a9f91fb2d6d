package server

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"pimux/sessions"
	"pimux/sessions/api"
	"pimux/sessions/worktree"
)

// shownReservations bounds those that an agent's presence lists.
const shownReservations = 8

func (s *Server) presence(a *agent) sessions.Presence {
	p := sessions.Presence{Context: a.report.Context, Branch: a.branch}
	if a.pane != nil {
		p.Pane = a.id
	}
	if !a.alive || a.ending {
		return p
	}
	p.PID, p.Busy, p.Activity, p.Silent = a.join.PID, a.report.Running, a.report.Activity, a.silent
	if a.pane != nil {
		p.PID = a.pane.PID()
	}
	if a.report.Active > 0 {
		p.LastActive = time.UnixMilli(a.report.Active)
	}
	held := s.reservations.Of(a)
	for _, r := range held[:min(len(held), shownReservations)] {
		p.Reserved = append(p.Reserved, r.Text)
	}
	return p
}

// findBranch asks git, beside the loop, which branch an agent is on.
func (s *Server) findBranch(a *agent) {
	cmd := exec.CommandContext(context.Background(), "git", "branch", "--show-current")
	cmd.Dir, cmd.Env = a.join.Dir, worktree.Environ(os.Environ())
	go func() {
		out, _ := cmd.Output() // outside a repository there is no branch
		s.post(func() {
			a.branch = strings.TrimSpace(string(out))
			s.touch()
		})
	}()
}

// watchSilence flags an agent that is at work and gives no sign of life. It follows each report.
func (s *Server) watchSilence(a *agent) {
	if a.silence != nil {
		a.silence.Stop()
	}
	limit := s.settings.SilentAfter
	left := limit - time.Since(time.UnixMilli(a.report.Active))
	// In a tool of pimux a lead only waits for its team, whose members are watched themselves.
	waiting := a.report.Dialog != "" || strings.HasPrefix(a.report.Activity, api.TeamTool)
	working := a.alive && a.report.Running && !waiting && limit > 0
	if silent := working && left <= 0; silent != a.silent {
		if a.silent = silent; silent {
			a.role.note(sessions.EventWarning, strings.TrimSuffix(fmt.Sprintf("silent for %s, in: %s", limit, a.report.Activity), ", in: "))
			s.startSilenceHook(a)
		}
		s.touch()
	}
	if working && !a.silent {
		// The bridge does not report every sign of life, so it is asked first. If it does not
		// answer either, the second look flags it.
		a.silence = s.after(left, func() {
			if a.poke(); a.alive {
				a.silence = s.after(time.Second, func() { s.watchSilence(a) })
			}
		})
	}
}

func (s *Server) roll(caller, api.None) (api.Roll, error) {
	roll := api.Roll{}
	for _, l := range s.leads() {
		roll = append(roll, api.Attendee{Name: l.name, Model: l.report.Model, Presence: s.presence(&l.agent)})
	}
	for _, sess := range s.sessions {
		for _, m := range s.view(sess, sessions.Brief).Members {
			if m.PID != 0 {
				roll = append(roll, api.Attendee{Name: m.Name, Session: sess.ID, Model: m.Model, Presence: m.Presence})
			}
		}
	}
	return roll, nil
}
