package main

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/creack/pty"

	"pimux/panes/vt"
)

const (
	outputSize   = 32 << 20
	outputRounds = 3
)

func output(r *run) {
	pi := alone(r, recordPi)
	var hosts []*host
	for _, m := range multiplexers {
		hosts = append(hosts, m.open(r, 1, 0))
	}
	product := 1.0
	for _, s := range streams() {
		product *= flood(r, hosts, s.name, "", s.sample())
	}
	product *= flood(r, hosts, "recorded Pi", "\x1b[?1049h\x1b[?7l", pi) // the modes that Pi sets as it starts
	mean := math.Pow(product, 1/float64(len(streams())+1))
	r.report(row{what: "CPU for output, geometric mean", unit: "×", ours: mean, theirs: 1, peer: "the better of each", atMost: 1.0 / 3})
}

// flood has each host show a sample, repeated up to outputSize, and returns pimux's share of the better peer's CPU time.
func flood(r *run, hosts []*host, name, modes string, sample []byte) float64 {
	data := append([]byte(modes), bytes.Repeat(sample, (outputSize+len(sample)/2)/len(sample))...)
	path := hosts[0].file("output")
	r.must(os.WriteFile(path, data, 0o600))
	want := vt.New(paneCols, paneRows)
	want.Write(bytes.ReplaceAll(append([]byte(modes), sample...), []byte("\n"), []byte("\r\n")))

	var raw []time.Duration
	var cpus, clocks [len(multiplexers)][]time.Duration
	for round := range outputRounds {
		raw = append(raw, drain(r, path, len(data)))
		var ourEnd time.Duration
		for i, h := range hosts {
			h.order(0, `printf '\033[0m\033[H\033[2J'`)
			h.show(0, "START")
			before := h.cpu()
			clock := h.until("THE-END", func() { h.order(0, `cat %q; printf '\033[0m\033[%dH\033[2KTHE-END'`, path, paneRows) })
			after := h.cpu()
			cpus[i], clocks[i] = append(cpus[i], after-before), append(clocks[i], clock)
			if i == 0 {
				ourEnd = after
			}
			h.expect(want.Screen().Rows[:paneRows-1])
		}
		cpus[0][round] += hosts[0].cpu() - ourEnd // it has compressed its scrollback during the peers' turns
	}
	var cpu, perCPU, perClock figures
	megabytes := float64(len(data)) / 1e6
	for i := range hosts {
		cpu[i] = ms(median(cpus[i]))
		perCPU[i], perClock[i] = megabytes/median(cpus[i]).Seconds(), megabytes/median(clocks[i]).Seconds()
	}
	r.logFigures(name+", per CPU-second", "MB", perCPU)
	r.logFigures(fmt.Sprintf("%s, per second (raw pty %.0f MB)", name, megabytes/median(raw).Seconds()), "MB", perClock)
	ratio := r.compare("CPU for 32 MiB, "+name, "ms", cpu, 0.5)
	r.report(row{what: "clock for 32 MiB, " + name, unit: "ms", ours: ms(median(clocks[0])), theirs: ms(median(raw)), peer: "raw pty", atMost: 1 / 0.7})
	return ratio
}

// expect fails unless the client shows the text of these rows, in their order.
func (h *host) expect(rows []vt.Row) {
	// A client may move the cursor over a space, and need not agree on how far.
	bare := func(text string) string { return strings.ReplaceAll(text, " ", "") }
	rest := bare(h.text())
	for _, row := range rows {
		var found bool
		if _, rest, found = strings.Cut(rest, bare(row.Text())); !found {
			h.r.Fatalf("%s does not show the row %q", h.name, row.Text())
		}
	}
}

// drain times a file's way through a pty whose reader throws it away.
func drain(r *run, path string, size int) time.Duration {
	start, cmd := time.Now(), exec.Command("cat", path)
	master, err := pty.Start(cmd)
	r.must(err)
	defer master.Close()
	n, _ := io.Copy(io.Discard, master) // on Linux the end is an error
	took := time.Since(start)
	r.must(cmd.Wait())
	if n < int64(size) {
		r.Fatalf("the raw pty gave %d of %d bytes", n, size)
	}
	return took
}
