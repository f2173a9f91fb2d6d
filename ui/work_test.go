package ui

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"pimux/sessions"
	"pimux/sessions/api"
	"pimux/sessions/view"
	"pimux/teams/graph"
	"pimux/ui/describe"
)

// held is a team whose implementer has asked a question, and whose reviewer waits for an approval.
func held() view.Session {
	team := teamOf("architect completed", "tester running architect", "implementer needs_input architect", "reviewer waiting")
	team.Tasks[2].Progress.Pause, team.Tasks[2].Reason = graph.PauseQuestion, "asks: Percent or cents?"
	hold(&team.Tasks[3], graph.HoldPlan)
	return team
}

func hold(t *view.Task, why graph.Hold) {
	t.Status, t.Holds, t.Progress.Pause, t.Reason = graph.NeedsInput, []graph.Hold{why}, graph.PauseHold, "waits for you to approve"
}

func TestAPlanIsShownBeforeItIsApproved(t *testing.T) {
	s := newStage(t, 80, 24, held())
	s.hasten(prefix + "yy") // faster than the texts come
	s.shows("Approve this plan?", "the text of reviewer", "the text of tester")
	s.called()
	s.press("y")
	s.called(`approve {"session_id":"7f3a9c","task":"reviewer"}`)
	s.press(prefix+"y", "r", "y")
	s.called(`reject {"session_id":"7f3a9c","task":"reviewer"}`)
}

func TestADecisionClosesWhenItBecomesAnother(t *testing.T) {
	s, team := newStage(t, 80, 24, held()), held()
	s.press(prefix + "y")
	hold(&team.Tasks[3], graph.HoldRisk)
	s.update(fleetOf(team))
	s.shows("!Approve th", "no longer waits for that decision")
	s.called()
}

func TestAHeldTaskBehindABusyMemberNeedsYou(t *testing.T) {
	s, team := newStage(t, 100, 30, development()), development()
	team.Tasks = append(team.Tasks, view.Task{ID: "migrate", Member: "tester", Risks: []string{"database"}})
	hold(&team.Tasks[4], graph.HoldRisk)
	team.Members = append(team.Members, view.Member{Name: "spare"})
	s.update(fleetOf(team))
	s.shows("1 needs you", "has no task")
	if want := []string{"bell", "development needs you: migrate waits for you to approve"}; !slices.Equal(s.alerts, want) {
		t.Errorf("alerts %q, want %q", s.alerts, want)
	}
	s.press(prefix+"a", "y")
	s.shows("Approve the risky task migrate?", "risks: database", "the text of migrate", "!the text of tester")
}

func TestALowBudgetRingsOnceAndIsRaisedWithOneKey(t *testing.T) {
	s, team := newStage(t, 100, 30, development()), development()
	s.press(prefix + "+")
	s.shows("No budget runs low")
	for _, spent := range []float64{0.79, 0.8, 0.85} {
		team.Budget, team.Spent = sessions.Budget{Cost: 1}, spent
		s.update(fleetOf(team))
	}
	s.shows("85% of budget used", "1 needs you")
	if len(s.alerts) != 2 {
		t.Errorf("alerts %q", s.alerts)
	}
	s.press(prefix + "a")
	s.update(fleetOf(team))
	s.shows("85% of $1.00", "!1 needs you")
	team.Budget.Cost = 2
	s.answers["raise"] = team
	s.press("+")
	s.called(`raise {"session_id":"7f3a9c"}`)
	s.shows("is now $2.00")
}

func TestRetriesSilenceAndFlawsStandOut(t *testing.T) {
	team := teamOf("a running", "b failed", "c completed", "d running")
	team.Tasks[0].Progress.RetryAt, team.Tasks[0].Reason = noon.Add(12*time.Second), "the provider failed: 429"
	team.Tasks[1].Exhausted, team.Tasks[1].Error, team.Members[1].Unseen = true, "overloaded", true
	team.Tasks[2].Warning, team.Members[2].Unseen = "no change", true
	team.Members[3].Silent, team.Members[3].Branch, team.Members[3].Reserved = true, "main", []string{"a.go"}
	s := newStage(t, 120, 30, team)
	s.shows("retries in 0:12", "out of tries: over", "warning: no change", "silent since", "2 need you", "1 new")
	s.press(prefix + "4")
	s.shows("on main · silent since", "reserved a.go", "1 needs you")
}

func TestTheBoardChangesTasks(t *testing.T) {
	s := newStage(t, 120, 30, development())
	s.press(prefix+"B", "e")
	s.shows("working 2", "task: the text of tester", "after: architect", "tester is working; block or reset it first")
	s.press("b", "y", "R", "y", "jj", "e", "!\t\x15arch\t\r", "e", "\t\x15\r", "S", "\ttwo\tthree\r", "a", "more\ttes\t\treviewer\r")
	s.called(
		`task block {"session_id":"7f3a9c","task":"tester"}`,
		`task reset {"session_id":"7f3a9c","task":"tester"}`,
		`task edit {"session_id":"7f3a9c","task":"reviewer","text":"the text of reviewer!","depends_on":["architect"]}`,
		`task edit {"session_id":"7f3a9c","task":"reviewer","depends_on":[]}`,
		`task split {"session_id":"7f3a9c","task":"reviewer","parts":["the text of reviewer","two","three"]}`,
		`task add {"session_id":"7f3a9c","text":"more","role":"tester","depends_on":["reviewer"]}`)

	s.refuse = errors.New("there is no task nope")
	s.press("a", "a long thought\t\tnope\r")
	s.shows("there is no task nope", "a long thought")
	s.press(prefix+"0", prefix+"B", "a")
	s.shows("a long thought")
	s.press(esc)
	s.shows("Leave without saving?")
	s.press("y", "a")
	s.shows("!a long thought")
}

func hundreds() view.Session {
	team := development()
	for i := range 500 {
		task := view.Task{ID: fmt.Sprint("step-", i), Member: "tester", Status: graph.Waiting, DependsOn: []string{team.Tasks[i+3].ID}}
		task.WaitsFor = task.DependsOn
		team.Tasks = append(team.Tasks, task)
	}
	return team
}

func TestTheBoardWithHundredsOfTasks(t *testing.T) {
	s := newStage(t, 80, 24, hundreds())
	s.press(prefix + "B")
	s.shows("waiting 501", "1/504 done")
	s.press("/step-49", "\x1b[B\r")
	s.shows("waiting 11", "▸○ step-490", "after: step-489")
	s.press(esc, "G")
	s.shows("▸✓ architect")
}

func TestALargeTeamIsListedInPlaceOfItsGraph(t *testing.T) {
	team := hundreds()
	s := newStage(t, 80, 24, team)
	s.press(prefix + "G")
	s.shows("504 tasks are too many", "✓ architect", "↓ more")
	s.press("\x1b[F")
	s.shows("○ step-499 · waiting", "waits for step-498", "!↓ more")
	team.Tasks = team.Tasks[:describe.MaxDiagram]
	s.update(fleetOf(team))
	s.shows("╭ ○ step-295")
}

func TestAMergeIsOfferedWhileThereIsWorkToMerge(t *testing.T) {
	team := teamOf("ada completed", "bob completed")
	team.Status, team.Base = graph.Completed, "c0ffee"
	s := newStage(t, 100, 30, team)
	s.answers["worktrees"] = api.WorktreeList{{Member: "ada", Commits: 1}}
	s.press(prefix + "G")
	s.shows("m merge into your branch")

	s.answers["merge"] = api.Merging{ID: team.ID, Conflicts: []string{"cart.go"}}
	s.answers["diff bob"] = api.Changes{Patch: "diff --git a/cart.go b/cart.go\ndiff --git a/other.go b/other.go\n"}
	s.press("m")
	s.shows("development · done · 2/2 tasks")
	s.press("y")
	s.shows("Who resolves the conflict?", "▸ bob  changed cart.go ", "conflicts in cart.go")
	s.calls, s.answers["merge"] = nil, api.Merging{ID: team.ID, Conflicts: []string{"cart.go"}, Task: "bob-2", Note: "bob is resolving that."}
	s.press("\r")
	s.called(`merge {"session_id":"7f3a9c","resolve":"bob"}`, `worktrees {"session_id":"7f3a9c"}`)
	s.shows("bob is resolving that. Merge again")

	merged := fleetOf(team) // by someone else
	merged.Version, s.answers["worktrees"] = 1, api.WorktreeList{{Member: "ada"}}
	s.update(merged)
	s.wait()
	s.shows("Nothing is left to merge", "!merge into your branch")
}

func TestARunningTeamIsNotOfferedForAMerge(t *testing.T) {
	team := development()
	team.Base = "c0ffee"
	for _, keys := range [][]string{{"m"}, {"d", "m"}, {":merge 7f3a9c\r"}} {
		s := newStage(t, 100, 30, team)
		s.press(append([]string{prefix + "G"}, keys...)...)
		s.shows("development is still at work", "!CONFIRM")
	}
}

func TestAfterACrashTheTeamIsResumedFromAnyOfItsRows(t *testing.T) {
	team := teamOf("ada completed", "bob interrupted", "cy failed")
	team.Status = graph.Interrupted
	s := newStage(t, 100, 30, team)
	s.press(prefix + "w")
	s.shows("▸▾ development", "r resume the team")
	s.press("r", "j", "r", "j")
	s.shows("▸‖ bob", "r resume", "!r retry")
	s.press("r", "j", "r")
	const resume = `resume {"session_id":"7f3a9c"}`
	s.called(resume, resume, resume, `retry {"session_id":"7f3a9c","task":"cy"}`)
}

func TestTheBoardOfAnotherTeamLeadsBackToTheFleet(t *testing.T) {
	other := development()
	other.ID = "0b5e55"
	s := newStage(t, 100, 40, held(), other)
	s.press(prefix + "w")
	s.app.nav.Select(s.app.roster.Find(s.source.MemberID(other.ID, "architect")))
	s.press(prefix+"y", "e")
	s.shows(" BOARD ")
	s.press("q")
	s.shows(" FLEET ", "▸✓ architect")
}

func TestTheArrowIsHintedOnceTheLeadCanTakeIt(t *testing.T) {
	s, fleet := newStage(t, 100, 30), fleetOf(development())
	fleet.Panes[0].Activity = "starting"
	s.update(fleet)
	s.shows("ctrl+b w fleet", "!↓ fleet")
	s.update(fleetOf(development()))
	s.shows("↓ fleet")
}

func TestThePaletteNeverSendsAnIdAsText(t *testing.T) {
	s := newStage(t, 100, 30, development())
	s.press(prefix+"2", ":steer 0badc0de ada hi\r", ":steer --later 7f reviewer hi\r", ":steer @Reviewer hi\r", ":steer decade of 7 tests\r", ":steer beef is done\r", ":task block\r", ":task split\r", "a b\r")
	s.called(
		`steer {"session_id":"0badc0de","member":"ada","message":"hi"}`,
		`steer {"session_id":"7f","member":"reviewer","message":"hi","later":true}`,
		`steer {"session_id":"7f3a9c","member":"@Reviewer","message":"hi"}`,
		`steer {"session_id":"7f3a9c","member":"tester","message":"decade of 7 tests"}`,
		`steer {"session_id":"beef","member":"is","message":"done"}`,
		`task block {"session_id":"7f3a9c","task":"tester"}`,
		`task split {"session_id":"7f3a9c","task":"tester","parts":["a","b"]}`)
}

func TestThePaletteShowsResults(t *testing.T) {
	s := newStage(t, 100, 40)
	s.answers["plan"] = api.Preview{Session: development(), Shape: "complex", Prompts: map[string]string{"architect": "Design it."}}
	s.press(prefix+":", "plan a goal\r")
	s.shows("╭ ✓ architect", "Nothing has been started", "Design it.")
	s.press(esc, prefix+":", "config get ui.theme\r")
	s.shows(`ran ["config" "get" "ui.theme"]`)
	s.refuse = errors.New("exit status 1")
	s.press(esc, prefix+":", "doctor\r")
	s.shows("doctor failed")
}

func TestAMergeNamesWhatIsLeftOutAndLandsOnlyTheDiffThatIsShown(t *testing.T) {
	team := teamOf("ada completed", "bob failed")
	team.Status, team.Base, team.Unmerged = graph.Failed, "c0ffee", true
	s := newStage(t, 100, 30, team)
	s.shows("not merged: Add")
	s.answers["diff "] = json.RawMessage(`{"patch": "diff --git a/a b/a\n", "change": "1234", "branch": "main", "clashes": ["b.go"],
		"left_out": [{"task": "bob", "reason": "it failed", "files": ["b.go"]}]}`)
	s.press(prefix+"G", "d")
	s.shows("Left out: bob (b.go): it failed.")
	s.calls = nil
	s.press("m")
	s.shows("Left out: the work of bob.", "!conflicts with it")
	s.press("y")
	s.called(`diff {"session_id":"7f3a9c","all":true}`, `merge {"session_id":"7f3a9c","expect":"1234"}`)
}

func TestAPausedLeadAndAPausedScheduleNeedYou(t *testing.T) {
	s, state := newStage(t, 100, 30), fleetOf()
	state.Panes[0].Dialog = "paused: it has spent $50"
	state.Needs = []api.Need{{Who: "lead", Reason: state.Panes[0].Dialog}, {Who: "schedule a1", Reason: "paused after 3 failures", Schedule: "a1"}}
	s.update(state)
	s.shows("2 need you", "◆ lead · needs you · paused: it has spent $50", "◆ schedule a1")
	if want := []string{"bell", "schedule a1 needs you: paused after 3 failures"}; !slices.Equal(s.alerts, want) {
		t.Errorf("alerts %q, want %q", s.alerts, want)
	}
	s.press(prefix + "a")
	s.shows("Paused  r resume the schedule", "│  paused after 3 failures")
	s.press("\r", "x", "i", "r")
	s.called(`schedule resume {"jobId":"a1"}`)
	s.update(fleetOf())
	s.shows(" PANE ", "!schedule")
}

func TestEstimatedFiguresAreMarked(t *testing.T) {
	team := development()
	team.Usage.Estimated, team.Members[1].Usage.Estimated = true, true
	s := newStage(t, 100, 30, team)
	s.press(prefix + "2")
	s.shows("1/4 ~$0.63", "~12k tok · ~$0.21", "done · 12k tok · $0.21", "41% ctx · ~$0.21", "~36k tok · ~$0.63")
}

func TestTheMergeKeyOfADiffMergesThatDiffsSession(t *testing.T) {
	s := newStage(t, 100, 30, development())
	s.answers["diff"] = api.Changes{ID: "0b5e55"}
	s.press(prefix+"2", ":diff 0b5e55\r", "m")
	s.shows("pimux merge 0b5e55")
}
