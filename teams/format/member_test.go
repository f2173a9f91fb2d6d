package format

import (
	"strings"
	"testing"

	"pimux/teams"
	"pimux/teams/internal/fixture"
)

func parseMember(file, text string) (teams.Member, []string, error) {
	d := FolderMember().Read(teams.Project, file, []byte(text), nil)
	return d.Agent.Member, d.Warnings, d.Err
}

func TestMemberSettings(t *testing.T) {
	want := teams.Member{Name: "ada", Description: "Audits: C# #1", Tools: []string{"read", "grep"}, Skills: []string{}, Thinking: "high",
		Memory: teams.ReadWrite, MaxTurns: 7, CanRequestRevisions: true, Prompt: "Body\n---\nMore"}
	for _, settings := range []string{
		"description: Audits: C# #1\ntools: read, grep\nskills: none\nthinking: high\nmemory: true\nmax_turns: 7\ncan_request_revisions: true",
		"# a comment\nDescription: \"Audits: C# #1\"\nTools: [Read, 'grep']\nskills: []\nthinking: HIGH # hard\n\nmemory: read-write\nmaxTurns: \"7\"\ncan-request-revisions: yes",
		"description: >\n  Audits: C#\n  #1\ntools:\n- read\n- grep\nskills: false\nthinking: 'high'\nmemory: project\nmax_turns:   7\ncan_request_revisions: on\nmodel:",
	} {
		m, warnings, err := parseMember("members/ada.md", "\n---\n"+settings+"\n---\n\nBody\n---\nMore\n")
		fixture.OK(t, err)
		fixture.Equal(t, m, want)
		fixture.Equal(t, len(warnings), 0)
	}
}

func TestAMisspeltToolEarnsAWarning(t *testing.T) {
	_, warnings, err := parseMember("m.md", "---\ntools: raed, bsh, grepp, Wrive, lsp, fd, web_search\n---\n")
	fixture.OK(t, err)
	fixture.Equal(t, len(warnings), 4)
	fixture.Has(t, strings.Join(warnings, "\n"), `m.md:2: Pi has no tool "raed"`, "mean read?", "mean bash?", "mean grep?", "mean write?")
}

func TestARequestWithAKeyTwiceIsRefused(t *testing.T) {
	var request struct{ Assignments []teams.Assignment }
	const once = "\n{\"assignments\": [{\"member\": \"a\"},\n{\"member\": \"b\", \"depends_on\": [\"a\", \"a\"]"
	fixture.OK(t, DecodeRequest("r.json", []byte(once+"}]}"), &request))
	fixture.Refused(t, DecodeRequest("r.json", []byte(once+",\n\"Depends_on\": []}]}"), &request), `r.json:4: the key "Depends_on" is given twice`)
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
		_, _, err := parseMember("m.md", "---\n"+settings+"\n---\n")
		fixture.Refused(t, err, want)
	}
}
