package main

import (
	"testing"

	"pimux/cmd/internal/rig"
	"pimux/cmd/internal/scripted"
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
