package vt

import (
	"fmt"
	"math/rand/v2"
	"os"
	"testing"
)

// corpora returns a mebibyte each of the kinds of output that stress different paths.
func corpora(t testing.TB) map[string][]byte {
	rng := rand.New(rand.NewPCG(1, 2))
	pick := func(from ...string) string { return from[rng.IntN(len(from))] }
	word := func() string { return pick("func ", "return ", "err ", "context ", "the ", "x := ", "terminal ") }
	repeat := func(n int, f func(i int) string) (s string) {
		for i := range n {
			s += f(i)
		}
		return s
	}
	pi, err := os.ReadFile("testdata/pi-fullscreen.out")
	if err != nil {
		t.Fatal(err)
	}
	all := map[string][]byte{}
	for name, next := range map[string]func() string{
		"ascii": func() string { return repeat(18, func(int) string { return word() }) + "\r\n" },
		"color": func() string {
			return repeat(18, func(int) string {
				return fmt.Sprintf("\x1b[38;2;%d;%d;%dm%s", rng.IntN(256), rng.IntN(256), rng.IntN(256), word())
			}) + "\x1b[0m\r\n"
		},
		"wide": func() string {
			return repeat(18, func(int) string {
				return pick("日本語", "漢字 ", "한국어", "端末の", "🚀 ", "🎉", "❤️", "👩‍💻")
			}) + "\r\n"
		},
		"frames": func() string {
			return "\x1b[?2026h" + repeat(40, func(y int) string {
				return fmt.Sprintf("\x1b[%d;1H\x1b[2K\x1b[3%dm", y+1, y%8) + repeat(16, func(int) string { return word() })
			}) + "\x1b[?2026l"
		},
		"pi": func() string { return string(pi) },
	} {
		for len(all[name]) < 1<<20 {
			all[name] = append(all[name], next()...)
		}
	}
	return all
}

func BenchmarkWrite(b *testing.B) {
	for name, data := range corpora(b) {
		b.Run(name, func(b *testing.B) {
			term := New(120, 40)
			b.SetBytes(int64(len(data)))
			b.ReportAllocs()
			for b.Loop() {
				term.Write(data)
				term.TakeOutput()
			}
		})
	}
}

func TestSteadyOutputDoesNotAllocate(t *testing.T) {
	all := corpora(t)
	for _, name := range []string{"ascii", "color", "wide", "frames"} {
		term := New(120, 40)
		for range 8 {
			term.Write(all[name])
		}
		if n := testing.AllocsPerRun(2, func() { term.Write(all[name]) }); n > 0 {
			t.Errorf("%s: %v allocations a mebibyte", name, n)
		}
	}
}
