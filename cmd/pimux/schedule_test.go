package main

import (
	"fmt"
	"testing"

	"pimux/cmd/internal/rig"
	"pimux/cmd/internal/scripted"
)

func TestEightPisRunAtOnceAndTheNinthWaits(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	p.Team("t")
	var assignments []rig.Assignment
	for i := range 9 {
		name := fmt.Sprint("m", i)
		p.Member("t", name)
		assignments = append(assignments, rig.Assign(name))
	}
	gate := scripted.NewGate()
	p.Model.On(scripted.AnyMember, scripted.Steps(scripted.Finish("ok").After(gate)))
	id := p.Start("t", assignments...)
	p.WaitRequest("", 8)
	p.WaitIdle(id + "/m8")
	wantEqual(t, "the ninth task", p.Status(id).Task("m8").Status, "waiting")
	wantRequests(t, p, "", 8)
	gate.Open()
	p.Wait(id).OK()
	wantRequests(t, p, "", 9)
}

func TestPiStartsAheadAndIsRetired(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	p.Configure("[team]", "concurrency = 1", `retire_after = "0s"`)
	p.Team("t", "a", "b", "c")
	first, second := scripted.NewGate(), scripted.NewGate()
	p.Model.On("a", scripted.Steps(scripted.Finish("the words of a").After(first)))
	p.Model.On("b", scripted.Steps(scripted.Finish("ok").After(second)))
	id := p.Start("t", rig.Assign("a"), rig.Assign("b"), rig.Assign("c"))
	p.WaitRequest("a", 1)
	a, b := p.Presence(id+"/a").PID, p.WaitIdle(id+"/b")
	wantTasks(t, p.Status(id), "running: a=running b=waiting c=waiting")
	wantEqual(t, "the Pi of c, past the limit", p.Presence(id+"/c").PID, 0)
	wantRequests(t, p, "", 1)

	first.Open()
	p.WaitRequest("b", 1)
	wantEqual(t, "the Pi of b", p.Presence(id+"/b").PID, b)
	p.WaitDead(a)
	p.Pane(id + "/a").WaitText("The task of a.")

	// A person's steer brings the retired member back from its transcript, as a task within the limit.
	wantWords(t, "the receipt", p.Run("steer", id, "a", "one more thing").OK().Stdout, "follow-up")
	wantTasks(t, p.Status(id), "running: a=completed b=running c=waiting a.2=waiting")
	second.Open()
	p.Wait(id).OK()
	wantEqual(t, "earlier replies of a", p.WaitRequest("a", 2).Turn, 1)
	wantOnce(t, p.Transcript(id, "a"), "The task of a.", "one more thing")
}

func TestRunPrintsPlainLinesAndTheServerLeaves(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	p.Configure("[team]", `retire_after = "0s"`)
	p.Team("t", "a")
	p.Write(".pi/teams/t/team.json", p.JSON(map[string]any{"assignments": rig.Chain("a"), "unknown": 1}))
	p.Model.On("a", scripted.Steps(scripted.Finish("all \x1b[2Jdone")))
	out := p.Run("run", "--team", "t", "count the wool").OK().Stdout
	wantWords(t, "the output", out, "a: running", "a: completed", "done")
	wantNoWords(t, "the output", out, "\x1b")
	wantWords(t, "the prompt", newsOf(p.WaitRequest("a", 1)), "count the wool")
	p.WaitDead(p.ServerPID())
	wantEqual(t, "the status on disk", p.Run("sessions", "--json").Get("0.status").Str, "completed")
}
