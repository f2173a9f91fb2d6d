package catalog

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"pimux/teams"
	"pimux/teams/format"
	"pimux/teams/internal/fixture"
	"pimux/teams/internal/limit"
)

func TestAgentSettingsAreReadAsPiCrewDoes(t *testing.T) {
	d := format.CrewAgent().Read(teams.Project, "a.md", []byte("---\nmodel: first\nstray words\noptions:\n  model: acme/m\nthinking: hard\nmaxTurns: 7 turns\n"+
		"description: |\n  Note: kept\ntools: *\ntrigger: index, \"slow query, timeout\", index\nsystemPromptMode: append\neffort: low\n---\nBody"), nil)
	fixture.OK(t, d.Err)
	fixture.Equal(t, d.Agent.Member, teams.Member{Model: "acme/m", MaxTurns: 7, Tools: append(teams.BuiltinTools(), "*"), Skills: []string{}, NoContextFiles: true, Prompt: "Body"})
	fixture.Equal(t, append(d.Hints.Triggers, d.Description), []string{"index", "slow query, timeout", "Note: kept"})
	fixture.Has(t, strings.Join(d.Warnings, "\n"), "a.md:2: model has no effect", `a.md:3: "stray words"`, `a.md:6: thinking is "hard"`, "a.md:13: effort has no effect")
}

func TestLoadReportsEveryBrokenFile(t *testing.T) {
	root := fixture.Project(t, fixture.Files{
		".pi/teams/t/team.json": "{\n\"assignments\": 3}", ".pi/teams/t/members/a.md": "---\nname: B\n---\n", ".pi/teams/t/members/b.md": "",
		".pi/teams/t/members/huge.md": strings.Repeat("x", limit.FileSize+1), ".pi/teams/bare/members/a.md": "", ".pi/teams/empty/team.json": "{}",
		".pi/teams/typo/team.json": `{"assignments": [{"member": "a", "dependson": []}]}`,
	})
	fixture.OK(t, syscall.Mkfifo(filepath.Join(root, ".pi/teams/t/members/pipe.md"), 0o600))
	for name, want := range map[string][]string{
		"t":    {`team.json:2: "assignments" must be a list`, "a.md defines the member b too", "huge.md is larger than the limit", "pipe.md is not a regular file"},
		"bare": {"team.json is missing"}, "empty": {"has no members"}, "typo": {`unknown key "dependson"`}, "nope": {`no team "nope"`, "development"},
	} {
		_, err := Load(root, name)
		fixture.Refused(t, err, want...)
	}
	entries, err := List(root)
	fixture.OK(t, err)
	for _, entry := range entries {
		fixture.Equal(t, entry.Error == "", entry.Source == teams.BuiltIn)
	}
}

func TestProjectReplacesDevelopment(t *testing.T) {
	root := fixture.Project(t, fixture.Files{".pi/teams/Development/team.json": "\xff\xfe{\x00}\x00", ".pi/teams/Development/members/solo.MD": "Hello", ".pi/teams/Development/members/README.md": ""})
	team, err := Load(root, "")
	fixture.OK(t, err)
	fixture.Equal(t, team.Members, []teams.Member{{Name: "solo", Prompt: "Hello"}})
	fixture.OK(t, os.RemoveAll(filepath.Join(root, ".pi")))
	team, err = Load(root, "")
	fixture.OK(t, err)
	fixture.Equal(t, team.Source, teams.BuiltIn)
}

func TestSettingsKeepTheirMeaning(t *testing.T) {
	d := format.FolderMember().Read(teams.Project, "m.md", []byte("---\ndescription: \"rows * columns\"\ntools:\n* read\n* grep\n---\n"), nil)
	fixture.OK(t, d.Err)
	m := d.Agent.Member
	fixture.Equal(t, append(m.Tools, m.Description), []string{"read", "grep", "rows * columns"})
	for mode, want := range map[string]bool{"worktrees": true, "git-worktree": true, "wroktree": true, "single": false, "shared": false} {
		fixture.Equal(t, format.CrewTeam().Read(teams.Project, "t.team.md", []byte("---\nworkspaceMode: "+mode+"\n---\n"), nil).Team.Worktree, want)
	}
}
