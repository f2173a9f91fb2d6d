package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"runtime"
	"slices"
	"strings"
	"time"

	"pimux/panes"
	"pimux/sessions"
	"pimux/sessions/api"
	"pimux/sessions/pi"
)

// This file holds the start of a member's Pi, and what follows when it ends unasked.

// mayStart spreads a burst of launches out. Each is all CPU, so the first are ready sooner and the
// last no later.
func (s *Server) mayStart(sess *session) bool {
	return sess.sweeps == 0 && !s.starting(2*runtime.NumCPU())
}

// starting reports whether at least n members' Pis are loading.
func (s *Server) starting(n int) bool {
	for _, a := range s.agents {
		if _, ok := a.role.(*member); ok && a.join.Session == "" && a.report.Dialog == "" {
			n--
		}
	}
	return n <= 0
}

// wakeStarters has every session look again for a Pi to start.
func (s *Server) wakeStarters() {
	for _, sess := range s.sessions {
		sess.dirty = sess.dirty || sess.Running()
	}
}

func (m *member) startOrFail() {
	if err := m.start(); err != nil {
		m.unusable = err.Error()
		m.sess.Fail(m.name, m.unusable, time.Now())
		_ = m.server.commit(m.sess) // the session shows the problem
	}
}

func (m *member) start() error {
	s, sess := m.server, m.sess
	m.cancelTimer()
	m.def, m.unusable = sess.Launch(m.name), ""
	dir := m.dir()
	if _, err := os.Stat(dir); err != nil {
		return fmt.Errorf("the working folder is missing; restore it, then resume: %w", err)
	}
	var transcript string
	if sess.journal != nil {
		var err error
		if transcript, err = sess.journal.PrepareTranscript(m.name, dir); err != nil {
			return err
		}
		if info, err := os.Stat(transcript); err == nil && info.Size() == 0 {
			sess.Forget(m.name)
		}
	}
	var ours []string
	m.commands = slices.DeleteFunc(api.MemberCommands(m.def), func(c *api.Command) bool {
		return c == api.Message.Command && s.settings.Limits.Messages == 0
	})
	for _, c := range m.commands {
		ours = append(ours, c.Tool)
	}
	def := m.def
	def.Model = cmp.Or(def.Model, sess.WayBack(m.name))
	argv := sess.launch.pi.Member(def, transcript, ours, s.leadFor(sess.Owner).bequest())
	m.litter, m.spoke, sess.dirty = true, false, true
	return s.spawn(&m.agent, argv, m.environ(), dir, s.project.Mark(sess.ID, m.name))
}

func (m *member) joined() (api.Setup, error) {
	if m.join.Unread != "" {
		if why := "Pi could not take the lock of " + m.join.Unread; !m.misfired() {
			m.unusable = why + ": if no Pi is running, remove the .lock beside it, then resume"
			m.giveUp(false)
		}
		m.stop()
		return api.Setup{}, cmp.Or(m.server.commit(m.sess), errors.New("this Pi has not read its settings"))
	}
	m.misfires = 0
	m.note(sessions.EventJoin, "")
	tools, err := api.Tools(m.commands)
	return api.Setup{Tools: tools, DefaultTools: m.def.Tools == nil, Skills: m.def.Skills, Replace: m.def.ReplacePrompt, Pinned: fmt.Sprintf(
		"This pane is %s of a pimux team, and its task needs this conversation. Use the lead for other sessions.", m.name)}, err
}

// checkFit finds what would make the member fail, or work without what it was promised.
func (m *member) checkFit(r api.Report) string {
	if r.SignedOut && m.def.Model != "" {
		return fmt.Sprintf("Pi has no credentials for the model %s: sign in with /login in the lead, or choose another model", m.def.Model)
	}
	if r.SignedOut {
		return "Pi has no model that it can use: run `pimux` and sign in with /login"
	}
	for _, skill := range m.def.Skills {
		if !slices.Contains(r.Skills, skill) {
			return fmt.Sprintf("Pi has no skill named %q; it has [%s]", skill, strings.Join(r.Skills, ", "))
		}
	}
	return ""
}

// giveUp fails the task of a Pi that is unusable, unless another model may help and there is one.
func (m *member) giveUp(modelAtFault bool) {
	if !modelAtFault || !m.sess.FallBack(m.name, m.unusable, m.server.settings.Limits) {
		m.sess.Fail(m.name, m.unusable, time.Now())
	}
}

// maxMisfires makes the waits outlast the lock of a Pi that was killed, which holds for ten seconds.
const maxMisfires = 7

// misfired plans another launch for a Pi that lost the race for a lock in its config folder, and
// reports whether there is one left.
func (m *member) misfired() bool {
	wait := 100 * time.Millisecond << m.misfires
	if m.misfires++; m.misfires > maxMisfires {
		m.misfires = 0
		return false
	}
	m.relaunch = time.Now().Add(wait + rand.N(wait/2))
	return true
}

// findDefaultModel asks Pi which model it chooses when none is named.
func (m *member) findDefaultModel() {
	launcher, shell, inherited := m.sess.launch.pi, m.shell(), m.server.leadFor(m.sess.Owner).bequest()
	root := m.server.project.Root
	m.startChore("starting", func(ctx context.Context) func() {
		model, err := launcher.DefaultModel(ctx, shell.env, root, inherited)
		return func() {
			m.sess.DefaultModel = cmp.Or(m.sess.DefaultModel, model)
			if err != nil && (!strings.Contains(err.Error(), pi.Locked) || !m.misfired()) {
				m.unusable = m.server.keys.HideError(err.Error())
				m.giveUp(false)
			}
		}
	})
}

func (m *member) exited(exit panes.Exit) {
	sess := m.sess
	sess.dirty = true
	m.endRun()
	m.cancelTimer()
	m.server.wakeStarters()
	if sess.journal == nil {
		sess.Forget(m.name)
	}
	if m.ending {
		return
	}
	why := fmt.Sprintf("Pi ended (%s)", exit)
	if m.join.Session == "" {
		words := m.lastWords(m.server.keys)
		if strings.Contains(words, pi.Locked) && m.misfired() {
			return
		}
		why = fmt.Sprintf("Pi did not start (%s): %s", exit, words)
	}
	m.unusable = why
	m.giveUp(m.join.Session == "" && m.def.Model != "" && strings.Contains(strings.ToLower(why), "model"))
	_ = m.server.commit(sess) // the session shows the problem
}
