package agent

import "pimux/sessions"

// An Event is something that has happened to an agent, or that somebody asks of it.
type Event interface{ isEvent() }

type event struct{}

func (event) isEvent() {}

// Look says that the agent's sessions have changed, or that its WakeAt has come.
type Look struct{ event }

// What a process and its bridge do.
type (
	// Launched answers Launch.
	Launched struct {
		event
		PID int
		// Blank says that the transcript is empty, whatever the agent was told before.
		Blank bool
	}
	// OnBranch gives the git branch of its folder.
	OnBranch struct {
		event
		Name string
	}
	// Blocked says that Pi shows a dialog before its bridge can report.
	Blocked struct {
		event
		Dialog string
	}
	// Joined introduces a Pi session.
	Joined struct {
		event
		Join
	}
	// Reported brings a report.
	Reported struct {
		event
		Report
		// Saved says that the transcript is on disk with all that the report names, or that Pi keeps none.
		Saved bool
		// Objection, at AtSettled, is why the run's result cannot stand, such as a plan that is not valid.
		Objection string
	}
	// Unlinked says that the bridge's connection has ended, as in a /reload.
	Unlinked struct{ event }
	// Exited says that the process has ended, or answers a Launch that failed.
	Exited struct {
		event
		// How is such as "exited with code 1". Error stands in its place if there never was a process.
		How, Error string
		// Words are the last that it printed, and Locked says that they tell of a lock that another Pi held.
		Words  string
		Locked bool
	}
	// JobDone answers StartJob, with the fields that belong to its kind.
	JobDone struct {
		event
		Error string
		// Lost tells of work that was gone from the member's folder.
		Lost string
		// Note is for the member, and Reload says that its Pi must start again to read changed files.
		Note   string
		Reload bool
		// Model is Pi's default one, and Locked is as in Exited.
		Model    string
		Locked   bool
		Findings sessions.Findings
	}
)

// What people and tools ask for.
type (
	// Start launches the lead.
	Start struct {
		event
		// Owner and File name the Pi session that it opens, if pimux chooses it.
		Owner, File string
		Args, Env   []string
	}
	// Stop ends the process.
	Stop struct{ event }
	// Refresh asks for a report. Poked is true until it has come.
	Refresh struct{ event }
	// Interrupt aborts a member's run, so that it hears a message sooner.
	Interrupt struct{ event }
	// Yield ends a member's run with the present turn, and leaves its task as it is.
	Yield struct{ event }
	// Visit brings a retired member's Pi back for a person, or keeps it up.
	Visit struct{ event }
	// Seen says that a person has looked at the member.
	Seen struct{ event }
	// Submitted says that a person has entered a prompt, which Pi is about to take.
	Submitted struct {
		event
		// FollowUp says that the prompt waits for the end of the run.
		FollowUp bool
	}
	// Answering says that a lead's tool is about to answer, with news of a session.
	Answering struct {
		event
		Session *Session
	}
	// Show gives a lead what it is to display.
	Show struct {
		event
		Display
	}
)
