package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"pimux/sessions"
	"pimux/teams/graph"
)

// An Explainer explains the tasks of one session.
type Explainer struct {
	*Session
	byID   map[string]*Task
	causes map[*Task]*Task
}

// Explainer indexes the tasks, so that explaining all of them takes linear time.
func (v *Session) Explainer() Explainer {
	e := Explainer{v, map[string]*Task{}, map[*Task]*Task{}}
	for i := range v.Tasks {
		e.byID[v.Tasks[i].ID] = &v.Tasks[i]
	}
	return e
}

// Explain says why a task is in its state, and what a person can do about it, if anything.
func (v Explainer) Explain(t *Task) (why, next string) {
	why, next = v.explain(t)
	next = strings.NewReplacer("ID", v.ID, "TASK", t.ID, "MEMBER", t.Member).Replace(next)
	if remedy := v.Remedy(t); remedy != "" && t.Status == graph.NeedsInput {
		next = strings.ToUpper(remedy[:1]) + remedy[1:] + "."
	}
	if next != "" && v.Closed == sessions.Archived {
		next = "Nothing: the session can only be read."
	}
	return why, next
}

func (v Explainer) explain(t *Task) (why, next string) {
	switch t.Status {
	case graph.Waiting:
		return v.explainWait(t)
	case graph.Running:
		if t.Progress.Limit.Provider != "" {
			return "It " + v.Doing(t), "Nothing: it goes on by itself. `pimux resume ID` asks the provider now."
		}
		if !t.Progress.RetryAt.IsZero() {
			return "It " + v.Doing(t), ""
		}
		if i := slices.IndexFunc(v.Members, func(m Member) bool { return m.Name == t.Member }); i >= 0 && v.Members[i].Silent {
			return "Its member has been " + v.Doing(t), "`pimux steer --interrupt ID MEMBER TEXT` stops what it is doing, and `pimux cancel ID` stops the session."
		}
		return strings.TrimSuffix("Its member is at work: "+v.Doing(t), ": "), ""
	case graph.NeedsInput:
		return "It needs you: " + t.Reason, map[graph.Pause]string{
			graph.PauseEscape:   "`pimux steer ID MEMBER TEXT` lets it go on.",
			graph.PauseDialog:   "Run `pimux` and answer in the pane of MEMBER.",
			graph.PauseQuestion: "`pimux respond ID MEMBER TEXT` answers.",
		}[t.Progress.Pause]
	case graph.Completed:
		return strings.TrimSuffix("Its member finished it: "+t.Summary, ": "), ""
	case graph.NeedsAttention:
		return "Its result is unconfirmed: " + cmp.Or(t.Error, t.Warning, t.Summary),
			"`pimux show ID MEMBER` shows what it did, and `pimux task reset ID TASK` has it done again."
	case graph.Failed:
		if t.Exhausted {
			return "It used up every retry and fallback model: " + t.Error, "`pimux retry ID TASK --model MODEL` tries another model."
		}
		return "It failed: " + t.Error, "`pimux show ID MEMBER` shows what it did, and `pimux retry ID TASK` runs it again."
	case graph.Skipped:
		if cause := v.cause(t); cause != t {
			return fmt.Sprintf("It depends on %s, which is %s: %s", cause.ID, cause.Status, cause.Error),
				"`pimux resume ID` runs that task again, and then this one."
		}
	default:
	}
	return strings.TrimSuffix(fmt.Sprintf("It was %s: %s", t.Status, t.Error), ": "), "`pimux resume ID` goes on with it."
}

func (v Explainer) explainWait(t *Task) (why, next string) {
	if cause := v.cause(t); cause != t {
		why = fmt.Sprintf("It waits for %s. First %s must end, which is %s.", strings.Join(t.WaitsFor, ", "), cause.ID, cause.Status)
		if cause.Status == graph.NeedsInput {
			next = "That task needs you; `pimux explain ID` says how."
		}
		return why, next
	}
	for _, m := range v.Members {
		if other := v.byID[m.Task]; m.Name == t.Member && other != nil && other.Status.Active() {
			return fmt.Sprintf("It is ready, and %s is busy with %s.", m.Name, other.ID), ""
		}
	}
	if v.Spent >= 1 {
		return "It is ready, and the session has used up its budget.", "`pimux raise ID` doubles the budget."
	}
	return "It is ready, and waits for a free slot.", "The setting team.concurrency, or the team's own, limits the tasks that run at once."
}

// cause follows unfinished dependencies that are in the task's own state to the first that is not.
// Without any, it returns the task.
func (v Explainer) cause(t *Task) *Task {
	if v.causes[t] == nil {
		v.causes[t] = t // ends a cycle, which an imported graph may have
		if i := slices.IndexFunc(t.DependsOn, func(id string) bool { return v.byID[id] != nil && !v.byID[id].Status.Finished() }); i >= 0 {
			cause := v.byID[t.DependsOn[i]]
			if cause.Status == t.Status {
				cause = v.cause(cause)
			}
			v.causes[t] = cause
		}
	}
	return v.causes[t]
}
