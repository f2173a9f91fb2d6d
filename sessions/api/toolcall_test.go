package api_test

import (
	"strings"
	"testing"

	"pimux/sessions/api"
	"pimux/teams"
)

func readCall(tool, args string) (string, error) {
	commands := append(api.LeadCommands(), api.MemberCommands(teams.Member{Plans: true})...)
	_, params, err := api.ReadCall(commands, api.ToolCall{Name: tool, Args: []byte(args)})
	return string(params), err
}

func TestSloppyArgumentsGetTheirTypes(t *testing.T) {
	for _, c := range []struct{ tool, args, want string }{
		{"team_start", `{"goal":"g","background":"True","save":"false","tokens":"3"}`, `{"background":true,"goal":"g","save":false,"tokens":3}`},
		{"team_start", `{"goal":"g","assignments":"[{\"member\":\"a\",\"task\":7,\"dependsOn\":\"[\\\"A\\\",\\\"B\\\"]\",\"paths\":\"\"}]"}`,
			`{"assignments":[{"depends_on":["A","B"],"member":"a","task":"7"}],"goal":"g"}`},
		{"team_start", `{"goal":"g","assignments":{"member":"a","task":"t","paths":[""]}}`, `{"assignments":[{"member":"a","task":"t"}],"goal":"g"}`},
		{"team_start", `{"goal":"g","assignments":[],"review":0,"save":"","workspaceMode":"","cost":0,"tokens":"0","time":"0s","team":null,"verify":"[]"}`, `{"goal":"g"}`},
		{"team_start", `{"goal":"g","workspace_mode":"Worktree","verify":"[ -f x ]"}`, `{"goal":"g","verify":["[ -f x ]"],"workspaceMode":"worktree"}`},
		{"team_result", `{"session_id":12345678901234567890,"timeout":0,"wait":null}`, `{"session_id":"12345678901234567890"}`},
		{"team_result", `{"session_id":"s","timeout":30}`, `{"session_id":"s","timeout":"30"}`},
		{"team_reserve", `{"paths":"['a','b']"}`, `{"paths":["a","b"]}`},
		{"team_reserve", `{"paths":["[\"a\"]","[0]"]}`, `{"paths":["a","[0]"]}`},
		{"team_finish", `{"summary":"0","handoff":{"n":1},"status":"BLOCKED"}`, `{"handoff":"{\"n\":1}","status":"blocked","summary":"0"}`},
		{"team_close", `{"session_id":"s","yes":true,"more":{"force":true}}`, `{"session_id":"s"}`},
		{"team", `{"action":"Cancel","session_id":"s","goal":"","goals":[],"background":false,"more":"{}"}`, `{"session_id":"s"}`},
		{"team", `{"action":"task_create","session_id":"s","text":"","more":"{\"text\":\"t\",\"risks\":\"auth\"}"}`, `{"risks":["auth"],"session_id":"s","text":"t"}`},
		{"team", `{"action":"run","goal":"g","team":"","more":"{\"team\":\"t\",\"args\":{\"n\":[1]}}"}`, `{"args":"{\"n\":[1]}","goal":"g","team":"t"}`},
	} {
		got, err := readCall(c.tool, c.args)
		if got != c.want || err != nil {
			t.Errorf("%s %s\ngave %s, %v\nwant %s", c.tool, c.args, got, err, c.want)
		}
	}
}

func TestARefusalSaysWhatIsValid(t *testing.T) {
	for _, c := range []struct{ tool, args, want string }{
		{"team_steer", `{"session_id":"s","member":"a","text":"x"}`, `unknown key "text"; the keys are session_id, member, message`},
		{"team_steer", `{"session_id":"s","member":"a","message":null}`, "message is missing; the keys are"},
		{"team_start", `{"goal":"g","assignments":[{"member":"a","task":"t","after":"b"}]}`, `"assignments[0].after"; the keys are`},
		{"team_start", `{"goal":"g","assignments":"do it"}`, "must be an object"},
		{"team_start", `{"goal":"g","background":"maybe"}`, "use true or false"},
		{"team_start", `{"goal":"g","cost":"cheap"}`, "must be a number"},
		{"team_start", `{"goal":"g","review":true,"Review":false}`, "review is given twice"},
		{"team_close", `{"session_id":"s","mode":"kill"}`, "use one of park, archive, delete"},
		{"team", `{"action":"run","goal":"g","more":"cost=5"}`, "must be a JSON object"},
		{"team", `{"action":"merge"}`, "Ask the user to run `pimux merge"},
		{"team", `{"action":"schedule.remove"}`, "Ask the user to run `pimux schedule remove"},
		{"team", `{"action":"close"}`, "use the tool team_close"},
		{"team", `{"action":"task.add"}`, "use the action task.create"},
		{"team", `{"action":"stats"}`, "in a shell"},
		{"team", `{}`, "the actions are artifacts, cancel"},
	} {
		if got, err := readCall(c.tool, c.args); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s %s gave %s, %v; want the words %q", c.tool, c.args, got, err, c.want)
		}
	}
}

func TestHelpNamesEveryArgument(t *testing.T) {
	for name, want := range map[string]string{"schedule": "- zone? (string): a time zone", "team_start": "- cost? (number)", "": "task.split(session_id,task,parts)"} {
		if got, err := api.DescribeTool(name); err != nil || !strings.Contains(got, want) {
			t.Errorf("help for %q gave %s, %v", name, got, err)
		}
	}
}
