package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	"pimux/cmd/internal/rig"
)

// The size of every measured pane, and its scrollback.
const (
	paneCols, paneRows = 120, 40
	historyLines       = 10000
)

// paneScript runs in every pane, and does the orders that come through a named pipe. `ask` returns once the multiplexer
// has told the cursor's position, which it can do only when it has interpreted all the output before the question.
const paneScript = `stty -icanon -echo
ask() { printf '\033[6n'; dd bs=64 count=1 >/dev/null 2>&1; }
while read -r order <&3; do eval "$order"; done 3<"$1"
`

// A multiplexer is one side of the comparison.
type multiplexer struct {
	name string
	// attach starts the panes of h, attaches a client, and shows the first h.shown side by side with the keys in the first.
	attach func(h *host)
	// lines counts the rows that the first pane holds, on its screen and above it.
	lines func(h *host) int
}

// A host is a running multiplexer with a client attached.
type host struct {
	multiplexer
	*display
	r      *run
	p      *rig.Project
	shown  int
	orders []*os.File // one for each pane
	server int
}

// open starts the multiplexer in a project of its own, and checks the size of each pane.
func (m multiplexer) open(r *run, shown, hidden int) *host {
	h := &host{multiplexer: m, r: r, p: rig.New(r), shown: shown}
	h.p.Write(h.file("pane.sh"), paneScript)
	for i := range shown + hidden {
		path := h.file(fmt.Sprint("orders", i))
		r.must(syscall.Mkfifo(path, 0o600))
		pipe, err := os.OpenFile(path, os.O_RDWR, 0)
		r.must(err)
		r.Cleanup(func() { _ = pipe.Close() })
		h.orders = append(h.orders, pipe)
	}
	m.attach(h)
	var err error
	h.server, err = strconv.Atoi(h.answer(0, "echo $PPID"))
	r.must(err)
	r.Cleanup(func() {
		r.must(syscall.Kill(h.server, syscall.SIGTERM))
		h.p.WaitFor(m.name+" to stop", func() bool { return !rig.Alive(h.server) })
	})
	for i := range h.orders {
		size := fmt.Sprint(paneRows, paneCols)
		h.p.WaitFor(fmt.Sprintf("pane %d of %s to have the size %s", i, m.name, size), func() bool { return h.answer(i, "stty size") == size })
	}
	for i := range shown {
		h.show(i, fmt.Sprint("READY", i))
	}
	return h
}

func (h *host) file(name string) string { return filepath.Join(h.p.Root, name) }

// command is what a pane runs.
func (h *host) command(pane int) []string {
	return []string{"sh", h.file("pane.sh"), h.orders[pane].Name()}
}

// order has a pane's shell run a command, after those ordered before.
func (h *host) order(pane int, format string, args ...any) {
	_, err := fmt.Fprintf(h.orders[pane], format+"\n", args...)
	h.r.must(err)
}

// answer returns the line that a command in a pane prints.
func (h *host) answer(pane int, command string) (line string) {
	path := h.file("answer")
	h.p.Write(path, "")
	h.order(pane, "%s >%q", command, path)
	h.p.WaitFor(fmt.Sprintf("%q in pane %d of %s", command, pane, h.name), func() (whole bool) {
		line, whole = strings.CutSuffix(h.p.Read(path), "\n")
		return whole
	})
	return line
}

// show has a pane print a word, and waits until the client shows it.
func (h *host) show(pane int, word string) {
	h.until(word, func() { h.order(pane, "echo %s", word) })
}

// figures holds one measure of each multiplexer, in the order of multiplexers.
type figures [len(multiplexers)]float64

// compare logs all the figures, and reports pimux's against the better peer's.
func (r *run) compare(what, unit string, f figures, atMost float64) (ratio float64) {
	better := 1
	if f[2] < f[1] {
		better = 2
	}
	r.logFigures(what, unit, f)
	r.report(row{what: what, unit: unit, ours: f[0], theirs: f[better], peer: multiplexers[better].name, atMost: atMost})
	return f[0] / f[better]
}

func (r *run) logFigures(what, unit string, f figures) {
	var parts []string
	for i, m := range multiplexers {
		parts = append(parts, m.name+" "+row{unit: unit}.figure(f[i]))
	}
	r.Logf("%s: %s", what, strings.Join(parts, ", "))
}
