package main

import (
	"slices"
	"strings"
	"testing"
)

func TestTableSaysWhichTargetsWereMissed(t *testing.T) {
	lines := strings.Split(table([]row{
		{what: "quick", unit: "ms", ours: 70, theirs: 1400, peer: "other", atMost: 0.1},
		{what: "slow", unit: "ms", ours: 141, theirs: 1400, peer: "other", atMost: 0.1},
		{what: "sync", unit: "ms", ours: 0.25},
		{what: "still", theirs: 3, peer: "other", zero: true},
		{what: "restless", ours: 1, theirs: 4, peer: "other", zero: true},
	}), "\n")
	for i, want := range []string{
		"| quick | 70 ms | other: 1400 ms | 0.050 | ≤ 0.1 |",
		"| slow | 141 ms | other: 1400 ms | 0.101 | ≤ 0.1, **missed** |",
		"| sync | 0.25 ms | | | |",
		"| still | 0 | other: 3 | 0.000 | 0 |",
		"| restless | 1 | other: 4 | 0.250 | 0, **missed** |",
	} {
		if got := strings.Join(strings.Fields(lines[i+2]), " "); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAFailedSideIsCleanedUpAndEndsTheBenchmark(t *testing.T) {
	var steps []string
	r := &run{}
	r.do(func(r *run) {
		r.Cleanup(func() { steps = append(steps, "outer") })
		alone(r, func(r *run) int {
			r.Cleanup(func() { steps = append(steps, "inner") })
			r.Fatalf("on purpose")
			return 0
		})
		steps = append(steps, "went on")
	})
	if !r.Failed() || !slices.Equal(steps, []string{"inner", "outer"}) {
		t.Errorf("failed %v, steps %q", r.Failed(), steps)
	}
}
