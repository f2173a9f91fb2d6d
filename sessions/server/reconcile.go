package server

import (
	"log/slog"
	"reflect"
	"slices"
	"time"

	"pimux/panes"
	"pimux/teams/graph"
)

// A plan is what a member's timer will do.
type plan int

const (
	planNothing plan = iota
	planStartAhead
	planRelaunch
	planWatchStart
	planRetire
)

const (
	// aheadDelay keeps a Pi that is not needed yet from taking the CPU during a hand-off.
	aheadDelay = 250 * time.Millisecond
	// slowStart is when a Pi that has not reported is taken to wait for a person.
	slowStart = time.Minute
)

// reconcile makes a session's processes match its state.
func (s *Server) reconcile(sess *session) {
	// A deadline that passes from here on may not have been seen, so it still gets its timer.
	began := time.Now()
	for _, m := range sess.members { // what a task held is free before the next one asks for it
		if m.reservedFor != m.currentRun() {
			s.releaseAll(&m.agent)
		}
	}
	upcoming := sess.Graph.Upcoming(sess.Concurrency(s.settings.Limits))
	for _, def := range sess.Members {
		if t := sess.Graph.Current(def.Name); t != nil {
			s.member(sess, def.Name).reconcile(t, slices.Contains(upcoming, def.Name))
		} else if m := sess.members[def.Name]; m != nil { // its task has gone to another of its role
			m.stop()
		}
	}
	if sess.problem == "" {
		_ = s.commit(sess) // the session shows the problem
	}
	if sess.deadline != nil {
		sess.deadline.Stop()
	}
	if at := sess.NextDeadline(began); !at.IsZero() {
		sess.deadline = s.after(time.Until(at), func() { sess.dirty = true })
	}
}

func (m *member) reconcile(t *graph.Task, upcoming bool) {
	s, sess := m.server, m.sess
	if sess.IsScript(t) {
		m.reconcileScript(t)
		return
	}
	if was := m.status; was != t.Status {
		m.status = t.Status
		m.unseen = was.Active() && (t.Status.Finished() || t.Status == graph.Failed) || m.unseen && !t.Status.Active()
		if t.Status == graph.Cancelled || t.Status == graph.Interrupted {
			m.stop()
		}
		if t.Status == graph.Waiting && was.Stopped() && !m.alive {
			m.unusable = ""
		}
	}
	m.keepReservations(t)
	if m.alive && !m.fits() && !m.report.Running && t.Status.Open() {
		m.stop()
	}
	if m.chore != nil && (m.chore.run != "" && m.chore.run != m.currentRun() || t.Status.Stopped() && time.Since(m.visited) > visitTime) {
		m.chore.cancel()
	}
	if t.Progress.Closing && m.chore == nil {
		m.examine(t)
	}
	switch {
	case m.mustAbort() && !m.aborted && m.ready:
		m.poke()
	case t.Status.Active() && !m.prepare(t), m.chore != nil:
		m.cancelTimer()
	case m.ending && m.alive:
	case !m.alive && m.litter && t.Status.Stopped():
		m.litter = false
		s.sweep(sess, m.name)
	case !m.alive && time.Now().Before(m.relaunch):
		m.schedule(planRelaunch, time.Until(m.relaunch), func() { sess.dirty = true })
	case !m.alive && (t.Status.Active() || upcoming && m.unusable == "") && sess.LacksWayBack(m.name):
		m.findDefaultModel()
	case !m.alive && t.Status.Active():
		if s.mayStart(sess) {
			m.startOrFail()
		}
	case !m.alive && upcoming && m.unusable == "":
		m.schedule(planStartAhead, aheadDelay, func() {
			if sess.dirty = true; s.mayStart(sess) && !s.starting(1) {
				m.ensureFolder(m.startOrFail)
			}
		})
	case !m.alive:
		m.cancelTimer()
	case !m.ready:
		m.schedule(planWatchStart, slowStart, func() {
			if m.report.Dialog == "" {
				s.showDialog(&m.agent, "Pi has not finished starting")
			}
		})
	case sess.Due(m.name, time.Now()) && m.report.Idle && m.run == "":
		m.cancelTimer()
		m.poke()
	case t.Status.Active() || upcoming || sess.journal == nil && sess.Running(): // an unsaved conversation lives in its Pi
		m.cancelTimer()
	default:
		m.schedule(planRetire, max(s.settings.RetireAfter, visitTime-time.Since(m.visited)), m.retire)
	}
}

// fits reports whether the running Pi was started with the member's present definition.
func (m *member) fits() bool { return reflect.DeepEqual(m.def, m.sess.Launch(m.name)) }

// schedule runs op after a delay, unless the plan changes first.
func (m *member) schedule(p plan, delay time.Duration, op func()) {
	if m.plan == p {
		return
	}
	m.cancelTimer()
	var timer *time.Timer
	timer = m.server.after(delay, func() {
		if m.timer == timer {
			m.cancelTimer()
			op()
		}
	})
	m.plan, m.timer = p, timer
}

func (m *member) cancelTimer() {
	if m.timer != nil {
		m.timer.Stop()
	}
	m.plan, m.timer = planNothing, nil
}

// retire asks for one more report, and ends the Pi unless a person has begun to type in it.
func (m *member) retire() {
	m.poke()
	m.schedule(planRetire, aheadDelay, func() {
		if m.sess.dirty = true; !m.report.Draft && m.report.Dialog == "" {
			m.stop()
			m.server.touch()
		}
	})
}

// sweep ends what is left of a session's processes, or of one member's. Pi's shell commands have
// process sessions of their own, so they outlive a Pi that was killed.
func (s *Server) sweep(sess *session, member ...string) {
	mark := s.project.Mark(append([]string{sess.ID}, member...)...)
	s.sweeps++
	sess.sweeps++
	go func() {
		if err := panes.Sweep(mark); err != nil {
			slog.Error("sweep", "session", sess.ID, "error", err)
		}
		s.post(func() {
			s.sweeps--
			sess.sweeps--
			sess.dirty = true
			s.touch()
		})
	}()
}
