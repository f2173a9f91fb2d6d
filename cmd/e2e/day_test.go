package e2e

import (
	"syscall"
	"testing"

	"pimux/cmd/internal/rig"
	"pimux/cmd/internal/scripted"
)

// A day's work at 80x24, by what the screen offers: start a team from the lead, answer, steer, detach,
// lose the server, resume, review, merge, and find the answer again later.
func TestADaysWork(t *testing.T) {
	t.Parallel()
	const answer, steer = "to stderr, please", "keep it short"
	p := rig.New(t)
	p.Model.On(scripted.Lead, scripted.Steps(
		scripted.Call("team_start", scripted.Args{"team": "development", "goal": "Add a flag.", "background": true, "worktree": true}),
		scripted.Say("Noted.")))
	p.Model.On("architect", scripted.Steps(scripted.Call("team_ask", scripted.Args{"question": "Where does it log?"}), scripted.Finish("Designed.")))
	p.Model.On("implementer", scripted.Steps(scripted.Bash("echo verbose >flag.txt"), scripted.Hang(), scripted.Finish("Added.")))
	attach := func() *rig.Terminal {
		term := p.Terminal(80, 24, p.Bin())
		term.WaitText("lead · idle", scripted.DefaultID)
		return term
	}

	term := attach()
	term.Submit("Use the development team to add a flag.")
	term.WaitText("1 needs you")
	id := p.Run("sessions", "--json").OK().Get("0.id").Str
	term.Keys("C-b", "a")
	term.WaitText("architect asks", "Where does it log?", "enter answer")
	term.Submit("\r" + answer)
	p.WaitRequest("implementer", 2)
	term.Submit("@implementer " + steer)
	term.WaitText("○ queued")
	term.Keys("C-b", "d")
	wantEqual(t, "the exit code of a detach", term.WaitExit(), 0)
	wantWords(t, "the last words", term.Output(), "Detached", "pimux server stop")

	term = attach()
	wantNoWords(t, "a task that is done with a warning", term.WaitText("warning: it could", "1 new"), "needs you")
	if err := syscall.Kill(p.ServerPID(), syscall.SIGKILL); err != nil {
		t.Fatal(err)
	}
	term.WaitExit()

	term = attach()
	term.WaitText("to resume development, select it and press r", "↓ fleet")
	term.WaitText("reviewer: interrupted") // the lead's Pi is up, and has heard from the server
	term.Keys("Down")
	term.WaitText(" FLEET ")
	term.Keys("G")
	term.WaitText("r resume the team")
	wantRequests(t, p, "implementer", 2)
	term.Keys("r")
	p.WaitSession(id, "completed")
	term.WaitText("4/4", "m merge into your branch")
	term.Keys("d")
	term.WaitText("flag.txt", "+verbose")
	term.Keys("m", "y")
	term.WaitText("Merged into main")
	wantEqual(t, "the merged file", p.Read("flag.txt"), "verbose\n")
	wantEqual(t, "what git sees", p.Git("status", "--porcelain"), "")
	wantEqual(t, "arrivals of the answer", p.Transcript(id, "architect").Count(answer), 1)
	wantEqual(t, "arrivals of the steer", p.Transcript(id, "implementer").Count(steer), 1)
	p.Run("server", "stop").OK()

	term = attach()
	term.Keys("C-b", "s")
	term.WaitText(" SESSIONS ", id)
	term.Keys("f")
	term.Submit("stderr")
	term.WaitText(" HITS ", "1 of 1")
	term.Keys("Enter")
	term.WaitText(" TRANSCRIPT ", answer)
}
