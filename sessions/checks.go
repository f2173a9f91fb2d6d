package sessions

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"pimux/teams/answer"
	"pimux/teams/graph"
)

// This file holds the checks: whatever sends a task back with feedback, a bounded number of times.

// noRounds is a bound of zero in Task.Rounds.
const noRounds = -1

func rounds(t *graph.Task, limits Limits) int { return max(0, cmp.Or(t.Rounds, limits.Revisions)) }

// VerifyCommands returns what must succeed when a task finishes. Only a task that is the last to
// write is verified, since the ones before it may rightly leave tests failing. Where nobody writes,
// the last tasks are.
func (s *State) VerifyCommands(t *graph.Task) []string {
	if len(s.Rules.Verify) == 0 {
		return nil
	}
	var last bool
	if s.Writes(t) {
		last = !s.Graph.Leads(t.ID, s.Writes)
	} else if works(t) && s.Rules.Script == nil && !s.Graph.Leads(t.ID, func(later *graph.Task) bool { return later.Check == "" }) {
		// The members are few, and spare most sessions a look at every task.
		last = !slices.ContainsFunc(s.Members, Member.Writes) || !slices.ContainsFunc(s.Graph.Tasks(), s.Writes)
	}
	if !last {
		return nil
	}
	return s.Rules.Verify
}

func works(t *graph.Task) bool { return !t.Plans && t.Check == "" }

// Writes reports whether a task is meant to change files.
func (s *State) Writes(t *graph.Task) bool { return works(t) && s.Member(t.Member).Writes() }

// Touch notes that a member is about to use a tool that can change files.
func (s *State) Touch(member string) {
	if t := s.Graph.Active(member); t != nil && t.TouchedIn == 0 {
		s.Graph.Edit(t.ID, func(t *graph.Task) { t.TouchedIn = t.Starts })
	}
}

// Findings are what pimux itself has found out about a task that is Closing.
type Findings struct {
	Commit    string
	Unchanged bool
	// Uncommitted says that the work in a worktree could not be committed.
	Uncommitted bool
	// Verified lists the commands that succeeded.
	Verified []string
	// Feedback sends the task back, and Error fails it.
	Feedback, Error string
}

// uncommitted is the warning of a task whose work neither its dependents nor a merge would get.
const uncommitted = "its work is not committed"

// Examined ends a task that is Closing, or sends it back.
func (s *State) Examined(member string, found Findings, limits Limits, now time.Time) {
	t := s.Graph.Active(member)
	if t == nil || !t.Progress.Closing {
		return
	}
	s.Unpause(member, graph.PauseDialog, graph.PauseBudget)
	report := *t.Progress.Report
	unverified := len(s.Rules.Verify) > 0 && s.Writes(t) && len(found.Verified) < len(s.Rules.Verify)
	s.Graph.Edit(t.ID, func(t *graph.Task) {
		t.Progress.Closing, t.Progress.Report = false, nil
		t.Summary, t.Handoff, t.Commit, t.Warning = report.Summary, report.Handoff, cmp.Or(found.Commit, t.Commit), ""
		t.Verified, t.Unverified = found.Verified, unverified
		if found.Unchanged && s.Writes(t) {
			t.Warning = "it could write, and changed no file"
		}
		t.Warning = strings.TrimSpace(t.Lost + " " + t.Warning)
		if found.Uncommitted {
			t.Warning = uncommitted
		}
	})
	switch {
	case found.Error != "":
		s.end(t, graph.Failed, found.Error, now)
	case found.Feedback != "":
		s.askAgain(t, found.Feedback, limits, now)
	case s.unheard(member) && !s.OutOfReplies(t):
	case t.Check == graph.CheckGoal:
		s.judge(t, report, limits, now)
	case t.Check != "":
		s.review(t, report, limits, now)
	case report.Unconfirmed:
		s.end(t, graph.NeedsAttention, "unconfirmed: the member did not call team_finish", now)
	default:
		s.end(t, graph.Completed, "", now)
	}
}

// askAgain has a task go on with feedback, or wait for a person once its rounds are used up.
func (s *State) askAgain(t *graph.Task, feedback string, limits Limits, now time.Time) {
	s.Note(EventCheck, t.Member, feedback)
	s.notify(t.Member, feedback+"\n\nPut this right, then call team_finish again.", now)
	s.useRound(t, feedback, limits)
	s.Graph.Edit(t.ID, func(t *graph.Task) { t.Progress.Turns, t.Progress.Reminded = 0, false })
}

func (s *State) useRound(t *graph.Task, about string, limits Limits) bool {
	if t.Revisions >= rounds(t, limits) {
		bound := fmt.Sprintf("rounds (%d)", rounds(t, limits))
		if t.Check == graph.CheckGoal {
			bound = fmt.Sprintf("turns (%d)", rounds(t, limits)+1)
		}
		s.leaveToPerson(t, fmt.Sprintf("out of %s: %s", bound, Clip(about, 2000)))
		return false
	}
	s.Graph.Edit(t.ID, func(t *graph.Task) { t.Revisions++ })
	return true
}

func (s *State) leaveToPerson(t *graph.Task, why string) {
	s.Unpause(t.Member, graph.PauseBudget)
	s.Pause(t.Member, graph.PauseRounds, why)
	s.Graph.Edit(t.ID, func(t *graph.Task) { t.Undecided, t.Disputes = why, "" })
}

// sendBack reopens a finished task with the feedback of one that depends on it, if that has a round left.
func (s *State) sendBack(own, target *graph.Task, feedback string, limits Limits, now time.Time) bool {
	if !s.useRound(own, fmt.Sprintf("it wants from %s: %s", target.Member, feedback), limits) {
		s.Graph.Edit(own.ID, func(t *graph.Task) { t.Disputes = target.ID })
		return false
	}
	s.Note(EventCheck, own.Member, fmt.Sprintf("sends %s back: %s", target.ID, feedback))
	s.regive(target, revisionReason(own, feedback, limits))
	s.setDraft(target.ID, nil)
	s.reopen(target, now)
	return true
}

// overrule fails a task that had finished, and with it what was built on it.
func (s *State) overrule(t *graph.Task, why string, now time.Time) {
	summary, handoff := t.Summary, t.Handoff
	s.setDraft(t.ID, nil)
	s.reopen(t, now)
	s.conclude(t, graph.Report{Summary: summary, Handoff: handoff}, graph.Failed, why, now)
}

func (s *State) review(t *graph.Task, report graph.Report, limits Limits, now time.Time) {
	words, subject := strings.TrimSpace(t.Summary+"\n"+t.Handoff), s.Graph.Get(t.Subject)
	switch verdict, err := reviewVerdict(report); {
	case err != nil:
		s.askAgain(t, "Your verdict cannot be read: "+err.Error(), limits, now)
	case verdict == answer.Ship:
		s.end(t, graph.Completed, "", now)
	case verdict == answer.MajorRethink && (t.Check == graph.CheckReview || t.Revisions >= rounds(t, limits)):
		s.overrule(subject, "blocked by its review: "+words, now)
	case t.Check == graph.CheckPlan && t.Revisions >= rounds(t, limits):
		s.Graph.Edit(t.ID, func(t *graph.Task) { t.Warning = "the plan stands without a SHIP, because its passes are used up" })
		s.end(t, graph.Completed, "", now)
	default:
		s.sendBack(t, subject, words, limits, now)
	}
}

func (s *State) judge(t *graph.Task, report graph.Report, limits Limits, now time.Time) {
	judgement, err := goalVerdict(report)
	switch {
	case err != nil:
		s.askAgain(t, "Your verdict cannot be read: "+err.Error(), limits, now)
	case judgement.Achieved:
		s.end(t, graph.Completed, "", now)
	case judgement.Blocked:
		s.end(t, graph.Failed, "blocked: "+judgement.Reason, now)
	case len(t.Verdicts) == 2 && alike(t.Verdicts[0], judgement.Reason) && alike(t.Verdicts[1], judgement.Reason):
		s.leaveToPerson(t, "stuck: three verdicts in a row give the same reason: "+Clip(judgement.Reason, 2000))
	default:
		s.Graph.Edit(t.ID, func(t *graph.Task) {
			t.Verdicts = append(slices.Clone(t.Verdicts[max(0, len(t.Verdicts)-1):]), Clip(judgement.Reason, 2000))
		})
		s.sendBack(t, s.Graph.Get(t.Subject), "The goal is not achieved yet: "+judgement.Reason, limits, now)
	}
}

// alike reports whether two texts share four fifths of their runs of three words.
func alike(a, b string) bool {
	in := map[string]int{}
	for bit, text := range []string{a, Clip(b, 2000)} {
		words := strings.Fields(strings.ToLower(text))
		for i := range max(1, len(words)-2) {
			in[strings.Join(words[i:min(i+3, len(words))], " ")] |= 1 << bit
		}
	}
	shared := 0
	for _, bits := range in {
		if bits == 3 {
			shared++
		}
	}
	return 5*shared >= 4*len(in)
}
