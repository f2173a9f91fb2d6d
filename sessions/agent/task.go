package agent

import (
	"cmp"
	"slices"
	"strings"

	"pimux/sessions"
	"pimux/teams/graph"
)

// This file holds a member's way through a task: its folder, its runs, and the look at its result.

// prepare brings the member's folder to where its task starts from.
func (m *Member) prepare(s *step, t *graph.Task) {
	_, hasProgram := m.Session.Rules.Before[t.ID]
	switch {
	case !m.Session.Isolated(m.Name) && !hasProgram:
		m.Work.prepared = true
	case !m.Running:
		m.startJob(s, Job{Kind: Prepare, Task: t.ID}, "preparing")
	}
}

func (m *Member) reported(s *step, e Reported, started bool) {
	sess := m.Session
	if e.Typed {
		sess.Heard(m.Name)
	}
	sess.Measure(m.Name, e.Usage, e.Model)
	sess.charge(s.World)
	m.learnProvider()
	if e.Answered && m.OnTask() {
		sess.Answered(m.Name)
	}
	m.prompted = e.Spoke || m.prompted && e.At != AtSettled
	if started && m.HasTask() {
		m.adopt(s)
	}
	if e.Running {
		m.Work.waiting = nil
	}
	if e.Tools != nil {
		m.checkTools(s, e.Tools)
	}
	mayGoOn := true
	switch e.At {
	case AtReady:
		m.skills = e.Skills
	case AtTurn:
		mayGoOn = m.OnTask() && sess.Turn(m.Name, e.Working, s.Now)
	case AtFailed:
		if m.OnTask() && m.preemptsPi(s, e) {
			m.settled(s, e)
			m.endRun()
		}
	case AtSettled:
		if m.OnTask() && m.Phase != Yielding {
			m.settled(s, e)
		}
	}
	if !e.Running || mayGoOn && m.stopsForLimit(s, e) {
		m.endRun()
	}
	sess.Advance(s.World)

	t := sess.Graph.Active(m.Name)
	overBudget := t != nil && t.Progress.Pause == graph.PauseBudget
	if e.At != "" && overBudget || e.At == AtTurn && m.Phase == Yielding {
		m.endRun() // the abort is no Esc, and the task stays as it is
	}
	if e.Running && (!mayGoOn || !m.OnTask() && m.Phase != Yielding) {
		m.abort(s)
	}
}

// endRun parts Pi's run from the task. A team_finish counts only if its run has settled as the task's.
func (m *Member) endRun() {
	if m.OnTask() {
		m.Session.Heard(m.Name)
	}
	m.run = Run{}
}

func (m *Member) settled(s *step, e Reported) {
	t := m.Session.Graph.Active(m.Name)
	if m.startsWaiting(t, e) {
		return
	}
	if e.Ending.Error != "" && !e.Ending.Aborted {
		m.noteLimit(s, e.Ending.Trouble(s.Now))
	}
	if e.Objection != "" && t.Progress.Report == nil { // a reminder to finish would not say what is wrong
		_ = m.Session.Finish(m.Name, graph.Report{Summary: "There is no valid plan yet."}) // the task is active, and the text is sound
	}
	e.Ending.Background = e.Background
	m.Session.Settled(m.Name, e.Ending, s.Limits, s.Now)
	if t.Progress.Closing {
		m.Work.objection = e.Objection
	}
}

func (m *Member) due(s *step, at opening) []sessions.Message {
	switch at {
	case betweenTurns:
		if !s.Providers.admit(s.World, m.Agent, m.provider()) {
			return nil
		}
		return m.Session.Outbox(m.Name, false, s.Now)
	case beforePrompt:
		return slices.DeleteFunc(m.Inbox(s.World), func(m sessions.Message) bool { return m.Later || m.Kind == sessions.KindTask })
	}
	if !m.Session.Due(m.Name, s.Now) || !m.fits() || !m.prepared() || m.waitsForBackground() {
		return nil
	}
	if why := m.unfit(); why != "" {
		m.giveUp(s, why, m.SignedOut)
		return nil
	}
	m.run = m.ActiveRun()
	return m.Session.Outbox(m.Name, true, s.Now)
}

// examine finds out what a task that is Closing has done. What needs no slow work is decided at once.
func (m *Member) examine(s *step, t *graph.Task) {
	sess, work := m.Session, m.Work
	job := Job{Kind: Examine, Task: t.ID}
	job.Findings.Feedback, m.Work.objection = work.objection, ""
	job.Findings.Unchanged = t.FirstToTouch() && !work.Edited && (!work.Shelled || work.Fingerprint != "")
	if job.Findings.Unchanged {
		job.Fingerprint = work.Fingerprint
	}
	commands := sess.VerifyCommands(t)
	if work.objection != "" || !sess.Isolated(m.Name) && len(commands) == 0 && job.Fingerprint == "" {
		sess.Examined(m.Name, job.Findings, s.Limits, s.Now)
		return
	}
	m.startJob(s, job, cmp.Or(strings.Join(commands, "; "), "committing"))
}

func (m *Member) jobDone(s *step, e JobDone) {
	kind, wanted := m.endJob()
	m.Session.NoteLoss(m.Name, e.Lost)
	switch {
	case !wanted:
	case kind == FindModel:
		m.foundModel(s, e)
	case kind == MakeFolder && e.Error != "":
		m.fail(s, e.Error) // its task tries again, and reports it
		m.Summoned = false
	case kind == MakeFolder:
		m.folder = true
	case e.Error != "":
		m.Session.Fail(m.Name, e.Error, s.Now)
	case kind == Prepare:
		m.Work.prepared = true
		if e.Note != "" {
			m.Session.Inform(m.Name, e.Note, s.Now)
		}
		if e.Reload {
			m.stop(s)
		}
	case kind == Examine:
		for _, command := range e.Findings.Verified {
			s.emit(Note{Kind: sessions.EventTest, Text: command + " (verified by pimux)"})
		}
		m.Session.Examined(m.Name, e.Findings, s.Limits, s.Now)
	}
}
