package e2e

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"pimux/cmd/internal/rig"
	"pimux/cmd/internal/scripted"
)

func TestEventsAndHealthAcrossACrash(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	p.Configure("[team]", `silent_after = "1s"`, "[hooks]", `finish = 'echo $PIMUX_STATUS >> ../ended'`)
	p.Team("t", "a")
	p.Run("health").OK()
	p.Model.On("a", scripted.Steps(scripted.Bash("nohup sleep 600 >/dev/null 2>&1 & echo $! > ../pid"), scripted.Hang(), scripted.Finish("ok")))
	id := p.Start("t", rig.Assign("a"))
	follower := p.Command("/bin/sh", "-c", `exec "$0" events "$1" --follow --json --after 1 > ../events`, p.Bin(), id)
	wait := p.Spawn(follower)
	sleeper := p.WaitPID("../pid")
	p.WaitRequest("a", 2)
	p.WaitFor("a stuck task", func() bool { return p.Run("health", "--json").Get(`#(kind=="stuck").session`).Str == id })

	p.Kill(p.ServerPID())
	found := p.Run("health", "--json").Exits(1)
	wantEqual(t, "the leftover", found.Get(fmt.Sprintf(`#(pid==%d).kind`, sleeper)).Str, "process")
	wantWords(t, "the advice", found.Get(`#(kind=="interrupted").next`).Str, "pimux resume "+id)
	wantEqual(t, "the server after health and events", p.ServerPID(), 0)
	p.Run("resume", id).OK()
	p.Wait(id).OK()
	p.Run("server", "stop").OK()
	wantEqual(t, "the hook's runs", p.Read("../ended"), "interrupted\ncompleted\n")

	all := p.Run("events", id, "--json").OK().Get("@this").Array()
	p.WaitFor("the follower", func() bool { return len(p.Records("../events")) >= len(all)-1 })
	if err := follower.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	wait().OK()
	followed := p.Records("../events")
	wantEqual(t, "events followed", len(followed), len(all)-1)
	for i, e := range followed {
		wantEqual(t, "an event", e.Get("[seq,kind,status,text]").Raw, all[i+1].Get("[seq,kind,status,text]").Raw)
		wantEqual(t, "its number", int(e.Get("seq").Int()), i+2)
	}
	wantEqual(t, "interruptions", len(followed.Where("status", "interrupted")), 2)
	wantEqual(t, "events past the end", p.Run("events", id, "--after", "999", "--json").OK().Stdout, "[]\n")
	p.Run("events", id, "--after", "-1").Exits(2, "--after")
	p.Run("events", "nope", "--follow").Exits(2, "no session")

	p.Run("health").OK()
	journal := p.SessionFile(id, "journal.ndjson")
	p.Write(journal, strings.Replace(p.Read(journal), `{"seq":3`, `?"seq":3`, 1))
	wantWords(t, "the findings", p.Run("health").Exits(1).Stdout, "damaged", "line 3")
	p.Run("events", id).Exits(1, "line 3")
	p.Run("export", id).OK()
}

func TestSummaryGraphAndExplain(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	p.Configure("[team]", "retries = 0", "concurrency = 1")
	p.Team("t", "a", "b", "end")
	gate := scripted.NewGate()
	p.Model.On("a", scripted.Steps(scripted.Call("team_finish", scripted.Args{"summary": "no \x1b[2Jwool", "status": "blocked"}).After(gate)))
	id := p.Start("t", rig.Chain("a", "b", "end")...)
	p.WaitRequest("a", 1)
	wantWords(t, "a waiting task", p.Run("explain", id, "end").OK().Stdout, "waits for b", "First a must end, which is running")
	gate.Open()
	p.WaitSession(id, "failed")
	p.Run("server", "stop").OK()

	explained := p.Run("explain", id, "--json").OK()
	wantWords(t, "the advice", explained.Get("0.next").Str, "pimux retry "+id+" a")
	wantWords(t, "the cause of a skip", explained.Get("2.why").Str, "depends on a, which is failed", "wool")
	summary := p.Run("summary", id).OK().Stdout
	wantWords(t, "the summary", summary, "The shared goal.", "a: failed", "1100 tokens", "wool", "end: skipped")
	wantNoWords(t, "the summary", summary, "\x1b")
	wantWords(t, "the drawing", p.Run("graph", id).OK().Stdout, "╭", "end", "failed")
	wantEqual(t, "the flowchart", p.Run("graph", id, "--mermaid").OK().Stdout,
		"flowchart LR\n  t1[\"a<br>failed\"]\n  t2[\"b<br>skipped\"]\n  t3[\"end<br>skipped\"]\n  t1 --> t2\n  t2 --> t3\n")
	wantEqual(t, "the first file", p.Run("artifacts", id, "--json").OK().Get("0.path").Str, realPath(t, p.SessionFile(id, "a.jsonl")))
	p.Run("artifacts", id, "../../t/team.json").Exits(2, "has no file")
	p.Run("explain", id, "z").Exits(2, "a, b, end")
	for _, command := range []string{"summary", "artifacts", "graph", "explain"} {
		p.Run(command, "nope").Exits(2, "no session")
		p.Run(command, "").Exits(2, "no session")
	}
	wantEqual(t, "the server", p.ServerPID(), 0)
	p.Setenv("PI_SESSION_ID", "another")
	for _, command := range []string{"summary", "events", "export"} {
		p.Run(command, id).Exits(1, "ownership")
	}
}
