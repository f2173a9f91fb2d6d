package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pimux/cmd/internal/rig"
)

// switches lists how often each thread of a process has left the CPU.
func switches(pid int) (counts string) {
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/status", pid))
	for _, thread := range threads {
		status, _ := os.ReadFile(thread) // a thread may end
		_, count, _ := strings.Cut(string(status), "voluntary_ctxt_switches:")
		counts += count
	}
	return counts
}

func waitServerRests(p *rig.Project) {
	server := p.ServerPID()
	p.WaitFor("two seconds in which the server never runs", func() bool {
		before := switches(server)
		time.Sleep(2 * time.Second)
		return before != "" && switches(server) == before
	})
}

func TestHeldAndPausedWorkWakesNobody(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	held, paused := launch(p, "parallel", "--approve-plan", "--time", "1s", "x"), launch(p, "parallel", "--time", "1ms", "x")
	waitPause(p, held, "goal-1", "hold")
	waitPause(p, paused, "goal-1", "budget")
	p.WaitIdle(paused + "/executor")
	waitServerRests(p)
	wantRequests(t, p, "", 0)
}

func TestIdlePanesWakeNobodyAndAFloodStarvesNone(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	var last string
	for range 20 {
		last = p.Run("pane", "new", "--hidden", "--json", "--", "tr", "a-z", "A-Z").OK().Get("pane").Str
	}
	pane := p.Pane(last)
	waitServerRests(p)

	flood := p.Run("pane", "new", "--hidden", "--json", "--", "yes", "flood").OK().Get("pane").Str
	p.Pane(flood).WaitText("flood")
	pane.Type("still here\r")
	pane.WaitText("STILL HERE")
	p.Run("pane", "stop", flood).OK()
}
