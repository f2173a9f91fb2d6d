package view

import (
	"strings"
	"time"

	"pimux/teams/graph"
)

// A Task is what readers see of a graph.Task, whose fields of the same name say more. A ready task that is
// held shows as needing input. Listings leave out Text and Handoff.
type Task struct {
	ID        string       `json:"id"`
	Member    string       `json:"member"`
	Text      string       `json:"task,omitempty"`
	DependsOn []string     `json:"depends_on"`
	Status    graph.Status `json:"status"`
	Summary   string       `json:"summary"`
	Handoff   string       `json:"handoff,omitempty"`
	Error     string       `json:"error"`
	Reason    string       `json:"reason,omitempty"`
	Warning   string       `json:"warning,omitempty"`

	Starts    int         `json:"starts,omitempty"`
	Runs      []graph.Run `json:"runs,omitempty"`
	Revisions int         `json:"revisions,omitempty"`
	Rounds    int         `json:"rounds,omitempty"`

	Role      string       `json:"role,omitempty"`
	Model     string       `json:"model,omitempty"`
	Fallback  string       `json:"fallback,omitempty"`
	Output    string       `json:"output,omitempty"`
	Reads     []string     `json:"reads,omitempty"`
	Plans     bool         `json:"plans,omitempty"`
	Planned   bool         `json:"planned,omitempty"`
	Verified  []string     `json:"verified,omitempty"`
	Check     graph.Check  `json:"check,omitempty"`
	Subject   string       `json:"subject,omitempty"`
	Risks     []string     `json:"risks,omitempty"`
	Holds     []graph.Hold `json:"holds,omitempty"`
	Commit    string       `json:"commit,omitempty"`
	Lost      string       `json:"lost,omitempty"`
	Exhausted bool         `json:"exhausted,omitempty"`
	Tokens    int64        `json:"tokens,omitempty"`
	Cost      float64      `json:"cost,omitempty"`
	Notional  float64      `json:"notional,omitempty"`
	Raised    int          `json:"raised,omitempty"`
	Warned    bool         `json:"warned,omitempty"`
	Paths     []string     `json:"paths,omitempty"`
	Progress  Progress     `json:"progress,omitzero"`

	// WaitsFor lists the unfinished dependencies of a waiting task. Without any, the task waits
	// for its member or for a free slot.
	WaitsFor []string `json:"waits_for,omitempty"`
}

// Progress says what keeps an open task from going on.
type Progress struct {
	// Pause is what a task that needs input waits for.
	Pause graph.Pause `json:"pause,omitempty"`
	// RetryAt is when the task goes on after a provider's error.
	RetryAt time.Time `json:"retry_at,omitzero"`
	// Limit is the one that the task waits for.
	Limit graph.Limit `json:"limit,omitzero"`
}

func taskOf(g *graph.Graph, t *graph.Task) Task {
	task := Task{
		ID: t.ID, Member: t.Member, Text: t.Text, DependsOn: t.DependsOn, Status: t.Status,
		Summary: t.Summary, Handoff: t.Handoff, Error: t.Error, Reason: t.Reason, Warning: t.Warning,
		Starts: t.Starts, Runs: t.Runs, Revisions: t.Revisions, Rounds: t.Rounds,
		Role: t.Role, Model: t.Model, Fallback: t.Fallback, Output: t.Output, Reads: t.Reads,
		Plans: t.Plans, Planned: t.Planned, Verified: t.Verified, Check: t.Check, Subject: t.Subject,
		Risks: t.Risks, Holds: t.Holds, Commit: t.Commit, Lost: t.Lost, Exhausted: t.Exhausted,
		Tokens: t.Tokens, Cost: t.Cost, Notional: t.Notional, Raised: t.Raised, Warned: t.Warned, Paths: t.Paths,
		Progress: Progress{Pause: t.Progress.Pause, RetryAt: t.Progress.RetryAt, Limit: t.Progress.Limit},
	}
	if t.Status == graph.Waiting {
		task.WaitsFor = g.Unmet(t)
	}
	if g.OnlyHeld(t) {
		task.Status = graph.NeedsInput
		task.Progress.Pause = graph.PauseHold
		task.Reason = describeHolds(t)
	}
	return task
}

func describeHolds(t *graph.Task) string {
	switch t.Holds[0] {
	case graph.HoldPlan:
		return "waits for you to approve the plan"
	case graph.HoldRisk:
		return "waits for you to approve its risk: " + strings.Join(t.Risks, ", ")
	default:
		return "blocked until you approve it"
	}
}

// Elapsed is the time the task has run, over all its runs.
func (t *Task) Elapsed(now time.Time) time.Duration { return (&graph.Task{Runs: t.Runs}).Elapsed(now) }

// Ticking reports whether the task's time runs.
func (t *Task) Ticking() bool { return (&graph.Task{Runs: t.Runs}).Ticking() }
