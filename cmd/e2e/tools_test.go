package e2e

import (
	"os"
	"strings"
	"testing"

	"pimux/cmd/internal/rig"
	"pimux/cmd/internal/scripted"
	"pimux/sessions"
)

func twice(tool string, args scripted.Args) scripted.Reply {
	return scripted.Call(tool, args).Call(tool, args)
}

func TestSloppyCallsAreCarriedOutOnce(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	p.Team("t", "a", "b")
	p.Model.On(scripted.Lead, scripted.Steps(
		scripted.Call("team_start", scripted.Args{"goals": "Paint."}),
		twice("team_start", scripted.Args{
			"goal": "Paint.", "team": "t", "background": "true", "save": 0, "workspaceMode": "",
			"assignments": `[{"member": "a", "task": "Mix.", "paths": ""}, {"member": "b", "task": "Brush.", "depends_on": "[\"a\"]"}]`,
		}),
		scripted.Say("Started."), scripted.Say("Noted.")))
	again := scripted.Args{"to": "b", "message": "Mind the step."}
	p.Model.On("a", scripted.Steps(
		twice("team_message", again), scripted.Call("team_message", again),
		scripted.Finish("Mixed.").Call("bash", scripted.Args{"command": "sleep 0.2; touch mixed"})))
	p.Model.On("b", scripted.Steps(
		scripted.Finish("Brushed.").Call("bash", scripted.Args{"command": "false"}), scripted.Finish("The brush broke.")))
	p.Lead("Paint the shed.")

	s := wantDone(t, p, onlySession(t, p), "a", "b")
	wantWords(t, "the refusal", p.WaitRequest(scripted.Lead, 2).Last().Text, `unknown key "goals"; the keys are team?, goal`)
	wantEqual(t, "the messages of two replies", strings.Count(toldTo(p, "b"), "Mind the step."), 2)
	wantEqual(t, "the requests of a, whose last reply had a call beside team_finish", len(p.Model.Requests("a")), 3)
	wantEqual(t, "the summary after a failed call beside team_finish", s.Task("b").Summary, "The brush broke.")
}

func TestACodemodeScriptCannotCallTheTools(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	p.Team("t", "a")
	p.Member("t", "coder", "tools: read, codemode")
	code := `return [typeof tools.read, Object.keys(tools).filter((name) => name.startsWith("team")).length].join(" and ");`
	p.Model.On("coder", scripted.Steps(scripted.Call("codemode", scripted.Args{"code": code}), scripted.Finish("Done.")))
	wantDone(t, p, p.Start("t", rig.Assign("coder")), "coder")
	wantWords(t, "the script's result", p.WaitRequest("coder", 2).Last().Text, "function and 0")
}

func TestAMemberIsToldWhatItNeedsAndNoMoreThanFits(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	p.Team("t", "a", "b")
	p.Member("t", "checker", "can_request_revisions: true", "memory: read-write")
	long := strings.Repeat("Mind the gap. ", 7000)
	p.Model.On("a", func(scripted.Request) scripted.Reply { return handOver("Written.", long) })
	p.Model.On("b", func(scripted.Request) scripted.Reply { return scripted.Finish("Tested.") })
	p.Model.On("checker", scripted.Steps(
		scripted.Call("team_memory", scripted.Args{"note": "Tabs, never spaces."}),
		scripted.Call("team_request_revision", scripted.Args{"member": "a", "feedback": "Handle the empty list."}).
			Call("team_request_revision", scripted.Args{"member": "b", "feedback": "Test the empty list."}),
		scripted.Finish("Accepted.")))
	me := meetLead(t, p)
	me.say("Whatever you do, leave the public API alone.")
	args := rig.StartArgs("t", rig.Assign("a"), rig.Assign("b"), rig.Assign("checker", "a", "b"))
	args["goal"] = strings.Repeat("Add a parser. ", 18_000)
	p.Model.On(scripted.Lead, func(r scripted.Request) scripted.Reply {
		if r.Last().Text == "Go on." {
			return scripted.Call("team_start", args)
		}
		return scripted.Say("Noted.")
	})
	me.Submit("Go on.")
	wantDone(t, p, onlySession(t, p), "a", "b", "checker")

	wantWords(t, "what a heard", toldTo(p, "a"), "> Whatever you do, leave the public API alone.", "- a (you)", "- checker", "Handle the empty list.")
	wantWords(t, "what b heard", toldTo(p, "b"), "Test the empty list.")
	requests := p.Model.Requests("checker")
	prompt := requests[0].Last().Text
	if room := sessions.PromptRoom(scripted.ContextWindow); len(prompt) > room {
		t.Errorf("the checker's prompt has %d bytes, and there is room for %d", len(prompt), room)
	}
	_, path, _ := strings.Cut(prompt, "Read the parts that you need in ")
	whole, err := os.ReadFile(path)
	if !strings.Contains(string(whole), long) {
		t.Errorf("%q lacks the handoff: %v", path, err)
	}
	last := requests[len(requests)-1]
	wantEqual(t, "the system prompt after a note", last.System, requests[0].System)
	wantEqual(t, "the notes", strings.Count(toldTo(p, "checker"), "Tabs, never spaces."), 1)
}
