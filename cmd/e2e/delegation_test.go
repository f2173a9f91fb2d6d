package e2e

import (
	"slices"
	"strings"
	"testing"

	"pimux/cmd/internal/rig"
	"pimux/cmd/internal/scripted"
)

type object = map[string]any

func TestTheLeadDelegatesWithoutATeamFile(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	p.Model.On(scripted.Lead, scripted.Steps(
		scripted.Say("The password of the day is marmalade."),
		scripted.Call("team_start", object{"goal": "Mend it", "assignments": []object{
			{"id": "scan", "member": "scout", "prompt": "You read code.", "tools": []string{"Read", "grep"}, "context": "fork", "task": "Scan."},
			{"id": "fix", "member": "mender", "prompt": "You mend code.", "depends_on": []string{"scan"}, "task": "Fix."},
			{"member": "scout", "depends_on": []string{"mender"}, "task": "Look again."},
		}}),
		scripted.Say("All done."),
	))
	p.Model.On("scout", scripted.Steps(scripted.Finish("Scanned."), scripted.Finish("Looked again.")))
	lead := p.Lead()
	p.WaitIdle("lead")
	lead.Submit("Remember something.")
	lead.WaitText("marmalade")
	lead.Submit("Now delegate.")
	lead.WaitText("All done.")

	scout, mender := p.WaitRequest("scout", 1), p.WaitRequest("mender", 1)
	wantWords(t, "the forked member's request", string(scout.Body), "marmalade", "Now delegate.", "You are not the lead", "You read code.")
	if tools := scout.ToolNames(); !slices.Contains(tools, "read") || slices.Contains(tools, "write") || slices.Contains(tools, "team_start") {
		t.Errorf("the scout's tools are %v", tools)
	}
	if strings.Contains(string(scout.Body), "No result provided") || strings.Contains(string(mender.Body), "marmalade") || mender.Count("Scanned.") == 0 {
		t.Errorf("the scout saw the lead's unanswered call, or the mender has the wrong context")
	}
	status := p.Run("status", "--json")
	wantEqual(t, "the tasks", status.Get("0.tasks.#.id").Raw, status.Get(`0.tasks.#(status=="completed")#.id`).Raw)
	wantEqual(t, "the last task", status.Get("0.tasks.2.depends_on.0").Str, "fix")
	// The lead has paid for its own replies, so the scout's two cost twice the mender's one.
	wantEqual(t, "the scout's tokens", status.Get("0.members.0.usage.tokens").Int(), 2*status.Get("0.members.1.usage.tokens").Int())

	id := status.Get("0.id").Str
	more := func(assignment object) rig.Result {
		return p.RunInput(p.JSON(object{"assignments": []object{assignment}}), "continue", id, "-")
	}
	more(object{"member": "scout", "tools": []string{"write"}, "task": "Write."}).Exits(2, "may only read")
	more(object{"member": "mender", "context": "fork", "task": "Again."}).Exits(2, "conversation of its own")
	more(object{"member": "nobody", "task": "Again."}).Exits(2, `"prompt"`)
	more(object{"member": "mender", "task": "Again."}).OK()
	wantWords(t, "the mender's second task", string(p.WaitRequest("mender", 2).Body), "You mend code.", "Again.")
}

func TestTheLeadHearsOfTroubleAndStopsOneMember(t *testing.T) {
	t.Parallel()
	p := isolatedProject(t, "broken", "slow", "after", "writer")
	p.Configure("[team]", "concurrency = 4")
	gate := scripted.NewGate()
	p.Model.On("broken", scripted.Steps(scripted.Fail(401, "bad key")))
	p.Model.On("slow", scripted.Steps(scripted.Hang()))
	p.Model.On("writer", scripted.Steps(scripted.Bash("echo new >new.txt").After(gate), scripted.Finish("Written.")))
	me := meetLead(t, p)
	args := rig.StartArgs("t", rig.Assign("broken"), rig.Assign("slow"), rig.Assign("after", "slow"), rig.Assign("writer"))
	args["workspaceMode"], args["background"] = "worktree", false
	wantWords(t, "the wait", me.call("team_start", args), "broken has failed", "bad key", "do not poll")

	id := p.Run("status", "--json").Get("0.id").Str
	p.WaitRequest("slow", 1)
	pid := p.Presence(id + "/slow").PID
	me.call("team", scripted.Args{"action": "cancel", "session_id": id, "member": "slow"})
	if rig.Alive(pid) {
		t.Error("the cancelled member's Pi still runs")
	}
	s := p.Status(id)
	wantEqual(t, "the tasks", strings.Join([]string{s.Task("slow").Status, s.Task("after").Status, s.Task("writer").Status}, " "), "cancelled skipped running")
	p.Run("cancel", id, "slow").Exits(1, "no open task")

	result := me.order("team_result", scripted.Args{"session_id": id, "wait": true})
	gate.Open()
	wantWords(t, "the result", result(), "not in the checkout", "only a person", "pimux merge "+id)
	wantEqual(t, "notices of the failure", me.transcript().Count("broken has failed"), 1)
}

func TestAModelIsCheckedBeforeAnythingStarts(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	p.Team("t", "first")
	p.Member("t", "last", "model: nowhere/nothing")
	p.StartWith(rig.StartArgs("t", rig.Chain("first", "last")...)).Exits(2, "last", "nowhere/nothing")
	if requests, sessions := p.Model.Requests("first"), p.Run("sessions", "--json").Get("#").Int(); len(requests) > 0 || sessions > 0 {
		t.Errorf("there are %d requests and %d sessions", len(requests), sessions)
	}

	id := p.Start("t", rig.Assign("first"))
	p.Wait(id).OK()
	p.RunInput(`{"assignments": [{"member": "first", "task": "More.", "model": "nowhere/else"}]}`, "continue", id, "-").Exits(2, "nowhere/else")
	p.Continue(id, rig.Assign("last")).Exits(2, "nowhere/nothing")
}
