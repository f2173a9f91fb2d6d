// Package graph is the pure task graph: which tasks exist, what each waits for, and which may
// start now. It does no I/O and reads no clock.
package graph

import "time"

// Status is the state of a task, and of a session as a whole.
type Status string

// The statuses of a task.
const (
	Waiting        Status = "waiting"
	Running        Status = "running"
	NeedsInput     Status = "needs_input"
	Completed      Status = "completed"
	NeedsAttention Status = "needs_attention"
	Failed         Status = "failed"
	Skipped        Status = "skipped"
	Cancelled      Status = "cancelled"
	Interrupted    Status = "interrupted"
)

// Active reports whether the task has started and not ended. It then occupies its member.
func (s Status) Active() bool { return s == Running || s == NeedsInput }

// Open reports whether the task can still go on without being reopened.
func (s Status) Open() bool { return s == Waiting || s.Active() }

// Finished reports whether the task has a result that its dependents may build on.
func (s Status) Finished() bool { return s == Completed || s == NeedsAttention }

// Stopped reports whether the task has ended without such a result.
func (s Status) Stopped() bool { return !s.Open() && !s.Finished() }

// A Task is one assignment for one member.
type Task struct {
	ID        string   `json:"id"`
	Member    string   `json:"member"`
	Text      string   `json:"task,omitempty"`
	DependsOn []string `json:"depends_on"`
	Status    Status   `json:"status"`
	Summary   string   `json:"summary"`
	Handoff   string   `json:"handoff,omitempty"`
	Error     string   `json:"error"`
	// Reason says why the task needs input, or why it was reopened.
	Reason string `json:"reason,omitempty"`
	// Runs has one entry for each time the task was started.
	Runs []Run `json:"runs,omitempty"`
	// Revisions counts the revisions that this task has requested of others.
	Revisions int `json:"revisions,omitempty"`
	// Progress belongs to the current run.
	Progress Progress `json:"progress,omitzero"`
}

// A Run is a stretch of time in which a task was active. End is zero while it still is.
type Run struct {
	Start time.Time `json:"start"`
	End   time.Time `json:"end,omitzero"`
}

// Progress is what the engine remembers about a task's current run.
type Progress struct {
	// Prompt is the id of the message that gave the member the task. It outlasts the run, so that
	// a resumed task is not given twice.
	Prompt   string `json:"prompt,omitempty"`
	Turns    int    `json:"turns,omitempty"`
	Reminded bool   `json:"reminded,omitempty"`
	// Pause says what a task that needs input is waiting for.
	Pause Pause `json:"pause,omitempty"`
	// Report is the member's last team_finish. It counts once the member's Pi has settled.
	Report *Report `json:"report,omitempty"`
}

// Pause is the cause of NeedsInput.
type Pause string

// The causes of NeedsInput.
const (
	PauseEscape Pause = "escape" // a person pressed Esc in the member's pane
	PauseDialog Pause = "dialog" // Pi shows a dialog, and goes on by itself once it is answered
	PauseRounds Pause = "rounds" // a check ran out of rounds
)

// A Report is a member's own account of its task.
type Report struct {
	Summary string `json:"summary"`
	Handoff string `json:"handoff,omitempty"`
	Blocked bool   `json:"blocked,omitempty"`
}

// Elapsed is the time the task has been active, over all its runs.
func (t *Task) Elapsed(now time.Time) time.Duration {
	var sum time.Duration
	for _, run := range t.Runs {
		if run.End.IsZero() {
			run.End = now
		}
		sum += run.End.Sub(run.Start)
	}
	return sum
}
