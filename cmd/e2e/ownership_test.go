package e2e

import (
	"testing"

	"pimux/cmd/internal/rig"
	"pimux/cmd/internal/scripted"
	"pimux/sessions/api"
)

func TestOnlyTheOwnerHearsAndActs(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	p.Team("t", "a")
	gate := scripted.NewGate()
	p.Model.On("a", scripted.Steps(scripted.Finish("the owner's result").After(gate)))
	me := meetLead(t, p)
	me.say("the first conversation")
	id := me.start(rig.Assign("a"))
	session, shell := scripted.Args{"session_id": id}, scripted.Args{"command": "pimux status " + id}
	wantWords(t, "the owner's shell", me.call("bash", shell), "a: running")
	owner := me.lead()

	me.leave(func() { me.Submit("/new") })
	wantWords(t, "another session's tool", me.call("team_status", session), "ownership error", owner.Owner)
	wantWords(t, "its shell", me.call("bash", scripted.Args{"command": "pimux cancel " + id}), "ownership error")
	wantWords(t, "its shell", me.call("bash", scripted.Args{"command": "pimux adopt " + id}), "ask the user")
	gate.Open()
	p.Wait(id).OK()
	me.say("anything new?")
	wantEqual(t, "results in the other session", me.transcript().Count("the owner's result"), 0)

	me.leave(func() {
		me.Submit("/resume")
		me.WaitText("Resume Session", "the first conversation")
		me.Type("\x1b[B\r")
	})
	wantEqual(t, "the resumed session", me.lead().Owner, owner.Owner)
	me.waitHeard("the owner's result")
	me.say("thanks")

	me.leave(func() {
		me.Submit("/fork")
		me.WaitText("Fork from")
		me.Type("\r")
	})
	me.WaitText("thanks")
	me.Type("\x15") // the fork puts that prompt back into the editor
	wantWords(t, "the fork's tool", me.call("team_status", session), "ownership error")
	wantEqual(t, "the owner after adopt", p.Run("adopt", id, "--json").OK().Session().Owner, me.lead().Owner)
	wantWords(t, "the new owner's tool", me.call("team_status", session), "a: completed")
	wantOnce(t, p.Records(owner.Transcript), "the owner's result")
}

func TestLeadComesBackToItsTeam(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	p.Team("t", "a")
	gate := scripted.NewGate()
	p.Model.On("a", scripted.Steps(scripted.Hang(), scripted.Finish("while it was away").After(gate)))
	p.Model.On(scripted.Lead, obey)
	id := p.Start("t", rig.Assign("a"))
	p.WaitRequest("a", 1)
	owner := p.Run("open", id, "--json").OK().Session().Owner
	me := person{p.Pane(api.LeadPane), t, p}
	p.WaitIdle(api.LeadPane)
	wantEqual(t, "the opened lead", me.lead().Owner, owner)
	wantWords(t, "its tool", me.call("team_status", scripted.Args{"session_id": id}), "a: running")

	p.Kill(p.ServerPID())
	asked := len(p.Model.Requests(""))
	me = meetLead(t, p)
	wantEqual(t, "the lead after a crash", me.lead().Owner, owner)
	me.waitHeard("interrupted")
	wantRequests(t, p, "", asked)
	wantWords(t, "the resume", me.call("team", scripted.Args{"action": "resume", "session_id": id}), "a: running")

	p.Kill(me.lead().PID)
	gate.Open()
	p.Wait(id).OK()
	asked = len(p.Model.Requests(scripted.Lead))
	me = meetLead(t, p)
	wantWords(t, "the wake-up", newsOf(p.WaitRequest(scripted.Lead, asked+1)), "while it was away")
	me.waitHeard("while it was away")
	wantOnce(t, me.transcript(), "while it was away")
}
