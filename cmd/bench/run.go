package main

import (
	"fmt"
	"os"
	"runtime"
	"slices"
	"sync/atomic"
)

// run is one benchmark in progress. It is a rig.T, so a benchmark sets its scene as a test does.
type run struct {
	rows     []row
	details  string // a table of the benchmark's own
	cleanups []func()
	failed   atomic.Bool
}

// report adds a row to the table.
func (r *run) report(row row) { r.rows = append(r.rows, row) }

// do calls f and then the cleanups that it added, so that one side's processes are gone before the next is measured.
// Fatalf ends the innermost do.
func (r *run) do(f func(*run)) {
	outer := r.cleanups
	r.cleanups = nil
	isolate(func() { f(r) })
	for len(r.cleanups) > 0 {
		last := len(r.cleanups) - 1
		cleanup := r.cleanups[last]
		r.cleanups = r.cleanups[:last]
		isolate(cleanup)
	}
	r.cleanups = outer
}

// alone returns what one side of a comparison measures, in a do of its own. A failure there ends the benchmark.
func alone[V any](r *run, measure func(*run) V) (v V) {
	r.do(func(r *run) { v = measure(r) })
	if r.Failed() {
		runtime.Goexit()
	}
	return v
}

func isolate(f func()) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		f()
	}()
	<-done
}

func (r *run) must(err error) {
	if err != nil {
		r.Fatalf("%v", err)
	}
}

func (r *run) Helper()          {}
func (r *run) Cleanup(f func()) { r.cleanups = append(r.cleanups, f) }
func (r *run) Failed() bool     { return r.failed.Load() }

func (r *run) Logf(format string, args ...any) { fmt.Fprintf(os.Stderr, "  "+format+"\n", args...) }

func (r *run) Errorf(format string, args ...any) {
	r.failed.Store(true)
	r.Logf("failed: "+format, args...)
}

func (r *run) Fatalf(format string, args ...any) {
	r.Errorf(format, args...)
	runtime.Goexit()
}

func median[V ~int | ~int64 | ~float64](samples []V) V {
	sorted := slices.Sorted(slices.Values(samples))
	return (sorted[len(sorted)/2] + sorted[(len(sorted)-1)/2]) / 2
}
