package agent

import (
	"iter"
	"slices"

	"pimux/sessions"
)

// A Run names one start of a task. The zero Run is none.
type Run struct {
	Task  string
	Start int
}

// A worker is an agent that does a session's tasks: what a member and a script have in common.
type worker struct {
	*Agent
	Session *Session
	// run is what the process is working on.
	run Run
	job *job
	// orphans says that processes which the worker started may still be running. Pi's shell commands
	// have process sessions of their own, so they outlive a Pi that was killed.
	orphans bool
}

// A job is a Job under way.
type job struct {
	kind JobKind
	// run, if set, is the only one in which the result is of use.
	run       Run
	cancelled bool
}

func (a *Agent) worker() *worker {
	if p, ok := a.policy.(interface{ asWorker() *worker }); ok {
		return p.asWorker()
	}
	return nil
}

func (w *worker) asWorker() *worker { return w }

// ActiveRun returns the run of the worker's active task.
func (w *worker) ActiveRun() Run {
	if t := w.Session.Graph.Active(w.Name); t != nil {
		return Run{t.ID, t.Starts}
	}
	return Run{}
}

// OnTask reports whether what the process does now belongs to the worker's active task.
func (w *worker) OnTask() bool { return w.run != Run{} && w.run == w.ActiveRun() }

func (w *worker) startJob(s *step, j Job, name string) {
	w.job, w.Job = &job{kind: j.Kind}, name
	if j.Kind != Sweep {
		w.job.run = w.ActiveRun()
	}
	w.orphans = j.Kind != Sweep
	s.emit(StartJob{Job: j})
}

func (w *worker) cancelJob(s *step) {
	if w.job != nil && w.job.kind != Sweep && !w.job.cancelled {
		w.job.cancelled = true
		s.emit(CancelJob{})
	}
}

// JobCancelled reports whether the agent's job has been told to stop.
func (a *Agent) JobCancelled() bool {
	w := a.worker()
	return w != nil && w.job != nil && w.job.cancelled
}

// endJob returns the kind of the job that has ended, and whether its result is still of use.
func (w *worker) endJob() (kind JobKind, wanted bool) {
	j := w.job
	w.job, w.Job = nil, ""
	if j == nil {
		return 0, false
	}
	return j.kind, !j.cancelled && (j.run == Run{} || j.run == w.ActiveRun())
}

func (w *worker) sessions(*World) iter.Seq[*Session] { return slices.Values([]*Session{w.Session}) }

func (w *worker) queue(_ *World, sess *Session) []sessions.Message { return sess.Queue(w.Name) }

func (w *worker) addressed(_ *Session, m *sessions.Message) bool { return m.To == w.Name }
