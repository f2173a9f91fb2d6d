package e2e

import (
	"testing"

	"pimux/cmd/internal/rig"
	"pimux/cmd/internal/scripted"
)

// Pi would go on with the last model of the conversation.
func TestAStepsModelDoesNotOutlastItsStep(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	p.Write(".pi/teams/workflows/two.workflow.md", "---\nname: two\n---\n"+
		"## first\nrole: executor\nmodel: scripted/scripted-model\n\nBegin.\n\n## second\nrole: executor\ndependsOn: first\n\nGo on.\n")
	p.PiSettings(map[string]any{"defaultModel": scripted.OtherID})
	holdLock(t, p, "settings.json", "--mode", 1) // without its settings, Pi names another default
	p.Run("run", "--team", "default", "--workflow", "two", "goal").OK()
	var models []string
	for _, r := range p.Model.Requests("") {
		models = append(models, r.Member+" "+r.Model)
	}
	wantEqual(t, "the models", models, []string{"executor " + scripted.DefaultID, "executor " + scripted.OtherID})
}

func TestWhatWasSpentStaysSpentWithoutItsTranscript(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	p.Team("t", "a")
	id := p.Start("t", rig.Assign("a"))
	first := p.Wait(id).OK().Session().Usage
	p.Run("server", "stop").OK()
	p.Write(p.SessionFile(id, "a.jsonl"), "")
	second := p.Continue(id, rig.Assign("a")).OK().Session().Usage
	if first.Cost == 0 || second.Tokens != 2*first.Tokens || second.Cost != 2*first.Cost {
		t.Errorf("one reply used %+v, and two %+v", first, second)
	}
}
