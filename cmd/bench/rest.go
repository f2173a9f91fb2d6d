package main

import (
	"os"
	"time"
)

const (
	fullPanes = 16
	idlePanes = 64
	idleTime  = 5 * time.Second
	// settleTime lets a multiplexer finish what follows from the last output.
	settleTime = 2 * time.Second
)

func memory(r *run) {
	for _, s := range streams() {
		// tmux drops a tenth of a full history at once, so it is at its fullest one line short of that.
		data := s.lines(historyLines + paneRows - 2)
		var pss figures
		for i, m := range multiplexers {
			pss[i] = alone(r, func(r *run) float64 { return filled(m.open(r, 1, fullPanes-1), data) })
		}
		r.compare("memory of 16 full panes, "+s.name, "MB", pss, 0.5)
	}
}

// filled writes data to every pane, and returns the memory that the multiplexer then takes.
func filled(h *host, data []byte) float64 {
	path := h.file("lines")
	h.r.must(os.WriteFile(path, data, 0o600))
	for i := range h.orders {
		h.order(i, `printf '\033[H\033[J'; cat %q; ask`, path)
	}
	for i := range h.orders {
		h.answer(i, "echo")
	}
	h.r.Logf("%s: %.0f MB as the output ends", h.name, h.pssMB())
	time.Sleep(settleTime)
	pss := h.pssMB()
	if lines := h.lines(h); lines < historyLines || lines > historyLines+2*paneRows {
		h.r.Fatalf("a pane of %s holds %d lines", h.name, lines)
	}
	return pss
}

func idle(r *run) {
	var hosts []*host
	for _, m := range multiplexers {
		hosts = append(hosts, m.open(r, 1, idlePanes-1))
	}
	time.Sleep(settleTime)
	var bytes, wakeUps figures
	for i, h := range hosts {
		bytes[i], wakeUps[i] = -float64(h.received()), -h.wakeUps()
	}
	time.Sleep(idleTime)
	for i, h := range hosts {
		bytes[i] += float64(h.received())
		wakeUps[i] += h.wakeUps()
	}
	r.logFigures("bytes to the terminal", "", bytes)
	r.logFigures("wake-ups", "", wakeUps)
	r.report(row{what: "64 idle panes for 5 s, bytes", ours: bytes[0], theirs: bytes[1], peer: "tmux", zero: true})
	r.report(row{what: "64 idle panes for 5 s, wake-ups", ours: wakeUps[0], theirs: wakeUps[1], peer: "tmux", zero: true})
}

func status(r *run) {
	ours, theirs := multiplexers[0].open(r, 1, idlePanes-1), multiplexers[1].open(r, 1, idlePanes-1)
	a, b := race(r, ours.p, 101, []string{ours.p.Bin(), "status"}, tmux(theirs, "ls"))
	r.report(row{what: "pimux status", unit: "ms", ours: a, theirs: b, peer: "tmux ls", atMost: 4})
}
