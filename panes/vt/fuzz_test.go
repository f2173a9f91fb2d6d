package vt

import (
	"flag"
	"os"
	"reflect"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	os.Exit(m.Run())
}

var fragments = strings.Split(strings.ReplaceAll("a|hello world |\r\n|\n|\b|\t|\a|\x18|日|本語|❤|\ufe0f|\u200d|👩|💻|🏽|🇯|🇵|\u0301|\xe6|\x97|\xf0\x9f|"+
	"^|[|]|;|:|?|2|38|m|H|^\\|^[1;31m|^[44m|^[m|^[4:3;58;5;1m|^[2;3H|^[9C|^[A|^[K|^[1K|^[J|^[2@|^[P|^[2X|^[L|^[M|^[S|^[T|^[3b|^[2;3r|^[r|"+
	"^[?6h|^[?7l|^[?7h|^[4h|^[4l|^[?1049h|^[?1049l|^[?47h|^[?2026h|^[?2026l|^[6n|^[>7u|^7|^8|^M|^(0|^(B|^#8|^c|^]0;本\a|^]8;;u\a|^]8;;\a|^]52;c;YQ==\a|^Pq", "^", "\x1b"), "|")

// checkSplitting gives input to one terminal whole and to another in pieces of step bytes.
func checkSplitting(t interface{ Fatalf(string, ...any) }, input []byte, step, cols, rows int) *Terminal {
	whole, split := New(cols, rows), New(cols, rows)
	whole.Write(input)
	for p := input; len(p) > 0; p = p[min(step, len(p)):] {
		split.Write(p[:min(step, len(p))])
		split.Screen() // a row that changes after this must be packed again
	}
	if a, b := whole.Snapshot(), split.Snapshot(); !reflect.DeepEqual(a, b) {
		t.Fatalf("whole: %#v\nsplit: %#v", a, b)
	}
	if a, b := whole.TakeOutput(), split.TakeOutput(); !reflect.DeepEqual(a, b) {
		t.Fatalf("whole: %+v\nsplit: %+v", a, b)
	}
	checkSound(t, whole)
	return whole
}

// checkSound checks what a client relies on: rows fit, and no control character reaches its terminal.
func checkSound(t interface{ Fatalf(string, ...any) }, term *Terminal) {
	s := term.Snapshot()
	if c := s.Cursor; c.X < 0 || c.X >= s.Cols || c.Y < 0 || c.Y >= len(s.Rows)-s.History {
		t.Fatalf("the cursor is at %+v", c)
	}
	for _, r := range s.Rows {
		for x, c := range r.Cells() {
			text := c.Text + c.Style.Link + s.Title
			if x+c.Width > s.Cols || c.Width != Width(c.Text) || !utf8.ValidString(text) || strings.ContainsFunc(text, unicode.IsControl) {
				t.Fatalf("column %d of %d holds %#v", x, s.Cols, c)
			}
		}
	}
}

func TestAnySplittingGivesTheSameScreen(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		input := strings.Join(rapid.SliceOfN(rapid.SampledFrom(fragments), 50, 400).Draw(t, "input"), "")
		checkSplitting(t, []byte(input), rapid.IntRange(1, 9).Draw(t, "step"), rapid.IntRange(2, 12).Draw(t, "cols"), 4)
	})
}

func TestResizingKeepsTheText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		words := rapid.SampledFrom([]string{"a", "some words", "日本", "❤️", "\r\n"})
		input := strings.Join(rapid.SliceOfN(words, 0, 80).Draw(t, "input"), "") + "$"
		term := fed(10, 4, input)
		for range 4 {
			term.Resize(rapid.IntRange(2, 30).Draw(t, "cols"), rapid.IntRange(1, 9).Draw(t, "rows"))
			feed(term, "x")
			input += "x"
			checkSound(t, term)
			if got, want := Text(term.Snapshot().Rows), strings.ReplaceAll(input, "\r", ""); got != want {
				t.Fatalf("got %q, want %q", got, want)
			}
		}
	})
}

func FuzzWrite(f *testing.F) {
	for i := 0; i+8 < len(fragments); i += 3 {
		f.Add([]byte(strings.Join(fragments[i:i+8], "")+strings.Join(fragments[i%20:i%20+5], "")), uint8(i), uint8(i*7))
	}
	f.Fuzz(func(t *testing.T, input []byte, a, b uint8) {
		term := checkSplitting(t, input, 1+int(a%3), 2+int(a%16), 1+int(a/32))
		term.Resize(2+int(b%16), 1+int(b/32))
		checkSound(t, term)
		term.Write(input)
		checkSound(t, term)
	})
}
