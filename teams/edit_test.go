package teams

import (
	"os"
	"strings"
	"testing"
)

func content(t *testing.T, root, name string) string {
	t.Helper()
	data, err := os.ReadFile(locate(root, name))
	ok(t, err)
	return string(data)
}

func sound(t *testing.T, root string) {
	t.Helper()
	report, err := Validate(root, "")
	ok(t, err)
	equal(t, report.Errors, []string{})
}

func TestWhatIsCreatedCanRun(t *testing.T) {
	root := project(t, nil)
	for _, ref := range []Ref{{Kind: "agent", Name: "a"}, {Kind: "team", Name: "t"}, {Kind: "workflow", Name: "w", Layer: User}, {Kind: "member", Name: "m", Team: "folder"}} {
		change, err := Create(root, ref, "", Edit{Set: []string{"description=Does: this # and that"}})
		ok(t, err)
		equal(t, len(change.Warnings), 0)
		r, err := Get(root, ref)
		ok(t, err)
		equal(t, r.Source+" "+r.Description, change.Path+" Does: this # and that")
		_, err = Create(root, ref, "", Edit{})
		refused(t, err, "exists already")
	}
	equal(t, outline(resolve(t, root, Request{Team: "t", Workflow: "w"}).Steps), "execute(executor) verify(verifier)<execute")
	sound(t, root)
}

func TestBadDefinitionsAreNotWritten(t *testing.T) {
	root := project(t, nil)
	for want, try := range map[string]struct {
		Ref
		Edit
	}{
		"cannot name":                    {Ref{Kind: "agent", Name: "../x"}, Edit{}},
		"cannot replace the built-in":    {Ref{Kind: "agent", Name: "Reviewer"}, Edit{}},
		`no agent "ghost"`:               {Ref{Kind: "team", Name: "t"}, Edit{Body: "- a: agent=ghost"}},
		"depends on itself":              {Ref{Kind: "workflow", Name: "w"}, Edit{Content: "## a\ndependsOn: a"}},
		`thinking is "hard"`:             {Ref{Kind: "agent", Name: "a"}, Edit{Set: []string{"thinking=hard"}}},
		"flavor has no effect":           {Ref{Kind: "member", Name: "m", Team: "new"}, Edit{Set: []string{"flavor=x"}}},
		"on one line":                    {Ref{Kind: "agent", Name: "a"}, Edit{Set: []string{"description=x\ntools: all"}}},
		"development is built in":        {Ref{Kind: "member", Name: "m", Team: Default}, Edit{}},
		"use one of team, member, agent": {Ref{Kind: "thing", Name: "m"}, Edit{}},
	} {
		_, err := Create(root, try.Ref, "", try.Edit)
		refused(t, err, want)
	}
	entries, err := os.ReadDir(root)
	ok(t, err)
	equal(t, len(entries), 0)
}

func TestRenamesFollowReferences(t *testing.T) {
	all := dbFiles()
	all[".crew/teams/solo.team.md"] = "# Prose stays\n- sql-auditor\n"
	root := project(t, all)
	ok(t, MemoryOf(root, "db").Add("ada", "risk", "locks", noon))
	change, err := Update(root, Ref{Kind: "agent", Name: "sql-auditor"}, Edit{Rename: "dba", Set: []string{"thinking="}}, noon)
	ok(t, err)
	equal(t, change.Updated, []string{".crew/teams/db.team.md", ".crew/teams/solo.team.md"})
	equal(t, content(t, root, change.Backup), auditor)
	equal(t, content(t, root, ".crew/agents/dba.md"), strings.NewReplacer("sql-auditor", "dba", "thinking: high\n", "").Replace(auditor))
	equal(t, content(t, root, ".crew/teams/solo.team.md"), "# Prose stays\n- sql-auditor: agent=dba\n")
	_, err = Update(root, Ref{Kind: "workflow", Name: "tune"}, Edit{Set: []string{"name=speed"}}, noon)
	ok(t, err)
	_, err = Update(root, Ref{Kind: "team", Name: "db"}, Edit{Rename: "solo"}, noon)
	refused(t, err, "exists already")
	_, err = Update(root, Ref{Kind: "team", Name: "db"}, Edit{Rename: "data"}, noon)
	ok(t, err)
	equal(t, resolve(t, root, Request{Team: "data"}).Workflow, "speed")
	briefing, err := Briefing(root, "data")
	ok(t, err)
	has(t, briefing, "locks")
	sound(t, root)
}

func TestEditingACopyOfAFolder(t *testing.T) {
	root := project(t, nil)
	_, err := Update(root, Ref{Kind: "member", Name: "tester", Team: Default}, Edit{Rename: "qa"}, noon)
	refused(t, err, "built in")
	_, err = Create(root, Ref{Kind: "team", Name: "mine"}, Default, Edit{})
	ok(t, err)
	_, err = Update(root, Ref{Kind: "member", Name: "tester", Team: "mine"}, Edit{Rename: "qa", Body: "New prompt."}, noon)
	ok(t, err)
	change, err := Update(root, Ref{Kind: "team", Name: "mine"}, Edit{Rename: "ours", Set: []string{`description=Say "hi"`}}, noon)
	ok(t, err)
	has(t, content(t, root, change.Backup), "Designs, tests")
	plan := resolve(t, root, Request{Team: "ours"})
	has(t, outline(plan.Steps), "qa(qa)<architect implementer(implementer)<architect,qa")
	equal(t, plan.Team.Description, `Say "hi"`)

	before := content(t, root, ".pi/teams/ours/team.json")
	_, err = Update(root, Ref{Kind: "team", Name: "ours"}, Edit{Content: `{"assignments": [{"member": "ghost", "task": "x"}]}`}, noon)
	refused(t, err, `no member "ghost"`)
	_, err = Delete(root, Ref{Kind: "member", Name: "qa", Team: "ours"}, false, noon)
	refused(t, err, "team.json refers to the member qa")
	change, err = Delete(root, Ref{Kind: "team", Name: "ours"}, false, noon)
	ok(t, err)
	equal(t, content(t, root, change.Backup+"/team.json"), before)
	_, err = Load(root, "ours")
	refused(t, err, "no team")
	sound(t, root)
}

func TestDeleteKeepsEveryBackup(t *testing.T) {
	root := project(t, dbFiles())
	ref := Ref{Kind: "agent", Name: "sql-auditor"}
	_, err := Delete(root, ref, false, noon)
	refused(t, err, "db.team.md refers to the agent", "--force")
	first, err := Delete(root, ref, true, noon)
	ok(t, err)
	ok(t, os.WriteFile(locate(root, first.Path), []byte("---\nbroken"), 0o644))
	second, err := Delete(root, Ref{Kind: "agent", Name: "auditor"}, false, noon)
	ok(t, err)
	equal(t, []string{content(t, root, first.Backup), content(t, root, second.Backup)}, []string{auditor, "---\nbroken"})
}

func TestUpdateWritesThroughTheUsersLink(t *testing.T) {
	root := project(t, files{"~/dotfiles/dba.md": "Old.", "~/.pi/agent/agents/other.md": "Other."})
	ok(t, os.Symlink(locate(root, "~/dotfiles/dba.md"), locate(root, "~/.pi/agent/agents/dba.md")))
	_, err := Update(root, Ref{Kind: "agent", Name: "dba"}, Edit{Body: "New."}, noon)
	ok(t, err)
	has(t, content(t, root, "~/dotfiles/dba.md"), "New.")
	equal(t, content(t, root, "~/.pi/agent/agents/.backup/.gitignore"), "*\n")
}

func TestCopiesOfTheBuiltInsAreUsed(t *testing.T) {
	root := project(t, nil)
	_, err := CopyBuiltIns(root)
	ok(t, err)
	_, err = Update(root, Ref{Kind: "agent", Name: "my-planner"}, Edit{Body: "Mine."}, noon)
	ok(t, err)
	again, err := CopyBuiltIns(root)
	ok(t, err)
	equal(t, len(again), 0)
	plan := resolve(t, root, Request{Team: "my-implementation"})
	planner, err := plan.Team.Member("planner")
	ok(t, err)
	equal(t, planner.Plans && planner.Prompt == "Mine.", true)
	equal(t, resolve(t, root, Request{}).Team.Source, ".pi/teams/development")
	report, err := Validate(root, "")
	ok(t, err)
	equal(t, append(report.Errors, report.Warnings...), []string{})
}

func TestATeamsLastMemberIsDeletedOnlyByForce(t *testing.T) {
	root := project(t, files{".pi/teams/t/team.json": "{}", ".pi/teams/t/members/a.md": "", ".pi/teams/t/members/b.md": ""})
	_, err := Delete(root, Ref{Kind: KindMember, Name: "a", Team: "t"}, false, noon)
	ok(t, err)
	last := Ref{Kind: KindMember, Name: "b", Team: "t"}
	_, err = Delete(root, last, false, noon)
	refused(t, err, "b is the last member of t", "--force")
	change, err := Delete(root, last, true, noon)
	ok(t, err)
	has(t, change.String(), "warning: b is the last member")
}
