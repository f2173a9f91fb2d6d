// Package graph is the pure task graph: which tasks exist, what each waits for, and which may
// start now. It does no I/O and reads no clock.
package graph

import (
	"slices"
	"time"
)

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
	// Warning flags something about a finished task that a person should know.
	Warning string `json:"warning,omitempty"`
	// ReplacedBy is the later task that has taken the place of this one, which had stopped.
	ReplacedBy string `json:"replaced_by,omitempty"`
	// TouchedIn is the first start, from 1, in which the task used a tool that can change files.
	TouchedIn int `json:"touched_in,omitempty"`
	// Starts counts the times that the task was started, and Runs are the stretches in which it ran.
	Starts int   `json:"starts,omitempty"`
	Runs   []Run `json:"runs,omitempty"`
	// Revisions counts the rounds that the task has used: sending others back, or being sent back by
	// a check. Rounds, if not zero, replaces the configured bound.
	Revisions int `json:"revisions,omitempty"`
	Rounds    int `json:"rounds,omitempty"`
	// Undecided is why the task needs a person's decision. It outlasts a stop, so a resume asks again.
	Undecided string `json:"undecided,omitempty"`
	// Disputes is the task that this one wanted to send back when it became undecided.
	Disputes string `json:"disputes,omitempty"`

	// Role, if set, lets any member of that role take the task.
	Role string `json:"role,omitempty"`
	// Model, if set, replaces the member's, and Fallback replaces both once they have failed.
	Model    string `json:"model,omitempty"`
	Fallback string `json:"fallback,omitempty"`
	// Output names the artifact that the result is saved as, and Reads those that the prompt holds.
	Output string   `json:"output,omitempty"`
	Reads  []string `json:"reads,omitempty"`
	// Plans says that the task's result is more tasks, and Planned that some have come of it.
	Plans   bool `json:"plans,omitempty"`
	Planned bool `json:"planned,omitempty"`
	// Verified lists the commands that pimux ran on the task's result, and that succeeded.
	Verified []string `json:"verified,omitempty"`
	// Unverified says that those commands were left to a later task that writes.
	Unverified bool `json:"unverified,omitempty"`
	// Check makes the task a verdict on the task Subject. Verdicts holds its latest reasons.
	Check    Check    `json:"check,omitempty"`
	Subject  string   `json:"subject,omitempty"`
	Verdicts []string `json:"verdicts,omitempty"`
	// Risks are the task's risk labels.
	Risks []string `json:"risks,omitempty"`
	// Holds keep a waiting task from starting until a person lifts them.
	Holds []Hold `json:"holds,omitempty"`
	// Commit holds the task's work, in a session with worktrees.
	Commit string `json:"commit,omitempty"`
	// ApprovedIn is the start, from 1, whose work a person has approved for merging.
	ApprovedIn int `json:"approved_in,omitempty"`
	// Lost says what earlier work was gone from the task's worktree.
	Lost string `json:"lost,omitempty"`
	// Tries counts the provider errors since the model last replied, and Exhausted says that the task
	// failed because they used up every retry and fallback model.
	Tries     int  `json:"tries,omitempty"`
	Exhausted bool `json:"exhausted,omitempty"`
	// Tokens and Cost are what the task has consumed. Raised counts the doublings of its budget.
	Tokens int64   `json:"tokens,omitempty"`
	Cost   float64 `json:"cost,omitempty"`
	Raised int     `json:"raised,omitempty"`
	Warned bool    `json:"warned,omitempty"`
	// Notional is the part of Cost that a subscription covers, and Unpriced the part of Tokens that has no price.
	Notional float64 `json:"notional,omitempty"`
	Unpriced int64   `json:"unpriced,omitempty"`

	// Paths are reserved for the task while it is active.
	Paths []string `json:"paths,omitempty"`
	// Sent counts the messages and questions that the task has sent.
	Sent int `json:"sent,omitempty"`
	// Told is the trouble of the task that the lead has been told of, while that lasts.
	Told string `json:"told,omitempty"`
	// Progress belongs to the current run.
	Progress Progress `json:"progress,omitzero"`
}

// Check is the kind of verdict that a task gives.
type Check string

// The checks.
const (
	CheckReview Check = "review" // of a task's work
	CheckPlan   Check = "plan"   // of a plan, which stands once the passes are used up
	CheckGoal   Check = "goal"   // whether the goal is achieved
)

// A Hold is a reason why a task may not start.
type Hold string

// The holds.
const (
	HoldPlan  Hold = "plan"  // the plan is not approved
	HoldRisk  Hold = "risk"  // the task has a risk label
	HoldBlock Hold = "block" // somebody has blocked it
)

// Approved reports whether a person has approved the work of the task's latest start for merging.
func (t *Task) Approved() bool { return t.ApprovedIn > 0 && t.ApprovedIn == t.Starts }

// Clock starts or stops the task's time.
func (t *Task) Clock(running bool, now time.Time) {
	switch {
	case running == t.Ticking():
	case running:
		t.Runs = append(slices.Clip(t.Runs), Run{Start: now})
	default:
		t.Runs = slices.Clone(t.Runs)
		t.Runs[len(t.Runs)-1].End = now
	}
}

// FirstToTouch reports whether no earlier start of the task has used a tool that can change files.
func (t *Task) FirstToTouch() bool { return t.TouchedIn == 0 || t.TouchedIn == t.Starts }

// Ticking reports whether the task's time runs.
func (t *Task) Ticking() bool { return len(t.Runs) > 0 && t.Runs[len(t.Runs)-1].End.IsZero() }

// A Run is a stretch of time in which a task ran. End is zero while it still is.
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
	// Earlier is its last team_finish, also once that no longer counts.
	Earlier *Report `json:"earlier,omitempty"`
	// Answer is the plain text with which the member stopped before it was reminded.
	Answer string `json:"answer,omitempty"`
	// Closing is set once it counts, while pimux commits and verifies the work.
	Closing bool `json:"closing,omitempty"`
	// RetryAt is when the task goes on after a provider's error, or when the Limit that it waits for is tested.
	RetryAt time.Time `json:"retry_at,omitzero"`
	Limit   Limit     `json:"limit,omitzero"`
	// WaitingSince is when the task began to wait out a limit or an outage, with no reply since.
	WaitingSince time.Time `json:"waiting_since,omitzero"`
	// GivenUp lists the values of Fallback whose models are of no use.
	GivenUp []string `json:"given_up,omitempty"`
	// Cuts counts the replies in a row that stopped at the limit of output tokens, and CutText is what they said.
	Cuts    int    `json:"cuts,omitempty"`
	CutText string `json:"cut_text,omitempty"`
}

// Pause is the cause of NeedsInput.
type Pause string

// The causes of NeedsInput.
const (
	PauseEscape   Pause = "escape"   // a person pressed Esc in the member's pane
	PauseDialog   Pause = "dialog"   // Pi shows a dialog, and goes on by itself once it is answered
	PauseQuestion Pause = "question" // the member has asked one
	PauseBudget   Pause = "budget"   // the task or the session has used up a budget
	PauseHold     Pause = "hold"     // only in views: a ready task that is held
	PauseRounds   Pause = "rounds"   // a check ran out of rounds
)

// A Report is a member's own account of its task.
type Report struct {
	Summary string `json:"summary"`
	Handoff string `json:"handoff,omitempty"`
	Blocked bool   `json:"blocked,omitempty"`
	// Verdict is that of a review or a judge.
	Verdict string `json:"verdict,omitempty"`
	// Unconfirmed marks the last words of a member that never called team_finish.
	Unconfirmed bool `json:"unconfirmed,omitempty"`
}

// Elapsed is the time the task has run, over all its runs.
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
