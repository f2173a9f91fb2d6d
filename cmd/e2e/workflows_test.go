package e2e

import (
	"slices"
	"strings"
	"testing"

	"pimux/cmd/internal/rig"
	"pimux/cmd/internal/scripted"
)

// launch starts a session in the background, and returns its id.
func launch(p *rig.Project, command string, args ...string) string {
	return p.Run(append([]string{command, "--detach", "--json"}, args...)...).OK().Session().ID
}

// crashAndResume kills the server, and has a new one go on with the session.
func crashAndResume(p *rig.Project, id string) {
	p.Kill(p.ServerPID())
	p.Run("resume", id).OK()
}

// waitPause waits until a task needs a person, and returns what `pimux status` then says.
func waitPause(p *rig.Project, id, task, pause string) string {
	p.WaitFor(task+" to wait for "+pause, func() bool {
		return p.Run("status", id, "--json").Get(`tasks.#(id=="`+task+`").progress.pause`).Str == pause
	})
	return p.Run("status", id).Stdout
}

func handOver(summary, handoff string) scripted.Reply {
	return scripted.Call("team_finish", scripted.Args{"summary": summary, "handoff": handoff})
}

func mayWrite(r scripted.Request) bool {
	return slices.Contains(r.ToolNames(), "edit") || slices.Contains(r.ToolNames(), "write")
}

func writeSkill(p *rig.Project) {
	p.Write(".pi/messenger/crew/skills/caching.md", "---\nname: caching\ndescription: How this project caches\n---\nUse an LRU.\n")
}

const tuneWorkflow = `---
name: tune
colour: red
---
## look
role: explorer
output: notes/map.md

Map the code for {goal}

## again
role: explorer
dependsOn: look
model: scripted/other-model

Look once more.

## change
role: executor
dependsOn: again
reads: notes/map.md
skills: caching

Make the change.
`

func TestWorkflowFromPreviewToResult(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	writeSkill(p)
	p.Write(".crew/workflows/tune.workflow.md", tuneWorkflow)
	p.Write(".crew/knowledge.md", "The cache is in memory.\n"+strings.Repeat("More knowledge.\n", 10_000))
	p.Write(".pi/messenger/team/charter.md", "Never break the API.")
	p.Write(".pi/messenger/team/memory.jsonl", `{"ts":"2026-01-01T00:00:00Z","agent":"a","type":"risk","message":"Keys may collide."}`+"\n")

	wantWords(t, "the preview", p.Run("plan", "--workflow", "tune", "a faster cache").OK().Stdout, "sequential", "One agent would do",
		"Map the code for a faster cache", "again (explorer), after look, on scripted/other-model", "reads notes/map.md")
	wantEqual(t, "the shape of a review", p.Run("plan", "--team", "review", "--json", "x").OK().Get("shape").Str, "concurrent")
	p.Run("run", "--workflow", "tuen", "x").Exits(2, "tuen")
	wantEqual(t, "sessions after a preview", p.Run("sessions", "--json").Get("#").Int(), 0)

	p.Model.On("explorer", scripted.Steps(handOver("mapped", "The map of the code."), scripted.Finish("nothing new")))
	p.Model.On("executor", scripted.Steps(scripted.Hang(), scripted.Finish("changed")))
	started := p.Run("run", "--detach", "--json", "--workflow", "tune", "a faster cache").OK()
	wantWords(t, "the warnings", started.Get("warnings").Raw, "tune.workflow.md:3", "colour")
	id := started.Session().ID
	change := p.WaitRequest("executor", 1)
	crashAndResume(p, id)
	wantTasks(t, p.Wait(id).OK().Session(), "completed: look=completed again=completed change=completed")

	look, again := p.WaitRequest("explorer", 1), p.WaitRequest("explorer", 2)
	wantEqual(t, "the steps' models", []string{look.Model, again.Model, change.Model}, []string{scripted.DefaultID, scripted.OtherID, scripted.DefaultID})
	wantEqual(t, "who may write", []bool{mayWrite(look), mayWrite(change)}, []bool{false, true})
	wantWords(t, "the last prompt", newsOf(change), "nothing new", "The map of the code.", "skills/caching.md")
	wantWords(t, "the briefing", change.System+newsOf(change), "Never break the API.", "Keys may collide.", "The cache is in memory.")
	wantEqual(t, "the briefing is bounded", len(change.System) < 40_000, true)
	wantEqual(t, "the artifact", p.Read(p.SessionFile(id, "artifacts/notes/map.md")), "The map of the code.\n")
	wantWords(t, "the result", p.Run("result", id).OK().Stdout, "artifacts/notes/map.md", "changed no file")

	// Work from before a crash counts as a change.
	p.Model.On("executor", scripted.Steps(scripted.Bash("touch tidy"), scripted.Hang(), scripted.Finish("tidied")))
	p.Run("task", "add", id, "--after", "change", "--role", "executor", "Tidy up.").OK()
	p.WaitRequest("executor", 4)
	crashAndResume(p, id)
	wantEqual(t, "the flagged tasks", p.Wait(id).OK().Get(`tasks.#(warning%"*changed no file")#.id`).Raw, `["change"]`)
}

func TestDefaultWorkflowWaitsForApprovalBeforeItWrites(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	p.Model.On("planner", scripted.Steps(handOver("planned", "First this, then that.")))
	term := p.Terminal(120, 36, "sh", "-c", `"$0" run --team default --approve-plan --cost 0.0165 a cache | cat; echo ended`, p.Bin())
	term.WaitText("execute: needs_input", "pimux approve")
	id := p.Run("sessions", "--json").Get("0.id").Str
	wantEqual(t, "the plan", p.Read(p.SessionFile(id, "artifacts/plan.md")), "First this, then that.\n")
	wantRequests(t, p, "", 2)
	p.Run("approve", id).OK()
	term.WaitText("ended")
	wantWords(t, "the output", term.Output(), "81% of its budget", "completed · 4/4")
	for _, r := range p.Model.Requests("") {
		wantEqual(t, r.Member+" may write", mayWrite(r), r.Member == "executor")
	}
}

func TestThePaletteReachesEverySourceOfTasks(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	p.Write("plan.md", "# Build it\n<!-- tag: build -->\nAdd the cache.\n")
	p.Model.On("planner", scripted.Steps(scripted.Hang()))
	term := openUI(p)
	for command, want := range map[string]string{
		`run --approve-plan --team default --single mend the fence`: `mend the fence ["agent"]`,
		`parallel --approve-plan "mend the fence" "paint it"`:       `2 separate goals, side by side ["goal-1","goal-2"]`,
		`orchestrate --approve-plan plan.md`:                        `plan.md ["step-01-build"]`,
		`goal --approve-plan a sound fence`:                         `a sound fence ["work","judge"]`,
		`work a new gate`:                                           `a new gate ["plan"]`,
	} {
		fromPalette(term, command)
		p.WaitFor(command, func() bool {
			latest := p.Run("sessions", "--json").Get("0")
			return strings.HasSuffix(latest.Get("goal").Str+" "+latest.Get("tasks.#.id").Raw, want)
		})
	}
}

func TestParallelGoalsAreVerifiedEachInItsOwnTree(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	both := scripted.NewGate()
	p.Model.On(scripted.AnyMember, func(r scripted.Request) scripted.Reply {
		if r.Turn == 0 {
			return scripted.Bash("echo done >" + r.Member + ".txt").After(both)
		}
		return scripted.Finish("ok")
	})
	p.Run("parallel", "one", " ").Exits(2, "goal-2")
	id := launch(p, "parallel", "--worktree", "--verify", `test "$(ls executor*.txt | wc -l)" -eq 1`, "Fix the parser.", "Fix the printer.")
	wantWords(t, "the first goal", newsOf(p.WaitRequest("executor", 1)), "Fix the parser.")
	wantWords(t, "the second goal", newsOf(p.WaitRequest("executor-2", 1)), "Fix the printer.")
	both.Open()
	result := p.Wait(id).OK()
	wantEqual(t, "verified tasks", len(result.Get("tasks.#.verified.0").Array()), 2)
	wantEqual(t, "warnings", result.Get("tasks.#.warning").Raw, "[]")
}

func TestLeadReachesEverySourceOfTasks(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	p.Configure("[team]", `delegation = "manual"`)
	p.Write("plan.md", "# Build it\n<!-- tag: build -->\nAdd the cache.\n")
	p.Model.On("judge", scripted.Steps(scripted.Finish(`{"achieved": true, "reason": "seen"}`)))
	me := meetLead(t, p)
	team := func(action string, args scripted.Args) string {
		args["action"] = action
		return me.call("team", args)
	}
	wantWords(t, "the preview", team("plan", scripted.Args{"goal": "x", "team": "default"}), "sequential", "saves plan.md")
	wantWords(t, "the policy", p.WaitRequest(scripted.Lead, 1).System, "only when the user asks")
	wantWords(t, "the refusal", team("run", scripted.Args{"goal": "x", "cost": 21}), "only the user")

	wantWords(t, "the single agent", team("run", scripted.Args{"goal": "x", "team": "default", "single": true}), "completed", "1/1", "agent is done")
	wantWords(t, "its task", newsOf(p.WaitRequest("agent", 1)), "Stage 1: explore", "Stage 4: verify")
	wantWords(t, "the goal loop", team("goal", scripted.Args{"goal": "x", "turns": 2}), "completed", "seen")

	// Work that is held starts no Pi, and only the person lets it go.
	for action, args := range map[string]scripted.Args{"parallel": {"goals": []string{"x", "y"}}, "orchestrate": {"planPath": "plan.md"}} {
		args["approve_plan"] = true
		wantWords(t, action, team(action, args), "you cannot make", "pimux approve")
	}
	team("orchestrate", scripted.Args{"planPath": "plan.md", "approve_plan": true, "background": true})
	id := me.latest()
	wantWords(t, "the refusal", team("approve", scripted.Args{"session_id": id}), "Ask the user to run `pimux approve")
	wantWords(t, "the lead's shell", me.call("bash", scripted.Args{
		"command": "pimux approve " + id + "; pimux raise --cost 99 " + id + "; pimux config set team.approve_plan false",
	}), "`pimux approve` is not for", "`pimux raise` is not for", "`pimux config set` is not for")
	task := func(action, name string, args scripted.Args) string {
		args["session_id"], args["task"] = id, name
		return team("task."+action, args)
	}
	team("task.create", scripted.Args{"session_id": id, "text": "Document it.", "depends_on": []string{"step-01-build"}})
	task("split", "task-1", scripted.Args{"parts": []string{"Write the manual.", "Write the log."}})
	task("edit", "task-1-2", scripted.Args{"text": "Write the change log."})
	wantWords(t, "the refusal", task("edit", "task-1", scripted.Args{"depends_on": []string{"none"}}), "only the user")
	wantWords(t, "the refusal", task("reset", "task-1", scripted.Args{}), "has not started")
	wantWords(t, "the board", task("block", "task-1", scripted.Args{}), "Add the cache.", "Write the manual.", "Write the change log.")
	wantWords(t, "the list", team("exhausted", scripted.Args{}), "No task")
	wantRequests(t, p, "executor", 1)

	p.Model.On("planner", scripted.Steps(scripted.Call("team_finish", scripted.Args{"summary": "too vague", "status": "blocked"})))
	wantWords(t, "the planned work", team("work", scripted.Args{"prompt": "Make it better."}), "failed", "too vague")
}
