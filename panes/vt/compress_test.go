package vt

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestCompressionChangesNothingThatIsShown(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	plain, compressed := New(120, 40), New(120, 40)
	var compressor Compressor
	for step, line := 0, 0; step < 24; step++ {
		var text []byte
		for range rng.IntN(2000) {
			line++
			text = fmt.Appendf(text, "\x1b[3%dm%d %s\r\n", line%8, line, strings.Repeat("語 word", rng.IntN(30)))
		}
		cols, rows := 80+rng.IntN(3)*20, 10+rng.IntN(490) // a taller screen takes rows back from the scrollback
		for _, term := range []*Terminal{plain, compressed} {
			term.Write(text)
		}
		for n := rng.IntN(30); n > 0 && compressor.Step(compressed) > 0; {
			n--
		}
		plain.Resize(cols, rows)
		compressed.Resize(cols, rows)
		if !slices.Equal(plain.Snapshot().Rows, compressed.Snapshot().Rows) {
			t.Fatalf("the rows differ after step %d", step)
		}
	}
	for compressed.Compressible() > 0 {
		compressor.Step(compressed)
	}
	held := 0
	for _, c := range compressed.history.chunks {
		held += cap(c.data)
	}
	if held > plain.history.bytes/2 {
		t.Errorf("%d bytes became %d", plain.history.bytes, held)
	}
}
