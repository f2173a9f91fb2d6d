package e2e

import (
	"testing"
	"time"

	"pimux/cmd/internal/rig"
	"pimux/cmd/internal/scripted"
)

// waitLimit waits until a task waits for the default provider's limit, and returns until when.
func waitLimit(p *rig.Project, id, task string) (until time.Time) {
	p.WaitFor(task+" waits for the limit", func() bool {
		t := p.Run("status", id, "--json").OK().Get(`tasks.#(id=="` + task + `")`)
		until = t.Get("progress.retry_at").Time()
		return t.Get("status").Str == "running" && t.Get("progress.limit.provider").Str == scripted.Provider
	})
	return until
}

func TestALimitHoldsEverySessionThroughARestartAndOneMemberProbesIt(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	p.Format(scripted.Anthropic)
	p.Configure("[team]", "retries = 0", `silent_after = "1s"`)
	p.Team("t", "a", "b", "c")
	reset := time.Now().Add(3 * time.Hour)
	tool, probe := scripted.NewGate(), scripted.NewGate()
	p.Model.On("a", scripted.Steps(scripted.UsageLimit(reset), scripted.Bash("true").After(probe), scripted.Finish("ok")))
	p.Model.On("b", scripted.Steps(scripted.Bash("true").After(tool), scripted.Bash("true").After(probe), scripted.Finish("ok")))
	p.Model.On("c", scripted.Steps(scripted.Bash("true").After(probe), scripted.Finish("ok")))

	working := p.Start("t", rig.Assign("b"))
	p.WaitRequest("b", 1)
	refused := p.Start("t", rig.Assign("a"))
	if until := waitLimit(p, refused, "a"); until.Sub(reset).Abs() > time.Minute {
		t.Errorf("it waits until %v for a limit that ends at %v", until, reset)
	}
	tool.Open()
	waitLimit(p, working, "b")
	late := p.Start("t", rig.Assign("c"))
	waitLimit(p, late, "c")
	p.Run("steer", refused, "a", "Keep it short.").OK()
	wantWords(t, "the status", p.Run("status", refused).OK().Stdout, "waits until", "your account's rate limit", "pimux resume "+refused)
	wantEqual(t, "its clock has stopped", p.Run("status", refused, "--json").OK().Get("tasks.0.runs.@reverse.0.end").Exists(), true)

	p.Kill(p.ServerPID())
	ids := []string{working, refused, late}
	for _, id := range ids {
		p.Run("resume", id).OK()
	}
	for i, member := range []string{"b", "a", "c"} {
		waitLimit(p, ids[i], member)
		p.WaitIdle(ids[i] + "/" + member)
	}
	wantRequests(t, p, "", 2)

	p.Run("resume", refused).OK() // the person has bought more
	p.WaitRequest("", 3)
	held := 0
	for _, id := range ids {
		if p.Run("status", id, "--json").OK().Get("tasks.0.progress.limit").Exists() {
			held++
		}
	}
	wantEqual(t, "tasks behind the probe", held, 2)
	wantRequests(t, p, "", 3)
	probe.Open()
	for _, id := range ids {
		p.Wait(id).OK()
	}
	wantOnce(t, p.Transcript(refused, "a"), "Keep it short.")
}

func TestEveryFormatsTroublePasses(t *testing.T) {
	t.Parallel()
	for _, format := range scripted.Formats {
		t.Run(string(format), func(t *testing.T) {
			t.Parallel()
			p := rig.New(t)
			p.Format(format)
			p.PiSettings(map[string]any{"retry": map[string]any{"enabled": false}})
			p.Configure("[team]", "retries = 1")
			p.Team("t", "broken", "down", "limited")
			half, work := scripted.Say("Half a"), scripted.Bash("true")
			down := scripted.FailWith(503, "Connection timed out: upstream:443")
			p.Model.On("broken", scripted.Steps(half.Ending(scripted.Cut), work, half.Ending(scripted.Broken), scripted.Finish("ok")))
			p.Model.On("down", scripted.Steps(down, down, scripted.Finish("ok")))
			p.Model.On("limited", scripted.Steps(scripted.RateLimit(time.Second), scripted.Exhausted(time.Second), scripted.Finish("ok")))
			// The limit comes last, since it would hold the others too.
			id := p.Start("t", rig.Assign("broken"), rig.Assign("down"), rig.Assign("limited", "broken", "down"))
			p.Wait(id).OK()
			wantWords(t, "the feed", p.Run("feed", id).OK().Stdout, "keeps trying for up to 12h", "is at its limit")
		})
	}
}

func TestAtALimitAnotherProviderComesFirstAndTheWaitIsBounded(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	p.Provider("backup", scripted.Responses)
	p.Configure("[team]", `fallback_models = ["scripted/other-model", "backup/other-model"]`, `wait_for_limits = "2h"`)
	p.Team("t", "a")
	week := scripted.UsageLimit(time.Now().Add(7 * 24 * time.Hour))
	p.Model.On(scripted.Provider, scripted.Steps(week))
	p.Model.On("backup", scripted.Steps(week))
	p.Wait(p.Start("t", rig.Assign("a"))).Exits(1, "team.wait_for_limits does not reach")

	p.Model.On(scripted.Provider, scripted.Steps(scripted.UsageLimit(time.Now().Add(time.Hour))))
	p.Model.On("backup", scripted.Steps(scripted.Finish("ok"), scripted.Fail(401, "bad key")))
	before := len(p.Model.Requests(scripted.Provider))
	p.Wait(p.Start("t", rig.Assign("a"))).OK()

	// The next task does not ask the provider at all, and waits for it once the fallback is of no use.
	waitLimit(p, p.Start("t", rig.Assign("a")), "a")
	wantRequests(t, p, scripted.Provider, before+1)
}

func TestALeadActsOnAResultOnceItsLimitHasEnded(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	p.Team("t", "a")
	p.PiSettings(map[string]any{"retry": map[string]any{"enabled": false}})
	args := rig.StartArgs("t", rig.Assign("a"))
	args["background"] = true
	start := scripted.Call("team_start", args)
	gate := scripted.NewGate()
	p.Model.On("a", scripted.Steps(scripted.Finish("The answer is 42.").After(gate)))
	p.Model.On(scripted.Lead, scripted.Steps(start, scripted.Say("Started."), scripted.RateLimit(2*time.Second), scripted.Say("Acting on it.")))
	term := p.Lead()
	p.WaitIdle("lead")
	term.Submit("Go.")
	term.WaitText("Started.")
	gate.Open()
	term.WaitText("Acting on it.")
	wantEqual(t, "results in the last request", p.WaitRequest(scripted.Lead, 4).Count("The answer is 42."), 1)
}

func TestAReplyThatIsCutOffIsContinued(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	p.Team("t", "writer", "reader", "endless")
	cut := func(text string) scripted.Reply {
		return scripted.Reply{Text: text, Usage: &scripted.Usage{Input: 10, Output: 16_000}}.Ending(scripted.Length)
	}
	p.Model.On("writer", scripted.Steps(scripted.Say("Wait."), cut("First third."), cut("Second third."), scripted.Say("Last third.")))
	p.Model.On("endless", scripted.Steps(cut("And on.")))
	id := p.Start("t", append(rig.Chain("writer", "reader"), rig.Assign("endless"))...)
	p.Wait(id).Exits(1, "cut off at the model's limit")
	wantWords(t, "the dependent's task", string(p.WaitRequest("reader", 1).Body), "First third.", "Second third.", "Last third.")
	wantRequests(t, p, "endless", 4)
}
