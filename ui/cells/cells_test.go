package cells

import (
	"flag"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gdamore/tcell/v2"
	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	os.Exit(m.Run())
}

func TestText(t *testing.T) {
	for _, c := range [][2]string{
		{Clean("a\x1b[1;31mb\x1b[0m\tc\r\nd"), "ab c d"},
		{Clean("\x1b]8;;http://x\x1b\\link\x1b]8;;\a\x1b(B"), "link"},
		{Clean("\x1b]0;never ends"), "0;never ends"},
		{Clean("[red]a\u202eb\u009b\xff"), "[red]ab\ufffd"},
		{Truncate("abcde", 5), "abcde"},
		{Truncate("abcdef", 5), "abcd…"},
		{Truncate("日本語", 4), "日…"},
		{Truncate("ab❤️👨‍👩‍👧", 5), "ab❤️…"},
		{Truncate("abc", 0), ""},
		{Spread(Line{{Text: "implementer"}}, Line{{Text: "0:19"}}, 12).String(), "implem… 0:19"},
		{Spread(Line{{Text: "a"}}, Line{{Text: "b"}}, 4).String(), "a  b"},
		{Cost(0) + Cost(0.001) + Cost(12.5), "$0.00<$0.01$12.50"},
		{Tokens(999) + Tokens(1234) + Tokens(9999) + Tokens(999_999), "9991.2k10k1.0M"},
		{Elapsed(41*time.Second) + " " + Elapsed(3723*time.Second) + " " + Elapsed(-time.Hour), "0:41 1:02:03 0:00"},
		{Age(time.Second) + Age(5*time.Minute) + Age(3*time.Hour) + Age(50*time.Hour), "now5m3h2d"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}

func TestEveryStatusHasItsOwnNarrowGlyph(t *testing.T) {
	seen := map[string]bool{}
	for status := range strings.FieldsSeq("idle waiting running needs_input completed needs_attention failed skipped cancelled interrupted") {
		g := Glyph(status)
		if seen[g] || Width(g) != 1 {
			t.Errorf("%s has the glyph %q", status, g)
		}
		seen[g] = true
	}
}

func TestWrap(t *testing.T) {
	for text, want := range map[string][]string{
		"":                {""},
		"one two three":   {"one two", "three"},
		"one two\nthree":  {"one two", "three"},
		"one two \nthree": {"one two", "three"},
		"a\n\n  b":        {"a", "", "  b"},
		"a abcdefghij":    {"a", "abcdefg", "hij"},
		"  abcdefghij":    {"  abcde", "fghij"},
		"a\tb":            {"a   b"},
		"日本語日本語":          {"日本語", "日本語"},
	} {
		var got []string
		for _, l := range (Line{{Text: text}}).Wrap(7) {
			got = append(got, l.String())
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q wraps to %q, want %q", text, got, want)
		}
	}
}

func TestLayoutFitsAndWrapLosesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		word := rapid.SampledFrom([]string{"a", "word", " ", "\n", "\t", "日", "❤️", "🇩🇪", "e\u0301", "\x1b[1m"})
		var line Line
		for i, w := range rapid.SliceOf(word).Draw(t, "words") {
			line = append(line, S(w, tcell.StyleDefault.Bold(i%2 == 0)))
		}
		width := rapid.IntRange(2, 20).Draw(t, "width")
		ink := func(l Line) string { return strings.Join(strings.Fields(Clean(l.String())), "") }
		kept := ""
		for _, l := range line.Wrap(width) {
			kept += ink(l)
			if l.Width() > width {
				t.Fatalf("%q is too wide", l)
			}
		}
		if kept != ink(line) {
			t.Fatalf("wrapping kept %q of %q", kept, ink(line))
		}
		if got := Spread(line, line[:len(line)/2], width); got.Width() != width {
			t.Fatalf("%q does not fill the width", got)
		}
	})
}
