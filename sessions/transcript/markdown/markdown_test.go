package markdown

import (
	"strings"
	"testing"
)

func TestLimits(t *testing.T) {
	r := strings.Repeat
	for name, c := range map[string]struct {
		text     func(n int) string
		at, past int
	}{
		"size":     {func(n int) string { return r("a\n", n/2) }, maxSize, maxSize + 2},
		"a line":   {func(n int) string { return r("a", n) }, maxLine, maxLine + 1},
		"quotes":   {func(n int) string { return r(">", n) + " a" }, maxDepth - 2, maxDepth},
		"lists":    {func(n int) string { return r("- ", n) + "a" }, maxDepth/2 - 1, maxDepth / 2},
		"emphasis": {func(n int) string { return r("*a ", n) + r("a* ", n) }, maxDepth - 2, maxDepth},
		"a table":  {func(n int) string { return r("a|", 100) + "\n" + r("-|", 100) + "\n" + r("a\n", n-2) }, maxCells / 100, maxCells/100 + 1},
		"targets":  {func(n int) string { return r("[a]\n", n) + "\n[a]: " + r("b", 1024) }, maxSize >> 10, maxSize>>10 + 1},
	} {
		if Parse(c.text(c.at)) == nil || Parse(c.text(c.past)) != nil || Parse(c.text(100*c.past)) != nil {
			t.Errorf("%s: the limit is not between %d and %d", name, c.at, c.past)
		}
	}
}

func TestReadings(t *testing.T) {
	got := Readings("- [x] **a** &amp; `b\\*` \\* [c](http://d) <i>\n- [ ] ~~e~~\n\n|f|\n|-|\n|_g_|")
	for _, want := range []string{"[x] a & b\\* * c (http://d) <i>\n", "[ ] e\n", "f\n", "\ng\n"} {
		if !strings.Contains(got[0], want) {
			t.Errorf("%q lacks %q", got[0], want)
		}
	}
}
