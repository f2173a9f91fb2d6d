package e2e

import (
	"testing"

	"pimux/cmd/internal/rig"
	"pimux/cmd/internal/scripted"
)

func TestProviderErrorsFailTheTaskUntilRetried(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	keepFailures(p)
	p.Team("t", "denied", "limited", "after")
	p.Model.On("denied", func(r scripted.Request) scripted.Reply {
		if r.Model == scripted.OtherID {
			return scripted.Finish("on the other model")
		}
		return scripted.Fail(401, "this key was revoked")
	})
	p.Model.On("limited", scripted.Steps(scripted.Fail(429, "slow down, please")))
	id := p.Start("t", rig.Assign("denied"), rig.Assign("limited"), rig.Assign("after", "denied"))
	s := p.Wait(id).Exits(1, "this key was revoked").Session()
	wantTasks(t, s, "failed: denied=failed limited=failed after=skipped")
	wantWords(t, "the error", s.Task("limited").Error, "slow down, please")
	wantRequests(t, p, "after", 0)

	p.Run("retry", id).Exits(2, "denied, limited")
	p.Run("retry", id, "after").Exits(1, "depends on denied")
	tried := len(p.Model.Requests("limited"))
	p.Run("retry", id, "denied", "--model", "scripted/other-model").OK()
	wantTasks(t, p.Wait(id).Exits(1).Session(), "failed: denied=completed limited=failed after=completed")
	wantRequests(t, p, "limited", tried)
	wantOnce(t, p.Transcript(id, "denied"), "The task of denied.")

	p.Model.On("limited", scripted.Steps(scripted.Finish("at last")))
	p.Run("resume", id).OK()
	wantTasks(t, p.Wait(id).OK().Session(), "completed: denied=completed limited=completed after=completed")
	wantRequests(t, p, "after", 1)
	p.Run("resume", id).Exits(1, "no failed")
}

func TestTaskWithoutFinishIsUnconfirmed(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	keepFailures(p)
	p.Team("t", "vague", "blocked", "after")
	p.Model.On("vague", scripted.Steps(scripted.Say("Hm."), scripted.Say("It may work.")))
	p.Model.On("blocked", scripted.Steps(scripted.Call("team_finish", scripted.Args{"summary": "no database", "status": "blocked"})))
	id := p.Start("t", rig.Chain("vague", "blocked", "after")...)
	s := p.Wait(id).Exits(1, "no database").Session()
	wantTasks(t, s, "failed: vague=needs_attention blocked=failed after=skipped")
	wantRequests(t, p, "vague", 2)
	wantWords(t, "the reminder", newsOf(p.WaitRequest("vague", 2)), "team_finish")
	wantWords(t, "the next prompt", newsOf(p.WaitRequest("blocked", 1)), "Unconfirmed", "It may work.")
	wantRequests(t, p, "after", 0)
}

func TestMaxTurnsIsAHardLimitForEachAssignment(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	keepFailures(p)
	p.Team("t")
	p.Member("t", "a", "max_turns: 3")
	p.Model.On("a", scripted.Steps(scripted.Bash("true")))
	id := p.Start("t", rig.Assign("a"))
	p.Wait(id).Exits(1, "max_turns (3)")
	wantRequests(t, p, "a", 3)
	wantNoWords(t, "the second request", newsOf(p.WaitRequest("a", 2)), "Wrap up")
	wantWords(t, "the third request", newsOf(p.WaitRequest("a", 3)), "Wrap up")

	p.Model.On("a", scripted.Steps(scripted.Bash("true"), scripted.Bash("true"), scripted.Finish("just in time")))
	wantTasks(t, p.Continue(id, rig.Assign("a")).Session(), "completed: a=failed a.2=completed")
	wantRequests(t, p, "a", 6)
}

func TestRevisionsAreBounded(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	keepPis(p)
	p.Team("t", "coder", "checker")
	p.Member("t", "reviewer", "can_request_revisions: true")
	p.Model.On("reviewer", func(r scripted.Request) scripted.Reply {
		if r.Count("accept it") > 0 {
			return scripted.Finish("accepted")
		}
		return scripted.Call("team_request_revision", scripted.Args{"member": "coder", "feedback": "handle the empty list"})
	})
	id := p.Start("t", rig.Chain("coder", "checker", "reviewer")...)
	p.WaitTask(id, "reviewer", "needs_input")
	p.WaitIdle(id + "/reviewer")
	wantTasks(t, p.Status(id), "running: coder=completed checker=completed reviewer=needs_input")
	wantWords(t, "the status", p.Run("status", id).OK().Stdout, "out of rounds (3)", "handle the empty list")
	for _, member := range []string{"coder", "checker", "reviewer"} {
		wantRequests(t, p, member, 4)
	}
	wantWords(t, "the last revision", newsOf(p.WaitRequest("coder", 4)), "round 3 of 3", "handle the empty list")
	wantWords(t, "the dependent's prompt", newsOf(p.WaitRequest("checker", 2)), "has been redone")
	p.Run("result", id, "--timeout", "10ms").Exits(1, "is running")

	p.Run("steer", id, "reviewer", "accept it").OK()
	wantEqual(t, "the verdict", p.Wait(id).OK().Session().Task("reviewer").Summary, "accepted")
	wantRequests(t, p, "coder", 4)
}
