package e2e

import (
	"slices"
	"testing"

	"pimux/cmd/internal/rig"
	"pimux/cmd/internal/scripted"
)

func submitPlan(tasks ...scripted.Args) scripted.Reply {
	return scripted.Call("team_plan", scripted.Args{"tasks": tasks})
}

func TestRequirementsArePlannedReviewedAndBuilt(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	p.Run("work").Exits(2, "PRD.md")
	p.Configure("[team]", "plan_passes = 1")
	writeSkill(p)
	p.Write("docs/SPEC.md", "Orders must be cached.")
	p.Model.On("planner", scripted.Steps(
		submitPlan(scripted.Args{"id": "a", "task": "A.", "depends_on": []string{"b"}}, scripted.Args{"id": "b", "task": "B.", "depends_on": []string{"a"}}),
		submitPlan(scripted.Args{"id": "all", "task": "Do everything."}), scripted.Finish("planned"),
		submitPlan(scripted.Args{"id": "cache", "role": "worker", "task": "Add the table.", "skills": []string{"caching"}, "risks": []string{"Migration"}}),
		scripted.Finish("planned again")))
	p.Model.On("reviewer", scripted.Steps(
		scripted.Finish("Verdict: NEEDS_WORK. Too coarse."), scripted.Hang(), scripted.Finish("Verdict: SHIP"),
		scripted.Finish("It seems fine."), handOver("Verdict: NEEDS_WORK", "The index is missing."), scripted.Finish("Verdict: SHIP")))
	p.Model.On("executor", scripted.Steps(
		scripted.Call("write", scripted.Args{"path": "table.sql", "content": "table"}), scripted.Finish("added"), scripted.Finish("indexed")))
	id := launch(p, "work")
	wantWords(t, "the second draft", newsOf(p.WaitRequest("reviewer", 2)), "Add the table.")
	crashAndResume(p, id)
	wantWords(t, "the status", waitPause(p, id, "cache", "hold"), "approve its risk: Migration", "Add the table.", "pimux approve "+id+" cache")
	wantRequests(t, p, "executor", 0)
	p.Run("approve", id).OK()
	wantTasks(t, p.Wait(id).OK().Session(), "completed: plan=completed plan.review=completed cache=completed cache.review=completed")

	wantWords(t, "the planner's task", newsOf(p.WaitRequest("planner", 1)), "Orders must be cached.", "How this project caches")
	wantWords(t, "the answer to an invalid plan", newsOf(p.WaitRequest("planner", 2)), "cycle")
	wantWords(t, "the plan's review", newsOf(p.WaitRequest("planner", 4)), "Too coarse.")
	wantWords(t, "the answer to an unreadable verdict", newsOf(p.WaitRequest("reviewer", 5)), "cannot be read")
	wantWords(t, "the task", newsOf(p.WaitRequest("executor", 1)), "skills/caching.md")
	wantWords(t, "the task's review", newsOf(p.WaitRequest("executor", 3)), "The index is missing.")
	wantEqual(t, "a worker can plan", slices.Contains(p.WaitRequest("executor", 1).ToolNames(), "team_plan"), false)
}

func TestAPlanInTextFansOutAndTasksStartWhenReady(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	p.Model.On("planner", scripted.Steps(
		scripted.Finish("I have thought about it."),
		scripted.Say("ADAPTIVE_PLAN_JSON_START\n"+`{"phases":[{"tasks":[{"role":"wizard","task":"Conjure."}]}]}`+"\nADAPTIVE_PLAN_JSON_END"),
		scripted.Say("```tasks-json\n"+`[{"title":"Slow","description":"The slow part."},{"title":"Quick","description":"The quick part."},`+
			`{"title":"Next","description":"After the quick part.","dependsOn":["Quick"]}]`+"\n```")))
	slow := scripted.NewGate()
	p.Model.On("executor", scripted.Steps(scripted.Finish("slow").After(slow)))
	id := launch(p, "run", "--team", "implementation", "a cache")
	wantWords(t, "the third task", newsOf(p.WaitRequest("executor-2", 2)), "After the quick part.")
	slow.Open()
	wantTasks(t, p.Wait(id).OK().Session(), "completed: assess=completed task-1=completed task-2=completed task-3=completed")
	wantWords(t, "the answer to no plan", newsOf(p.WaitRequest("planner", 2)), "not submitted a plan")
	wantWords(t, "the answer to an invalid plan", newsOf(p.WaitRequest("planner", 3)), "wizard")
}

func TestAPersonReplansOnTheBoard(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	p.Configure("[team]", "concurrency = 1")
	p.Write("plan.md", "# One\n<!-- tag: build -->\nThe first part.\n\n# Two\n<!-- tag: build -->\nThe second part.\n")
	p.Run("orchestrate", "missing.md").Exits(2, "missing.md")
	const first, second = "step-01-build", "step-02-build"
	id := launch(p, "orchestrate", "--approve-plan", "plan.md")
	p.Run("reject", id).OK()
	wantTasks(t, p.Wait(id).Exits(1, "rejected").Session(), "cancelled: "+first+"=cancelled "+second+"=skipped")
	p.Run("approve", id).Exits(1, "resume")
	p.Run("resume", id).OK()
	crashAndResume(p, id)
	wantWords(t, "the status", waitPause(p, id, first, "hold"), "approve the plan", "The first part.", "The second part.")

	records := len(p.Journal(id))
	p.Run("task", "edit", id, first, "--after", second, "Other words.").Exits(2, "depends on it")
	p.Run("task", "add", id, "--role", "critic", "--after", "nothing", "More.").Exits(2, `no task "nothing"`)
	p.Run("task", "split", id, second, "only one").Exits(2, "two parts")
	p.Run("approve", id, "nothing").Exits(2, `no task "nothing"`)
	wantEqual(t, "records after refusals", len(p.Journal(id)), records)

	p.Run("task", "edit", id, first, "The better first part.").OK()
	p.Run("task", "split", id, second, "Half of it.", "The other half.").OK()
	p.Model.On("executor", scripted.Steps(scripted.Hang(), scripted.Finish("ok")))
	p.Run("approve", id).OK()
	wantWords(t, "the first task", newsOf(p.WaitRequest("executor", 1)), "The better first part.")
	p.Run("task", "block", id, first).OK()
	p.WaitFor("the request to end", func() bool { return p.WaitRequest("executor", 1).Dropped })
	p.Run("steer", id, "executor", "Are you there?").OK()
	wantWords(t, "the status", waitPause(p, id, first, "hold"), "blocked")
	wantRequests(t, p, "executor", 1)
	p.Run("approve", id, first).OK()
	p.Wait(id).OK()
	wantWords(t, "the news", newsOf(p.WaitRequest("executor", 2)), "Are you there?")

	p.Run("task", "reset", id, first).OK()
	p.Wait(id).OK()
	wantWords(t, "the task", newsOf(p.WaitRequest("executor", 5)), "It has been reset")
	wantRequests(t, p, "executor", 7)
}
