package vt

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestModes(t *testing.T) {
	for input, want := range map[string]Modes{
		"^[?1h^=":                     {AppCursor: true, AppKeypad: true},
		"^[?1h^=^[?1l^>":              {},
		"^[?2004;1004h":               {BracketedPaste: true, Focus: true},
		"^[20h":                       {Newline: true},
		"^[?1000h":                    {Mouse: MouseClick},
		"^[?1000;1002;1006h":          {Mouse: MouseDrag, MouseSGR: true},
		"^[?1003h":                    {Mouse: MouseMotion},
		"^[?1003h^[?1000l":            {},
		"^[>4;2m":                     {ModifyOtherKeys: 2},
		"^[>4;2m^[>4m":                {},
		"^[>4;2m^[!p":                 {},
		"^[>4;2m^[>4n":                {},
		"^[>1u^[>7u":                  {KittyFlags: 7},
		"^[>1u^[>7u^[<u":              {KittyFlags: 1},
		"^[>1u^[<9u":                  {},
		"^[=5u^[=2;2u^[=1;3u":         {KittyFlags: 6},
		"^[>1u^[?1049h":               {AltScreen: true},
		"^[>1u^[?1049h^[>7u^[?1049l":  {KittyFlags: 1},
		"^[>1u^[?1049;2004;1003;1h^c": {},
	} {
		if got := fed(10, 4, input).Modes(); got != want {
			t.Errorf("%q: got %+v, want %+v", input, got, want)
		}
	}
}

func TestCursorLook(t *testing.T) {
	if got := fed(10, 4, "^[?25l^[5 q").Screen().Cursor; got != (Cursor{Shape: 5}) {
		t.Errorf("got %+v", got)
	}
	if got := fed(10, 4, "^[?25l^[5 q^[!p").Screen().Cursor; got != (Cursor{Visible: true}) {
		t.Errorf("after DECSTR got %+v", got)
	}
}

func TestTitle(t *testing.T) {
	for input, want := range map[string]string{
		"^]0;π - 本✳\a":                           "π - 本✳",
		"^]02;a\a":                               "a",
		"^]2;a;b^\\":                             "a;b",
		"^]2;a\n\u009b\xffb\a":                   "ab",
		"^]2;a\a^[22t^]2;b\a^[23t":               "a",
		"^]2;a\a^[22t^]2;b\a^[23;1t":             "b",
		"^]2;a\a^]2;b\x18":                       "a",
		"^]2;" + strings.Repeat("x", 2e3) + "\a": strings.Repeat("x", maxTitle),
	} {
		if got := fed(10, 4, input).Screen().Title; got != want {
			t.Errorf("%q: got %q", input, got)
		}
	}
}

var light = Colors{Fg: RGB(1, 2, 3), Bg: RGB(255, 255, 238), Palette: [16]Color{1: RGB(170, 0, 0)}}

func reply(term *Terminal) string {
	return strings.ReplaceAll(string(term.TakeOutput().Reply), "\x1b", "^")
}

func TestQueries(t *testing.T) {
	for input, want := range map[string]string{
		"^[c":                        "^[?62;22;52c",
		"^[>c":                       "^[>1;10;0c",
		"^[>q":                       "^P>|pimux^\\",
		"^[1c^[>1;10;0c^[?7u":        "",
		"^[5n":                       "^[0n",
		"^[2;3H^[6n^[?6n":            "^[2;3R^[?2;3R",
		"^[2;3r^[?6h^[6n":            "^[1;1R",
		"^[18t":                      "^[8;4;10t",
		"^]2;x\a^[21t":               "",
		"^[>7u^[?u":                  "^[?7u",
		"^[>4;2m^[?4m":               "^[>4;2m",
		"^[?2026$p^[?7$p^[4$p^[?9$p": "^[?2026;2$y^[?7;1$y^[4;2$y^[?9;0$y",
		"^[?1002h^[?1002$p^[?47$p":   "^[?1002;1$y^[?47;2$y",
		"^[?1048$p":                  "^[?1048;1$y",
		"^[?996n":                    "^[?997;2n",
		"^]10;?\a":                   "^]10;rgb:0101/0202/0303\a",
		"^]11;?^\\":                  "^]11;rgb:ffff/ffff/eeee^\\",
		"^]4;1;?;2;?;196;?;255;?\a":  "^]4;1;rgb:aaaa/0000/0000\a^]4;196;rgb:ffff/0000/0000\a^]4;255;rgb:eeee/eeee/eeee\a",
		"^]52;c;?\a":                 "",
	} {
		term := New(10, 4)
		term.SetColors(light)
		feed(term, input)
		if got := reply(term); got != want {
			t.Errorf("%q: got %q, want %q", input, got, want)
		}
	}
}

func TestColorsThatArriveLate(t *testing.T) {
	listening, deaf := fed(10, 4, "^[?2031h^]11;?\a"), fed(10, 4, "^]11;?\a")
	if got := reply(listening); got != "" {
		t.Errorf("an unknown colour was reported as %q", got)
	}
	for range 2 {
		listening.SetColors(light)
		deaf.SetColors(light)
	}
	if a, b := reply(listening), reply(deaf); a != "^[?997;2n" || b != "" {
		t.Errorf("with mode 2031 %q, without it %q", a, b)
	}
	feed(deaf, "^[?2031h")
	if reply(deaf) != "^[?997;2n" {
		t.Error("a program that missed the colours was not told once it listened")
	}
}

func TestBellAndClipboardAreTakenOnce(t *testing.T) {
	term := fed(10, 4, "\a^]52;c;YQli\a^]52;;5pys^\\^]52;c;?\a^]52;c;!\a")
	if out := term.TakeOutput(); !out.Bell || !slices.Equal(out.Clipboard, []string{"a\tb", "本"}) {
		t.Errorf("got %+v", out)
	}
	feed(term, "^]0;title\a")
	if out := term.TakeOutput(); out.Bell || out.Clipboard != nil {
		t.Errorf("then got %+v", out)
	}
}

func TestFrames(t *testing.T) {
	term, seen := New(10, 4), ""
	term.OnFrame = func() { seen += picture(term.Screen()) + ";" }
	feed(term, "^[?2026l^[?2026ha^[?2026l^[?2026hb")
	if !term.InFrame() || seen != "a 1,0;" {
		t.Errorf("in a frame: %v; seen: %q", term.InFrame(), seen)
	}
}

func TestScrollbackKeepsTheNewestRows(t *testing.T) {
	term := New(10, 4)
	for i := range 3 * MaxHistory {
		feed(term, fmt.Sprint("\r\n", i))
	}
	s := term.Snapshot()
	if s.History != MaxHistory || len(s.Rows) != MaxHistory+4 {
		t.Fatalf("%d rows, %d of them history", len(s.Rows), s.History)
	}
	for i, r := range s.Rows {
		if want := fmt.Sprint(2*MaxHistory - 4 + i); r.Text() != want {
			t.Fatalf("row %d is %q, want %q", i, r, want)
		}
	}
}

func TestBuffersAreBounded(t *testing.T) {
	term := fed(10, 4, "^]52;c;"+strings.Repeat("A", maxOSC)+"\aa"+strings.Repeat("\u0301", 999)+strings.Repeat("^[>1u^[22t^[c", 9999))
	out := term.TakeOutput()
	if out.Clipboard != nil || len(out.Reply) > 2*maxReply || len(term.Screen().Rows[0].Text()) > maxCluster ||
		len(term.kitty) > maxStack || len(term.titles) > maxStack || term.osc != nil {
		t.Error("a buffer grew past its bound")
	}
	long := strings.Repeat("x", 2000)
	for i := range 2 * maxHistoryBytes / 2000 {
		feed(term, fmt.Sprintf("^]8;;%d%s\aabcde", i, long))
	}
	if term.history.bytes > maxHistoryBytes+chunkSize || len(term.extras.items) > 2*tableSlack {
		t.Errorf("%d bytes of history, %d links", term.history.bytes, len(term.extras.items))
	}
}

func TestLinksAndClustersSurviveCollection(t *testing.T) {
	term, text := New(10, 4), func(i int) string { return string(rune(0x4e00+i)) + "\u0301" }
	for i := range 5 * tableSlack {
		feed(term, fmt.Sprintf("^]8;;%d\a%s", i, text(i)))
	}
	i := 0
	for _, r := range term.Snapshot().Rows {
		for _, c := range r.Cells() {
			if want := (Cell{text(i), 2, Style{Link: fmt.Sprint(i)}}); c != want {
				t.Fatalf("got %+v, want %+v", c, want)
			}
			i++
		}
	}
	if i != 5*tableSlack {
		t.Errorf("%d cells", i)
	}
}

func TestResize(t *testing.T) {
	for _, c := range []struct {
		name, before string
		cols, rows   int
		after, want  string
	}{
		{"narrower", "abcde\r\nf", 3, 3, "", "abc~de|f 1,2"},
		{"wider", "abcdefgh\r\ni", 10, 3, "", "abcdefgh|i 1,1"},
		{"the cursor stays on its character", "abcdefgh^[2D", 4, 3, "X", "abcd~efXh 3,1"},
		{"a prompt's space stays", "$ ", 4, 3, "x", "$ x 3,0"},
		{"text that now fills the line", "abcd", 4, 3, "e", "abcd~e 1,1"},
		{"wide characters", "a日本語", 4, 3, "", "a日~本語 3,1"},
		{"shorter", "a\r\nb\r\nc", 6, 2, "", "a|b|c 1,1"},
		{"taller brings scrollback down", "a\r\nb\r\nc\r\nd", 6, 5, "", "a|b|c|d 1,3"},
		{"a cleared screen stays clear", "a\r\nb\r\nc\r\nd^[H^[2J$", 6, 5, "", "a|$ 1,0"},
		{"scrollback is wrapped anew", "abcdefgh\r\n\n\n^[H", 10, 3, "", "abcdefgh 0,0"},
		{"the cursor's row stays on the screen", "a\r\nb\r\nc^[H", 6, 2, "", "a|b 0,0"},
		{"the alternate screen is cut", "^[?1049habc日\r\nb\r\nc", 4, 2, "", "abc|b 1,1"},
		{"the main screen is wrapped behind it", "abcde^[?1049h", 3, 3, "^[?1049lf", "abc~def 2,1"},
	} {
		term := fed(6, 3, c.before)
		term.Resize(c.cols, c.rows)
		feed(term, c.after)
		if got := picture(term.Snapshot()); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}
