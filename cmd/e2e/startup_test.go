package e2e

import (
	"fmt"
	"strings"
	"testing"

	"pimux/cmd/internal/rig"
)

// Every command pays for the initialisation of every package in the binary. What that allocates stands in for its time,
// which a busy machine would blur. A thousand allocations take about a quarter of a millisecond.
func TestPackageInitialisationStaysLight(t *testing.T) {
	t.Parallel()
	const (
		packageAllocs, totalAllocs = 3000, 12000
		packageBytes, totalBytes   = 512 << 10, 2 << 20
	)
	p := rig.New(t)
	cmd := p.Command(p.Bin(), "--help")
	cmd.Env = append([]string{"GODEBUG=inittrace=1"}, cmd.Env...)
	trace := p.Spawn(cmd)().OK().Stderr
	var allAllocs, allBytes int
	for line := range strings.Lines(trace) {
		var name string
		var at, took float64
		var bytes, allocs int
		if _, err := fmt.Sscanf(line, "init %s @%f ms, %f ms clock, %d bytes, %d allocs", &name, &at, &took, &bytes, &allocs); err != nil {
			t.Fatalf("%q: %v", line, err)
		}
		if allocs > packageAllocs || bytes > packageBytes {
			t.Errorf("%s makes %d allocations of %d bytes in all before main: do that on first use, or do not import it", name, allocs, bytes)
		}
		allAllocs, allBytes = allAllocs+allocs, allBytes+bytes
	}
	if allAllocs == 0 || allAllocs > totalAllocs || allBytes > totalBytes {
		t.Errorf("start-up makes %d allocations of %d bytes in all, and may make %d of %d:\n%s", allAllocs, allBytes, totalAllocs, totalBytes, trace)
	}
}
