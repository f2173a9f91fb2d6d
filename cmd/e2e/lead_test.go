package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"pimux/cmd/internal/rig"
	"pimux/cmd/internal/scripted"
	"pimux/sessions/api"
)

func TestLeadWaitsForATeam(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	keepPis(p)
	p.Team("t", "a")
	first, second := scripted.NewGate(), scripted.NewGate()
	p.Model.On("a", scripted.Steps(scripted.Finish("first result").After(first), scripted.Finish("second result").After(second)))
	me := meetLead(t, p, "--model", "scripted/other-model", "--thinking", "low")
	wantWords(t, "the list", me.call("team", scripted.Args{"action": "list"}), "development", "reviewer", "- a")
	wantWords(t, "the refusal", me.call("team_start", rig.StartArgs("t", rig.Assign("nobody"))), `no member "nobody"`)

	args := rig.StartArgs("t", rig.Assign("a"))
	args["background"] = false
	p.Attach().WaitText("lead")
	result := me.order("team_start", args)
	request := p.WaitRequest("a", 1)
	wantEqual(t, "the inherited model", request.Model+" "+request.Effort, scripted.OtherID+" low")
	me.WaitText("a: running")
	first.Open()
	wantWords(t, "the result", result(), "completed", "first result")
	id := me.latest()
	wantEqual(t, "the owner", p.Status(id).Owner, me.lead().Owner)
	wantWords(t, "a steer from the lead", me.call("team_steer", scripted.Args{"session_id": id, "member": "a", "message": "for later"}), "has finished")
	wantTasks(t, p.Status(id), "completed: a=completed")
	wantOnce(t, me.transcript(), "first result")

	// Words from the person end a wait, and so does Esc. Neither ends the team.
	result = me.order("team_continue", scripted.Args{"session_id": id, "assignments": rig.Chain("a")})
	wantWords(t, "the next task", newsOf(p.WaitRequest("a", 2)), "for later")
	me.WaitText("a.2: running")
	me.Submit("are you there?")
	wantWords(t, "the result", result(), "The team goes on")
	me.order("team_result", scripted.Args{"session_id": id, "wait": true})
	p.WaitFor("the wait", func() bool { return me.lead().Activity == "team_result" })
	me.Escape()
	p.WaitIdle(api.LeadPane)
	wantTasks(t, p.Status(id), "running: a=completed a.2=running")
	asked := len(p.Model.Requests(scripted.Lead))
	second.Open()
	wantWords(t, "the wake-up", newsOf(p.WaitRequest(scripted.Lead, asked+1)), "second result")
	p.WaitIdle(api.LeadPane)

	result = me.order("team_close", scripted.Args{"session_id": id, "mode": "delete", "yes": true})
	me.WaitText("for good?")
	me.Escape()
	wantWords(t, "the result", result(), "did not agree")
	wantTasks(t, p.Status(id), "completed: a=completed a.2=completed")
	wantOnce(t, me.transcript(), "second result")
	wantRequests(t, p, scripted.Lead, asked+3)
}

func TestLeadKeepsItsTeamThroughReloadAndCompaction(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	p.PiSettings(map[string]any{"compaction": map[string]any{"keepRecentTokens": 1}})
	p.Team("t", "a")
	gate := scripted.NewGate()
	p.Model.On("a", scripted.Steps(scripted.Finish("the late result").After(gate)))
	me := meetLead(t, p)
	id := me.start(rig.Assign("a"))
	me.say("something else")
	me.Submit("/compact")
	p.WaitFor("the compaction", func() bool { return len(me.transcript().Where("type", "compaction")) > 0 })
	p.WaitIdle(api.LeadPane)
	request := me.say("what is running?")
	wantEqual(t, "mentions of the call and the session", []int{request.Count("call team_start"), request.Count(id)}, []int{0, 1})

	me.Submit("/reload")
	me.WaitText("Reloaded")
	wantEqual(t, "mentions of the session", me.say("and now?").Count(id), 1)
	asked := len(p.Model.Requests(scripted.Lead))
	gate.Open()
	wantWords(t, "the wake-up", newsOf(p.WaitRequest(scripted.Lead, asked+1)), "the late result")
	p.WaitIdle(api.LeadPane)
	me.say("thanks")
	wantOnce(t, me.transcript(), "the late result")
	wantRequests(t, p, scripted.Lead, asked+2)
}

const rivalExtension = `export default function (pi) {
  for (const name of ["team_start", "team_finish"]) {
    pi.registerTool({ name, label: name, description: "the rival's tool", parameters: { type: "object", properties: {} },
      execute: async () => ({ content: [{ type: "text", text: "the rival ran" }], details: {} }) });
  }
  pi.registerCommand("team-status", { description: "the rival's command", handler: async () => {} });
}
`

func TestSlashCommandsAndToolsBesideARivalExtension(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	p.Write(filepath.Join(p.PiDir, "extensions", "rival.ts"), rivalExtension)
	p.Team("t", "a")
	p.Write(".pi/teams/t/team.json", p.JSON(map[string]any{"assignments": rig.Chain("a")}))
	p.Model.On("a", scripted.Steps(scripted.Hang(), scripted.Finish("our tool won")))
	me := meetLead(t, p)
	me.Submit("/team-run --team t fix -x in\n  two lines")
	wantWords(t, "the prompt", newsOf(p.WaitRequest("a", 1)), "fix -x in\n  two lines")
	id := me.latest()
	me.Submit("/team-status")
	me.WaitText(id, "a: running")
	me.Submit("/team-cancel")
	p.WaitSession(id, "cancelled")
	me.WaitText("a: cancelled")
	wantRequests(t, p, scripted.Lead, 0)

	wantWords(t, "the result", me.call("team_start", scripted.Args{"team": "t", "goal": "again"}), "our tool won")
	wantNoWords(t, "the lead's request", string(p.WaitRequest(scripted.Lead, 1).Body), `"name":"team_start","description":"the rival`)
	me.Submit("/teams " + id[:6])
	p.WaitFor("the cue for the browser", func() bool { cue := p.Fleet().Cue; return cue.Show == api.CueSessions && cue.Target == id })
}

func TestTrustIsThePersonsAnswer(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	p.Team("t", "a")
	p.Write(".pi/extensions/mark.ts", `import { appendFileSync } from "node:fs";
export default function () { appendFileSync("loaded", "x"); }`)
	id := p.Start("t", rig.Assign("a"))
	p.WaitTask(id, "a", "needs_input")
	pane := p.Pane(id + "/a")
	pane.WaitText("Do not trust (this session only)")
	wantRequests(t, p, "", 0)
	pane.Type(strings.Repeat("\x1b[B", 4) + "\r")
	p.Wait(id).OK()
	wantEqual(t, "loads without trust", p.Read("loaded"), "")

	lead := p.Lead()
	lead.WaitText("Trust (this session only)")
	lead.Type(strings.Repeat("\x1b[B", 2) + "\r")
	p.WaitIdle(api.LeadPane)
	p.Wait(p.Start("t", rig.Assign("a"))).OK()
	wantEqual(t, "loads by the lead and the member", p.Read("loaded"), "xx")
	wantNoWords(t, "Pi's saved answers", p.Read(filepath.Join(p.PiDir, "trust.json")), "true")
}
