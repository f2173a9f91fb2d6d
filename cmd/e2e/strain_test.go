package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pimux/cmd/internal/rig"
	"pimux/cmd/internal/scripted"
	"pimux/sessions/api"
)

func TestEightPisStartOnOneConfigFolder(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	names := strings.Fields("a b c d e f g h")
	p.Team("t", names...)
	var assignments []rig.Assignment
	for _, name := range names {
		assignments = append(assignments, rig.Assign(name))
	}
	gate := scripted.NewGate()
	p.Model.On(scripted.AnyMember, scripted.Steps(scripted.Finish("ok").After(gate)))
	id := p.Start("t", assignments...)
	for i := range names {
		p.WaitRequest(scripted.AnyMember, i+1)
	}
	gate.Open()
	p.Wait(id).OK()
	wantRequests(t, p, "", len(names))
}

func TestAWaitingLeadHearsTheResultOnceWithTwoClients(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	p.Team("t", "a")
	gate := scripted.NewGate()
	p.Model.On("a", scripted.Steps(scripted.Finish("the one result").After(gate)))
	me := meetLead(t, p)
	p.Attach().WaitText("lead")
	args := rig.StartArgs("t", rig.Assign("a"))
	args["background"] = false
	result := me.order("team_start", args)
	me.WaitText("a: running")
	gate.Open()
	wantWords(t, "the result", result(), "the one result")
	p.WaitIdle(api.LeadPane)
	me.call("team", scripted.Args{"action": "list"})
	wantOnce(t, me.transcript(), "the one result")
}

func TestAReadOnlySessionFolderAcknowledgesNothing(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	p.Team("t", "a")
	p.Model.On("a", scripted.Steps(scripted.Hang(), scripted.Finish("ok")))
	argv := []string{p.Bin(), "server", "run"}
	if os.Getuid() == 0 { // root writes to any file until it gives that right up
		argv = append([]string{"setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"}, argv...)
	}
	p.Spawn(p.Command(argv[0], argv[1:]...))
	p.WaitFor("the server", func() bool { return p.ServerPID() != 0 })
	id := p.Start("t", rig.Assign("a"))
	p.WaitRequest("a", 1)
	pi := p.Presence(id + "/a").PID
	p.Run("steer", id, "a", "this one is saved").OK()
	dir := realPath(t, p.SessionFile(id, ""))
	chmod := func(mode string) { p.Spawn(p.Command("chmod", "-R", mode, dir))().OK() }
	chmod("u-w")
	t.Cleanup(func() { chmod("u+w") })
	if r := p.Run("steer", id, "a", "this one is refused"); r.Code != 1 || !strings.Contains(r.Stderr, "cannot be saved") {
		t.Errorf("the steer was not refused: %v", r)
	}
	wantTasks(t, p.Status(id), "interrupted: a=interrupted")
	p.WaitDead(pi)
	p.Run("resume", id).Exits(1, "cannot be saved")

	chmod("u+w")
	p.Run("resume", id).OK()
	p.Wait(id).OK()
	wantOnce(t, p.Transcript(id, "a"), "this one is saved")
	wantEqual(t, "records of the refused steer", p.Transcript(id, "a").Count("is refused")+p.Journal(id).Count("is refused"), 0)
}

func TestAListingOfAThousandSessionsReadsNoTranscript(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	for i := range 1000 {
		id := fmt.Sprintf("%08x", i)
		bringSession(p, id, "")
		// A named pipe blocks whoever opens it.
		link(t, p, p.SessionFile(id, "a.jsonl"), filepath.Join(p.Root, "pipe"))
	}
	p.Spawn(p.Command("mkfifo", filepath.Join(p.Root, "pipe")))().OK()
	listing := p.Run("sessions", "--json").OK()
	wantEqual(t, "the sessions that were read", len(listing.Get(`#(status=="interrupted")#`).Array()), 1000)
}
