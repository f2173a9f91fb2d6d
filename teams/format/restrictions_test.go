package format

import (
	"slices"
	"strings"
	"testing"

	"pimux/teams"
	"pimux/teams/internal/fixture"
)

// readAsAgents reads settings as each kind of file that defines a member.
func readAsAgents(settings string) []Definition {
	var all []Definition
	for _, f := range []Format{CrewAgent(), MessengerAgent(), FolderMember()} {
		all = append(all, f.Read(teams.Project, "a.md", []byte("---\n"+settings+"\n---\nBody\n"), nil))
	}
	return all
}

// usable names those of Pi's tools, and of two others, that a member may be offered.
func usable(m teams.Member) string {
	grants := func(entries []string, tool string) bool {
		return slices.ContainsFunc(entries, func(entry string) bool { return teams.Grants(entry, tool) })
	}
	return strings.Join(slices.DeleteFunc(append(teams.BuiltinTools(), "web_search", "mcp__my_db__query"), func(tool string) bool {
		return m.Tools != nil && !grants(m.Tools, tool) || grants(m.DeniedTools, tool)
	}), " ")
}

func TestRestrictionsOfTheCommonFormatsAreHonoured(t *testing.T) {
	const (
		reading = "read grep find ls"
		noEdits = "read bash grep find ls web_search mcp__my_db__query"
		all     = "read bash edit write grep find ls web_search mcp__my_db__query"
	)
	for settings, want := range map[string]string{
		"readonly: true\nis_background: false":     reading,
		"Read-Only: \"Yes\" # always":              reading,
		"read_only: true\ntools: all":              reading,
		"readonly: false":                          all,
		"permissionMode: plan":                     reading,
		"permissionMode: dontAsk":                  reading,
		"permissionMode: acceptEdits":              all,
		"sandbox_mode: read-only":                  reading,
		"mode: read-only":                          reading,
		"disallowed_tools: write, edit":            noEdits,
		"disallowedTools: [Write, Edit, Notebook]": noEdits,
		"excludeTools:\n- write_file\n- replace":   noEdits,
		"disallowedTools: Bash(git push:*)":        "read edit write grep find ls",
		"disallowedTools: WebSearch, mcp__my-db":   "read bash edit write grep find ls",
		"tools: *\nexcludeTools: mcp__*, shell":    "read edit write grep find ls web_search",
		"disallowed_tools: '*'":                    "",

		"tools: Read, Grep, Glob":                           "read grep find",
		"allowed-tools: Read Bash(git diff:*), Bash(ls -a)": "read",
		"tools: Read, Bash(*)":                              "read bash",
		"tools: read, bash\nallowed_tools: read, edit":      "read",
		"tools: ['codebase', 'edit/editFiles', 'my-db/*']":  "read edit write grep find ls mcp__my_db__query",
		"tools:\n  - read_file\n  - list_directory":         "read ls",
		"tools: read, mcp:my-db/query":                      "read mcp__my_db__query",
		"tools:":                                            "",
		"tools: []":                                         "",
		"tools: inherit":                                    all,

		"mode: subagent\ntools:\n  write: false":                         noEdits,
		"tools:\n  write: false\n  edit: true\n  bash: false\ncolor: x":  "read edit grep find ls",
		"tools: {write: false, edit: false}":                             noEdits,
		"tools:\n  \"*\": false\n  read: true":                           "read",
		"tools:\n  read: true\n  grep: true":                             "read grep",
		"permission:\n  edit: deny":                                      noEdits,
		"permission:\n  edit: ask\n  websearch: deny":                    "read bash grep find ls mcp__my_db__query",
		"permission:\n  bash:\n    \"*\": allow\n    \"git push\": deny": "read edit write grep find ls",
		"permission:\n  edit:\n    \"**/*\": allow":                      all,
		"permission:\n  edit: allow\n  \"*\": deny\n  glob: allow":       "find",
		"permission: deny":                                               "",
		"permissions:\n  - action: \"*\"\n    resource: \"*\"\n    effect: deny\n  - action: read\n    resource: \"**\"\n    effect: allow\n" +
			"  - action: shell\n    resource: git *\n    effect: allow": "read",

		"tools: read\nmcp-servers:\n  db:\n    tools: [\"*\"]": "read",
		"extensions: false":    "read bash edit write grep find ls",
		"extensions: true":     all,
		"isolated: true":       "read bash edit write grep find ls",
		"capabilities: review": all,
	} {
		for _, d := range readAsAgents(settings) {
			if got := usable(d.Agent.Member); d.Err != nil || got != want {
				t.Errorf("%s with\n%s\nhas %q (error: %v), want %q", d.Kind, settings, got, d.Err, want)
			}
			fixture.Equal(t, d.Agent.Writes(), strings.Contains(want, "edit"))
		}
	}
}

func TestARestrictionThatIsNotUnderstoodIsRefused(t *testing.T) {
	for settings, want := range map[string]string{
		"tool: read":                        "a.md:2: tool looks like a restriction, and pimux would not enforce it; did you mean tools?",
		"tols: read":                        "did you mean tools?",
		"readonyl: true":                    "did you mean readonly?",
		"disalowedTools: write":             "did you mean disallowed_tools?",
		"max_turn: 3":                       "did you mean max_turns?",
		"can_write: false":                  "can_write looks like",
		"allowedPaths:\n  - src":            "allowedPaths looks like",
		"sandbox: true":                     "sandbox looks like",
		"launcher: jail":                    "launcher looks like",
		"max_budget_usd: 2":                 "max_budget_usd looks like",
		"hooks:\n  PreToolUse:\n    - x: y": "hooks looks like",
		"readonly: ture":                    `readonly is "ture"`,
		"maxTurns: few":                     `maxTurns is "few"`,
		"permissionMode: careful":           "cannot enforce",
		"isolation: container":              `isolation is "container"`,
		"tools read":                        "a.md:2:",
		"tools = read":                      "a.md:2:",
		"readonly":                          "a.md:2:",
		"tools: read\ntools: all":           "a.md:3: tools is set on line 2 too",
		"tools: all except write":           "cannot make exceptions",
		"tools: read, no write":             "list only the tools that are allowed",
		"tools: -write":                     `tools has "-write"`,
		"tools:\n  - write: false":          "must be a list of names",
		"tools:\n  write: never":            `tools has "never" on line 3`,
		"disallowed_tools: wirte":           "would leave write allowed",
		"disallowed_tools: team_*":          "team_finish",
		"disallowed_tools:\n  write: true":  "a.md:3:",

		"permission:\n  deny: [write]":             "permission has",
		"permission:\n  external_directory: deny":  "cannot keep an agent inside the project",
		"permissions:\n  - write":                  "needs an action",
		"permission:\n  bash:\n    *: deny":        "not valid YAML",
		"description: x\n---\nreadonly: true\n\nx": "a.md:4: readonly has no effect here",
	} {
		for _, d := range readAsAgents(settings) {
			if d.Err == nil || !strings.Contains(d.Err.Error(), want) {
				t.Errorf("%s with\n%s\ngives %v, want %q", d.Kind, settings, d.Err, want)
			}
		}
	}
}

func TestEveryKindOfDefinitionRefusesWhatItWouldNotEnforce(t *testing.T) {
	for _, try := range []struct {
		format     Format
		text, want string
	}{
		{CrewAgent(), "# Auditor\n\n---\ntools: read\n---\n", "f:4: tools has no effect here"},
		{FolderMember(), "+++\nreadonly = true\n+++\n", "f:2: readonly has no effect here"},
		{FolderMember(), "---\ndisabled: true\n---\n", "f:2: disabled looks like"},
		{CrewTeam(), "---\nreadonly: true\n---\n- executor\n", "f:2: readonly looks like"},
		{CrewTeam(), "- executor: tools=read,grep\n", "f:1: tools looks like"},
		{CrewTeam(), "- executor\n  - readonly: true\n", "f:2: readonly looks like"},
		{Workflow(), "---\nrequireApproval: true\n---\n## a\n", "f:2: requireApproval looks like"},
		{Workflow(), "## a\nrole: executor\n\ntools: read\n\nLook.\n", "f:4: tools looks like"},
		{Workflow(), "## a\nReadonly: true\n", "f:2: Readonly looks like"},
		{MessengerProfile(), "{\"roles\": {\"a\": {\n\"tools\": [\"read\"]}}}", "f:2: tools looks like"},
		{MessengerProfile(), `{"approval": {"label": ["auth"]}}`, "and no label"},
		{MessengerProfile(), `{"aproval": {"mode": "risk-labels"}}`, "did you mean approval?"}, //nolint:misspell // that is the test
	} {
		d := Definition{Format: try.format, Kind: try.format.Kind, Name: "f", Path: "f", Content: try.text}
		try.format.parse(&d)
		fixture.Refused(t, d.Err, try.want)
	}
	fixture.Refused(t, RefuseRestrictions("team.json", "{\"members\": [{\"name\": \"a\",\n\"readonly\": true}]}"), "team.json:2: readonly looks like")
	fixture.OK(t, RefuseRestrictions("team.json", `{"members": {"tool-writer": {}}, "description": "\"tools\": none", "enabled": true}`, "description"))
	fixture.OK(t, Workflow().Read(teams.Project, "w.workflow.md", []byte("## a\nTools: use whatever helps.\n"), nil).Err)
}

func TestLimitsAndInheritance(t *testing.T) {
	for _, d := range readAsAgents("model: Inherit\nthinking: inherit\nskills: true\nsteps: 9\nmax_turns: 12\ntimeout_mins: 2\ntimeoutMs: 500000\nisolation: worktree") {
		fixture.OK(t, d.Err)
		m := d.Agent.Member
		fixture.Equal(t, []any{m.Model, m.Thinking, m.Skills == nil, m.MaxTurns, m.MaxSeconds, m.Worktree, len(d.Warnings)}, []any{"", "", true, 9, 120.0, true, 0})
	}
	for _, d := range readAsAgents("tools: Read, Bash(git log:*)") {
		fixture.Has(t, strings.Join(d.Warnings, "\n"), "a.md:2: tools allows Bash only in part")
	}
}
