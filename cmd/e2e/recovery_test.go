package e2e

import (
	"strings"
	"testing"

	"pimux/cmd/internal/rig"
	"pimux/cmd/internal/scripted"
)

// sleepers starts one process that detaches itself, and stays in another.
func sleepers(name string) scripted.Reply {
	return scripted.Bash("nohup sleep 600 >/dev/null 2>&1 & echo $! >" + name + ".back; echo $$ >" + name + ".front; exec sleep 600")
}

func TestNoProcessOutlivesItsTask(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	keepFailures(p)
	p.Team("t", "a")
	bystander := p.Command("sleep", "600")
	p.Spawn(bystander)
	p.Model.On("a", scripted.Steps(sleepers("cancel"), sleepers("pi"), sleepers("server"), sleepers("stop"), scripted.Finish("ok")))
	id := p.Start("t", rig.Assign("a"))
	running := func(name string) []int {
		return []int{p.WaitPID(name + ".back"), p.WaitPID(name + ".front"), p.Presence(id + "/a").PID}
	}
	wantGone := func(pids []int) {
		t.Helper()
		for _, pid := range pids {
			wantEqual(t, "a process is left", rig.Alive(pid), false)
		}
	}

	pids := running("cancel")
	p.Run("cancel", id).OK()
	wantGone(pids)
	wantTasks(t, p.Wait(id).Exits(1).Session(), "cancelled: a=cancelled")

	p.Run("resume", id).OK()
	pids = running("pi")
	p.Kill(pids[2])
	p.Wait(id).Exits(1, "killed")
	p.WaitDead(pids...)
	wantWords(t, "the receipt", p.Run("steer", id, "a", "touch never-a-command").OK().Stdout, "held")

	p.Run("retry", id).OK()
	pids = running("server")
	p.Kill(p.ServerPID())
	wantEqual(t, "the listing without a server", p.Run("sessions", "--json").Get("0.status").Str, "interrupted")
	wantTasks(t, p.Status(id), "interrupted: a=interrupted")
	p.WaitDead(pids...)
	wantRequests(t, p, "a", 3)

	p.Run("resume", id).OK()
	pids = running("stop")
	p.Run("server", "stop").OK()
	wantGone(pids)
	wantTasks(t, p.Status(id), "interrupted: a=interrupted")

	p.Run("resume", id).OK()
	p.Wait(id).OK()
	wantOnce(t, p.Transcript(id, "a"), "The task of a.", "touch never-a-command")
	wantEqual(t, "a steer reached a shell", p.Git("ls-files", "--others", "never-a-command"), "")
	wantEqual(t, "the bystander lives", rig.Alive(bystander.Process.Pid), true)
}

func TestResumeGoesOnWhereTheServerDied(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	p.Team("t", "a")
	p.Member("t", "b", "model: scripted/other-model", "tools: bash")
	p.Model.On("b", scripted.Steps(scripted.Bash("echo earlier work"), scripted.Hang(), scripted.Finish("ok")))
	id := p.Start("t", rig.Chain("a", "b")...)
	before := p.WaitRequest("b", 2)
	p.Run("steer", id, "b", "sent before the crash").OK()
	waiter := p.Spawn(p.Command(p.Bin(), "result", id, "--wait"))
	p.Kill(p.ServerPID())
	waiter().Exits(1)
	journal := p.SessionFile(id, "journal.ndjson")
	p.Write(journal, p.Read(journal)+`{"seq":99,"time":"20`)
	p.Write(p.SessionFile(id, "state.json"), "")
	wantTasks(t, p.Status(id), "interrupted: a=completed b=interrupted")
	wantRequests(t, p, "", 3)

	p.Run("resume", id).OK()
	s := p.Wait(id).OK().Session()
	after := p.WaitRequest("b", 3)
	wantEqual(t, "the model and tools", append(after.ToolNames(), after.Model), append(before.ToolNames(), before.Model))
	for _, text := range []string{"a is done", "earlier work", "sent before the crash"} {
		wantEqual(t, "messages with "+text, after.Count(text), 1)
	}
	wantRequests(t, p, "a", 1)
	wantEqual(t, "tokens", s.Usage.Tokens, 3300)
}

func TestFullDiskAcknowledgesNothing(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	p.Team("t", "a")
	p.Model.On("a", scripted.Steps(scripted.Hang(), scripted.Finish("ok")))
	// The limit cuts a write short, as a full disk does. A block has 512 or 1,024 bytes.
	p.Spawn(p.Command("sh", "-c", `ulimit -f 800 && exec "$0" server run`, p.Bin()))
	p.WaitFor("the server", func() bool { return p.ServerPID() != 0 })
	id := p.Start("t", rig.Assign("a"))
	p.WaitRequest("a", 1)
	pi := p.Presence(id + "/a").PID
	p.Run("steer", id, "a", "this one fits").OK()
	p.RunInput(strings.Repeat("too long ", 100_000), "steer", id, "a", "-").Exits(1, "cannot be saved")
	wantTasks(t, p.Status(id), "interrupted: a=interrupted")
	p.WaitDead(pi)

	p.Run("resume", id).OK()
	p.Wait(id).OK()
	wantOnce(t, p.Transcript(id, "a"), "this one fits")
	wantEqual(t, "records of the refused steer", p.Transcript(id, "a").Count("too long")+p.Journal(id).Count("too long"), 0)
	p.Run("server", "stop").OK()
	wantTasks(t, p.Status(id), "completed: a=completed")
}
