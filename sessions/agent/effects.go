package agent

import "pimux/sessions"

// An Effect is something that the server is to do for an agent.
type Effect interface{ isEffect() }

type effect struct{}

func (effect) isEffect() {}

type (
	// Launch starts the process. Launched follows if it does start, and Exited in any case.
	Launch struct{ effect }
	// Terminate asks the process to exit.
	Terminate struct{ effect }
	// Poke asks the bridge for a report.
	Poke struct{ effect }
	// StartJob does slow work beside the loop. JobDone follows, also after CancelJob.
	StartJob struct {
		effect
		Job
	}
	// CancelJob cuts the agent's job short.
	CancelJob struct{ effect }
)

// These two are saved with the step. For a lead they go to the session of the agents outside a team.
type (
	// Note adds to the feed.
	Note struct {
		effect
		Kind sessions.EventKind
		Text string
	}
	// Wake tells a lead to go on with the run that a pause, or else a provider's error, has cut short.
	Wake struct {
		effect
		AfterError bool
	}
)

// These two are part of the answer to the call that brought the event.
type (
	// Deliver puts messages into the conversation.
	Deliver struct {
		effect
		Messages []sessions.Message
	}
	// Abort ends the run.
	Abort struct{ effect }
)

// A JobKind is a kind of slow work for a member.
type JobKind int

// The kinds of job.
const (
	MakeFolder JobKind = iota // the worktree for a Pi that starts without a task
	Prepare                   // bring the folder to where a task starts from
	FindModel                 // ask Pi which model it chooses when none is named
	Examine                   // commit and verify a task's work
	Sweep                     // end the processes that the member has left
)

// A Job is slow work for a member, which has one at a time.
type Job struct {
	Kind JobKind
	// Task is the id of the task that Prepare and Examine are for.
	Task string
	// Findings are what is known before Examine.
	Findings sessions.Findings
	// Fingerprint, if set, is how a shared checkout was before the task's first command.
	Fingerprint string
}
