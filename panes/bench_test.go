package panes

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

const floodSize = 32 << 20

func floodFile(b *testing.B) string {
	line := strings.Repeat("some plain text ", 6) + "\n"
	file := filepath.Join(b.TempDir(), "flood")
	if err := os.WriteFile(file, []byte(strings.Repeat(line, floodSize/len(line))), 0o600); err != nil {
		b.Fatal(err)
	}
	return file
}

func cpuSeconds() float64 {
	var u syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &u)
	return time.Duration(u.Utime.Nano() + u.Stime.Nano()).Seconds()
}

// BenchmarkFlood measures a shown pane's output from the pty to the viewer.
func BenchmarkFlood(b *testing.B) {
	h, file := newHub(b), floodFile(b)
	attach(b, h, alone("a", Size{120, 40}))
	b.SetBytes(floodSize)
	before := cpuSeconds()
	for b.Loop() {
		_, exits := start(b, h, Spec{ID: "a", Argv: []string{"cat", file}})
		<-exits
	}
	b.ReportMetric(float64(b.N)*floodSize/1e6/(cpuSeconds()-before), "MB/CPU-s")
}

// BenchmarkEcho measures the time from a key to the viewer's copy of its echo.
func BenchmarkEcho(b *testing.B) {
	for _, floods := range []int{0, 15} {
		b.Run(fmt.Sprint(floods, "-floods"), func(b *testing.B) {
			h, file, changed := newHub(b), floodFile(b), make(chan struct{}, 1)
			for i := range floods {
				shell(b, h, fmt.Sprint(i), `while :; do cat "$F"; done`, "F="+file)
			}
			v := NewViewer(connect(b, h), func() { poke(changed) })
			v.SetView(alone("a", Size{120, 40}))
			shell(b, h, "a", "stty raw -echo; echo ready; exec cat")
			waitText(b, mirrored(v, "a"), "ready")
			var times []time.Duration
			for b.Loop() {
				time.Sleep(5 * time.Millisecond)
				before, sent := v.Screen("a"), time.Now()
				for v.Write("a", []byte("x")); v.Screen("a") == before; {
					<-changed
				}
				times = append(times, time.Since(sent))
			}
			slices.Sort(times)
			b.ReportMetric(times[len(times)/2].Seconds()*1e3, "p50-ms")
			b.ReportMetric(times[len(times)*95/100].Seconds()*1e3, "p95-ms")
		})
	}
}
