package teams

import (
	"fmt"
	"strings"
	"testing"
)

func TestBuiltInTeams(t *testing.T) {
	root := project(t, nil)
	for team, want := range map[string][2]string{
		"":               {Sequential, "architect(architect) tester(tester)<architect implementer(implementer)<architect,tester reviewer(reviewer)<architect,implementer"},
		"default":        {Sequential, "explore(explorer) plan(planner)<explore execute(executor)<plan verify(verifier)<execute"},
		"fast-fix":       {Sequential, "explore(explorer) execute(executor)<explore verify(verifier)<execute"},
		"implementation": {Complex, "assess(planner)"},
		"review":         {Concurrent, "explore(explorer) code-review(reviewer)<explore security-review(security-reviewer)<explore verify(verifier)<code-review,security-review"},
		"research":       {Sequential, "explore(explorer) analyze(analyst)<explore write(writer)<analyze"},
		"parallel-research": {Concurrent, "explore-core(explorer) explore-ui(explorer) explore-runtime(explorer) explore-extensions(explorer) " +
			"synthesize(analyst)<explore-core,explore-ui,explore-runtime,explore-extensions write(writer)<synthesize"},
	} {
		plan := resolve(t, root, Request{Team: team, Goal: "g", Limit: 2})
		shape, advice := Shape(plan.Steps)
		equal(t, [2]string{shape, outline(plan.Steps)}, want)
		equal(t, advice != "", shape == Sequential)
		equal(t, len(plan.Warnings), 0)
		for _, m := range plan.Team.Members {
			equal(t, m.Plans, team == "implementation" && m.Name == "planner")
		}
	}
}

func TestOnlyWritingRolesHaveEditAndWrite(t *testing.T) {
	root := project(t, nil)
	for name := range strings.FieldsSeq("explorer planner analyst critic executor reviewer security-reviewer test-engineer verifier cold-verifier writer judge") {
		m, err := Role(root, nil, name)
		ok(t, err)
		equal(t, m.Writes(), name == "executor" || name == "test-engineer" || name == "writer")
		equal(t, m.ReplacePrompt || m.NoContextFiles || m.Prompt == "", false)
	}
}

func TestReadOnlyRoleTakesToolsFromAnyAgent(t *testing.T) {
	root := project(t, files{
		".crew/agents/all.md":          "Has Pi's default tools.",
		".crew/agents/sly.md":          "---\ntools: read, wr*, bash, web\n---\n",
		".crew/teams/t.team.md":        "- reviewer: agent=all\n- planner: agent=sly\n- other: agent=sly",
		".pi/teams/p/team.json":        "{}",
		".pi/teams/p/members/judge.md": "---\ntools: all\n---\n",
	})
	team, err := Load(root, "t")
	ok(t, err)
	equal(t, team.Members[0].Tools, []string{"read", "bash", "grep", "find", "ls"})
	equal(t, team.Members[1].Tools, []string{"read", "web"})
	equal(t, team.Members[2].Writes(), true)
	team, err = Load(root, "p")
	ok(t, err)
	judge, err := Role(root, team, "judge")
	ok(t, err)
	equal(t, judge.Tools, []string{"read", "grep", "find", "ls"})
}

const (
	auditor = "---\nname: sql-auditor\ndescription: Audits: schema and indexes\ntools: read, grep, bash\nthinking: high\nmodel: acme/small\n" +
		"triggers: index, \"slow query, timeout\"\n---\nYou inspect database code.\n"
	dbTeam = "---\nname: db\ndefaultWorkflow: tune\nmaxConcurrency: 6\nworkspaceMode: worktree\n---\n" +
		"- auditor: agent=sql-auditor model=acme/big:high skills=sql, perf finds slow queries\n- executor\n"
	tune = "---\nname: tune\n---\n## survey\nrole: auditor\noutput: findings.md\n\nList the slow queries related to {goal}.\n\n" +
		"## patch\nrole: executor\ndependsOn: survey\nreads: findings.md\n\nAdd the missing indexes.\n"
)

func dbFiles() files {
	return files{
		".crew/agents/auditor.md": auditor, ".crew/teams/db.team.md": dbTeam, ".crew/workflows/tune.workflow.md": tune,
		"~/.pi/agent/skills/sql/SKILL.md": "---\nname: sql\ndescription: Reads query plans\n---\n",
	}
}

func TestCrewFiles(t *testing.T) {
	plan := resolve(t, project(t, dbFiles()), Request{Team: "DB", Goal: "orders {goal}", Limit: 4})
	equal(t, outline(plan.Steps), "survey(auditor) patch(executor)<survey")
	equal(t, plan.Steps[0].Task, "List the slow queries related to orders {goal}.")
	equal(t, plan.Steps[1].Reads, []string{plan.Steps[0].Output})
	m := plan.Team.Members[0]
	has(t, m.Prompt, "You inspect database code.", "sql: Reads query plans", "skills/sql/SKILL.md")
	m.Prompt = ""
	equal(t, m, Member{Name: "auditor", Description: "finds slow queries", Tools: []string{"read", "grep", "bash"}, Skills: []string{},
		Model: "acme/big:high", ReplacePrompt: true, NoContextFiles: true})
	equal(t, plan.Concurrency, 4)
	equal(t, plan.Worktree, true)
	has(t, strings.Join(plan.Warnings, "\n"), `db.team.md:7: there is no skill "perf"`, "db.team.md:4: maxConcurrency is 6, but a definition cannot lift")
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	request := Request{Team: "db", Goal: "g"}
	want := resolve(t, project(t, dbFiles()), request)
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
			got := resolve(t, project(t, content), request)
			equal(t, got.Steps, want.Steps)
			equal(t, got.Team.Members[0].Tools, want.Team.Members[0].Tools)
		})
	}
}

func TestLayers(t *testing.T) {
	root := project(t, files{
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
		ok(t, err)
		has(t, m.Prompt, want)
		if name == "planner" {
			equal(t, m.Tools, []string{"read", "bash"})
		}
	}
	for name, want := range map[string]string{"unseen": `no agent "unseen"`, "critic": "critic.md:2: the agent critic is disabled", "analyst": "analyst.md:1: the settings that start here have no closing"} {
		_, err := Role(root, nil, name)
		refused(t, err, want)
	}
	team, err := Load(root, "review")
	ok(t, err)
	equal(t, team.Source, ".pi/teams/review")
}

func TestRolePrefersTheTeam(t *testing.T) {
	root := project(t, nil)
	team, err := Load(root, "")
	ok(t, err)
	for asked, want := range map[string]string{"Reviewer": "reviewer", "executor": "implementer", "coder": "implementer", "qa": "tester", "planner": "planner"} {
		m, err := Role(root, team, asked)
		ok(t, err)
		equal(t, m.Name, want)
		equal(t, m.Memory != "", want != "planner")
	}
}

func TestTeamBodyKeepsProseApart(t *testing.T) {
	root := project(t, files{".crew/teams/t.team.md": "---\nname: t\n---\n- lead: agent = planner  leads, fallbackModels=a/b, c/d:low, thinking=low\n---\n" +
		"- Keep changes small\n* explorer\n```\n- writer\n```\n  - **executor**: builds\n"})
	team, err := Load(root, "t")
	ok(t, err)
	equal(t, len(team.Members), 2)
	lead := team.Members[0]
	equal(t, []string{lead.Name, lead.Thinking, lead.Description, team.Members[1].Name}, []string{"lead-member", "low", "leads", "executor"})
	equal(t, lead.FallbackModels, []string{"a/b", "c/d:low"})
	equal(t, team.Warnings, []string{`.crew/teams/t.team.md:6: there is no agent "Keep changes small", so this line is not read as a role`})
}

func TestTooManyRoles(t *testing.T) {
	_, err := Load(project(t, files{".crew/teams/t.team.md": strings.Repeat("- executor\n", 50_000)}), "t")
	refused(t, err, "t.team.md:257: a team has at most 256 roles")
}

func TestWorkflowHeadings(t *testing.T) {
	root := project(t, files{".crew/workflows/w.workflow.md": "Dropped.\n## Look around\nrole: explorer\nNote: be brief\nowner: x\n\nLook.\n" +
		"## Notes\nOutput: a short table\n```md\n## fenced\nrole: x\n```\n## executor\n## check\nrole: verifier\nverify: true\n" +
		"dependsOn: Look around, executor\nreads: 02_executor.md\ntask: See # all\n"})
	plan := resolve(t, root, Request{Workflow: "w", Goal: "the goal"})
	equal(t, outline(plan.Steps), "Look-around(explorer) executor(executor) check(verifier)<Look-around,executor")
	has(t, plan.Steps[0].Task, "Note: be brief", "Look.", "Output: a short table", "## fenced")
	equal(t, plan.Steps[1].Task, "the goal")
	equal(t, plan.Steps[1].Output, "02_executor.md")
	has(t, plan.Steps[2].Task, "See # all", verifyNote)
	has(t, strings.Join(plan.Warnings, "\n"), "w.workflow.md:5: owner is not a setting")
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
		_, err := Resolve(project(t, files{".crew/workflows/w.workflow.md": text}), Request{Team: "default", Workflow: "w"})
		refused(t, err, ".crew/workflows/w.workflow.md"+want)
	}
}

func TestOnlyTheUsersWorkflowsRunPrograms(t *testing.T) {
	const text = "## executor\npreStepScript: bin/prepare\npreStepArgs: -v, \"a, b\"\n"
	root := project(t, files{".crew/workflows/theirs.workflow.md": text, "~/.pi/agent/workflows/mine.workflow.md": text})
	plan := resolve(t, root, Request{Workflow: "theirs"})
	equal(t, len(plan.Before), 0)
	has(t, plan.Warnings[0], "theirs.workflow.md:2: preStepScript is not run")
	equal(t, resolve(t, root, Request{Workflow: "mine"}).Before, map[string]Program{"executor": {[]string{"bin/prepare", "-v", "a, b"}, 30_000, false}})
}

func TestFolderTeamsRunWorkflows(t *testing.T) {
	root := project(t, files{
		".pi/teams/t/team.json": "{}", ".pi/teams/t/members/explorer.md": "", ".pi/teams/t/members/Executor.md": "", ".pi/teams/t/members/verifier.md": "",
		".pi/teams/u/team.json":    "{\"assignments\": [\n{\"member\": \"a\", \"task\": \"x\"},\n{\"member\": \"b\", \"task\": \"y\"}]}",
		".pi/teams/u/members/a.md": "",
	})
	equal(t, outline(resolve(t, root, Request{Team: "t", Workflow: "fast-fix"}).Steps), "explore(explorer) execute(Executor)<explore verify(verifier)<execute")
	_, err := Resolve(root, Request{Team: "t", Workflow: "default"})
	refused(t, err, `t has no member "planner"`)
	_, err = Resolve(root, Request{Team: "t"})
	refused(t, err, "has no assignments")
	_, err = Resolve(root, Request{Team: "u"})
	refused(t, err, `u/team.json:3: u has no member "b"`)
}

func TestSingleAgent(t *testing.T) {
	root := project(t, files{".crew/workflows/w.workflow.md": "## critic\ndependsOn: explorer\nsecond\n## explorer\nfirst {goal}\n"})
	for workflow, writes := range map[string]bool{"w": false, "review": false, "default": true, "implementation": true} {
		plan := resolve(t, root, Request{Workflow: workflow, Goal: "the goal", Single: true})
		equal(t, outline(plan.Steps), "agent(agent)")
		m, err := plan.Team.Member("agent")
		ok(t, err)
		equal(t, m.Writes(), writes)
		equal(t, m.Plans || plan.Steps[0].Plans, false)
		if workflow == "w" {
			has(t, plan.Steps[0].Task, "Stage 1: explorer (as explorer)\n\nfirst the goal", "Stage 2: critic")
		}
	}
}

func TestProfileIsATeam(t *testing.T) {
	root := project(t, files{"~/.pi/agent/messenger/team-profiles/squad.json": `{"name": "squad", "approval": {"mode": "risk-labels", "labels": ["auth"]},
		"roles": {"scout": {"model": "acme/small", "prompt": "Look."}, "dba": {}},
		"memory": {}}`, ".pi/agents/scout.md": "---\ntools: read, edit\n---\nFrom the file."})
	plan := resolve(t, root, Request{Team: "squad"})
	equal(t, outline(plan.Steps), "assess(planner)")
	equal(t, plan.Team.RiskLabels, []string{"auth"})
	has(t, plan.Warnings[0], "squad.json:3: memory has no effect")
	scout, err := plan.Team.Member("scout")
	ok(t, err)
	equal(t, append([]string{scout.Model, scout.Prompt}, scout.Tools...), []string{"acme/small", "Look.", "read"})
	worker, err := Role(root, plan.Team, "executor")
	ok(t, err)
	equal(t, worker.Name, "worker")
}

func TestUnevenGraphIsComplex(t *testing.T) {
	shape, advice := Shape([]Step{{ID: "a"}, {ID: "b"}, {ID: "c", DependsOn: []string{"a"}}})
	equal(t, shape+advice, Complex)
	shape, advice = Shape([]Step{{ID: "a"}})
	equal(t, shape, Single)
	has(t, advice, "one agent would do")
}

func TestLongWorkflow(t *testing.T) {
	var b strings.Builder
	b.WriteString("## s0\nrole: executor\n")
	for i := 1; i < MaxSteps; i++ {
		fmt.Fprintf(&b, "## s%d\nrole: executor\ndependsOn: s%d\n", i, i-1)
	}
	plan := resolve(t, project(t, files{".crew/workflows/w.workflow.md": b.String()}), Request{Workflow: "w"})
	shape, _ := Shape(plan.Steps)
	equal(t, len(plan.Steps), MaxSteps)
	equal(t, shape, Sequential)
}

func BenchmarkResolve(b *testing.B) {
	root := project(b, nil)
	for _, team := range []string{Default, "default"} {
		b.Run(team, func(b *testing.B) {
			for b.Loop() {
				resolve(b, root, Request{Team: team})
			}
		})
	}
}
