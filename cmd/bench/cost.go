package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// pids are the processes whose cost is the multiplexer's. The programs in its panes are not among them.
func (h *host) pids() []int { return []int{h.server, h.cmd.Process.Pid} }

// cpu is the user and system time used so far, to the nanosecond.
func (h *host) cpu() (total time.Duration) {
	for _, pid := range h.pids() {
		var used unix.Timespec
		h.r.must(unix.ClockGettime(int32(^pid<<3|2), &used)) // the clock that clock_getcpuclockid(3) gives on Linux
		total += time.Duration(used.Nano())
	}
	return total
}

// proc adds up a field of the files that match a pattern in the processes' folders. See proc_pid(5).
func (h *host) proc(pattern, field string) (total float64) {
	for _, pid := range h.pids() {
		paths, _ := filepath.Glob(fmt.Sprintf("/proc/%d/%s", pid, pattern))
		if len(paths) == 0 {
			h.r.Fatalf("there is no /proc/%d/%s; this benchmark needs Linux", pid, pattern)
		}
		for _, path := range paths {
			text, err := os.ReadFile(path)
			h.r.must(err)
			_, rest, found := strings.Cut("\n"+string(text), "\n"+field+":")
			if !found {
				h.r.Fatalf("%s has no %s", path, field)
			}
			value, err := strconv.ParseFloat(strings.Fields(rest)[0], 64)
			h.r.must(err)
			total += value
		}
	}
	return total
}

func (h *host) pssMB() float64 { return h.proc("smaps_rollup", "Pss") / 1024 }

// wakeUps counts the times that any thread has gone to sleep, and so has been woken.
func (h *host) wakeUps() float64 { return h.proc("task/*/status", "voluntary_ctxt_switches") }
