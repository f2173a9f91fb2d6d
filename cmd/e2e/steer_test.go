package e2e

import (
	"strings"
	"testing"

	"pimux/cmd/internal/rig"
	"pimux/cmd/internal/scripted"
)

// messageStates lists the states of a session's steers, oldest first.
func messageStates(p *rig.Project, id string) string {
	var states []string
	for _, state := range p.Run("status", id, "--json").Get("messages.#.state").Array() {
		states = append(states, state.Str)
	}
	return strings.Join(states, " ")
}

func TestSteersArriveOnceAndInOrder(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	p.Team("t", "a")
	working, finishing := scripted.NewGate(), scripted.NewGate()
	p.Model.On("a", scripted.Steps(
		scripted.Bash("true").After(working), scripted.Finish("too early").After(finishing),
		scripted.Hang(), scripted.Finish("still too early"), scripted.Finish("after all of it")))
	id := p.Start("t", rig.Assign("a"))
	p.Run("steer", id, "a", "while starting").OK()
	p.WaitRequest("a", 1)
	p.Run("steer", id[:6], "@A", "--later", "at the very end").OK()
	long := "--first\n\t“日本” $(x) " + strings.Repeat("long ", 20_000) + "!"
	p.RunInput(long, "steer", id, "a", "-").OK()
	wantWords(t, "the states", messageStates(p, id), "queued queued")
	p.Run("steer", id, "nobody", "hello").Exits(2, "nobody")
	p.Run("steer", id, "a", " ").Exits(2, "empty")

	working.Open()
	wantEqual(t, "the steer in the next request", p.WaitRequest("a", 2).Count(long), 1)
	p.Run("steer", id, "a", "about to finish").OK()
	finishing.Open()
	p.WaitRequest("a", 3)
	wantEqual(t, "the task after a steer overtook team_finish", p.Status(id).Task("a").Status, "running")

	receipt := p.Run("steer", id, "a", "--interrupt", "--wait", "--json", "drop that").OK()
	wantEqual(t, "the receipt", receipt.Get("messages.0.state").Str, "delivered")
	wantEqual(t, "records at the receipt", p.Transcript(id, "a").Count("drop that"), 1)
	wantEqual(t, "the summary", p.Wait(id).OK().Session().Task("a").Summary, "after all of it")
	wantOnce(t, p.Transcript(id, "a"), "The task of a.", "while starting", long, "about to finish", "drop that", "at the very end")
	wantEqual(t, "the states", messageStates(p, id), "delivered delivered delivered delivered delivered")
	wantRequests(t, p, "a", 5)
}

func TestEscapeHoldsTheTaskAndKeepsTheSteer(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	p.Team("t", "a")
	p.Model.On("a", scripted.Steps(scripted.Hang(), scripted.Hang(), scripted.Finish("ok")))
	id := p.Start("t", rig.Assign("a"))
	p.WaitRequest("a", 1)
	p.Run("steer", id, "a", "sent before Esc").OK()
	pane := p.Pane(id + "/a")
	pane.Escape()
	p.WaitTask(id, "a", "needs_input")

	pane.Submit("/new")
	pane.WaitText("its task needs this conversation")
	wantEqual(t, "the steer", messageStates(p, id), "queued")
	wantTasks(t, p.Status(id), "running: a=needs_input")
	wantRequests(t, p, "a", 1)

	pane.Submit("typed to go on")
	wantWords(t, "the request", newsOf(p.WaitRequest("a", 2)), "sent before Esc", "typed to go on")
	wantTasks(t, p.Status(id), "running: a=running")
	pane.Escape()
	p.WaitTask(id, "a", "needs_input")
	p.Run("steer", id, "a", "steered to go on").OK()
	p.Wait(id).OK()
	wantOnce(t, p.Transcript(id, "a"), "The task of a.", "sent before Esc", "typed to go on", "steered to go on")
}

func TestSteerWaitsForACompaction(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	p.PiSettings(map[string]any{"compaction": map[string]any{"keepRecentTokens": 1}})
	p.Team("t", "a")
	summarised := scripted.NewGate()
	// A request for a summary has a system prompt of its own, so it is no member's.
	p.Model.On(scripted.Lead, scripted.Steps(scripted.Say("The summary.").After(summarised)))
	p.Model.On("a", scripted.Steps(scripted.Bash("true"), scripted.Bash("true"), scripted.Hang(), scripted.Finish("ok")))
	id := p.Start("t", rig.Assign("a"))
	p.WaitRequest("a", 3)
	pane := p.Pane(id + "/a")
	pane.Escape()
	p.WaitTask(id, "a", "needs_input")
	pane.Submit("/compact")
	p.WaitRequest(scripted.Lead, 1)
	p.Run("steer", id, "a", "during the compaction").OK()
	p.WaitFor("the status to say so", func() bool { return strings.Contains(p.Run("status", id).Stdout, "compacting") })
	wantEqual(t, "the steer", messageStates(p, id), "queued")
	wantRequests(t, p, "a", 3)
	summarised.Open()
	p.Wait(id).OK()
	wantOnce(t, p.Transcript(id, "a"), "The summary.", "during the compaction")
}

func TestOnlyMembersWithATaskWake(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	keepPis(p)
	p.Team("t", "done", "busy", "waiting")
	gate := scripted.NewGate()
	p.Model.On("busy", scripted.Steps(scripted.Bash("true").After(gate), scripted.Finish("ok")))
	id := p.Start("t", rig.Chain("done", "busy", "waiting")...)
	p.WaitRequest("busy", 1)
	p.WaitIdle(id + "/waiting")
	wantWords(t, "the receipt", p.Run("steer", id, "@all", "to everyone").OK().Stdout, "done, waiting")
	waiting := p.Pane(id + "/waiting")
	waiting.Submit("typed too early")
	waiting.WaitText("held until the task of waiting starts")
	wantTasks(t, p.Status(id), "running: done=completed busy=running waiting=waiting")
	wantRequests(t, p, "", 2)

	gate.Open()
	p.Wait(id).OK()
	wantOnce(t, p.Transcript(id, "busy"), "to everyone")
	wantWords(t, "the first request", newsOf(p.WaitRequest("waiting", 1)), "The task of waiting.", "to everyone", "typed too early")
	wantRequests(t, p, "done", 1)

	p.Pane(id + "/done").Submit("typed afterwards")
	wantWords(t, "the follow-up", newsOf(p.WaitRequest("done", 2)), "to everyone", "typed afterwards")
	wantTasks(t, p.Wait(id).OK().Session(), "completed: done=completed busy=completed waiting=completed done.2=completed")
	wantOnce(t, p.Transcript(id, "done"), "to everyone", "typed afterwards")
}

func TestSteerWaitFailsIfTheTaskEndsFirst(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	p.Team("t", "a")
	p.Model.On("a", scripted.Steps(scripted.Hang()))
	id := p.Start("t", rig.Assign("a"))
	p.WaitRequest("a", 1)
	// Steering a running member starts no Pi, so it needs none on the PATH.
	cmd := p.Command(p.Bin(), "steer", id, "a", "--wait", "never heard")
	cmd.Env = append(cmd.Env[:len(cmd.Env):len(cmd.Env)], "PATH="+p.Root)
	wait := p.Spawn(cmd)
	p.WaitFor("the steer", func() bool { return messageStates(p, id) == "queued" })
	p.Run("cancel", id).OK()
	wait().Exits(1)
}
