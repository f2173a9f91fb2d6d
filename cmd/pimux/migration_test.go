package main

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"pimux/cmd/internal/rig"
	"pimux/cmd/internal/scripted"
	"pimux/cmd/pimux/internal/config"
	"pimux/sessions/api"
)

func migratingPage() string {
	var b strings.Builder
	b.WriteString("# Migrating\n\n" +
		"pimux reads the [definitions](definitions.md) of pi-teams, pi-crew and pi-messenger where they are, and `pimux init --import`\n" +
		"takes over settings. This table says what replaces their tools, actions and slash commands. An *action* in the last column is\n" +
		"one of the lead's `team` tool, which answers an action that it lacks with its line from here. [Commands](commands.md) has\n" +
		"the arguments.\n\n| From | Kind | Names | In pimux |\n|---|---|---|---|\n")
	for _, m := range api.Migrations() {
		fmt.Fprintf(&b, "| %s | %s | `%s` | %s |\n", m.From, m.Kind, strings.Join(m.Names, "`, `"), m.Answer)
	}
	return b.String()
}

func TestMigrationsNameWhatExists(t *testing.T) {
	root := (&cli{}).root()
	root.InitDefaultHelpFlag()
	settings, _ := config.Load("")
	isTool := func(name string) bool {
		return slices.ContainsFunc(api.Commands(), func(c *api.Command) bool { return c.Tool == name })
	}
	mention := regexp.MustCompile("(?:(tool|action|setting)s? )?`([^`]+)`")
	for _, m := range api.Migrations() {
		for _, match := range mention.FindAllStringSubmatch(m.Answer, -1) {
			exists, name := true, match[2]
			switch words := strings.Fields(name); {
			case words[0] == "pimux":
				cmd, rest, err := root.Find(words[1:])
				exists = err == nil && (cmd != root || rest[0] == "--help") && !slices.ContainsFunc(rest, func(word string) bool {
					flag, is := strings.CutPrefix(word, "--")
					return is && cmd.Flags().Lookup(flag) == nil
				})
			case match[1] == "tool":
				exists = isTool(name)
			case match[1] == "action":
				exists = isTool("team:"+name) || strings.HasPrefix(m.Answer, "See ")
			case match[1] == "setting":
				_, err := settings.Get(name)
				exists = err == nil
			}
			if !exists {
				t.Errorf("the line for %s names %q, which does not exist", m.Names[0], name)
			}
		}
		for _, name := range m.Names {
			if m.Kind == "action" && strings.HasPrefix(m.Answer, "The action") && strings.Contains(m.Answer, "same name") && !isTool("team:"+name) {
				t.Errorf("there is no action %q", name)
			}
		}
	}
}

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
	sent := gjson.GetBytes(p.WaitRequest(scripted.Lead, 1).Body, `tools.#(function.name%"team*")#.function`).Raw
	wantWords(t, "the tools that Pi sent", sent, "team_start", "explain(")
	wantFewTokens(t, sent)
}
