package panes

import (
	"fmt"
	"strings"
	"testing"

	"pimux/panes/vt"
)

func TestScrollbackIsCompressedAfterAFloodAndThenNoTimerRuns(t *testing.T) {
	h := newHub(t)
	shell(t, h, "a", `awk 'BEGIN { for (i = 1; i <= 9000; i++) printf "%0100d\n", i }'; echo done; exec cat`)
	h.mu.Lock()
	p := h.panes["a"]
	h.mu.Unlock()
	waitText(t, p.Text, "done")
	waitText(t, func() string {
		p.mu.Lock()
		defer p.mu.Unlock()
		return fmt.Sprint("compressed ", p.term.Compressible() < minCompress, ", timer ", h.compressing.Load())
	}, "compressed true, timer false")
	lines := strings.Split(vt.Text(p.snapshot().Rows), "\n")
	for i := range 9000 {
		if want := fmt.Sprintf("%0100d", i+1); lines[i] != want {
			t.Fatalf("line %d is %q", i+1, lines[i])
		}
	}
}
