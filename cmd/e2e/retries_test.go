package e2e

import (
	"testing"

	"pimux/cmd/internal/rig"
	"pimux/cmd/internal/scripted"
)

func TestRetriesThenFallbacksThenTheListOfExhaustedTasks(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	p.PiSettings(map[string]any{"retry": map[string]any{"enabled": false}})
	p.Configure("[team]", "retries = 1", `wait_for_limits = "0s"`, `fallback_models = ["nobody/nothing", "scripted/other-model"]`)
	busy := scripted.Fail(503, "overloaded")
	p.Model.On("executor", scripted.Steps(busy, busy, scripted.Fail(401, "bad key"), scripted.Hang(), scripted.Finish("ok")))
	id := launch(p, "parallel", "one")
	p.Wait(id).Exits(1, "bad key")
	var models []string
	for _, r := range p.Model.Requests("executor") {
		models = append(models, r.Model)
	}
	wantEqual(t, "the models", models, []string{scripted.DefaultID, scripted.DefaultID, scripted.OtherID})
	wantWords(t, "the feed", p.Run("feed", id).OK().Stdout, "try 1 of 1 in", "falls back to scripted/other-model")
	p.Kill(p.ServerPID())
	wantWords(t, "the list", p.Run("exhausted").OK().Stdout, id+" goal-1", "bad key")

	p.Run("retry", id).OK()
	wantEqual(t, "the model of a retry", p.WaitRequest("executor", 4).Model, scripted.DefaultID)
	wantEqual(t, "the list", p.Run("exhausted", "--json").OK().Get("#").Int(), 0)
	crashAndResume(p, id)
	p.Wait(id).OK()
	wantOnce(t, p.Transcript(id, "executor"), "## Your task")
}
