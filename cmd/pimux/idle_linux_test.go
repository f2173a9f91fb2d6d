package main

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

func TestIdlePanesWakeNobodyAndAFloodStarvesNone(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	var last string
	for range 20 {
		last = p.Run("pane", "new", "--hidden", "--json", "--", "tr", "a-z", "A-Z").OK().Get("pane").Str
	}
	server, pane := p.ServerPID(), p.Pane(last)
	p.WaitFor("two seconds in which the server never runs", func() bool {
		before := switches(server)
		time.Sleep(2 * time.Second)
		return before != "" && switches(server) == before
	})

	flood := p.Run("pane", "new", "--hidden", "--json", "--", "yes", "flood").OK().Get("pane").Str
	p.Pane(flood).WaitText("flood")
	pane.Type("still here\r")
	pane.WaitText("STILL HERE")
	p.Run("pane", "stop", flood).OK()
}
