package e2e

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"pimux/cmd/internal/rig"
	"pimux/cmd/internal/scripted"
)

func TestMoneyRunsOutAndIsRaised(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	wantEqual(t, "the default budget", p.Run("plan", "--json", "x").OK().Get("budget.cost").Float(), 20)
	p.Run("run", "--cost", "-1", "x").Exits(2, "budget")
	p.Configure("[team]", "concurrency = 1")
	work := scripted.Bash("true")
	// Each reply costs $0.0045. The fifth reports a result, with a call that would make Pi go on.
	p.Model.On("executor", scripted.Steps(work, work, work, work, scripted.Finish("ok").Call("bash", scripted.Args{"command": "true"}), scripted.Finish("ok")))
	id := launch(p, "parallel", "--cost", "0.011", "one", "two")
	wantWords(t, "the status", waitPause(p, id, "goal-1", "budget"), "of $0.011", "pimux raise "+id)
	wantWords(t, "the feed", p.Run("feed", id).OK().Stdout, "the session has used $0.009 of $0.011")
	p.WaitIdle(id + "/executor")
	p.Run("steer", id, "executor", "a steer").OK()
	p.Pane(id + "/executor").Submit("typed words")
	p.WaitFor("the typed words to be held", func() bool { return p.Journal(id).Count("typed words") > 0 })
	crashAndResume(p, id)
	p.WaitIdle(id + "/executor")
	wantTasks(t, p.Status(id), "running: goal-1=needs_input goal-2=waiting")
	wantRequests(t, p, "", 3)

	p.Run("raise", id).OK()
	waitPause(p, id, "goal-2", "budget")
	p.WaitIdle(id + "/executor")
	wantWords(t, "the news", newsOf(p.WaitRequest("executor", 4)), "a steer", "typed words")
	wantTasks(t, p.Status(id), "running: goal-1=completed goal-2=needs_input")
	wantRequests(t, p, "", 5)
	p.Run("raise", id, "--cost", "1").OK()
	p.Wait(id).OK()
	wantRequests(t, p, "", 6)
}

func TestATaskRunsOutOfTokensAndASessionOutOfTime(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	p.Configure("[budget]", "task_tokens = 2500")
	slow := scripted.NewGate()
	work := scripted.Bash("true")
	p.Model.On("executor", scripted.Steps(work, work, work, work.After(slow), scripted.Finish("ok")))
	id := launch(p, "parallel", "one")
	wantWords(t, "the status", waitPause(p, id, "goal-1", "budget"), "the task has used 3300 tokens of 2500")
	wantWords(t, "the warning", newsOf(p.WaitRequest("executor", 3)), "Wrap up soon")
	p.WaitIdle(id + "/executor")
	p.Run("raise", id).OK()
	p.WaitRequest("executor", 4)

	// Nothing but time passes from here on.
	worked := p.Journal(id)[0].Get("time").Time()
	p.Run("raise", id, "--time", (time.Since(worked) + time.Second).String()).OK()
	wantWords(t, "the status", waitPause(p, id, "goal-1", "budget"), "the session has used")
	slow.Open()
	p.WaitIdle(id + "/executor")
	wantRequests(t, p, "", 4)
	p.Run("raise", id, "--time", "1h").OK()
	p.Wait(id).OK()
}

func TestAModelWithoutPricesIsBoundedInTokens(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	models := filepath.Join(p.PiDir, "models.json")
	p.Write(models, regexp.MustCompile(`"cost": \{[^}]*\},`).ReplaceAllString(p.Read(models), ""))
	p.Team("t", "a")
	p.Configure("[budget]", "cost = 0.002")
	p.Model.On("a", scripted.Steps(scripted.Bash("true"), scripted.Bash("true"), scripted.Finish("ok")))
	id := p.Start("t", rig.Assign("a"))
	wantWords(t, "the status", waitPause(p, id, "a", "budget"), "2200 tokens of 2000 tokens")
	wantEqual(t, "warnings in the feed", strings.Count(p.Run("feed", id).OK().Stdout, "has no prices"), 1)
	p.Run("raise", id).OK()
	p.Wait(id).OK()
}
