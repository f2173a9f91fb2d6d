package fleet

import (
	"fmt"
	"time"

	"pimux/sessions"
	"pimux/sessions/view"
	"pimux/teams/graph"
	"pimux/ui/base"
	"pimux/ui/cells"
)

// FirstTask returns the first of a session's tasks that passes a test, or nil.
func FirstTask(s *view.Session, test func(*view.Task) bool) *view.Task {
	for i := range s.Tasks {
		if test(&s.Tasks[i]) {
			return &s.Tasks[i]
		}
	}
	return nil
}

// MemberNames returns the names of a session's members.
func MemberNames(s *view.Session) (names []string) {
	for i := range s.Members {
		names = append(names, s.Members[i].Name)
	}
	return names
}

// Flaw is what a person should know about a task that has ended, beyond its state.
func Flaw(t *view.Task) string {
	switch {
	case t.Exhausted && t.Status == graph.Failed:
		return "out of tries: " + t.Error
	case t.Warning != "" && t.Status.Finished():
		return "warning: " + t.Warning
	}
	return ""
}

// RetryText counts down to a task's next try after a provider's error, or is empty.
func RetryText(t *view.Task, now time.Time) string {
	switch left := t.Progress.RetryAt.Sub(now); {
	case t.Status != graph.Running || t.Progress.RetryAt.IsZero():
		return ""
	case left > 0 && t.Progress.Limit.Provider != "":
		return "waits " + cells.Elapsed(left+time.Second-1)
	case left > 0:
		return "retries in " + cells.Elapsed(left+time.Second-1)
	}
	return "retrying"
}

// Unstarted reports whether a task waits or is held.
func Unstarted(t *view.Task) bool {
	return t.Status == graph.Waiting || t.Progress.Pause == graph.PauseHold
}

// DecisionOn names what approving a task would lift, or is empty.
func DecisionOn(t *view.Task) string {
	switch {
	case t.Progress.Pause == graph.PauseRounds:
		return string(graph.PauseRounds)
	case len(t.Holds) > 0 && Unstarted(t):
		return string(t.Holds[0])
	}
	return ""
}

// AwaitsDecision reports whether nothing but an approval keeps a task back.
func AwaitsDecision(t *view.Task) bool {
	return t.Status == graph.NeedsInput && DecisionOn(t) != ""
}

// CanRetry reports whether a task has ended without success.
func CanRetry(t *view.Task) bool {
	return t.ID != "" && !t.Status.Open() && t.Status != graph.Completed
}

// AwaitsResume reports whether a crash or a stop has cut the session short.
func AwaitsResume(s *view.Session) bool { return s.Status != graph.Running && s.Interrupted() }

// RetryResumes reports whether a retry on a member with this task is one of the whole team: the task has
// no failure of its own to try again.
func RetryResumes(s *view.Session, t *view.Task) bool {
	return AwaitsResume(s) && (t.Status == graph.Interrupted || !CanRetry(t))
}

// RunsLow reports whether a session at work has used most of its budget.
func RunsLow(s *view.Session) bool {
	return s.Status == graph.Running && s.Spent >= sessions.WarnShare
}

// CanRaise reports whether the session's budget runs low, or that of one of its tasks.
func CanRaise(s *view.Session) bool {
	return RunsLow(s) || FirstTask(s, func(t *view.Task) bool {
		return t.Warned && t.Status.Active() || t.Progress.Pause == graph.PauseBudget
	}) != nil
}

// BudgetUsed says how much of its budget a session has used.
func BudgetUsed(s *view.Session) string { return fmt.Sprintf("%.0f%% of budget used", 100*s.Spent) }

// WhyNoMergeYet says that a session is still at work, or is empty.
func WhyNoMergeYet(s *view.Session) string {
	return base.Unless(s.Status != graph.Running, "%s is still at work: merge when it has ended, or stop it first", s.Team)
}
