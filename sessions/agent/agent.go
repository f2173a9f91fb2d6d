// Package agent is the state machine of a running Pi: the lead, a member or a guest.
//
// Step takes an Event, changes the agent and its session, and returns Effects for the caller to
// carry out. What comes of those is the next event. Nothing here does I/O or reads a clock.
//
// All agents share their phases and the way in which a message reaches them. They differ in a
// policy, which is Member, Lead or Script.
package agent

import (
	"iter"
	"time"

	"pimux/sessions"
)

// A Phase is where an agent's process stands.
type Phase int

// The phases, in their usual order.
const (
	Absent   Phase = iota // there is no process
	Failed                // as Absent, and Failure says why the last one was of no use
	Starting              // it is launched, and its bridge has not joined
	Loading               // the bridge has joined, or is about to join again, and takes no messages yet
	Idle                  // no run is under way
	Running               // a run is under way
	Yielding              // the run is to end with its present turn
	Aborting              // Pi has been told to abort the run
	Stopping              // the process has been told to exit
)

// Alive reports whether there is a process.
func (p Phase) Alive() bool { return p >= Starting }

// Up reports whether there is a process that is meant to stay.
func (p Phase) Up() bool { return p.Alive() && p != Stopping }

// Ready reports whether the bridge can take messages.
func (p Phase) Ready() bool { return p == Idle || p.inRun() }

func (p Phase) inRun() bool { return p == Running || p == Yielding || p == Aborting }

// Settings are what the user can configure about agents.
type Settings struct {
	Limits sessions.Limits
	// RetireAfter is how long a member's Pi stays up without a task.
	RetireAfter time.Duration
	// SilentAfter is when a Pi at work without a sign of life is flagged.
	SilentAfter time.Duration
}

// A World is what an agent may know of the rest of its project.
type World struct {
	Settings
	Now       time.Time
	Accounts  *Accounts
	Providers *Providers
	// Starting counts the members' Pis that are loading. A launch waits while it is at MaxStarting:
	// each is all CPU, so the first are ready sooner and the last no later.
	Starting, MaxStarting int
	// Sessions are those that may hold messages for a lead.
	Sessions iter.Seq[*Session]
	// Leads are the lead and the guests, in the order in which they have a claim to an owner's messages.
	Leads []*Lead
}

// A Status is the part of an agent that others wait for or are shown. They need to look again only
// when it has changed.
type Status struct {
	Phase Phase
	PID   int
	// HasPane says that a process has been started for the agent. Its pane keeps the last screen.
	HasPane bool
	// Branch is the git branch that it works on.
	Branch string
	// Failure is why the last process was of no use, and Exit how it ended.
	Failure, Exit string
	// Job names the slow work that is under way for the agent.
	Job string
	// Silent flags a Pi that is at work and gives no sign of life.
	Silent bool
	// Unseen marks a task that has ended since a person last looked at its member.
	Unseen bool
	// Summoned says that a person has asked for a member's Pi, which has yet to be launched.
	Summoned bool
	// Poked says that Pi has been asked for a report, which has not come yet.
	Poked bool
	// Paused says why a lead may not spend.
	Paused string
	// Waits says until when a provider's trouble keeps a lead from its news.
	Waits string
	// Spoken counts what a person has said to the agent during its runs.
	Spoken int
	Condition
}

// An Agent is one Pi, over all the processes that it has had.
type Agent struct {
	// ID names the agent in its project, and its pane if it has one. Name is what it is called.
	ID, Name string
	Status
	Join Join
	// LastActive is when its model or one of its tools last gave a sign of life.
	LastActive time.Time
	// WakeAt, if not zero, is when the agent needs a Look although nothing has happened.
	WakeAt time.Time

	policy policy
	// reports is the number of the bridge's latest report, and lastReport its time.
	reports    int
	lastReport time.Time
	receipts
	wait wait
}

// A policy is what differs between kinds of agent.
type policy interface {
	// handle takes every event but a report, once the agent has done what all have in common.
	handle(*step, Event)
	// reported takes a report, after its receipts. started says that it is the first of a run that pimux did not start.
	reported(s *step, e Reported, started bool)
	// look follows every event, and does what the present state calls for.
	look(*step)
	// asks names the provider that the agent is asking, or would ask if no limit held it.
	asks(*World) string
	mailbox
}

// Member returns the agent as a member, or nil.
func (a *Agent) Member() *Member { return as[*Member](a) }

// Lead returns the agent as the lead or a guest, or nil.
func (a *Agent) Lead() *Lead { return as[*Lead](a) }

// Script returns the agent as a session's script, or nil.
func (a *Agent) Script() *Script { return as[*Script](a) }

func as[P policy](a *Agent) P {
	p, _ := a.policy.(P)
	return p
}

// Step applies an event, and returns what is to be done once the changes to sessions are saved.
func (a *Agent) Step(w *World, event Event) []Effect {
	s := &step{World: w}
	if e, ok := event.(Reported); ok {
		a.reported(s, e)
	} else if a.handle(s, event) {
		a.policy.handle(s, event)
	}
	a.recordReceipts(s)
	a.policy.look(s)
	w.Providers.release(w, a)
	a.watchSilence(s)
	if !s.waiting {
		a.wait = wait{}
	}
	a.WakeAt = s.wakeAt
	return s.effects
}

// handle does what is the same for all agents. It reports false for an event that has come too late to matter.
func (a *Agent) handle(s *step, event Event) bool {
	switch e := event.(type) {
	case Launched:
		a.PID, a.HasPane = e.PID, true
	case OnBranch:
		a.Branch = e.Name
	case Blocked:
		if a.Phase.Up() {
			a.Dialog = e.Dialog
		}
	case Joined:
		if !a.Phase.Up() {
			return false
		}
		a.Phase, a.Join, a.Poked = Loading, e.Join, false
		a.reports, a.receipts = 0, receipts{}
		a.Dialog = ""
	case Unlinked:
		if a.Phase.Ready() {
			a.Phase, a.Poked = Loading, false
		}
	case Refresh:
		a.poke(s)
	case Stop:
		a.stop(s)
	case Exited:
		return a.Phase.Alive()
	}
	return true
}

func (a *Agent) reported(s *step, e Reported) {
	if !a.Phase.Alive() || a.Phase == Starting || e.Seq <= a.reports {
		return
	}
	a.reports, a.lastReport = e.Seq, s.Now
	a.Condition, a.Poked = e.Condition, false
	if e.Active > 0 {
		a.LastActive = time.UnixMilli(e.Active)
	}
	a.takeReceipts(s, e)
	if e.Answered {
		s.Providers.answered(a)
	}
	if a.Phase == Loading && e.At == AtReady {
		a.Phase = Idle
	}
	started := a.Phase == Idle && e.Running
	if started {
		a.Phase = Running
	}
	a.policy.reported(s, e, started)
	if a.Phase.inRun() && !e.Running {
		a.Phase = Idle
	}
	switch {
	case a.Phase == Idle && e.Idle:
		a.deliver(s, whileIdle)
	case a.Phase == Running && e.At == AtTurn:
		a.deliver(s, betweenTurns)
	}
}

func (a *Agent) launch(s *step) {
	a.Status = Status{Phase: Starting, HasPane: a.HasPane, Unseen: a.Unseen, Paused: a.Paused, Activity: "starting"}
	a.Join, a.LastActive = Join{}, time.Time{}
	s.emit(Launch{})
}

func (a *Agent) stop(s *step) {
	if a.Phase.Up() {
		a.Phase = Stopping
		s.emit(Terminate{})
	}
}

// exited follows the end of the process, and reports whether pimux had asked for it.
func (a *Agent) exited(e Exited) (asked bool) {
	asked = a.Phase == Stopping
	a.Phase, a.PID, a.Poked, a.Exit = Absent, 0, false, e.How
	a.Idle, a.Running, a.Dialog = false, false, ""
	if a.Failure != "" {
		a.Phase = Failed
	}
	return asked
}

// fail notes why the agent's process is of no use, and ends it if it still runs.
func (a *Agent) fail(s *step, why string) {
	a.Failure = why
	a.stop(s)
	if a.Phase == Absent {
		a.Phase = Failed
	}
}

// poke asks the bridge for a report, since orders reach it only as the answer to one.
func (a *Agent) poke(s *step) {
	if a.Phase.Ready() && !a.Poked {
		a.Poked = true
		s.emit(Poke{})
	}
}

func (a *Agent) abort(s *step) {
	if a.Phase.inRun() {
		a.Phase = Aborting
	}
	s.emit(Abort{})
}
