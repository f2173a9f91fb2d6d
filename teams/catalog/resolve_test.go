package catalog

import (
	"fmt"
	"strings"
	"testing"

	"pimux/teams"
	"pimux/teams/format"
	"pimux/teams/internal/fixture"
)

const tagged = "# Design\n<!-- tag: design -->\nDesign it.\n## Detail\nKeep this.\n```\n<!-- tag: test -->\n```\n# Aside\nNot a step.\n" +
	"# Build <!-- TAG: Build -->\nBuild it.\n\n## Docs\n<!-- tag: docs -->\nWrite."

func TestTaggedPlan(t *testing.T) {
	steps, err := format.ParseTagged("plan.md", tagged)
	fixture.OK(t, err)
	steps, err = CheckSteps(fixture.Project(t, nil), nil, steps, nil)
	fixture.OK(t, err)
	fixture.Equal(t, fixture.Outline(steps), "step-01-design(planner) step-01-design-critic(critic)<step-01-design "+
		"step-02-build(executor)<step-01-design,step-01-design-critic step-03-docs(writer)<step-02-build")
	fixture.Has(t, steps[0].Task, "Design it.", "Keep this.")
	fixture.Lacks(t, steps[0].Task+steps[2].Task, "Not a step", "Docs")
	_, err = format.ParseTagged("plan.md", "# Plan\nUse `<!-- tag: impl -->`.")
	fixture.Refused(t, err, "plan.md has no tagged section")
	_, err = format.ParseTagged("plan.md", "\n<!-- tag: impl -->\n")
	fixture.Refused(t, err, "plan.md:2: nothing follows")
}

func resolve(t testing.TB, root string, r Request) *teams.Plan {
	t.Helper()
	plan, err := Resolve(root, r)
	fixture.OK(t, err)
	return plan
}

func TestBuiltInTeams(t *testing.T) {
	root := fixture.Project(t, nil)
	for team, want := range map[string][2]string{
		"":               {teams.Sequential, "architect(architect) tester(tester)<architect implementer(implementer)<architect,tester reviewer(reviewer)<architect,implementer"},
		"default":        {teams.Sequential, "explore(explorer) plan(planner)<explore execute(executor)<plan verify(verifier)<execute"},
		"fast-fix":       {teams.Sequential, "explore(explorer) execute(executor)<explore verify(verifier)<execute"},
		"implementation": {teams.Complex, "assess(planner)"},
		"review":         {teams.Concurrent, "explore(explorer) code-review(reviewer)<explore security-review(security-reviewer)<explore verify(verifier)<code-review,security-review"},
		"research":       {teams.Sequential, "explore(explorer) analyze(analyst)<explore write(writer)<analyze"},
		"parallel-research": {teams.Concurrent, "explore-core(explorer) explore-ui(explorer) explore-runtime(explorer) explore-extensions(explorer) " +
			"synthesize(analyst)<explore-core,explore-ui,explore-runtime,explore-extensions write(writer)<synthesize"},
	} {
		plan := resolve(t, root, Request{Team: team, Goal: "g", Limit: 2})
		shape, advice := teams.Shape(plan.Steps)
		fixture.Equal(t, [2]string{shape, fixture.Outline(plan.Steps)}, want)
		fixture.Equal(t, advice != "", shape == teams.Sequential)
		fixture.Equal(t, len(plan.Warnings), 0)
		for _, m := range plan.Team.Members {
			fixture.Equal(t, m.Plans, team == "implementation" && m.Name == "planner")
		}
	}
}

func TestOnlyWritingRolesHaveEditAndWrite(t *testing.T) {
	root := fixture.Project(t, nil)
	for name := range strings.FieldsSeq("explorer planner analyst critic executor reviewer security-reviewer test-engineer verifier cold-verifier writer judge") {
		m, err := Role(root, nil, name)
		fixture.OK(t, err)
		fixture.Equal(t, m.Writes(), name == "executor" || name == "test-engineer" || name == "writer")
		fixture.Equal(t, m.ReplacePrompt || m.NoContextFiles || m.Prompt == "", false)
	}
}

func TestReadOnlyRoleTakesToolsFromAnyAgent(t *testing.T) {
	root := fixture.Project(t, fixture.Files{
		".crew/agents/all.md":          "Has Pi's default tools.",
		".crew/agents/sly.md":          "---\ntools: read, wr*, bash, web\n---\n",
		".crew/teams/t.team.md":        "- reviewer: agent=all\n- planner: agent=sly\n- other: agent=sly",
		".pi/teams/p/team.json":        "{}",
		".pi/teams/p/members/judge.md": "---\ntools: all\n---\n",
	})
	team, err := Load(root, "t")
	fixture.OK(t, err)
	fixture.Equal(t, team.Members[0].Tools, []string{"read", "bash", "grep", "find", "ls"})
	fixture.Equal(t, team.Members[1].Tools, []string{"read", "web"})
	fixture.Equal(t, team.Members[2].Writes(), true)
	team, err = Load(root, "p")
	fixture.OK(t, err)
	judge, err := Role(root, team, "judge")
	fixture.OK(t, err)
	fixture.Equal(t, judge.Tools, []string{"read", "grep", "find", "ls"})
}

const (
	auditor = "---\nname: sql-auditor\ndescription: Audits: schema and indexes\ntools: read, grep, bash\nthinking: high\nmodel: acme/small\n" +
		"triggers: index, \"slow query, timeout\"\n---\nYou inspect database code.\n"
	dbTeam = "---\nname: db\ndefaultWorkflow: tune\nmaxConcurrency: 6\nworkspaceMode: worktree\n---\n" +
		"- auditor: agent=sql-auditor model=acme/big:high skills=sql, perf finds slow queries\n- executor\n"
	tune = "---\nname: tune\n---\n## survey\nrole: auditor\noutput: findings.md\n\nList the slow queries related to {goal}.\n\n" +
		"## patch\nrole: executor\ndependsOn: survey\nreads: findings.md\n\nAdd the missing indexes.\n"
)

func dbFiles() fixture.Files {
	return fixture.Files{
		".crew/agents/auditor.md": auditor, ".crew/teams/db.team.md": dbTeam, ".crew/workflows/tune.workflow.md": tune,
		"~/.pi/agent/skills/sql/SKILL.md": "---\nname: sql\ndescription: Reads query plans\n---\n",
	}
}

func TestCrewFiles(t *testing.T) {
	plan := resolve(t, fixture.Project(t, dbFiles()), Request{Team: "DB", Goal: "orders {goal}", Limit: 4})
	fixture.Equal(t, fixture.Outline(plan.Steps), "survey(auditor) patch(executor)<survey")
	fixture.Equal(t, plan.Steps[0].Task, "List the slow queries related to orders {goal}.")
	fixture.Equal(t, plan.Steps[1].Reads, []string{plan.Steps[0].Output})
	m := plan.Team.Members[0]
	fixture.Has(t, m.Prompt, "You inspect database code.", "sql: Reads query plans", "skills/sql/SKILL.md")
	m.Prompt = ""
	fixture.Equal(t, m, teams.Member{Name: "auditor", Description: "finds slow queries", Tools: []string{"read", "grep", "bash"}, Skills: []string{},
		Model: "acme/big:high", ReplacePrompt: true, NoContextFiles: true})
	fixture.Equal(t, plan.Concurrency, 4)
	fixture.Equal(t, plan.Worktree, true)
	fixture.Has(t, strings.Join(plan.Warnings, "\n"), `db.team.md:7: there is no skill "perf"`, "db.team.md:4: maxConcurrency is 6, but a definition cannot lift")
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	request := Request{Team: "db", Goal: "g"}
	want := resolve(t, fixture.Project(t, dbFiles()), request)
	for name, change := range map[string]func(string) string{
		"BOM and CRLF":    func(s string) string { return "\ufeff" + strings.ReplaceAll(s, "\n", "\r\n") },
		"no-break spaces": func(s string) string { return strings.ReplaceAll(s, " ", "\u00a0") },
		"trailing blanks": func(s string) string { return strings.ReplaceAll(s, "\n", "  \n") },
		"double spacing":  func(s string) string { return "\n" + strings.ReplaceAll(s, "\n", "\n\n") },
		"other spellings": strings.NewReplacer("dependsOn: survey", "depends_on:\n  - Survey", "role: auditor", `Role: "auditor"`, "read, grep, bash", "[Read, grep, bash]").Replace,
	} {
		t.Run(name, func(t *testing.T) {
			content := dbFiles()
			for file, text := range content {
				content[file] = change(text)
			}
			got := resolve(t, fixture.Project(t, content), request)
			fixture.Equal(t, got.Steps, want.Steps)
			fixture.Equal(t, got.Team.Members[0].Tools, want.Team.Members[0].Tools)
		})
	}
}

func TestLayers(t *testing.T) {
	root := fixture.Project(t, fixture.Files{
		".crew/agents/reviewer.md": "the project's", ".crew/agents/writer.md": "the project's", "~/.pi/agent/agents/Writer.md": "the user's",
		".crew/agents/own.md": "crew root", ".pi/agents/own.md": "shared folder", ".pi/teams/agents/unseen.md": "behind .crew",
		"~/.pi/agent/agents/critic.md":              "---\ndisabled: true\n---\n",
		"~/.pi/agent/agents/analyst.md":             "---\nname: analyst\n",
		".pi/messenger/crew/agents/crew-planner.md": "---\nname: crew-planner\ntools: read, bash, write\ncrewRole: planner\n---\nmessenger's",
		".pi/messenger/crew/agents/crew-judge.md":   "the project's",
		".pi/teams/review/team.json":                "{}", ".pi/teams/review/members/only.md": "",
	})
	for name, want := range map[string]string{"reviewer": "You judge work", "writer": "the user's", "own": "shared folder", "planner": "messenger's", "coder": "You make the change", "judge": "You decide whether"} {
		m, err := Role(root, nil, name)
		fixture.OK(t, err)
		fixture.Has(t, m.Prompt, want)
		if name == "planner" {
			fixture.Equal(t, m.Tools, []string{"read", "bash"})
		}
	}
	for name, want := range map[string]string{"unseen": `no agent "unseen"`, "critic": "critic.md:2: the agent critic is disabled", "analyst": "analyst.md:1: the settings that start here have no closing"} {
		_, err := Role(root, nil, name)
		fixture.Refused(t, err, want)
	}
	team, err := Load(root, "review")
	fixture.OK(t, err)
	fixture.Equal(t, team.Source, ".pi/teams/review")
}

func TestRolePrefersTheTeam(t *testing.T) {
	root := fixture.Project(t, nil)
	team, err := Load(root, "")
	fixture.OK(t, err)
	for asked, want := range map[string]string{"Reviewer": "reviewer", "executor": "implementer", "coder": "implementer", "qa": "tester", "planner": "planner"} {
		m, err := Role(root, team, asked)
		fixture.OK(t, err)
		fixture.Equal(t, m.Name, want)
		fixture.Equal(t, m.Memory != "", want != "planner")
	}
}

func TestTeamBodyKeepsProseApart(t *testing.T) {
	root := fixture.Project(t, fixture.Files{".crew/teams/t.team.md": "---\nname: t\n---\n- lead: agent = planner  leads, fallbackModels=a/b, c/d:low, thinking=low\n---\n" +
		"- Keep changes small\n* explorer\n```\n- writer\n```\n  - **executor**: builds\n"})
	team, err := Load(root, "t")
	fixture.OK(t, err)
	fixture.Equal(t, len(team.Members), 2)
	lead := team.Members[0]
	fixture.Equal(t, []string{lead.Name, lead.Thinking, lead.Description, team.Members[1].Name}, []string{"lead-member", "low", "leads", "executor"})
	fixture.Equal(t, lead.FallbackModels, []string{"a/b", "c/d:low"})
	fixture.Equal(t, team.Warnings, []string{`.crew/teams/t.team.md:6: there is no agent "Keep changes small", so this line is not read as a role`})
}

func TestTooManyRoles(t *testing.T) {
	_, err := Load(fixture.Project(t, fixture.Files{".crew/teams/t.team.md": strings.Repeat("- executor\n", 50_000)}), "t")
	fixture.Refused(t, err, "t.team.md:257: a team has at most 256 roles")
}

func TestWorkflowHeadings(t *testing.T) {
	root := fixture.Project(t, fixture.Files{".crew/workflows/w.workflow.md": "Dropped.\n## Look around\nrole: explorer\nNote: be brief\nowner: x\n\nLook.\n" +
		"## Notes\nOutput: a short table\n```md\n## fenced\nrole: x\n```\n## executor\n## check\nrole: verifier\nverify: true\n" +
		"dependsOn: Look around, executor\nreads: 02_executor.md\ntask: See # all\n"})
	plan := resolve(t, root, Request{Workflow: "w", Goal: "the goal"})
	fixture.Equal(t, fixture.Outline(plan.Steps), "Look-around(explorer) executor(executor) check(verifier)<Look-around,executor")
	fixture.Has(t, plan.Steps[0].Task, "Note: be brief", "Look.", "Output: a short table", "## fenced")
	fixture.Equal(t, plan.Steps[1].Task, "the goal")
	fixture.Equal(t, plan.Steps[1].Output, "02_executor.md")
	fixture.Has(t, plan.Steps[2].Task, "See # all", format.VerifyNote)
	fixture.Has(t, strings.Join(plan.Warnings, "\n"), "w.workflow.md:5: owner is not a setting")
}

func TestBrokenWorkflows(t *testing.T) {
	for text, want := range map[string]string{
		"just text":                                    ":1: the workflow has no steps",
		"## writer\n## writer\n":                       ":2: there are two tasks named writer",
		"## writer\n\ndependsOn: ghost\n":              `:3: writer depends on "ghost"`,
		"## a\ndependsOn: b\n## b\ndependsOn: a\n":     ":2: the dependencies form a cycle: a → b → a",
		"## a\nmodel: x\nrole: ghost\n":                `:3: default has no member "ghost"`,
		"## executor\noutput: ../../.bashrc\n":         `:2: output of executor is "../../.bashrc"`,
		"## executor\nreads: /etc/passwd\n":            `:2: reads of executor is "/etc/passwd"`,
		"## executor\n```\ncode\n## verifier\nCheck\n": ":2: this code fence is never closed",
	} {
		_, err := Resolve(fixture.Project(t, fixture.Files{".crew/workflows/w.workflow.md": text}), Request{Team: "default", Workflow: "w"})
		fixture.Refused(t, err, ".crew/workflows/w.workflow.md"+want)
	}
}

func TestOnlyTheUsersWorkflowsRunPrograms(t *testing.T) {
	const text = "## executor\npreStepScript: bin/prepare\npreStepArgs: -v, \"a, b\"\n"
	root := fixture.Project(t, fixture.Files{".crew/workflows/theirs.workflow.md": text, "~/.pi/agent/workflows/mine.workflow.md": text})
	plan := resolve(t, root, Request{Workflow: "theirs"})
	fixture.Equal(t, len(plan.Before), 0)
	fixture.Has(t, plan.Warnings[0], "theirs.workflow.md:2: preStepScript is not run")
	fixture.Equal(t, resolve(t, root, Request{Workflow: "mine"}).Before, map[string]teams.Program{"executor": {Argv: []string{"bin/prepare", "-v", "a, b"}, TimeoutMS: 30_000}})
}

func TestFolderTeamsRunWorkflows(t *testing.T) {
	root := fixture.Project(t, fixture.Files{
		".pi/teams/t/team.json": "{}", ".pi/teams/t/members/explorer.md": "", ".pi/teams/t/members/Executor.md": "", ".pi/teams/t/members/verifier.md": "",
		".pi/teams/u/team.json":    "{\"assignments\": [\n{\"member\": \"a\", \"task\": \"x\"},\n{\"member\": \"b\", \"task\": \"y\"}]}",
		".pi/teams/u/members/a.md": "",
	})
	fixture.Equal(t, fixture.Outline(resolve(t, root, Request{Team: "t", Workflow: "fast-fix"}).Steps), "explore(explorer) execute(Executor)<explore verify(verifier)<execute")
	_, err := Resolve(root, Request{Team: "t", Workflow: "default"})
	fixture.Refused(t, err, `t has no member "planner"`)
	_, err = Resolve(root, Request{Team: "t"})
	fixture.Refused(t, err, "has no assignments")
	_, err = Resolve(root, Request{Team: "u"})
	fixture.Refused(t, err, `u/team.json:3: u has no member "b"`)
}

func TestSingleAgent(t *testing.T) {
	root := fixture.Project(t, fixture.Files{".crew/workflows/w.workflow.md": "## critic\ndependsOn: explorer\nsecond\n## explorer\nfirst {goal}\n"})
	for workflow, writes := range map[string]bool{"w": false, "review": false, "default": true, "implementation": true} {
		plan := resolve(t, root, Request{Workflow: workflow, Goal: "the goal", Single: true})
		fixture.Equal(t, fixture.Outline(plan.Steps), "agent(agent)")
		m, err := plan.Team.Member("agent")
		fixture.OK(t, err)
		fixture.Equal(t, m.Writes(), writes)
		fixture.Equal(t, m.Plans || plan.Steps[0].Plans, false)
		if workflow == "w" {
			fixture.Has(t, plan.Steps[0].Task, "Stage 1: explorer (as explorer)\n\nfirst the goal", "Stage 2: critic")
		}
	}
}

func TestProfileIsATeam(t *testing.T) {
	root := fixture.Project(t, fixture.Files{"~/.pi/agent/messenger/team-profiles/squad.json": `{"name": "squad", "approval": {"mode": "risk-labels", "labels": ["auth"]},
		"roles": {"scout": {"model": "acme/small", "prompt": "Look."}, "dba": {}},
		"memory": {}}`, ".pi/agents/scout.md": "---\ntools: read, edit\n---\nFrom the file."})
	plan := resolve(t, root, Request{Team: "squad"})
	fixture.Equal(t, fixture.Outline(plan.Steps), "assess(planner)")
	fixture.Equal(t, plan.Team.RiskLabels, []string{"auth"})
	fixture.Has(t, plan.Warnings[0], "squad.json:3: memory has no effect")
	scout, err := plan.Team.Member("scout")
	fixture.OK(t, err)
	fixture.Equal(t, append([]string{scout.Model, scout.Prompt}, scout.Tools...), []string{"acme/small", "From the file.\n\nLook.", "read"})
	worker, err := Role(root, plan.Team, "executor")
	fixture.OK(t, err)
	fixture.Equal(t, worker.Name, "worker")
}

func TestUnevenGraphIsComplex(t *testing.T) {
	shape, advice := teams.Shape([]teams.Step{{ID: "a"}, {ID: "b"}, {ID: "c", DependsOn: []string{"a"}}})
	fixture.Equal(t, shape+advice, teams.Complex)
	shape, advice = teams.Shape([]teams.Step{{ID: "a"}})
	fixture.Equal(t, shape, teams.Single)
	fixture.Has(t, advice, "one agent would do")
}

func TestLongWorkflow(t *testing.T) {
	var b strings.Builder
	b.WriteString("## s0\nrole: executor\n")
	for i := 1; i < teams.MaxSteps; i++ {
		fmt.Fprintf(&b, "## s%d\nrole: executor\ndependsOn: s%d\n", i, i-1)
	}
	plan := resolve(t, fixture.Project(t, fixture.Files{".crew/workflows/w.workflow.md": b.String()}), Request{Workflow: "w"})
	shape, _ := teams.Shape(plan.Steps)
	fixture.Equal(t, len(plan.Steps), teams.MaxSteps)
	fixture.Equal(t, shape, teams.Sequential)
}

func BenchmarkResolve(b *testing.B) {
	root := fixture.Project(b, nil)
	for _, team := range []string{teams.Default, "default"} {
		b.Run(team, func(b *testing.B) {
			for b.Loop() {
				resolve(b, root, Request{Team: team})
			}
		})
	}
}
