package teams

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestMemberSettings(t *testing.T) {
	want := Member{Name: "ada", Description: "Audits: C# #1", Tools: []string{"read", "grep"}, Skills: []string{}, Thinking: "high",
		Memory: ReadWrite, MaxTurns: 7, CanRequestRevisions: true, Prompt: "Body\n---\nMore"}
	for _, settings := range []string{
		"description: Audits: C# #1\ntools: read, grep\nskills: none\nthinking: high\nmemory: true\nmax_turns: 7\ncan_request_revisions: true",
		"# a comment\nDescription: \"Audits: C# #1\"\nTools: [Read, 'grep']\nskills: []\nthinking: HIGH # hard\n\nmemory: read-write\nmaxTurns: \"7\"\ncan-request-revisions: yes",
		"description: >\n  Audits: C#\n  #1\ntools:\n- read\n- grep\nskills: false\nthinking: 'high'\nmemory: project\nmax_turns:   7\ncan_request_revisions: on\nmodel:",
	} {
		m, warnings, err := parseMember("members/ada.md", []byte("\n---\n"+settings+"\n---\n\nBody\n---\nMore\n"))
		ok(t, err)
		equal(t, m, want)
		equal(t, len(warnings), 0)
	}
}

func TestAMisspeltToolEarnsAWarning(t *testing.T) {
	_, warnings, err := parseMember("m.md", []byte("---\ntools: raed, bsh, grepp, Wrive, lsp, fd, web_search\n---\n"))
	ok(t, err)
	equal(t, len(warnings), 4)
	has(t, strings.Join(warnings, "\n"), `m.md:2: Pi has no tool "raed"`, "mean read?", "mean bash?", "mean grep?", "mean write?")
}

func TestARequestWithAKeyTwiceIsRefused(t *testing.T) {
	var request struct{ Assignments []Assignment }
	const once = "\n{\"assignments\": [{\"member\": \"a\"},\n{\"member\": \"b\", \"depends_on\": [\"a\", \"a\"]"
	ok(t, DecodeRequest("r.json", []byte(once+"}]}"), &request))
	refused(t, DecodeRequest("r.json", []byte(once+",\n\"Depends_on\": []}]}"), &request), `r.json:4: the key "Depends_on" is given twice`)
}

func TestBadMemberSettings(t *testing.T) {
	for settings, want := range map[string]string{
		"max_turns: many":            `m.md:2: max_turns is "many"`,
		"thinking: hard":             `m.md:2: thinking is "hard"`,
		"tools: read\nTools: bash":   "m.md:3: Tools is set on line 2 too",
		"tools read":                 "m.md:2: expected `key: value`",
		"tools: -bash":               `m.md:2: tools has "-bash"`,
		"model: --approve":           "m.md:2: model is",
		"model: [a, b]":              "m.md:2: model takes one value",
		"role: x\n  max_turns: 3":    "m.md:3: max_turns is indented under role",
		"role: x\nname: ../../other": `m.md:3: "../../other" cannot name a member`,
		"name: Lead":                 "pimux uses that name itself",
	} {
		_, _, err := parseMember("m.md", []byte("---\n"+settings+"\n---\n"))
		refused(t, err, want)
	}
}

func TestAgentSettingsAreReadAsPiCrewDoes(t *testing.T) {
	d := agentFormat().define(Project, "a.md", []byte("---\nmodel: first\nstray words\noptions:\n  model: acme/m\nthinking: hard\nmaxTurns: 7 turns\n"+
		"description: |\n  Note: kept\ntools: *\ntrigger: index, \"slow query, timeout\", index\nsystemPromptMode: append\neffort: low\n---\nBody"), nil)
	ok(t, d.err)
	equal(t, d.agent.Member, Member{Model: "acme/m", MaxTurns: 7, Tools: BuiltinTools(), Skills: []string{}, NoContextFiles: true, Prompt: "Body"})
	equal(t, append(d.Hints.Triggers, d.Description), []string{"index", "slow query, timeout", "Note: kept"})
	has(t, strings.Join(d.Warnings, "\n"), "a.md:2: model has no effect", `a.md:3: "stray words"`, `a.md:6: thinking is "hard"`, "a.md:13: effort has no effect")
}

func TestLoadReportsEveryBrokenFile(t *testing.T) {
	root := project(t, files{
		".pi/teams/t/team.json": "{\n\"assignments\": 3}", ".pi/teams/t/members/a.md": "---\nname: B\n---\n", ".pi/teams/t/members/b.md": "",
		".pi/teams/t/members/huge.md": strings.Repeat("x", maxFile+1), ".pi/teams/bare/members/a.md": "", ".pi/teams/empty/team.json": "{}",
		".pi/teams/typo/team.json": `{"assignments": [{"member": "a", "dependson": []}]}`,
	})
	ok(t, syscall.Mkfifo(filepath.Join(root, ".pi/teams/t/members/pipe.md"), 0o600))
	for name, want := range map[string][]string{
		"t":    {`team.json:2: "assignments" must be a list`, "a.md defines the member b too", "huge.md is larger than the limit", "pipe.md is not a regular file"},
		"bare": {"team.json is missing"}, "empty": {"has no members"}, "typo": {`unknown key "dependson"`}, "nope": {`no team "nope"`, "development"},
	} {
		_, err := Load(root, name)
		refused(t, err, want...)
	}
	entries, err := List(root)
	ok(t, err)
	for _, entry := range entries {
		equal(t, entry.Error == "", entry.Source == BuiltIn)
	}
}

func TestProjectReplacesDevelopment(t *testing.T) {
	root := project(t, files{".pi/teams/Development/team.json": "\xff\xfe{\x00}\x00", ".pi/teams/Development/members/solo.MD": "Hello", ".pi/teams/Development/members/README.md": ""})
	team, err := Load(root, "")
	ok(t, err)
	equal(t, team.Members, []Member{{Name: "solo", Prompt: "Hello"}})
	ok(t, os.RemoveAll(filepath.Join(root, ".pi")))
	team, err = Load(root, "")
	ok(t, err)
	equal(t, team.Source, BuiltIn)
}

func TestSettingsKeepTheirMeaning(t *testing.T) {
	m, _, err := parseMember("m.md", []byte("---\ndescription: \"rows * columns\"\ntools:\n* read\n* grep\n---\n"))
	ok(t, err)
	equal(t, append(m.Tools, m.Description), []string{"read", "grep", "rows * columns"})
	for mode, want := range map[string]bool{"worktrees": true, "git-worktree": true, "wroktree": true, "single": false, "shared": false} {
		equal(t, teamFormat().define(Project, "t.team.md", []byte("---\nworkspaceMode: "+mode+"\n---\n"), nil).team.Worktree, want)
	}
}
