package e2e

import (
	"strings"
	"testing"

	"pimux/cmd/internal/rig"
	"pimux/cmd/internal/scripted"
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
