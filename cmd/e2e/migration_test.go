package e2e

import (
	"encoding/json"
	"testing"

	"github.com/tidwall/gjson"

	"pimux/cmd/internal/rig"
	"pimux/cmd/internal/scripted"
	"pimux/sessions/api"
)

// bytesPerToken is below what the o200k, cl100k and Claude tokenizers gave for these schemas; see docs/performance.md.
const bytesPerToken = 3.5

func wantFewTokens(t *testing.T, schemas string) {
	t.Helper()
	if tokens := float64(len(schemas)) / bytesPerToken; tokens >= 2000 {
		t.Errorf("the lead's tools take %d bytes, or up to %.0f tokens; shorten some Guides:\n%s", len(schemas), tokens, schemas)
	}
}

func TestLeadsToolsAreShort(t *testing.T) {
	tools, err := api.Tools(api.LeadCommands())
	if err != nil {
		t.Fatal(err)
	}
	schemas, _ := json.Marshal(tools)
	t.Log(string(schemas))
	wantFewTokens(t, string(schemas))
}

func TestLeadReadsSessionsAndHearsOfOtherToolsActions(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	p.Team("t", "a")
	me := meetLead(t, p)
	id := p.Start("t", rig.Assign("a"))
	p.Wait(id).OK()
	for action, words := range map[string]string{
		"summary": "a is done", "artifacts": "a.jsonl", "graph": "flowchart", "explain": "finished it", "wait": "`team_result` with `wait`",
		"anchor": "None: the lead's own", "task.done": "team_finish", "nonsense": "the actions are",
	} {
		wantWords(t, action, me.call("team", scripted.Args{"action": action, "session_id": id}), words)
	}
	wantWords(t, "health", me.call("team", scripted.Args{"action": "health"}), "Nothing is stuck")
	sent := gjson.Get(p.JSON(p.WaitRequest(scripted.Lead, 1).Tools), `#(Name%"team*")#`).Raw
	wantWords(t, "the tools that Pi sent", sent, "team_start", "explain(")
	wantFewTokens(t, sent)
}
