package rig_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"pimux/cmd/internal/rig"
	"pimux/cmd/internal/scripted"
)

// askPi runs bare Pi as the member ada on the prompts, one after the other, and returns the replies that it saved.
func askPi(p *rig.Project, args ...string) rig.Records {
	session := filepath.Join(p.Root, "ada.jsonl")
	first := []string{"--session", session, "--append-system-prompt", `You are the team member "ada".`, "--print"}
	p.Spawn(p.Command("pi", append(first, args...)...))()
	return p.Records(session).Where("message.role", "assistant")
}

func eachFormat(t *testing.T, test func(*testing.T, *rig.Project, scripted.Format)) {
	t.Parallel()
	for _, format := range scripted.Formats {
		t.Run(string(format), func(t *testing.T) {
			t.Parallel()
			p := rig.New(t)
			p.Format(format)
			test(t, p, format)
		})
	}
}

func want(t *testing.T, what string, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

func TestAConversationIsTheSameInEveryFormat(t *testing.T) {
	eachFormat(t, func(t *testing.T, p *rig.Project, format scripted.Format) {
		p.Write("note", "é \"quoted\"")
		usage := scripted.Usage{Input: 1000, Output: 50, CacheRead: 300, CacheWrite: 20}
		p.Model.On("ada", scripted.Steps(
			scripted.Reply{Thinking: "a sum first", Text: "Let me see.", Usage: &usage, Pace: time.Millisecond}.
				Call("bash", scripted.Args{"command": "printf $((6 * 7))"}).Call("read", scripted.Args{"path": "note"}),
			scripted.Say("It is 42."), scripted.Bash("printf more"), scripted.Say("Bye.")))
		replies := askPi(p, "--tools", "read,bash", "--thinking", "low", "Work it out", "And then?")

		r := p.WaitRequest("ada", 4)
		want(t, "the request", []any{r.Format, r.Provider, r.Model, r.Effort, r.Turn, r.ToolNames()},
			[]any{format, scripted.Provider, scripted.DefaultID, "low", 3, []string{"bash", "read"}})
		want(t, "the conversation", r.Messages, []scripted.Message{
			{Role: "user", Text: "Work it out"}, {Role: "assistant", Text: "Let me see."},
			{Role: "tool", Tool: "bash", Text: "42"}, {Role: "tool", Tool: "read", Text: "é \"quoted\""},
			{Role: "assistant", Text: "It is 42."}, {Role: "user", Text: "And then?"},
			{Role: "assistant"}, {Role: "tool", Tool: "bash", Text: "more"},
		})
		want(t, "the schema of read", gjson.GetBytes(r.Tools[0].Schema, "properties.path.type").Str, "string")

		first := replies[0].Get("message")
		want(t, "the reply", first.Get("[stopReason,content.#.type,content.0.thinking]").Raw,
			`["toolUse",["thinking","text","toolCall","toolCall"],"a sum first"]`)
		want(t, "the reason of the second", replies[1].Get("message.stopReason").Str, "stop")
		var saved scripted.Usage
		want(t, "reading the usage", json.Unmarshal([]byte(first.Get("usage").Raw), &saved), nil)
		if format == scripted.Google {
			usage.Input += usage.CacheWrite
			usage.CacheWrite = 0
		}
		want(t, "the usage", saved, usage)
	})
}

const headersExtension = `import { appendFileSync } from "node:fs";
export default (pi) => pi.on("after_provider_response", ({ headers }) => appendFileSync("headers", JSON.stringify(headers) + "\n"));`

func TestPiMeetsEachTroubleAsTheProviderGivesIt(t *testing.T) {
	reset := time.Unix(time.Now().Unix()+7200, 0)
	half := scripted.Say("Half a").Call("bash", scripted.Args{"command": "touch ran"})
	resetsAt := fmt.Sprintf(`"resets_at":%d`, reset.Unix())
	troubles := []struct {
		reply scripted.Reply
		// Pi's error, for each of scripted.Formats
		words [4]string
	}{
		{half.Ending(scripted.Cut), [4]string{"without finish_reason", "before message_stop", "before a terminal response event", "without a finish reason"}},
		{half.Ending(scripted.Broken), [4]string{"The server had an error", `"type":"api_error"`, "server_error: The server had", "got status: INTERNAL"}},
		{scripted.Fail(401, "bad key"), [4]string{"invalid_api_key", "authentication_error", "invalid_api_key", "UNAUTHENTICATED"}},
		{scripted.RateLimit(8 * time.Second), [4]string{"try again in 8s", "rate_limit_error", "try again in 8s", "Please retry in 8s"}},
		{scripted.UsageLimit(reset), [4]string{resetsAt, "your account's rate limit", resetsAt, "quota will reset after "}},
		{scripted.FailWith(502, "<html>upstream:443</html>").WithHeader("Retry-After", "3"), [4]string{"upstream:443", "upstream:443", "upstream:443", "upstream:443"}},
		{scripted.Exhausted(8 * time.Second), [4]string{"check quota", "check quota", "check quota", "RESOURCE_EXHAUSTED"}},
	}
	eachFormat(t, func(t *testing.T, p *rig.Project, format scripted.Format) {
		p.PiSettings(map[string]any{"retry": map[string]any{"enabled": false}, "compaction": map[string]any{"enabled": false}})
		p.Write(filepath.Join(p.PiDir, "extensions", "headers.js"), headersExtension)
		var script []scripted.Reply
		for _, trouble := range troubles {
			script = append(script, trouble.reply)
		}
		script = append(script, scripted.Say("Half a").Ending(scripted.Length))
		p.Model.On("ada", scripted.Steps(script...))
		replies := askPi(p, slices.Repeat([]string{"Again"}, len(script))...)
		if len(replies) != len(script) {
			t.Fatalf("Pi saved %v", replies)
		}

		for i, trouble := range troubles {
			words := trouble.words[slices.Index(scripted.Formats, format)]
			got := replies[i].Get("message.errorMessage").Str
			if replies[i].Get("message.stopReason").Str != "error" || !strings.Contains(got, words) {
				t.Errorf("want an error with %q, got %v", words, replies[i])
			}
		}
		want(t, "the last reply", replies[len(troubles)].Get("message.[stopReason,content.0.text]").Raw, `["length","Half a"]`)
		_, err := os.Stat(p.Path("ran"))
		want(t, "a call of a failed reply ran", err == nil, false)
		if format != scripted.Google { // whose SDK keeps the headers from Pi
			headers := p.Records("headers")
			want(t, "the waits", []string{headers[3].Get("retry-after").Str, headers[5].Get("retry-after").Str}, []string{"8", "3"})
		}
	})
}

const planExtension = `import { appendFileSync } from "node:fs";
export default (pi) => pi.on("turn_end", (_, { model, modelRegistry }) => {
  const plan = modelRegistry.isUsingOAuth(model) && modelRegistry.getProvider(model.provider).auth.oauth.isSubscription;
  appendFileSync("plans", model.provider + "=" + plan + " ");
});`

func TestASecondProviderIsASubscription(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	p.Format(scripted.Google)
	p.Provider("plan", scripted.Anthropic)
	p.Subscription("plan", -time.Minute)
	p.Write(filepath.Join(p.PiDir, "extensions", "plans.js"), planExtension)
	var refreshes atomic.Int32
	p.Model.OnRefresh(func() { refreshes.Add(1) })
	p.Model.On(scripted.Provider, scripted.Steps(scripted.Bash("printf paid"), scripted.Say("By the token.")))
	p.Model.On("plan", scripted.Steps(scripted.Say("By the month.")))

	askPi(p, "One")
	replies := askPi(p, "--model", "plan/"+scripted.OtherID, "Two")

	want(t, "the replies", []int{replies.Count("By the token."), replies.Count("By the month.")}, []int{1, 1})
	r := p.WaitRequest("plan", 1)
	want(t, "the second provider's request", []any{r.Format, r.Model, r.Count("paid")}, []any{scripted.Anthropic, scripted.OtherID, 1})
	want(t, "what Pi takes them for", p.Read("plans"), "scripted=false scripted=false plan=true ")
	want(t, "refreshes", refreshes.Load(), int32(1))
	want(t, "the saved token", gjson.Get(p.Read(filepath.Join(p.PiDir, "auth.json")), "plan.access").Str, scripted.RefreshedToken)
}

// strictExtension has a tool that refuses every slip in its arguments.
const strictExtension = `import { appendFileSync } from "node:fs";
export default (pi) => pi.registerTool({
  name: "count", label: "count", description: "Count.",
  parameters: { type: "object", properties: { to: { type: "array", items: { type: "number" } } }, required: ["to"] },
  async execute(_, { to }) {
    appendFileSync("counted", to + " ");
    return { content: [{ type: "text", text: "counted " + to }], details: {} };
  },
});`

func TestTheSloppyModelReadsAnErrorAndTriesAgain(t *testing.T) {
	eachFormat(t, func(t *testing.T, p *rig.Project, _ scripted.Format) {
		p.Write(filepath.Join(p.PiDir, "extensions", "strict.js"), strictExtension)
		p.Sloppy(1)
		const steps = 12
		counted := ""
		for i := range steps {
			counted += fmt.Sprintf("%d,0 ", i)
		}
		p.Model.On(scripted.Lead, func(r scripted.Request) scripted.Reply {
			if r.Turn == steps {
				return scripted.Say(r.Last().Text)
			}
			return scripted.Call("count", scripted.Args{"to": []int{r.Turn, 0}})
		})
		out := p.Spawn(p.Command("pi", "--print", "Count"))().OK()
		want(t, "the answer", out.Stdout, fmt.Sprintf("counted %d,0\n", steps-1))
		want(t, "the calls that ran", p.Read("counted"), counted)
		want(t, "a slip was refused", slices.ContainsFunc(p.Model.Slips(), func(s scripted.Slip) bool { return s.Refusal != "" }), true)
	})
}
