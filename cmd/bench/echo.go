package main

import (
	"math/rand/v2"
	"os"
	"slices"
	"time"
)

// Each key is a letter that has not been on the screen before, from the Latin Extended blocks.
const (
	firstKey = 'Ā'
	keyCount = 300
)

func echo(r *run) {
	for _, scene := range []struct {
		name          string
		shown, hidden int
		atMost        float64
	}{
		{"idle", 1, 0, 3},
		{"15 hidden floods", 1, 15, 0.2},
		{"a visible flood", 2, 0, 1},
	} {
		var p50, p95, flow figures
		for i, m := range multiplexers {
			r.do(func(r *run) {
				var times []time.Duration
				times, flow[i] = echoes(m.open(r, scene.shown, scene.hidden))
				p50[i], p95[i] = ms(median(times)), ms(times[len(times)*95/100])
			})
			if r.Failed() {
				return
			}
		}
		what := "key to echo, " + scene.name
		r.logFigures(what+", p50", "ms", p50)
		if scene.shown+scene.hidden > 1 {
			r.logFigures("read meanwhile", "MB/s", flow)
			r.compare(what+", p95", "ms", p95, scene.atMost)
			continue
		}
		r.logFigures(what+", p95", "ms", p95)
		r.report(row{what: what + ", p95", unit: "ms", ours: p95[0], theirs: p95[1], peer: "tmux", atMost: scene.atMost})
	}
}

// echoes types into the first pane while all the others flood. It returns the sorted times, and the MB read in a second.
func echoes(h *host) (times []time.Duration, flow float64) {
	path := h.file("flood")
	h.r.must(os.WriteFile(path, slices.Repeat(streams()[0].sample(), 4), 0o600))
	h.order(0, "exec cat")
	for i := 1; i < len(h.orders); i++ {
		h.order(i, "while cat %q; do :; done", path)
	}
	time.Sleep(500 * time.Millisecond)
	random := rand.New(rand.NewPCG(1, 1))
	start, before := time.Now(), h.proc("io", "rchar")
	for i := range rune(keyCount) {
		time.Sleep(time.Duration(5000+random.IntN(17000)) * time.Microsecond) // out of step with any frame rate
		key := string(firstKey + i)
		times = append(times, h.until(key, func() { h.press(key) }))
	}
	flow = (h.proc("io", "rchar") - before) / 1e6 / time.Since(start).Seconds()
	if len(h.orders) > 1 && flow < 1 {
		h.r.Fatalf("%s read only %.2f MB/s of the floods", h.name, flow)
	}
	slices.Sort(times)
	return times, flow
}
