package e2e

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"

	"pimux/cmd/internal/rig"
	"pimux/cmd/internal/scripted"
)

// freePort also returns the listener that holds the port.
func freePort(t *testing.T) (net.Listener, string) {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	return listener, port
}

func scrape(t *testing.T, port string) string {
	t.Helper()
	response, err := http.Get("http://127.0.0.1:" + port + "/metrics")
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	page, _ := io.ReadAll(response.Body)
	return string(page)
}

func TestHooksAndMetricsFollowASession(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	listener, port := freePort(t)
	p.Configure("[metrics]", fmt.Sprintf("listen = %q", port), "[hooks]", `timeout = "2s"`,
		`needs_you = 'echo "$PIMUX_TASK $PIMUX_REASON" >> ../needs; sleep 600 & echo $! > ../pid; wait'`,
		`finish = 'cat >> ../ended; printf %s "$PIMUX_GOAL" > ../goal'`)
	p.Team("t", "a")
	p.Run("status").OK()
	wantWords(t, "a port in use", p.Run("health").Exits(1).Stdout, "metrics are not served", port)
	p.Run("server", "stop").OK()
	_ = listener.Close()

	p.Model.On("a", scripted.Steps(scripted.Call("team_ask", scripted.Args{"question": "which `touch hacked` wool?"}), scripted.Finish("ok")))
	args := rig.StartArgs("t", rig.Assign("a"))
	args["goal"] = "$(touch hacked)'; touch hacked"
	id := p.StartWith(args).OK().Session().ID
	sleeper := p.WaitPID("../pid")
	wantWords(t, "the metrics", scrape(t, port), "pimux_sessions_running 1\n", `pimux_tasks_open{status="needs_input"} 1`+"\n", "pimux_agents 1\n")
	wantWords(t, "the advice", p.Run("health").Exits(1).Stdout, "waiting", "pimux respond "+id+" a")
	p.Run("respond", id, "a", "grey").OK()
	p.Wait(id).OK()
	p.WaitDead(sleeper)
	p.WaitFor("the hook's failure", func() bool {
		return strings.Contains(p.Run("events", id).Stdout, "hooks.needs_you failed: it was ended after 2s")
	})
	page := scrape(t, port)
	t.Log(page)
	wantWords(t, "the metrics", page, "pimux_sessions_running 0\n", `pimux_sessions_ended_total{status="completed"} 1`+"\n",
		`pimux_tasks_ended_total{status="failed"} 0`+"\n", fmt.Sprintf("pimux_tokens_total %d\n", p.Status(id).Usage.Tokens),
		`pimux_task_duration_seconds_bucket{le="7200"} 1`+"\n", "pimux_task_duration_seconds_count 1\n")

	// Neither a close nor a new server repeats an event.
	p.Run("server", "stop").OK()
	p.Run("close", id).OK()
	p.Run("server", "stop").OK()
	wantEqual(t, "calls for the person", strings.Count(p.Read("../needs"), "\n"), 1)
	wantWords(t, "the call", p.Read("../needs"), "a ", "`touch hacked`")
	ended := p.Records("../ended")
	wantEqual(t, "ends", len(ended), 1)
	wantEqual(t, "the end", ended[0].Get("[event,session.id,session.status]").Raw, `["finish","`+id+`","completed"]`)
	wantEqual[any](t, "the goal", p.Read("../goal"), args["goal"])
	wantNoWords(t, "the project", p.Git("status", "--short"), "hacked")
}

func TestHooksAndMetricsNeedTrust(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	_, port := freePort(t) // a server that tried the port would report it as in use
	p.Team("t", "a")
	p.Write(".pi/pimux.toml", fmt.Sprintf("[metrics]\nlisten = %q\n[hooks]\nneeds_you = 'echo $PIMUX_REASON >> ../needs'\n", port))
	held := func() {
		args := rig.StartArgs("t", rig.Assign("a"))
		args["approve_plan"] = true
		p.WaitTask(p.StartWith(args).OK().Session().ID, "a", "needs_input")
	}
	held()
	wantNoWords(t, "the findings", p.Run("health").Stdout, "metrics")
	p.Run("server", "stop").OK()
	wantEqual(t, "an untrusted hook", p.Read("../needs"), "")
	p.Run("trust", "--yes").OK()
	held()
	wantWords(t, "the findings", p.Run("health").Stdout, "metrics")
	p.Run("server", "stop").OK()
	wantEqual(t, "a trusted hook", p.Read("../needs"), "waits for you to approve the plan\n")
	for _, bad := range []string{"soon", "0", "70000", "example.invalid:80"} {
		p.Run("config", "set", "metrics.listen", bad).Exits(2, "must be a port")
	}
	p.Run("config", "set", "hooks.timeout", "0s").Exits(2, "from 1s")
}
