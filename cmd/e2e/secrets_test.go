package e2e

import (
	"testing"

	"pimux/cmd/internal/rig"
	"pimux/cmd/internal/scripted"
)

func TestAKeyThatAgentsAndCommandsRepeatStaysOutOfTheJournal(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	const key = "zebra-0123456789abc&key"
	p.Setenv("SERVICE_API_KEY", key)
	p.Team("t", "a", "b")
	p.Model.On("a", scripted.Steps(scripted.Bash("KEY='"+key+`' make test; pimux note add decision "Use $SERVICE_API_KEY"`), tell("lead", "I use "+key), handOver("done", "Call it with "+key)))
	p.Model.On("b", scripted.Steps(scripted.Finish("ok"), scripted.Fail(401, "bad key "+key)))
	args := rig.StartArgs("t", rig.Chain("a", "b")...)
	args["verify"] = []string{"printenv SERVICE_API_KEY; false"}
	id := p.StartWith(args).OK().Session().ID
	p.Wait(id).Exits(1, "bad key $SERVICE_API_KEY")
	wantWords(t, "the handoff", newsOf(p.WaitRequest("b", 1)), "Call it with $SERVICE_API_KEY")
	wantWords(t, "the feedback", newsOf(p.WaitRequest("b", 2)), "$SERVICE_API_KEY")
	wantWords(t, "the feed", p.Run("feed", id).OK().Stdout, "KEY='$SERVICE_API_KEY' make test", "I use $SERVICE_API_KEY")
	wantWords(t, "the notes", p.Run("note").OK().Stdout, "Use $SERVICE_API_KEY")
	for _, path := range []string{p.SessionFile(id, "journal.ndjson"), p.SessionFile(id, "state.json"), p.Project().Log()} {
		wantNoWords(t, path, p.Read(path), key)
	}
}

func TestAKeyAmongPisArgumentsIsRefused(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	term := p.Attach("--", "--api-key", "zebra")
	wantEqual(t, "the exit code", term.WaitExit(), 2)
	wantWords(t, "the refusal", term.Screen(), "--api-key", "/login")
}
