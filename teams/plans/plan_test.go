package plans

import (
	"errors"
	"strings"
	"testing"

	"pimux/teams"
	"pimux/teams/catalog"
	"pimux/teams/internal/fixture"
)

func plan(t *testing.T, text string, existing func(string) bool) ([]teams.Step, error) {
	t.Helper()
	steps, err := ParsePlan(text)
	if err != nil {
		return nil, err
	}
	return catalog.CheckSteps(fixture.Project(t, nil), nil, steps, existing)
}

func TestPlanForms(t *testing.T) {
	steps, err := plan(t, fixture.PlanAdaptive, nil)
	fixture.OK(t, err)
	fixture.Equal(t, fixture.Outline(steps), "task-1(executor) task-2(test-engineer) task-3(verifier)<task-1,task-2")
	fixture.Equal(t, []string{steps[0].Task, steps[1].Task}, []string{"cache\n\nAdd a cache", "Test it\n\nacceptance: hits; misses"})

	steps, err = plan(t, fixture.PlanTasksJSON, nil)
	fixture.OK(t, err)
	fixture.Equal(t, fixture.Outline(steps), "task-1(executor) task-2(executor)<task-1 task-3(writer)<task-1,task-2")
	fixture.Equal(t, append(steps[1].Skills, steps[1].Risks...), []string{"redis", "database"})

	steps, err = plan(t, strings.ReplaceAll(fixture.PlanSections, "\n", "\r\n"), nil)
	fixture.OK(t, err)
	fixture.Equal(t, fixture.Outline(steps), "task-1(executor) task-2(executor)<task-1 task-3(writer)<task-1,task-2 task-4(executor)<task-3")
	fixture.Equal(t, steps[0].Task, "Keys\n\nDefine them.\n#### Details\nShort.")
	fixture.Lacks(t, steps[3].Task, "Elsewhere")
}

func TestSecondPlanTakesFreeIDs(t *testing.T) {
	existing := func(id string) bool { return id == "task-1" || id == "task-3" || id == "build" }
	steps, err := plan(t, fixture.PlanTasksJSON, existing)
	fixture.OK(t, err)
	fixture.Equal(t, fixture.Outline(steps), "task-2(executor) task-4(executor)<task-2 task-5(writer)<task-2,task-4")
	steps, err = plan(t, `{"tasks": [{"id": "more", "task": "x", "depends_on": ["build"]}]}`, existing)
	fixture.OK(t, err)
	fixture.Equal(t, fixture.Outline(steps), "more(executor)<build")
	_, err = plan(t, `{"tasks": [{"id": "build", "task": "x"}]}`, existing)
	fixture.Refused(t, err, "already has a task named build")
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
		fixture.Refused(t, err, want)
	}
	if _, err := ParsePlan("I looked at `ADAPTIVE_PLAN_JSON_START`.\n```json\n{\"a\": 1}\n```"); !errors.Is(err, ErrNoPlan) {
		t.Errorf("prose gave %v", err)
	}
}
