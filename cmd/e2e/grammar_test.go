package e2e

import (
	"encoding/json"
	"errors"
	"testing"

	"pimux/cmd/internal/grammar"
	"pimux/sessions/api"
	"pimux/teams"
)

const dailyAssignments = `[{"member":"a","task":"x","paths":["src/"]},{"member":"b","task":"x","depends_on":["a"]}]`

// dailyCalls are, for each tool, the calls that an ordinary day needs. They are written out, so that an argument that
// drops out of a schema fails the test.
var dailyCalls = map[string][]string{
	"team_start":    {`{"goal":"x"}`, `{"goal":"x","team":"t","background":true,"workspaceMode":"worktree","assignments":` + dailyAssignments + `}`},
	"team_continue": {`{"session_id":"s","goal":"x","background":true,"assignments":` + dailyAssignments + `}`},
	"team_status":   {`{}`, `{"session_id":"s"}`},
	"team_result":   {`{"session_id":"s"}`, `{"session_id":"s","wait":true,"timeout":"30s"}`},
	"team_steer":    {`{"session_id":"s","member":"a","message":"x"}`},
	"team_close":    {`{"session_id":"s"}`, `{"session_id":"s","mode":"archive"}`},
	"team": {
		`{"action":"list"}`,
		`{"action":"help","name":"schedule"}`,
		`{"action":"schedule","goal":"x","more":"{\"cron\":\"0 3 * * *\"}"}`,
		`{"action":"get","name":"development"}`,
		`{"action":"run","goal":"x","team":"t","workflow":"w","background":true,"worktree":true,"review":true,"verify":["make test"],"model":"p/m"}`,
		`{"action":"parallel","goals":["x","y"],"role":"explorer"}`,
		`{"action":"respond","session_id":"s","member":"a","message":"x"}`,
		`{"action":"cancel","session_id":"s"}`,
		`{"action":"resume","session_id":"s"}`,
		`{"action":"retry","session_id":"s","task":"a","model":"p/m"}`,
		`{"action":"explain","session_id":"s","task":"a"}`,
		`{"action":"diff","session_id":"s","member":"a"}`,
		`{"action":"task.create","session_id":"s","text":"x","role":"executor","depends_on":["a"]}`,
	},

	"team_finish":           {`{"summary":"x"}`, `{"summary":"x","handoff":"x","status":"blocked"}`},
	"team_request_revision": {`{"member":"a","feedback":"x"}`},
	"team_memory":           {`{}`, `{"note":"x","kind":"decision"}`},
	"team_plan":             {`{"tasks":[{"id":"a","task":"x"},{"id":"b","task":"x","role":"executor","depends_on":["a"],"paths":["src/"],"risks":["auth"]}]}`},
	"team_message":          {`{"to":"a","message":"x"}`},
	"team_ask":              {`{"question":"x"}`},
	"team_reserve":          {`{"paths":["src/"],"reason":"x"}`, `{"paths":[],"release":true}`},
}

func TestALocalModelCanMakeTheDailyCalls(t *testing.T) {
	member := teams.Member{CanRequestRevisions: true, Memory: "project", Plans: true}
	seen := map[string]bool{}
	for _, commands := range [][]*api.Command{api.LeadCommands(), api.MemberCommands(member)} {
		tools, err := api.Tools(commands)
		if err != nil {
			t.Fatal(err)
		}
		for _, tool := range tools {
			seen[tool.Name] = true
			if err := checkDailyCalls(tool); err != nil {
				t.Errorf("a local model cannot use %s:\n%v", tool.Name, err)
			}
		}
	}
	wantEqual(t, "the number of tools", len(seen), len(dailyCalls))
}

func checkDailyCalls(tool api.Tool) error {
	schema, err := json.Marshal(tool.Parameters)
	if err != nil {
		return err
	}
	if len(dailyCalls[tool.Name]) == 0 {
		return errors.New("it has no entry in dailyCalls")
	}
	var errs []error
	for _, args := range dailyCalls[tool.Name] {
		errs = append(errs, grammar.Check(string(schema), args))
	}
	return errors.Join(errs...)
}
