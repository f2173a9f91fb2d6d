package catalog

import (
	"os"
	"strings"
	"testing"

	"pimux/teams"
	"pimux/teams/internal/fixture"
	"pimux/teams/memory"
)

func content(t *testing.T, root, name string) string {
	t.Helper()
	data, err := os.ReadFile(fixture.Locate(root, name))
	fixture.OK(t, err)
	return string(data)
}

func sound(t *testing.T, root string) {
	t.Helper()
	report, err := Validate(root, "")
	fixture.OK(t, err)
	fixture.Equal(t, report.Errors, []string{})
}

func TestWhatIsCreatedCanRun(t *testing.T) {
	root := fixture.Project(t, nil)
	for _, ref := range []Ref{{Kind: "agent", Name: "a"}, {Kind: "team", Name: "t"}, {Kind: "workflow", Name: "w", Layer: teams.User}, {Kind: "member", Name: "m", Team: "folder"}} {
		change, err := Create(root, ref, "", Edit{Set: []string{"description=Does: this # and that"}})
		fixture.OK(t, err)
		fixture.Equal(t, len(change.Warnings), 0)
		r, err := Get(root, ref)
		fixture.OK(t, err)
		fixture.Equal(t, r.Source+" "+r.Description, change.Path+" Does: this # and that")
		_, err = Create(root, ref, "", Edit{})
		fixture.Refused(t, err, "exists already")
	}
	fixture.Equal(t, fixture.Outline(resolve(t, root, Request{Team: "t", Workflow: "w"}).Steps), "execute(executor) verify(verifier)<execute")
	sound(t, root)
}

func TestBadDefinitionsAreNotWritten(t *testing.T) {
	root := fixture.Project(t, nil)
	for want, try := range map[string]struct {
		Ref
		Edit
	}{
		"cannot name":                    {Ref{Kind: "agent", Name: "../x"}, Edit{}},
		"looks like a restriction":       {Ref{Kind: "agent", Name: "a"}, Edit{Set: []string{"tool=read"}}},
		`no agent "ghost"`:               {Ref{Kind: "team", Name: "t"}, Edit{Body: "- a: agent=ghost"}},
		"depends on itself":              {Ref{Kind: "workflow", Name: "w"}, Edit{Content: "## a\ndependsOn: a"}},
		`thinking is "hard"`:             {Ref{Kind: "agent", Name: "a"}, Edit{Set: []string{"thinking=hard"}}},
		"flavor has no effect":           {Ref{Kind: "member", Name: "m", Team: "new"}, Edit{Set: []string{"flavor=x"}}},
		"on one line":                    {Ref{Kind: "agent", Name: "a"}, Edit{Set: []string{"description=x\ntools: all"}}},
		"development is built in":        {Ref{Kind: "member", Name: "m", Team: teams.Default}, Edit{}},
		"use one of team, member, agent": {Ref{Kind: "thing", Name: "m"}, Edit{}},
	} {
		_, err := Create(root, try.Ref, "", try.Edit)
		fixture.Refused(t, err, want)
	}
	entries, err := os.ReadDir(root)
	fixture.OK(t, err)
	fixture.Equal(t, len(entries), 0)
}

func TestRenamesFollowReferences(t *testing.T) {
	all := dbFiles()
	all[".crew/teams/solo.team.md"] = "# Prose stays\n- sql-auditor\n"
	root := fixture.Project(t, all)
	fixture.OK(t, memory.Of(root, "db").Add("ada", "risk", "locks", fixture.Noon))
	change, err := Update(root, Ref{Kind: "agent", Name: "sql-auditor"}, Edit{Rename: "dba", Set: []string{"thinking="}}, fixture.Noon)
	fixture.OK(t, err)
	fixture.Equal(t, change.Updated, []string{".crew/teams/db.team.md", ".crew/teams/solo.team.md"})
	fixture.Equal(t, content(t, root, change.Backup), auditor)
	fixture.Equal(t, content(t, root, ".crew/agents/dba.md"), strings.NewReplacer("sql-auditor", "dba", "thinking: high\n", "").Replace(auditor))
	fixture.Equal(t, content(t, root, ".crew/teams/solo.team.md"), "# Prose stays\n- sql-auditor: agent=dba\n")
	_, err = Update(root, Ref{Kind: "workflow", Name: "tune"}, Edit{Set: []string{"name=speed"}}, fixture.Noon)
	fixture.OK(t, err)
	_, err = Update(root, Ref{Kind: "team", Name: "db"}, Edit{Rename: "solo"}, fixture.Noon)
	fixture.Refused(t, err, "exists already")
	_, err = Update(root, Ref{Kind: "team", Name: "db"}, Edit{Rename: "data"}, fixture.Noon)
	fixture.OK(t, err)
	fixture.Equal(t, resolve(t, root, Request{Team: "data"}).Workflow, "speed")
	notes, err := memory.Of(root, "data").Notes()
	fixture.OK(t, err)
	fixture.Has(t, memory.DescribeNotes(notes, memory.MaxOfKind), "locks")
	sound(t, root)
}

func TestEditingACopyOfAFolder(t *testing.T) {
	root := fixture.Project(t, nil)
	_, err := Update(root, Ref{Kind: "member", Name: "tester", Team: teams.Default}, Edit{Rename: "qa"}, fixture.Noon)
	fixture.Refused(t, err, "built in")
	_, err = Create(root, Ref{Kind: "team", Name: "mine"}, teams.Default, Edit{})
	fixture.OK(t, err)
	_, err = Update(root, Ref{Kind: "member", Name: "tester", Team: "mine"}, Edit{Rename: "qa", Body: "New prompt."}, fixture.Noon)
	fixture.OK(t, err)
	change, err := Update(root, Ref{Kind: "team", Name: "mine"}, Edit{Rename: "ours", Set: []string{`description=Say "hi"`}}, fixture.Noon)
	fixture.OK(t, err)
	fixture.Has(t, content(t, root, change.Backup), "Designs, tests")
	plan := resolve(t, root, Request{Team: "ours"})
	fixture.Has(t, fixture.Outline(plan.Steps), "qa(qa)<architect implementer(implementer)<architect,qa")
	fixture.Equal(t, plan.Team.Description, `Say "hi"`)

	before := content(t, root, ".pi/teams/ours/team.json")
	_, err = Update(root, Ref{Kind: "team", Name: "ours"}, Edit{Content: `{"assignments": [{"member": "ghost", "task": "x"}]}`}, fixture.Noon)
	fixture.Refused(t, err, `no member "ghost"`)
	_, err = Delete(root, Ref{Kind: "member", Name: "qa", Team: "ours"}, false, fixture.Noon)
	fixture.Refused(t, err, "team.json refers to the member qa")
	change, err = Delete(root, Ref{Kind: "team", Name: "ours"}, false, fixture.Noon)
	fixture.OK(t, err)
	fixture.Equal(t, content(t, root, change.Backup+"/team.json"), before)
	_, err = Load(root, "ours")
	fixture.Refused(t, err, "no team")
	sound(t, root)
}

func TestDeleteKeepsEveryBackup(t *testing.T) {
	root := fixture.Project(t, dbFiles())
	ref := Ref{Kind: "agent", Name: "sql-auditor"}
	_, err := Delete(root, ref, false, fixture.Noon)
	fixture.Refused(t, err, "db.team.md refers to the agent", "--force")
	first, err := Delete(root, ref, true, fixture.Noon)
	fixture.OK(t, err)
	fixture.OK(t, os.WriteFile(fixture.Locate(root, first.Path), []byte("---\nbroken"), 0o644))
	second, err := Delete(root, Ref{Kind: "agent", Name: "auditor"}, false, fixture.Noon)
	fixture.OK(t, err)
	fixture.Equal(t, []string{content(t, root, first.Backup), content(t, root, second.Backup)}, []string{auditor, "---\nbroken"})
}

func TestUpdateWritesThroughTheUsersLink(t *testing.T) {
	root := fixture.Project(t, fixture.Files{"~/dotfiles/dba.md": "Old.", "~/.pi/agent/agents/other.md": "Other."})
	fixture.OK(t, os.Symlink(fixture.Locate(root, "~/dotfiles/dba.md"), fixture.Locate(root, "~/.pi/agent/agents/dba.md")))
	_, err := Update(root, Ref{Kind: "agent", Name: "dba"}, Edit{Body: "New."}, fixture.Noon)
	fixture.OK(t, err)
	fixture.Has(t, content(t, root, "~/dotfiles/dba.md"), "New.")
	fixture.Equal(t, content(t, root, "~/.pi/agent/agents/.backup/.gitignore"), "*\n")
}

func TestCopiesOfTheBuiltInsAreUsed(t *testing.T) {
	root := fixture.Project(t, nil)
	_, err := CopyBuiltIns(root)
	fixture.OK(t, err)
	_, err = Update(root, Ref{Kind: "agent", Name: "my-planner"}, Edit{Body: "Mine."}, fixture.Noon)
	fixture.OK(t, err)
	again, err := CopyBuiltIns(root)
	fixture.OK(t, err)
	fixture.Equal(t, len(again), 0)
	plan := resolve(t, root, Request{Team: "my-implementation"})
	planner, err := plan.Team.Member("planner")
	fixture.OK(t, err)
	fixture.Equal(t, planner.Plans && planner.Prompt == "Mine.", true)
	fixture.Equal(t, resolve(t, root, Request{}).Team.Source, ".pi/teams/development")
	report, err := Validate(root, "")
	fixture.OK(t, err)
	fixture.Equal(t, append(report.Errors, report.Warnings...), []string{})
}

func TestATeamsLastMemberIsDeletedOnlyByForce(t *testing.T) {
	root := fixture.Project(t, fixture.Files{".pi/teams/t/team.json": "{}", ".pi/teams/t/members/a.md": "", ".pi/teams/t/members/b.md": ""})
	_, err := Delete(root, Ref{Kind: teams.KindMember, Name: "a", Team: "t"}, false, fixture.Noon)
	fixture.OK(t, err)
	last := Ref{Kind: teams.KindMember, Name: "b", Team: "t"}
	_, err = Delete(root, last, false, fixture.Noon)
	fixture.Refused(t, err, "b is the last member of t", "--force")
	change, err := Delete(root, last, true, fixture.Noon)
	fixture.OK(t, err)
	fixture.Has(t, change.String(), "warning: b is the last member")
}
