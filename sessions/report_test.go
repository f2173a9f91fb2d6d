package sessions

import (
	"strings"
	"testing"

	"pimux/teams"
	"pimux/teams/graph"
)

// settle ends a member's run, and its task if that has a result.
func (w *world) settle(member, text string) {
	w.Settled(member, Ending{Text: text}, w.limits, w.now)
	w.Examined(member, Findings{}, w.limits, w.now)
	w.commit()
}

func (w *world) finishWith(member string, report graph.Report) {
	w.t.Helper()
	w.hear(member, true)
	must(w.t, w.Finish(member, report))
	w.settle(member, "")
}

func TestASecondFinishKeepsTheFirstHandoff(t *testing.T) {
	for _, second := range []string{"", "The flag is new.", "Use the index. The flag is new."} {
		w := newWorld(t, usual, assign("a"), assign("c", "a"))
		w.hear("a", true)
		must(t, w.Finish("a", graph.Report{Summary: "Built.", Handoff: "Use the index."}))
		_, _, err := w.Steer(Steering{From: Person, To: "a", Text: "Add a flag."}, w.now)
		must(t, err)
		w.settle("a", "")
		w.finishWith("a", graph.Report{Summary: "Added.", Handoff: second})
		told := w.hear("c", true)
		wantAll(t, "the dependent's prompt", told, "Added.", "Use the index.")
		if !strings.Contains(told, second) {
			t.Errorf("the second handoff is missing:\n%s", told)
		}
	}
}

func TestAnAnswerInPlainTextSurvivesTheReminder(t *testing.T) {
	const answer = "The leak is in pool.go."
	for name, then := range map[string]func(*world){
		"finish": func(w *world) { w.finishWith("a", graph.Report{Summary: "See above."}) },
		"text":   func(w *world) { w.hear("a", true); w.settle("a", "See above.") },
	} {
		w := newWorld(t, usual, assign("a"), assign("c", "a"))
		w.hear("a", true)
		w.settle("a", answer)
		then(w)
		wantAll(t, "the dependent's prompt after "+name, w.hear("c", true), answer, "See above.")
	}

	w := newWorld(t, usual, assign("a"))
	w.hear("a", true)
	w.settle("a", "Next I will run the tests.")
	w.hear("a", true)
	w.Turn("a", true, w.now)
	must(t, w.Finish("a", graph.Report{Summary: "They pass."}))
	w.settle("a", "")
	if handoff := w.Graph.Get("a").Handoff; handoff != "" {
		t.Errorf("an intention became the handoff %q", handoff)
	}
}

func TestATypedVerdictDecides(t *testing.T) {
	w := newCrew(t, Rules{Review: true}, usual, step("x", "writer"))
	w.report("x", "Written.", Findings{})
	w.hear("reviewer", true)
	for _, bad := range []graph.Report{{Summary: "Fine.", Verdict: "ACHIEVED"}, {Summary: "Verdict: NEEDS_WORK", Verdict: "SHIP"}} {
		if w.Finish("reviewer", bad) == nil {
			t.Errorf("%+v was taken", bad)
		}
	}
	must(t, w.Finish("reviewer", graph.Report{Summary: "It leaks.", Verdict: "NEEDS_WORK", Blocked: true}))
	w.settle("reviewer", "")
	wantAll(t, "the feedback", w.report("x", "Mended.", Findings{}), "It leaks.")

	// The verdict of a team_finish that no longer counts does not pass for one that the next lacks.
	w.hear("reviewer", true)
	must(t, w.Finish("reviewer", graph.Report{Summary: "Looked.", Handoff: "Verdict: SHIP"}))
	must(t, w.Finish("reviewer", graph.Report{Summary: "There is more."}))
	w.settle("reviewer", "")
	if !w.Running() {
		t.Fatal("a review without a verdict passed")
	}
	w.finishWith("reviewer", graph.Report{Summary: "It can ship, but mind the docs.", Verdict: "SHIP"})
	if status := w.Graph.Status(); status != graph.Completed {
		t.Errorf("the session is %s", status)
	}
}

func TestAJudgesVerdictIsTypedOrWritten(t *testing.T) {
	for _, last := range []graph.Report{{Summary: "It runs.", Verdict: "ACHIEVED"}, {Summary: "It runs.\n\nVerdict: achieved"}} {
		w := newCrew(t, Rules{}, usual, step("x", "reader"))
		w.report("x", "Read.", Findings{})
		must(t, w.AddLoop("writer", "reviewer", 5))
		w.commit()
		w.report("work", "Tried.", Findings{})
		w.finishWith("reviewer", graph.Report{Summary: "It crashes.", Verdict: "NOT_ACHIEVED"})
		wantAll(t, "the feedback", w.report("work", "Mended.", Findings{}), "not achieved yet: It crashes.")
		w.finishWith("reviewer", last)
		if status := w.Graph.Status(); status != graph.Completed {
			t.Errorf("after %+v the session is %s", last, status)
		}
	}
}

func TestANewTaskTakesThePlaceOfOneThatFailed(t *testing.T) {
	w := newWorld(t, usual, assign("a"), assign("b", "a"))
	w.Fail("a", "no luck", w.now)
	w.commit()
	extend := func(member, id string, want graph.Status) {
		t.Helper()
		old := w.Graph.Len()
		must(t, w.Assign(team, Request{Goal: "the goal", Assignments: []teams.Assignment{assign(member)}}))
		w.ReplaceStopped(old)
		w.commit()
		w.report(id, "Done.", Findings{})
		if status := w.Graph.Status(); status != want {
			t.Fatalf("after %s the session is %s", id, status)
		}
	}
	extend("c", "c", graph.Failed)
	extend("a", "a.2", graph.Failed) // b has never run
	must(t, w.Resume(w.now))
	w.commit()
	wantAll(t, "the prompt of b", w.report("b", "Done.", Findings{}), "## From a.2")
	if status := w.Graph.Status(); status != graph.Completed || w.Graph.Get("a").Status != graph.Failed {
		t.Errorf("the session is %s, and a is %s", status, w.Graph.Get("a").Status)
	}
}
