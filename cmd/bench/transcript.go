package main

import (
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	"pimux/cmd/internal/rig"
)

const (
	openRounds = 5
	pagesUp    = 200
)

// An opening is what one program took to show a transcript.
type opening struct {
	time   time.Duration
	memory float64
	pages  []time.Duration
}

func openTranscript(r *run) {
	p := rig.New(r)
	path := p.Path("long.jsonl")
	newCorpus(r).write(path, p.Dir, 50<<20)
	var ourTimes, theirTimes, pages []time.Duration
	var ourMemory, theirMemory []float64
	for round := range openRounds {
		r.Logf("round %d of %d", round+1, openRounds)
		ours, theirs := showWithPimux(r, p, path), showWithPi(r, p, path)
		ourTimes, ourMemory, pages = append(ourTimes, ours.time), append(ourMemory, ours.memory), append(pages, ours.pages...)
		theirTimes, theirMemory = append(theirTimes, theirs.time), append(theirMemory, theirs.memory)
	}
	const peer = "pi --session"
	r.report(row{what: "last screen of 50 MB", unit: "ms", ours: ms(median(ourTimes)), theirs: ms(median(theirTimes)), peer: peer, atMost: 0.1})
	r.report(row{what: "memory with 50 MB open", unit: "MB", ours: median(ourMemory), theirs: median(theirMemory), peer: peer, atMost: 0.2})
	r.report(row{what: "page up, median", unit: "ms", ours: ms(median(pages))})
	r.report(row{what: "page up, slowest", unit: "ms", ours: ms(slices.Max(pages))})
}

func showWithPimux(r *run, p *rig.Project, path string) (o opening) {
	term, took := lastScreen(r, p, p.Bin(), "show", path)
	for range pagesUp {
		before := len(term.Output())
		o.pages = append(o.pages, timeKey(r, term, "PageUp", func(output string) bool { return len(output) > before }))
	}
	term.Keys("g")
	term.WaitText(firstWords)
	o.time, o.memory = took, residentMB(r, term.Var("pane_pid"))
	term.Keys("q")
	term.WaitExit()
	return o
}

func showWithPi(r *run, p *rig.Project, path string) opening {
	term, took := lastScreen(r, p, "pi", "--session", path)
	o := opening{time: took, memory: residentMB(r, term.Var("pane_pid"))}
	term.Keys("C-d")
	term.WaitExit()
	return o
}

// lastScreen has a shell wait for Enter and then become the program, which leaves tmux's own start out of the time.
func lastScreen(r *run, p *rig.Project, command ...string) (*rig.Terminal, time.Duration) {
	term := p.Terminal(120, 36, append([]string{"sh", "-c", `echo ready; read -r _; exec "$@"`, "sh"}, command...)...)
	term.WaitText("ready")
	// Either side may move the cursor where the text has a space.
	last := strings.Fields(lastWords)
	took := timeKey(r, term, "Enter", func(output string) bool {
		return !slices.ContainsFunc(last, func(word string) bool { return !strings.Contains(output, word) })
	})
	term.WaitText(lastWords)
	return term, took
}

func timeKey(r *run, term *rig.Terminal, key string, done func(output string) bool) time.Duration {
	start := time.Now()
	for term.Keys(key); !done(term.Output()); time.Sleep(time.Millisecond) {
		if time.Since(start) > time.Minute {
			r.Fatalf("no answer to %s", key)
		}
	}
	return time.Since(start)
}

func residentMB(r *run, pid string) float64 {
	out, err := exec.Command("ps", "-o", "rss=", "-p", pid).Output()
	r.must(err)
	kb, err := strconv.ParseFloat(strings.TrimSpace(string(out)), 64)
	r.must(err)
	return kb / 1024
}
