package e2e

import (
	"testing"

	"pimux/cmd/internal/rig"
	"pimux/cmd/internal/scripted"
)

func TestGoalLoopTrustsExitCodesAndItsJudge(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	p.Write("check.sh", "test -e hung || { echo $$ >hung; exec sleep 600; }\npimux config set team.review false\ncat fixed\n")
	p.Model.On("executor", scripted.Steps(
		scripted.Finish("the tests pass"), scripted.Finish("the tests pass"), scripted.Bash("touch fixed"), scripted.Finish("fixed")))
	p.Model.On("judge", scripted.Steps(
		scripted.Finish(`{"achieved": false, "reason": "The manual is missing."}`),
		scripted.Finish(`{"achieved": false, "reason": "The manual is too short."}`),
		scripted.Finish("Achieved, I would say."),
		scripted.Finish(`{"achieved": true, "reason": "All there."}`)))
	id := launch(p, "goal", "--verify", "sh check.sh", "--turns", "2", "--judge-model", "scripted/other-model", "Green tests, and a manual.")
	hung := p.WaitPID("hung")
	crashAndResume(p, id)
	p.WaitDead(hung)
	wantWords(t, "the status", waitPause(p, id, "judge", "rounds"), "out of turns (2)", "too short", "pimux steer")
	wantWords(t, "the feedback", newsOf(p.WaitRequest("executor", 3)), "sh check.sh", "exit status 1", "cat: fixed", "is not for this caller")
	wantWords(t, "the next turn", newsOf(p.WaitRequest("executor", 5)), "The manual is missing.")
	judge := p.WaitRequest("judge", 1)
	wantWords(t, "the judge's task", newsOf(judge), "Verified by pimux, each with exit code 0: sh check.sh")
	wantEqual(t, "the judge", []any{judge.Model, mayWrite(judge)}, []any{scripted.OtherID, false})

	crashAndResume(p, id)
	p.WaitIdle(id + "/judge")
	waitPause(p, id, "judge", "rounds")
	wantRequests(t, p, "judge", 2)
	p.Run("steer", id, "judge", "A short manual will do.").OK()
	wantTasks(t, p.Wait(id).OK().Session(), "completed: work=completed judge=completed")
	wantWords(t, "the answer to an unreadable verdict", newsOf(p.WaitRequest("judge", 4)), "cannot be read")
}

func TestReviewBlocksATaskThatChangedNothing(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	p.Team("t", "a", "b")
	p.Configure("[team]", "review = true")
	for flag, want := range map[string]int64{"--review": 4, "--review=false": 3} {
		wantEqual(t, "tasks with "+flag, p.Run("plan", "--json", "--team", "fast-fix", flag, "x").OK().Get("tasks.#").Int(), want)
	}
	p.Model.On("a", scripted.Steps(scripted.Bash("ls"), scripted.Finish("rewrote it all")))
	p.Model.On("reviewer", scripted.Steps(scripted.Finish("Verdict: MAJOR_RETHINK. Nothing was done.")))
	args := rig.StartArgs("t", rig.Chain("a", "b")...)
	args["background"] = false
	s := p.StartWith(args).Exits(1, "blocked by its review", "Nothing was done.").Session()
	wantTasks(t, s, "failed: a=failed a.review=skipped b=skipped b.review=skipped")
	wantWords(t, "the reviewer's task", newsOf(p.WaitRequest("reviewer", 1)), "The task of a.", "rewrote it all", "changed no file")
	wantRequests(t, p, "b", 0)
}

func TestGoalLoopStopsWhenStuckOrBlocked(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	same := scripted.Finish(`{"achieved": false, "reason": "The parser still drops the last line of a file."}`)
	p.Model.On("judge", scripted.Steps(same, same, same, scripted.Finish(`{"achieved": false, "reason": "BLOCKED: it needs a licence."}`)))
	id := launch(p, "goal", "--role", "explorer", "--verify", "echo >>verified", "A whole parser.")
	wantWords(t, "the status", waitPause(p, id, "judge", "rounds"), "stuck", "drops the last line")
	wantRequests(t, p, "explorer", 3)
	wantEqual(t, "the checks of a worker that only reads", p.Read("verified"), "\n\n\n")
	p.Run("steer", id, "judge", "Look again.").OK()
	wantTasks(t, p.Wait(id).Exits(1, "it needs a licence").Session(), "failed: work=completed judge=failed")
}
