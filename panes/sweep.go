package panes

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

const (
	sweepGrace    = time.Second // between SIGTERM and SIGKILL
	sweepLimit    = 10 * time.Second
	sweepInterval = 10 * time.Millisecond
)

// process is a live process of this user.
type process struct {
	pid, parent, session int
	started              uint64 // tells it from a later process with the same id
}

// Sweep ends every other process of this user whose environment has an entry that starts with
// prefix, and their descendants, which may have cleared theirs. It sends SIGTERM, then SIGKILL, and
// returns when they are gone. This reaches Pi's shell commands, which leave Pi's session and outlive it.
func Sweep(prefix string) error {
	if name, _, ok := strings.Cut(prefix, "="); !ok || name == "" {
		return fmt.Errorf("sweep: %q does not start with a variable's name and =", prefix)
	}
	doomed := map[int]process{}
	for start, again := time.Now(), false; ; again = true {
		if again {
			time.Sleep(sweepInterval)
		}
		all, err := processes()
		if err != nil {
			return fmt.Errorf("list processes: %w", err)
		}
		// One look can miss a process in the middle of fork or exec, so it takes two that find nothing.
		known := doomed
		if doomed = victims(all, known, prefix); again && len(known)+len(doomed) == 0 {
			return nil
		}
		if len(doomed) > 0 && time.Since(start) > sweepLimit {
			return fmt.Errorf("processes %v survived SIGKILL", slices.Sorted(maps.Keys(doomed)))
		}
		for pid := range doomed {
			if time.Since(start) > sweepGrace {
				_ = unix.Kill(pid, unix.SIGKILL)
			} else if _, told := known[pid]; !told {
				_ = unix.Kill(pid, unix.SIGTERM)
				_ = unix.Kill(pid, unix.SIGCONT)
			}
		}
	}
}

// victims picks the processes that are marked or already known, and all that descend from them.
// A session is inherited too, so it finds the orphans of a victim that leads one. The caller and
// what it started are never picked for their descent.
func victims(all []process, known map[int]process, prefix string) map[int]process {
	self := os.Getpid()
	ownSession, _ := unix.Getsid(0)
	found := map[int]process{}
	for _, p := range all {
		_, marked := markOf(p.pid, prefix)
		if old, ok := known[p.pid]; p.pid != self && (ok && old.started == p.started || marked) {
			found[p.pid] = p
		}
	}
	for before := 0; len(found) > before; {
		before = len(found)
		for _, p := range all {
			_, child := found[p.parent]
			_, member := found[p.session]
			if p.pid != self && (child || member && p.session != ownSession) {
				found[p.pid] = p
			}
		}
	}
	return found
}
