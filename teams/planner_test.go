package teams

import (
	"errors"
	"strings"
	"testing"
)

func plan(t *testing.T, text string, existing func(string) bool) ([]Step, error) {
	t.Helper()
	steps, err := ParsePlan(text)
	if err != nil {
		return nil, err
	}
	return CheckSteps(project(t, nil), nil, steps, existing)
}

const (
	adaptive = "Here it is.\nADAPTIVE_PLAN_JSON_START\n```json\n" + `{"phases":[{"name":"build","tasks":[{"role":"developer","title":"cache","task":"Add a cache"},` +
		`{"role":"qa","task":"Test it","acceptance":["hits","misses"]}]},{"tasks":[{"role":"verifier","task":"Check"}]}]}` + "\n```\nADAPTIVE_PLAN_JSON_END"
	tasksJSON = "```json\n{\"name\": \"other\"}\n```\n```tasks-json\n" + `[{"title":"Define keys, values and sizes","description":"d"},` +
		`{"title":"Add cache","description":"d","dependsOn":["define keys, values and sizes"],"skills":["redis"],"riskLabels":["database"]},` +
		`{"title":"Docs","role":"writer","dependsOn":["Task 1","task-2"]}]` + "\n```"
	sections = "## Tasks\n### Task 1: Keys\nDefine them.\n#### Details\nShort.\nDependencies: none\n\n### Task 2: Cache\n```\n### Task 9: no\n```\n" +
		"- **Dependencies:** Keys\n### Task 3 - Docs\n**Role**: writer\nDependencies: Task 1 and Task 2\n### Task 4\nLast.\nDependencies:\n- task-3\n## Risks\nElsewhere."
)

func TestPlanForms(t *testing.T) {
	steps, err := plan(t, adaptive, nil)
	ok(t, err)
	equal(t, outline(steps), "task-1(executor) task-2(test-engineer) task-3(verifier)<task-1,task-2")
	equal(t, []string{steps[0].Task, steps[1].Task}, []string{"cache\n\nAdd a cache", "Test it\n\nacceptance: hits; misses"})

	steps, err = plan(t, tasksJSON, nil)
	ok(t, err)
	equal(t, outline(steps), "task-1(executor) task-2(executor)<task-1 task-3(writer)<task-1,task-2")
	equal(t, append(steps[1].Skills, steps[1].Risks...), []string{"redis", "database"})

	steps, err = plan(t, strings.ReplaceAll(sections, "\n", "\r\n"), nil)
	ok(t, err)
	equal(t, outline(steps), "task-1(executor) task-2(executor)<task-1 task-3(writer)<task-1,task-2 task-4(executor)<task-3")
	equal(t, steps[0].Task, "Keys\n\nDefine them.\n#### Details\nShort.")
	lacks(t, steps[3].Task, "Elsewhere")
}

func TestSecondPlanTakesFreeIDs(t *testing.T) {
	existing := func(id string) bool { return id == "task-1" || id == "task-3" || id == "build" }
	steps, err := plan(t, tasksJSON, existing)
	ok(t, err)
	equal(t, outline(steps), "task-2(executor) task-4(executor)<task-2 task-5(writer)<task-2,task-4")
	steps, err = plan(t, `{"tasks": [{"id": "more", "task": "x", "depends_on": ["build"]}]}`, existing)
	ok(t, err)
	equal(t, outline(steps), "more(executor)<build")
	_, err = plan(t, `{"tasks": [{"id": "build", "task": "x"}]}`, existing)
	refused(t, err, "already has a task named build")
}

func TestBadPlansGoBackWithTheReason(t *testing.T) {
	for text, want := range map[string]string{
		"ADAPTIVE_PLAN_JSON_START\n" + `{"phases":[{"tasks":[{"task":"a"},{"task":"b`: "it ends too early",
		`{"tasks":[{"task":"a"},{"role":"executor"}]}`:                                `task 2: it has no "task"`,
		`{"tasks":[{"task":"a"},"b"]}`:                                                "task 2: it must be an object",
		`{"phases":[{"tasks":[{"task":"a"}]},{"name":"b"}]}`:                          `phase 2 has no list "tasks"`,
		`{"tasks":[]}`: "has no tasks",
		`{"tasks":[{"task":"a","role":"wizard"}]}`:                           `no agent "wizard"; this project has analyst`,
		`{"tasks":[{"task":"a","model":"--approve"}]}`:                       "is not a model",
		`{"tasks":[{"title":"a"},{"title":"a"},{"title":"b","deps":["a"]}]}`: "several tasks have that title",
		"### Task 1: a\nDependencies: Task 7":                                `depends on "Task 7"`,
		"### Task 1: a\nDependencies: 2\n### Task 2: b\nDependencies: a":     "cycle: task-1 → task-2 → task-1",
		"### Task 1: a\n### Task 1: b":                                       "two tasks",
		"```tasks-json\n[{\"title\":\"a\"}]\n```\n```tasks-json\n[{}]\n```":  "2 different plans",
	} {
		_, err := plan(t, text, nil)
		refused(t, err, want)
	}
	if _, err := ParsePlan("I looked at `ADAPTIVE_PLAN_JSON_START`.\n```json\n{\"a\": 1}\n```"); !errors.Is(err, ErrNoPlan) {
		t.Errorf("prose gave %v", err)
	}
}

const tagged = "# Design\n<!-- tag: design -->\nDesign it.\n## Detail\nKeep this.\n```\n<!-- tag: test -->\n```\n# Aside\nNot a step.\n" +
	"# Build <!-- TAG: Build -->\nBuild it.\n\n## Docs\n<!-- tag: docs -->\nWrite."

func TestTaggedPlan(t *testing.T) {
	steps, err := ParseTagged("plan.md", tagged)
	ok(t, err)
	steps, err = CheckSteps(project(t, nil), nil, steps, nil)
	ok(t, err)
	equal(t, outline(steps), "step-01-design(planner) step-01-design-critic(critic)<step-01-design "+
		"step-02-build(executor)<step-01-design,step-01-design-critic step-03-docs(writer)<step-02-build")
	has(t, steps[0].Task, "Design it.", "Keep this.")
	lacks(t, steps[0].Task+steps[2].Task, "Not a step", "Docs")
	_, err = ParseTagged("plan.md", "# Plan\nUse `<!-- tag: impl -->`.")
	refused(t, err, "plan.md has no tagged section")
	_, err = ParseTagged("plan.md", "\n<!-- tag: impl -->\n")
	refused(t, err, "plan.md:2: nothing follows")
}

func TestReviewVerdicts(t *testing.T) {
	for text, want := range map[string]Verdict{
		"## Verdict: SHIP\n\nGood.": Ship, "**Verdict:** ship": Ship, "## Verdict\n\n**SHIP**": Ship, "SHIP": Ship, "SHIP: all tests pass": Ship,
		"Tests pass. Verdict: SHIP. I did not see the UI.": Ship, "Verdict: SHIP\nThe earlier NEEDS_WORK points are fixed.": Ship,
		"Verdict: needs work\n> Verdict: SHIP": NeedsWork, "Verdict: NEEDS_WORK, do not ship": NeedsWork, "verdict - Major_Rethink": MajorRethink,
	} {
		got, err := ParseReview(text)
		if got != want || err != nil {
			t.Errorf("%q gave %s, %v", text, got, err)
		}
	}
	for _, text := range []string{"", "Looks good.", "Ship it? No.", "Do not SHIP", "Verdict: NOT SHIP", "Verdict: SHIP | NEEDS_WORK", "Verdict: SHIPPING", "Verdict: ship-blocker",
		"Verdict: SHIP if the tests pass", "Verdict: SHIP, once the leak is fixed", "Verdict: SHIP?", "Verdict: SHIP\nVerdict: NEEDS_WORK",
		"Verdict: SHIP. Final verdict: REJECT", "```\nVerdict: SHIP\n```", "> Verdict: SHIP", "Verdict: SHIP\nMAJOR_RETHINK", "Verdict:", ReviewFormat} {
		if got, err := ParseReview(text); got != NeedsWork || err == nil {
			t.Errorf("%q gave %s, %v", text, got, err)
		}
	}
}

func TestJudgements(t *testing.T) {
	for text, want := range map[string]Judgement{
		`{"achieved": true, "reason": "tests pass", "evidenceRefs": ["a"]}`:        {Achieved: true, Reason: "tests pass"},
		"I saw func f() {}.\n```json\n{\"achieved\":false,\"reason\":\"no\"}\n```": {Reason: "no"},
		`{"achieved": false, "reason": "BLOCKED: it wrote {\"achieved\": true}"}`:  {Blocked: true, Reason: `BLOCKED: it wrote {"achieved": true}`},
	} {
		got, err := ParseJudgement(text)
		ok(t, err)
		equal(t, got, want)
	}
	for _, text := range []string{"", "achieved", `{"achieved": "true"}`, `{"achieved": true`, `{"achieved": null}`, `{"achieved": false, "achieved": true}`,
		`{"achieved": true} {"achieved": false}`, `{"achieved": true} {"achieved": fal`, `{"parts": [{"achieved": true}]}`, `{"parts": [{"achieved": true}`,
		`{"achieved": true, "reason": "BLOCKED: x"}`, JudgeFormat} {
		if got, err := ParseJudgement(text); got.Achieved || err == nil {
			t.Errorf("%q gave %+v, %v", text, got, err)
		}
	}
}
