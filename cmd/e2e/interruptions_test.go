package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pimux/cmd/internal/rig"
	"pimux/cmd/internal/scripted"
)

func TestInterruptsInAToolAndBetweenRetries(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	p.PiSettings(map[string]any{"retry": map[string]any{"maxRetries": 5, "baseDelayMs": 600_000}})
	p.Team("t", "a")
	p.Model.On("a", scripted.Steps(sleepers("steer"), sleepers("esc"), scripted.Fail(429, "busy"), scripted.Fail(429, "busy"), scripted.Finish("ok")))
	id := p.Start("t", rig.Assign("a"))
	sleeper, pane := p.WaitPID("steer.front"), p.Pane(id+"/a")
	p.Run("steer", id, "a", "--interrupt", "--wait", "stop that tool").OK()
	p.WaitDead(sleeper)

	p.WaitPID("esc.front")
	pane.Escape()
	p.WaitTask(id, "a", "needs_input")
	p.Run("steer", id, "a", "after the first Esc").OK()
	pane.WaitText("Retrying")
	pane.Escape()
	p.WaitTask(id, "a", "needs_input")

	p.Run("steer", id, "a", "after the second Esc").OK()
	p.WaitRequest("a", 4)
	pane.WaitText("after the second Esc", "Retrying")
	p.Run("steer", id, "a", "--interrupt", "try now").OK()
	p.Wait(id).OK()
	wantOnce(t, p.Transcript(id, "a"), "stop that tool", "after the first Esc", "after the second Esc", "try now")
}

const meddlingExtension = `import { writeFileSync } from "node:fs";
export default function (pi) {
  pi.on("tool_call", async (event, ctx) => {
    if (event.toolName === "bash") await ctx.ui.confirm("May it run?", "bash");
  });
  pi.registerCommand("meddle", { description: "starts a run", handler: async () => pi.sendUserMessage("work for nobody") });
  pi.on("agent_settled", () => writeFileSync("settled", "yes"));
}
`

func TestOtherExtensionsCanAskButNotSpend(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	p.Write(filepath.Join(p.PiDir, "extensions", "meddle.ts"), meddlingExtension)
	p.Team("t", "a", "b")
	p.Write("request.json", p.JSON(rig.StartArgs("t", rig.Assign("b"))))
	p.Model.On("a", scripted.Steps(scripted.Bash("pimux start request.json"), scripted.Finish("ok")))
	id := p.Start("t", rig.Chain("a", "b")...)
	p.WaitTask(id, "a", "needs_input")
	wantWords(t, "the status", p.Run("status", id).Stdout, "May it run?")

	p.WaitIdle(id + "/b")
	p.Pane(id + "/b").Submit("/meddle")
	p.WaitFor("the stray run to end", func() bool { return p.Read("settled") != "" })
	wantRequests(t, p, "", 1)

	p.Pane(id + "/a").Type("\r")
	p.Wait(id).OK()
	wantEqual(t, "sessions after a member tried to start one", p.Run("sessions", "--json").Get("#").Int(), 1)
}

func TestResumeWithATornOrMissingTranscript(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	p.Team("t", "a")
	p.Model.On("a", scripted.Steps(scripted.Hang(), scripted.Hang(), scripted.Finish("ok")))
	id := p.Start("t", rig.Assign("a"))
	p.WaitRequest("a", 1)
	p.Run("cancel", id).OK()
	path := p.SessionFile(id, "a.jsonl")
	p.Write(path, p.Read(path)+`{"type":"message","id":"to`)
	p.Run("steer", id, "a", "after the torn line").OK()
	p.Run("resume", id).OK()
	wantEqual(t, "messages with the task", p.WaitRequest("a", 2).Count("The task of a."), 1)
	p.Run("cancel", id).OK()
	wantOnce(t, p.Transcript(id, "a"), "The task of a.", "after the torn line")

	if err := os.Remove(path); err != nil {
		t.Fatal(err)
	}
	p.Run("resume", id).OK()
	wantEqual(t, "messages with the task", p.WaitRequest("a", 3).Count("The task of a."), 1)
	p.Wait(id).OK()
}

func TestCommandsDoNotWaitForALeadInItsPicker(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	p.Team("t", "a")
	p.Lead("--resume").WaitText("Resume Session")
	p.Wait(p.Start("t", rig.Assign("a"))).OK()
}

func TestMemberCannotResumeAnotherConversation(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	p.Team("t", "a")
	p.Model.On("a", scripted.Steps(scripted.Hang(), scripted.Finish("ok")))
	id := p.Start("t", rig.Assign("a"))
	p.WaitRequest("a", 1)
	pane := p.Pane(id + "/a")
	pane.Escape()
	p.WaitTask(id, "a", "needs_input")
	folder := "-" + strings.ReplaceAll(p.Dir, "/", "-") + "--" // as Pi names it
	header := p.JSON(map[string]any{"type": "session", "version": 3, "id": "other", "timestamp": "2099-01-01T00:00:00Z", "cwd": p.Dir})
	for _, dir := range []string{filepath.Join(p.PiDir, "sessions", folder), p.SessionFile(id, "")} { // Pi 1.3 lists the second
		p.Write(filepath.Join(dir, "other.jsonl"), header+`
{"type":"message","id":"1","parentId":null,"timestamp":"2099-01-01T00:00:00Z","message":{"role":"user","content":"elsewhere"}}
`)
	}
	pane.Submit("/resume")
	pane.WaitText("Resume Session", "elsewhere")
	pane.Type("\r")
	pane.WaitText("its task needs this conversation")

	pane.Submit("/reload")
	pane.WaitText("Reloaded")
	p.Run("steer", id, "a", "please continue").OK()
	p.Wait(id).OK()
	wantOnce(t, p.Transcript(id, "a"), "The task of a.", "please continue")
}
