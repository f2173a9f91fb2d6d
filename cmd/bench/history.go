package main

import (
	"fmt"
	"strings"
	"syscall"
	"time"

	"pimux/cmd/internal/rig"
)

// race runs two commands in turns, after one run of each that warms the page cache, and returns their median times.
// Their output is discarded.
func race(r *run, p *rig.Project, rounds int, ours, theirs []string) (a, b float64) {
	var times [2][]time.Duration
	for range rounds + 1 {
		for side, words := range [][]string{ours, theirs} {
			cmd, start := p.Command(words[0], words[1:]...), time.Now()
			r.must(cmd.Run())
			times[side] = append(times[side], time.Since(start))
		}
	}
	return ms(median(times[0][1:])), ms(median(times[1][1:]))
}

func search(r *run) {
	const sessions, members = 32, 4
	p, c := rig.New(r), newCorpus(r)
	for i := range sessions * members {
		c.write(p.SessionFile(fmt.Sprintf("%08x", i/members), fmt.Sprintf("member%d.jsonl", i%members)), p.Dir, 1<<30/(sessions*members))
	}
	for _, query := range [][2]string{{"a rare word", "zebra crossing"}, {"common words", lastWords}} {
		rg := []string{"rg", "--no-ignore", "--ignore-case", "--fixed-strings", query[1], p.Path(".pi/teams/session")}
		ourHits := p.Run("search", "--json", query[1]).OK().Get("#").Int()
		theirHits := strings.Count(p.Spawn(p.Command(rg[0], rg[1:]...))().OK().Stdout, "\n")
		if ourHits != sessions*members || theirHits != sessions*members {
			r.Fatalf("%q: pimux has %d hits and ripgrep %d, of %d", query[1], ourHits, theirHits, sessions*members)
		}
		ours, theirs := race(r, p, 7, []string{p.Bin(), "search", query[1]}, rg)
		r.report(row{what: "search 1 GB, " + query[0], unit: "ms", ours: ours, theirs: theirs, peer: "ripgrep", atMost: 2})
	}
}

func listing(r *run) {
	const sessions = 1000
	members := []string{"architect", "tester", "implementer", "reviewer"}
	p := rig.New(r)
	p.Team("t", members...)
	id := p.Start("t", rig.Chain(members...)...)
	p.WaitSession(id, "completed")
	p.Run("server", "stop").OK()

	cat := []string{"cat", p.SessionFile(id, "state.json")}
	for i := 1; i < sessions; i++ {
		copyID := fmt.Sprintf("%0*x", len(id), i)
		for _, name := range []string{"state.json", "journal.ndjson"} {
			p.Write(p.SessionFile(copyID, name), strings.ReplaceAll(p.Read(p.SessionFile(id, name)), id, copyID))
		}
	}
	p.Run("trust", "--yes").OK()
	for i := 1; i < sessions; i++ {
		copyID := fmt.Sprintf("%0*x", len(id), i)
		// Opening one of these named pipes would block, so a listing that ends has opened none.
		for _, member := range members {
			r.must(syscall.Mkfifo(p.SessionFile(copyID, member+".jsonl"), 0o600))
		}
		cat = append(cat, p.SessionFile(copyID, "state.json"))
	}
	if n := p.Run("sessions", "--json").OK().Get(`#(status=="completed")#|#`).Int(); n != sessions {
		r.Fatalf("%d of %d sessions are listed as completed", n, sessions)
	}
	for _, as := range []string{"--json=false", "--json"} {
		ours, theirs := race(r, p, 21, []string{p.Bin(), "sessions", as}, cat)
		r.report(row{what: "list 1,000 sessions" + map[string]string{"--json": " as JSON"}[as], unit: "ms", ours: ours, theirs: theirs, peer: "cat", atMost: 3})
	}
}
