package sessions

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"pimux/teams/answer"
	"pimux/teams/graph"
)

// This file holds how what a member says about its task, perhaps in several tries, becomes one report.

// shortRemark is the length under which plain text that more work follows is taken for an intention, not an answer.
const shortRemark = 200

// withVerdict checks a report's verdict against its task, and puts it at the start of the summary, where
// people, dependents and scripts read it. A review without one gets that of its text, if that is clear.
func withVerdict(t *graph.Task, report graph.Report) (graph.Report, error) {
	written, unreadable := answer.ParseReview(report.Summary + "\n" + report.Handoff)
	given := answer.Verdict(report.Verdict)
	valid := answer.ReviewVerdicts()
	if t.Check == graph.CheckGoal {
		valid = answer.GoalVerdicts()
	}
	switch {
	case t.Check == "" && !strings.Contains(strings.ToLower(t.Text), "verdict"):
		report.Verdict = ""
		return report, nil
	case given == "":
		if unreadable == nil && slices.Contains(valid, written) {
			report.Verdict = string(written)
		}
	case t.Check != "" && !slices.Contains(valid, given):
		return report, fmt.Errorf("the verdict of this task is one of %s", strings.ToLower(fmt.Sprint(valid)))
	case unreadable == nil && written != given:
		return report, fmt.Errorf("the verdict is %s, but your text says %s; call team_finish again with one of them", given, written)
	case unreadable != nil:
		report.Summary = fmt.Sprintf("Verdict: %s. %s", given, report.Summary)
	}
	if t.Check != "" && (given == answer.NeedsWork || given == answer.MajorRethink) {
		report.Blocked = false // it is the work that is blocked, and the review is done
	}
	return report, nil
}

// withEarlierWords keeps what a member had said before this report: a handoff of an earlier team_finish, and
// an answer in plain text. A model takes those as delivered, and does not repeat them.
func withEarlierWords(t *graph.Task, report graph.Report) graph.Report {
	// A verdict, a plan or a saved result is read as a whole, so a newer one stands alone.
	whole := !works(t) || t.Output != ""
	said := len(report.Summary) + len(report.Handoff)
	keep := func(label, text string) {
		switch {
		case strings.Contains(report.Summary+"\n"+report.Handoff, text):
		case strings.TrimSpace(report.Handoff) == "":
			report.Handoff = text
		case !whole:
			report.Handoff = Clip(fmt.Sprintf("%s\n\n%s, which holds where the above does not differ:\n\n%s", report.Handoff, label, text), MaxText)
		}
	}
	// A handoff is saved in place of the summary, so a remark must not become one.
	remark := t.Output != "" && len(t.Progress.Answer) <= said
	if text := t.Progress.Answer; !remark && len(text) > 2*len(report.Handoff) {
		keep("Its earlier answer", text)
	}
	earlier := t.Progress.Earlier
	// An old verdict or plan must not pass for the new one.
	if earlier == nil || t.Plans || t.Check != "" && report.Verdict == "" {
		return report
	}
	keep("Its earlier handoff", earlier.Handoff)
	if !whole && len(earlier.Summary) > 2*said {
		keep("Its earlier summary", earlier.Summary)
	}
	return report
}

// lastWords is the report of a member that has ended its run with text instead of team_finish.
func lastWords(t *graph.Task, text string) graph.Report {
	switch before := t.Progress.Answer; {
	case strings.Contains(text, before):
	case strings.Contains(before, text), t.Output != "" && len(before) > len(text):
		text = before
	case t.Output == "":
		text = before + "\n\n" + text
	}
	report := withEarlierWords(t, graph.Report{Summary: Clip(text, MaxText), Unconfirmed: true})
	if earlier := t.Progress.Earlier; earlier != nil && works(t) {
		report.Summary = cmp.Or(report.Summary, earlier.Summary)
	}
	return report
}

// reviewVerdict is the verdict of a review: the one given, or else the one in its words.
func reviewVerdict(report graph.Report) (answer.Verdict, error) {
	if report.Verdict != "" {
		return answer.Verdict(report.Verdict), nil
	}
	return answer.ParseReview(report.Summary + "\n" + report.Handoff)
}

// goalVerdict is the same for a judge.
func goalVerdict(report graph.Report) (answer.Judgement, error) {
	words := strings.TrimSpace(report.Summary + "\n" + report.Handoff)
	if report.Verdict == "" {
		return answer.ParseJudgement(words)
	}
	reason := strings.TrimPrefix(words, "Verdict: "+report.Verdict+". ")
	return answer.Judgement{Achieved: report.Verdict == string(answer.Achieved), Reason: reason}, nil
}
