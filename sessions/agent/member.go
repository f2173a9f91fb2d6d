package agent

import (
	"reflect"
	"time"

	"pimux/sessions"
	"pimux/teams"
	"pimux/teams/graph"
)

const (
	// aheadDelay keeps a Pi that is not needed yet from taking the CPU during a hand-off.
	aheadDelay = 250 * time.Millisecond
	// slowStart is when a Pi that has not reported is taken to wait for a person.
	slowStart = time.Minute
	// visitTime is how long a Pi that a person has asked for stays up, at least.
	visitTime = 5 * time.Minute
)

// A Member is the agent of a member of a session. It has a Pi while it has work, or will soon.
type Member struct {
	worker
	// Def is the definition that its Pi was launched with.
	Def teams.Member
	// Work is what the member has done in its present run of a task.
	Work Work
	// Messaged says that this Pi has sent a message, so a repeat is not that of a Pi that was killed.
	Messaged bool

	// skills are those that its Pi has found.
	skills []string
	// prompted says that a person has entered a prompt since its last run.
	prompted bool
	// providers maps the names of models that it was launched with to their providers.
	providers map[string]string
	// folder says that the member's folder has been made ready for the next launch.
	folder bool
	// failedStarts counts the launches in a row that found a lock of Pi's taken, and the next waits for relaunch.
	failedStarts int
	relaunch     time.Time
	// visited is when a person last asked for its Pi.
	visited time.Time
	// status is that of its task at the last look.
	status graph.Status
}

// Work is what pimux has seen of one run of a task. It tells whether the task changed any file.
type Work struct {
	// Edited says that an edit or a write has succeeded.
	Edited bool
	// Shelled says that a command has run, and Fingerprint is how a shared checkout was before that.
	Shelled     bool
	Fingerprint string

	run Run
	// prepared says that the member's folder is where the task starts from.
	prepared bool
	// objection is what is wrong with the result of a task that is Closing.
	objection string
	// waiting is the end of the last run, while the task waits for a process in the background.
	waiting *sessions.Ending
}

func (m *Member) handle(s *step, event Event) {
	switch e := event.(type) {
	case Launched:
		if e.Blank {
			m.Session.Forget(m.Name)
		}
	case Joined:
		m.joined(s)
	case Exited:
		m.ended(s, e)
	case JobDone:
		m.jobDone(s, e)
	case Stop:
		m.Summoned = false
		m.cancelJob(s)
	case Interrupt:
		m.endRun()
	case Yield:
		if m.Phase == Running {
			m.Phase = Yielding
		}
	case Visit:
		m.visited, m.Summoned = s.Now, !m.Phase.Up()
		if m.Phase == Failed {
			m.Phase, m.Failure = Absent, ""
		}
	case Seen:
		m.Unseen = false
		m.Session.See(m.Name)
	case Submitted:
		m.prompted = true
		if m.HasTask() && m.Idle {
			m.deliver(s, beforePrompt)
		}
	}
}

// HasTask reports whether the member has an active task that is in its conversation, and may work on it.
func (m *Member) HasTask() bool {
	t := m.Session.Graph.Active(m.Name)
	if t == nil || t.Progress.Closing || t.Progress.Pause == graph.PauseBudget || t.Progress.Limit.Provider != "" || !m.prepared() {
		return false
	}
	return t.Progress.Prompt != "" && m.Session.Message(t.Progress.Prompt).State == sessions.Delivered
}

func (m *Member) prepared() bool { return m.Work.prepared && m.Work.run == m.ActiveRun() }

// fits reports whether the running Pi was started with the member's present definition.
func (m *Member) fits() bool { return reflect.DeepEqual(m.Def, m.Session.Launch(m.Name)) }

func (m *Member) look(s *step) {
	t := m.Session.Graph.Current(m.Name)
	if t == nil { // its task has gone to another of its role
		m.stop(s)
		return
	}
	m.follow(s, t)
	if t.Progress.Limit.Provider != "" {
		s.reached(s.Limits.WaitDeadline(t.Progress.WaitingSince, s.Now))
	}
	if m.job == nil && m.Session.Cleanups == 0 && t.Status.Active() {
		if t.Progress.Closing {
			m.examine(s, t)
		} else if !m.Work.prepared {
			m.prepare(s, t)
		}
	}
	switch m.Phase {
	case Absent, Failed:
		m.considerLaunch(s, t)
	case Starting, Loading:
		if m.waited(s, "start", slowStart) && m.Dialog == "" {
			m.Dialog = "Pi has not finished starting"
		}
	case Idle:
		m.considerRest(s, t)
	case Running:
		if !m.OnTask() {
			m.poke(s) // the answer aborts it
		}
	case Yielding, Aborting, Stopping:
	}
}

// follow drops what belonged to an earlier state of the member's task.
func (m *Member) follow(s *step, t *graph.Task) {
	if was := m.status; was != t.Status {
		m.status = t.Status
		m.Unseen = was.Active() && (t.Status.Finished() || t.Status == graph.Failed) || m.Unseen && !t.Status.Active()
		if t.Status == graph.Cancelled || t.Status == graph.Interrupted {
			m.stop(s)
		}
		if t.Status == graph.Waiting && was.Stopped() && m.Phase == Failed {
			m.Phase, m.Failure = Absent, ""
		}
	}
	run := m.ActiveRun()
	if m.Work.run != run {
		m.Work = Work{run: run}
	}
	if m.job != nil && (m.job.run != Run{} && m.job.run != run || t.Status.Stopped() && !m.Summoned) {
		m.cancelJob(s)
	}
	if m.Phase.Up() && !m.Running && t.Status.Open() && !m.fits() {
		m.stop(s)
	}
}

// considerRest sets an idle Pi going, or retires it once it has not been needed for a while.
func (m *Member) considerRest(s *step, t *graph.Task) {
	switch {
	case m.Session.Due(m.Name, s.Now) && m.waitsForBackground():
		m.boundWait(s)
	case m.Session.Due(m.Name, s.Now):
		if m.Idle && m.prepared() {
			m.poke(s)
		}
	case t.Status.Active() || m.Session.expects(m.Name) || m.job != nil || m.Dialog != "":
	case m.Session.Unsaved && m.Session.Running(): // its conversation would be lost
	case s.reached(m.visited.Add(visitTime)) && m.waited(s, "retirement", s.RetireAfter):
		m.retire(s)
	}
}

// retire ends the Pi, unless a fresh report shows that a person has begun to type in it.
func (m *Member) retire(s *step) {
	due := m.wait.since.Add(s.RetireAfter)
	switch {
	case m.lastReport.Before(due) && !s.reached(due.Add(reportWait)):
		m.poke(s)
	case m.Draft: // Pi does not report typing, so it is asked again
		m.wait.since = s.Now.Add(reportWait)
		s.reached(m.wait.since.Add(s.RetireAfter))
	default:
		m.stop(s)
	}
}

// EndsTaskRun reports whether a report ends a run whose outcome counts for the member's task.
func (m *Member) EndsTaskRun(r Report) bool {
	return r.At == AtSettled && r.Seq > m.reports && m.OnTask() && m.Phase != Yielding
}
