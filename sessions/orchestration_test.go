package sessions

import (
	"bytes"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"pimux/teams"
	"pimux/teams/graph"
)

var (
	roles = []teams.Member{
		{Name: "writer", Model: "own", Thinking: "high"},
		{Name: "reader", Tools: []string{"read"}},
		{Name: "reviewer", Tools: []string{"read"}},
	}
	usual = Limits{Concurrency: 3, Revisions: 2, Retries: 2}
)

func step(id, role string, dependsOn ...string) teams.Step {
	return teams.Step{ID: id, Role: role, Task: "the task " + id, DependsOn: dependsOn}
}

func planning(id string, dependsOn ...string) teams.Step {
	s := step(id, "reader", dependsOn...)
	s.Plans = true
	return s
}

func risky(id string, dependsOn ...string) teams.Step {
	s := step(id, "writer", dependsOn...)
	s.Risks = []string{"API contract"}
	return s
}

// newCrew is a world whose tasks are steps.
func newCrew(t rapid.TB, rules Rules, limits Limits, steps ...teams.Step) *world {
	rules.Reviewer, rules.RiskLabels = "reviewer", []string{"api-contract"}
	w := &world{State: New(Header{ID: "s", Goal: "the goal", Rules: &rules}), t: t, limits: limits, now: time.Unix(1, 0).UTC(), heard: map[string]Message{}}
	w.AddRoles(roles...)
	must(t, w.AddSteps(Batch{Steps: steps}))
	w.commit()
	return w
}

// report has a running task's member finish it, and returns what the member was told first.
func (w *world) report(id, summary string, found Findings) string {
	w.t.Helper()
	t := w.Graph.Get(id)
	if t.Status != graph.Running {
		w.t.Fatalf("%s is %s, and cannot report", id, t.Status)
	}
	told := w.hear(t.Member, true)
	must(w.t, w.Finish(t.Member, graph.Report{Summary: summary}))
	w.Settled(t.Member, Ending{}, w.limits, w.now)
	w.Examined(t.Member, found, w.limits, w.now)
	w.commit()
	return told
}

func (w *world) say(id, summary string) string {
	w.t.Helper()
	return w.report(id, summary, Findings{})
}

// want compares the tasks as a person sees them with a line such as "a=completed b=hold".
func (w *world) want(want string) {
	w.t.Helper()
	w.commit()
	var got []string
	for _, t := range w.Graph.Tasks() {
		state := string(t.Status)
		if t.Progress.Pause != "" {
			state = string(t.Progress.Pause)
		}
		if w.Graph.OnlyHeld(t) {
			state = string(graph.PauseHold)
		}
		got = append(got, t.ID+"="+state)
	}
	if strings.Join(got, " ") != want {
		w.t.Fatalf("the tasks are\n%s\nwant\n%s", strings.Join(got, " "), want)
	}
}

func (w *world) has(text, words string) {
	w.t.Helper()
	if !strings.Contains(text, words) {
		w.t.Fatalf("%q is not in:\n%s", words, text)
	}
}

// refused checks that a change failed with these words, and left nothing to record.
func (w *world) refused(err error, words string) {
	w.t.Helper()
	if err == nil {
		w.t.Fatalf("no error, want %q", words)
	}
	w.has(err.Error(), words)
	if record, changed := w.Changes(w.now); changed {
		w.t.Fatalf("%v, and yet: %+v", err, record)
	}
}

func (w *world) crash() {
	w.commit()
	var err error
	w.State, _, err = Replay(bytes.NewReader(w.journal), nil)
	must(w.t, err)
	w.Recover(ServerLost)
	w.commit()
}

func (w *world) restart() {
	w.crash()
	must(w.t, w.Resume(w.now))
	w.commit()
}

func (w *world) spend(member string, cost float64) {
	meter := w.meters[member]
	meter.Cost += cost
	w.Measure(member, meter.Usage, meter.Model)
	w.commit()
}

func TestReviewSendsBackAndThenAPersonDecides(t *testing.T) {
	w := newCrew(t, Rules{Review: true}, usual, step("a", "writer"), step("b", "reader", "a"))
	w.say("a", "done")
	w.say("a.review", "Verdict: NEEDS_WORK. Mind the gap.")
	w.restart()
	w.has(w.say("a", "done"), "Mind the gap")
	w.say("a.review", "Looks good to me, ship it if you like")
	w.want("a=completed a.review=running b=waiting")
	w.has(w.say("a.review", "Verdict: SHIP if the tests pass"), "cannot be read")
	w.want("a=completed a.review=rounds b=waiting")

	_, _, err := w.Steer(Steering{From: Lead, To: "reviewer", Text: "go on"}, w.now)
	must(t, err)
	w.restart()
	w.want("a=completed a.review=rounds b=waiting")
	must(t, w.Reject("", w.now))
	w.want("a=failed a.review=failed b=skipped")
	must(t, w.Resume(w.now))
	w.want("a=completed a.review=rounds b=waiting")
	w.has(w.Graph.Get("a.review").Summary, "if the tests pass")
	w.refused(w.Reset(w.Graph.Get("a"), false, w.now), "the user's decision")
	w.refused(w.Amend(w.Graph.Get("b"), "", []string{}, false), "only the user")
	must(t, w.Approve("a", w.now))
	w.has(w.Graph.Get("a.review").Warning, "accepted by the user")
	w.want("a=completed a.review=completed b=running")

	must(t, w.Reset(w.Graph.Get("a"), true, w.now))
	w.commit()
	w.has(w.say("a", "done"), "It has been reset")
	w.say("a.review", "Verdict: NEEDS_WORK")
	w.say("a", "done")
	w.say("a.review", "Verdict: MAJOR_RETHINK. Wrong layer.")
	w.want("a=failed a.review=skipped b=skipped")
	w.has(w.Graph.Get("a").Error, "Wrong layer")
}

func TestAVerdictLeavesTheAuthorsNextTaskAlone(t *testing.T) {
	w := newCrew(t, Rules{Review: true}, Limits{Concurrency: 1, Revisions: 1}, step("a", "writer"), step("b", "writer"))
	w.limits.Concurrency = 2
	w.say("a", "done")
	other := w.Graph.Get("b").Member
	w.report("b", "done", Findings{Feedback: "a test fails"})
	w.Graph.Edit("a", func(t *graph.Task) { t.Member = other })
	w.say("a.review", "Verdict: MAJOR_RETHINK")
	w.has(w.hear(other, true), "a test fails")
}

func TestOnlyTheLastWriterIsVerified(t *testing.T) {
	for want, steps := range map[string][]teams.Step{
		"c e": {step("a", "writer"), step("b", "reader", "a"), step("c", "writer", "b"), step("d", "reader", "c"), step("e", "writer")},
		"":    {step("a", "reader"), planning("p", "a")},
		"b":   {step("a", "reader"), step("b", "reader", "a")},
	} {
		w := newCrew(t, Rules{Verify: []string{"make"}}, usual, steps...)
		var got []string
		for _, task := range w.Graph.Tasks() {
			if w.VerifyCommands(task) != nil {
				got = append(got, task.ID)
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%v are verified, want %s", got, want)
		}
	}
}

func TestGoalLoopStops(t *testing.T) {
	no := func(reason string) string { return `{"achieved": false, "reason": "` + reason + `"}` }
	for want, verdicts := range map[string][]string{
		"completed":     {no("one"), `{"achieved": true, "reason": "seen"}`},
		"blocked: BLOC": {no("BLOCKED: no key")},
		"stuck":         {no("the parser test still fails"), no("The parser test still fails"), no("the parser test still fails")},
		"out of turns":  {no("one"), no("two"), no("three"), no("four")},
		"cannot be":     {"achieved!", "yes", `{"achieved": "true"}`, `{"achieved": true} {"achieved": false}`},
	} {
		w := newCrew(t, Rules{}, usual)
		must(t, w.AddLoop("writer", "reviewer", 4))
		w.commit()
		for _, verdict := range verdicts {
			w.restart()
			if w.Graph.Get("work").Status == graph.Running {
				w.say("work", "done")
			}
			w.say("judge", verdict)
		}
		judge := w.Graph.Get("judge")
		w.has(string(judge.Status)+judge.Error+judge.Reason, want)
		if judge.Status == graph.Running || judge.Status == graph.Waiting {
			t.Errorf("the loop goes on after %q", verdicts)
		}
	}
}

func TestPlanIsRefinedForItsPassesAndThenRuns(t *testing.T) {
	w := newCrew(t, Rules{PlanPasses: 1}, usual, planning("p"), step("last", "reader", "p"))
	w.refused(w.Draft("reader", Batch{Steps: []teams.Step{step("p.review", "writer")}}), "two tasks")
	w.refused(w.Draft("reader", Batch{Steps: []teams.Step{step("x", "new", "gone")}, Roles: []teams.Member{{Name: "new"}}}), "gone")
	must(t, w.Draft("reader", Batch{Steps: []teams.Step{step("old", "writer")}}))
	if !w.Taken("")("old") || w.Taken("p")("old") {
		t.Error("a draft's ids are taken for all but its own planner")
	}
	w.say("p", "planned")
	w.restart()
	w.has(w.say("p.review", "Verdict: NEEDS_WORK"), "the task old")
	must(t, w.Draft("reader", Batch{Steps: []teams.Step{step("a", "writer"), step("b", "writer"), step("c", "writer", "last")}}))
	w.say("p", "planned")
	w.say("p.review", "Verdict: NEEDS_WORK")
	w.has(w.Graph.Get("p.review").Warning, "without a SHIP")
	w.want("p=completed p.review=completed last=waiting a=running b=running c=waiting")
	if member := w.Graph.Get("b").Member; member != "writer-2" {
		t.Errorf("b went to %s", member)
	}
	must(t, w.Reset(w.Graph.Get("p"), true, w.now))
	w.commit()
	w.has(w.say("p", "nothing is missing"), "earlier plan has become tasks")
}

func TestPlannersCannotMultiplyOrWrite(t *testing.T) {
	w := newCrew(t, Rules{ApprovePlan: true}, usual, teams.Step{ID: "p", Role: "writer", Task: "plan", Plans: true})
	if w.Launch("writer").Writes() {
		t.Error("a planning task can write before the plan is approved")
	}
	for id := "p"; len(id) < maxPlanners; id += "p" {
		must(t, w.Draft(w.Graph.Get(id).Member, Batch{Steps: []teams.Step{planning(id + "p")}}))
		w.say(id, "planned")
	}
	w.refused(w.Draft("reader", Batch{Steps: []teams.Step{planning("more")}}), "at most 32")
}

func TestApprovalsCoverWhatWasApproved(t *testing.T) {
	w := newCrew(t, Rules{ApprovePlan: true}, usual, step("r", "reader"), risky("a", "r"), step("b", "writer", "a"), step("c", "reader", "b"))
	w.refused(w.Approve("", w.now), "nothing")
	w.say("r", "read")
	w.want("r=completed a=hold b=waiting c=waiting")
	w.refused(w.Amend(w.Graph.Get("c"), "", []string{"r"}, false), "only the user")
	w.refused(w.Amend(w.Graph.Get("a"), "new", []string{"c"}, true), "depends on it")
	must(t, w.Reject("", w.now))
	w.want("r=completed a=cancelled b=skipped c=skipped")
	w.refused(w.Approve("", w.now), "resume")
	w.refused(w.Reset(w.Graph.Get("b"), true, w.now), "cancelled")
	must(t, w.Resume(w.now))
	must(t, w.Approve("", w.now))
	w.want("r=completed a=hold b=waiting c=waiting")
	must(t, w.Approve("A", w.now))
	w.restart()
	must(t, w.Split(w.Graph.Get("b"), []string{"one", "two"}, true))
	must(t, w.AddTask(Batch{Steps: []teams.Step{step("mine", "writer")}}, true))
	must(t, w.AddTask(Batch{Steps: []teams.Step{step("leads", "writer")}}, false))
	w.commit()
	w.say("mine", "done")
	w.say("a", "done")
	w.want("r=completed a=completed b=running c=waiting b-2=running mine=completed leads=hold")
	must(t, w.Reset(w.Graph.Get("a"), false, w.now))
	w.want("r=completed a=hold b=waiting c=waiting b-2=waiting mine=completed leads=hold")
	if holds := w.Graph.Get("a").Holds; len(holds) != 2 {
		t.Errorf("after the lead's reset, a is held for %v", holds)
	}
}

func TestBudgetPausesAndAResultInTheLastReplyCounts(t *testing.T) {
	w := newCrew(t, Rules{Budget: Budget{Cost: 1}}, usual, step("a", "writer"), step("b", "reader"), step("c", "writer", "a"))
	w.hear("writer", true)
	w.spend("writer", 0.8)
	w.has(w.Feed(0)[w.FeedLen()-1].Text, "$0.80 of $1.00")
	w.spend("writer", 0.2)
	w.want("a=budget b=budget c=waiting")
	must(t, w.Finish("writer", graph.Report{Summary: "done"}))
	w.commit()
	if w.Turn("writer", true, w.now) {
		t.Error("a member gets another reply by having called team_finish")
	}
	w.Settled("writer", Ending{Aborted: true}, w.limits, w.now)
	w.Examined("writer", Findings{}, w.limits, w.now)
	w.want("a=completed b=budget c=budget")
	_, _, err := w.Steer(Steering{From: Person, To: All, Text: "go on"}, w.now)
	must(t, err)
	w.restart()
	w.want("a=completed b=budget c=budget")
	must(t, w.Raise(Budget{}, w.now))
	w.want("a=completed b=running c=running")
	w.refused(w.Raise(Budget{}, w.now), "no budget is running low")
}

func TestTimeCountsOnlyWhileATaskRuns(t *testing.T) {
	w := newCrew(t, Rules{Budget: Budget{Seconds: 1000}, TaskBudget: Budget{Seconds: 100}}, usual, step("a", "writer"))
	for range 2 {
		w.now = w.NextDeadline(w.now)
		w.commit()
	}
	w.want("a=budget")
	if at := w.NextDeadline(w.now); !at.IsZero() {
		t.Errorf("a paused session wakes at %v", at)
	}
	w.now = w.now.Add(24 * time.Hour)
	must(t, w.Raise(Budget{}, w.now))
	w.want("a=running")
	w.has(w.hear("writer", true), "Wrap up soon")
}

func TestErrorsAreRetriedThenEachFallbackIsTriedOnce(t *testing.T) {
	limits := Limits{Concurrency: 1, Retries: 2, FallbackModels: []string{"spare:low", "own", "spare:low", "last"}}
	for words, want := range map[string]string{
		"503 overloaded":                      "own own own spare:low spare:low spare:low last last last",
		"429 you exceeded your current quota": "own spare:low last",
		"401 bad key after 500 ms":            "own spare:low last",
	} {
		w := newCrew(t, Rules{}, limits, step("a", "writer"))
		var tried []string
		for a := w.Graph.Get("a"); a.Status == graph.Running && len(tried) < 20; w.commit() {
			at := w.NextDeadline(w.now)
			if a.Tries > 0 {
				least := FirstBackoff << (a.Tries - 1)
				if wait := at.Sub(w.now) + time.Second; wait < least || wait > least*3/2 || w.Due("writer", w.now) {
					t.Errorf("try %d comes after %s", a.Tries, wait)
				}
				w.now = at
			}
			def := w.Launch("writer")
			tried = append(tried, def.Model)
			if (def.Model == "spare:low") != (def.Thinking == "") {
				t.Errorf("%s runs with thinking %q", def.Model, def.Thinking)
			}
			w.hear("writer", true)
			w.Settled("writer", Ending{Error: words}, limits, w.now)
		}
		if strings.Join(tried, " ") != want || !w.Graph.Get("a").Exhausted {
			t.Errorf("%s: tried %v, and the task is %+v", words, tried, w.Graph.Get("a"))
		}
		must(t, w.Resume(w.now))
		if w.Launch("writer").Model != "own" || w.Graph.Get("a").Exhausted || slices.ContainsFunc(w.Members, func(m Member) bool { return m.Model == "last" }) {
			t.Errorf("a resume does not start over: %+v", w.Graph.Get("a"))
		}
	}
}

func TestWorkThatIsNotCommittedCannotBeAccepted(t *testing.T) {
	w := newCrew(t, Rules{}, Limits{Concurrency: 1}, step("a", "writer"))
	w.report("a", "done", Findings{Feedback: "conflict markers remain", Uncommitted: true})
	w.refused(w.Approve("a", w.now), "not committed")
	_, _, err := w.Steer(Steering{From: Person, To: "writer", Text: "I have removed them."}, w.now)
	must(t, err)
	w.commit()
	for range 2 { // the steer gave it one more round
		w.report("a", "done", Findings{Feedback: "a test fails"})
	}
	must(t, w.Approve("a", w.now))
	w.commit()
	w.want("a=completed")
}

func TestAProvidersJSONIsToldByItsMessage(t *testing.T) {
	for words, want := range map[string]string{
		`400: {"message":"too long"}`:                           "400: too long",
		`529 {"type":"error","error":{"message":"Overloaded"}}`: "529 Overloaded",
		`500 {"code":7}`: `500 {"code":7}`,
		`no {brace`:      `no {brace`,
	} {
		if got := (Ending{Error: words}).Trouble(time.Time{}).Words; got != want {
			t.Errorf("%s is told as %s", words, got)
		}
	}
}
