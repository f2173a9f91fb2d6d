package sessions

import (
	"strings"
	"testing"
)

// wantWork compares what may be merged, as "a=yes b=no c=later".
func (w *world) wantWork(want string) {
	w.t.Helper()
	var got []string
	for _, work := range w.Work() {
		verdict := "yes"
		if work.Withheld != "" {
			verdict = "no"
		} else if work.Unverified {
			verdict = "later"
		}
		got = append(got, work.Task+"="+verdict)
	}
	if strings.Join(got, " ") != want {
		w.t.Fatalf("the work is %v, want %s", w.Work(), want)
	}
}

func TestWorkIsAcceptedOnceItsReviewHasPassed(t *testing.T) {
	w := newCrew(t, Rules{Review: true, ApprovePlan: true}, usual, step("a", "writer"))
	w.Base = "ba5e"
	must(t, w.Approve("", w.now))
	w.commit()
	w.report("a", "done", Findings{Commit: "c1"})
	w.wantWork("a=no a.review=no")
	w.say("a.review", "Verdict: SHIP")
	w.wantWork("a=yes a.review=no")
	w.Merged = w.WorkDigest()

	_, _, err := w.Steer(Steering{From: Person, To: "writer", Text: "Rename it."}, w.now)
	must(t, err)
	w.commit()
	w.report("writer.2", "done", Findings{Commit: "c2"})
	w.has(w.say("writer.2.review", "Verdict: MAJOR_RETHINK"), "Rename it.")
	w.wantWork("a=yes a.review=no writer.2=no writer.2.review=no")
	if w.Unmerged() {
		t.Error("work that failed counts as unmerged")
	}

	w.ApproveWork("writer.2", "c3")
	w.commit()
	w.wantWork("a=yes a.review=no writer.2=yes writer.2.review=no")
	if !w.Unmerged() {
		t.Error("approved work does not count as unmerged")
	}
	must(t, w.Resume(w.now))
	w.commit()
	w.wantWork("a=yes a.review=no writer.2=no writer.2.review=no")
}

func TestARejectedRequestForRevisionWithholdsItsTarget(t *testing.T) {
	w := newCrew(t, Rules{}, Limits{Concurrency: 3}, step("a", "writer"), step("b", "reader", "a"))
	w.say("a", "done")
	_, err := w.Revise("reader", "writer", "It is wrong.", w.limits, w.now)
	must(t, err)
	must(t, w.Reject("", w.now))
	w.commit()
	w.wantWork("a=no b=no")
	must(t, w.Resume(w.now))
	w.commit()
	must(t, w.Approve("", w.now))
	w.wantWork("a=yes b=yes")
}

func TestOnlyVerifiedWorkLandsByItself(t *testing.T) {
	w := newCrew(t, Rules{Verify: []string{"make"}}, Limits{Concurrency: 3}, step("a", "writer"), step("b", "writer", "a"))
	w.say("a", "done")
	w.report("b", "done", Findings{Feedback: "make failed"})
	w.wantWork("a=later b=no")
	must(t, w.Approve("", w.now))
	w.wantWork("a=later b=yes")
}

func TestACheckHandsNoCommitOn(t *testing.T) {
	w := newCrew(t, Rules{Review: true}, usual, step("a", "writer"), step("b", "reader", "a"))
	w.report("a", "done", Findings{Commit: "c1"})
	w.report("a.review", "Verdict: SHIP", Findings{Commit: "c2"})
	if got := strings.Join(w.UpstreamCommits(w.Graph.Get("b")), " "); got != "c1" {
		t.Errorf("b builds on %s", got)
	}
}
