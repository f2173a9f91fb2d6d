package e2e

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"pimux/cmd/internal/rig"
	"pimux/cmd/internal/scripted"
)

// TestManyMembers has PIMUX_MEMBERS real Pis at work at once, with one client stopped.
func TestManyMembers(t *testing.T) {
	t.Parallel()
	n, err := strconv.Atoi(cmp.Or(os.Getenv("PIMUX_MEMBERS"), "3"))
	if err != nil {
		t.Fatalf("PIMUX_MEMBERS: %v", err)
	}
	p := rig.New(t)
	p.Configure("[team]", "concurrency = 256")
	var names []string
	var assignments []rig.Assignment
	for i := range n {
		names = append(names, fmt.Sprintf("m%02d", i))
		assignments = append(assignments, rig.Assign(names[i]))
	}
	p.Team("t", names...)
	gate := scripted.NewGate()
	p.Model.On(scripted.AnyMember, func(r scripted.Request) scripted.Reply {
		if r.Turn == 0 {
			return scripted.Bash("seq 2000").After(gate)
		}
		return scripted.Finish(fmt.Sprint("heard ", r.Count("one word for all")))
	})
	watching := openUI(p)
	stopped := p.Terminal(120, 36, "sh", "-c", "pimux; true") // tmux would continue a child of its own
	stopped.WaitText(" PANE ")
	began := time.Now()
	id := p.Start("t", assignments...)
	stopped.Keys("C-b", "g")
	stopped.WaitText("m00")
	client := childOf(p, stopped.Var("pane_pid"))
	if err := syscall.Kill(client, syscall.SIGSTOP); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = syscall.Kill(client, syscall.SIGCONT) })

	for i := range n {
		p.WaitRequest(scripted.AnyMember, i+1)
	}
	t.Logf("%d members at work after %s; the server: %+v", n, time.Since(began).Round(time.Second), weigh(p))
	p.Run("steer", id, "all", "one word for all").OK()
	gate.Open()
	for _, task := range p.Wait(id).OK().Session().Tasks {
		wantEqual(t, "the summary of "+task.ID, task.Summary, "heard 1")
	}
	watching.WaitText(fmt.Sprintf("%d/%d", n, n))
	if err := syscall.Kill(client, syscall.SIGCONT); err != nil {
		t.Fatal(err)
	}
	stopped.WaitText(fmt.Sprintf("%d/%d", n, n))
}

// childOf returns the pimux that runs under a process.
func childOf(p *rig.Project, pid string) int {
	for _, process := range processes(p) {
		if process[1] == pid && strings.HasSuffix(process[2], "pimux") {
			found, _ := strconv.Atoi(process[0])
			return found
		}
	}
	panic("no pimux under process " + pid)
}

// processes returns the id, the parent, the name and the resident KiB of every process.
func processes(p *rig.Project) (all [][]string) {
	for line := range strings.Lines(p.Spawn(p.Command("ps", "-A", "-o", "pid=,ppid=,comm=,rss="))().OK().Stdout) {
		all = append(all, strings.Fields(line))
	}
	return all
}

type weight struct{ Goroutines, HeapKiB, ResidentKiB, Descriptors, Children int }

func weigh(p *rig.Project) (w weight) {
	info := p.Run("server", "status", "--json").OK()
	pid := info.Get("pid").Raw
	w.Goroutines, w.HeapKiB = int(info.Get("goroutines").Int()), int(info.Get("heap_bytes").Int()>>10)
	open, _ := os.ReadDir("/proc/" + pid + "/fd") // only Linux has it
	w.Descriptors = len(open)
	for _, process := range processes(p) {
		if process[0] == pid {
			w.ResidentKiB, _ = strconv.Atoi(process[len(process)-1])
		} else if process[1] == pid {
			w.Children++
		}
	}
	return w
}

// wantNoLeakedGoroutines has the server write Go's goroutineleak profile to its log.
func wantNoLeakedGoroutines(t *testing.T, p *rig.Project) {
	must(t, syscall.Kill(p.ServerPID(), syscall.SIGUSR1))
	var profile string
	p.WaitFor("the profile", func() bool {
		_, profile, _ = strings.Cut(p.Read(p.Project().Log()), "goroutineleak profile: ")
		return strings.Contains(profile, "\n")
	})
	if !strings.HasPrefix(profile, "total 0\n") {
		t.Errorf("the server has goroutines that can never wake: %s", profile)
	}
}

// TestSoak starts, steers, cancels and attaches for PIMUX_SOAK, and wants one server to end as light
// as it was after its first rounds.
func TestSoak(t *testing.T) {
	t.Parallel()
	length, err := time.ParseDuration(cmp.Or(os.Getenv("PIMUX_SOAK"), "0s"))
	if err != nil {
		t.Fatalf("PIMUX_SOAK: %v", err)
	}
	p := rig.New(t)
	p.Configure("[team]", `retire_after = "0s"`)
	p.Team("t", "a")
	p.Model.On("a", func(r scripted.Request) scripted.Reply {
		if r.Count("wrap up") > 0 {
			return scripted.Finish("done")
		}
		return scripted.Bash("sleep 600")
	})
	var weights []weight
	for round, end := 0, time.Now().Add(length); round < 4 || time.Now().Before(end); round++ {
		term := openUI(p)
		id := p.Start("t", rig.Assign("a"))
		p.WaitFor("the command", func() bool { return strings.Contains(p.Presence(id+"/a").Activity, "sleep 600") })
		term.WaitText("◐ a")
		if round%2 == 0 {
			p.Run("steer", "--interrupt", id, "a", "wrap up").OK()
			p.Wait(id).OK()
		} else {
			p.Run("cancel", id).OK()
		}
		term.Keys("C-b", "d")
		term.WaitExit()
		p.WaitFor("the lead to be alone", func() bool { return weigh(p).Children == 1 })
		weights = append(weights, weigh(p))
		time.Sleep(length / 200) // a soak needs time more than it needs rounds
	}
	// The least of a stretch leaves out connections that are still closing, and garbage.
	least := func(stretch []weight, of func(weight) int) int {
		return of(slices.MinFunc(stretch, func(a, b weight) int { return of(a) - of(b) }))
	}
	n := len(weights)
	early, late := weights[n/4:n/2], weights[n*3/4:]
	for name, c := range map[string]struct {
		of    func(weight) int
		slack int
	}{
		"goroutines": {func(w weight) int { return w.Goroutines }, 8}, "descriptors": {func(w weight) int { return w.Descriptors }, 2},
		"KiB of heap": {func(w weight) int { return w.HeapKiB }, 4 << 10},
	} {
		before, after := least(early, c.of), least(late, c.of)
		t.Logf("%s: %d, then %d", name, before, after)
		if after > before+c.slack {
			t.Errorf("the server's %s grew from %d to %d", name, before, after)
		}
	}
	wantNoLeakedGoroutines(t, p)
	t.Logf("%d rounds; a quarter in: %+v; at the end: %+v", n, weights[n/4], weights[n-1])
}
