package vt

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
)

// fed returns a terminal that has been given input, in which ^ stands for ESC and ↑ for a caret.
func fed(cols, rows int, input string) *Terminal {
	term := New(cols, rows)
	feed(term, input)
	return term
}

func feed(term *Terminal, input string) {
	term.Write([]byte(strings.NewReplacer("^", "\x1b", "↑", "^").Replace(input)))
}

// picture shows rows apart by | or, where they wrap, by ~, and then the cursor.
func picture(s Screen) string {
	var b strings.Builder
	for _, r := range s.Rows {
		b.WriteString(r.Text())
		if r.Wrapped() {
			b.WriteByte('~')
		} else {
			b.WriteByte('|')
		}
	}
	return fmt.Sprintf("%s %d,%d", strings.TrimRight(b.String(), "|"), s.Cursor.X, s.Cursor.Y)
}

func TestSequences(t *testing.T) {
	const abcd = "a\r\nb\r\nc\r\nd"
	for _, c := range []struct{ name, input, want string }{
		{"text", "hi", "hi 2,0"},
		{"CR", "abc\rx", "xbc 1,0"},
		{"LF VT FF", "a\nb\vc\fd", "a| b|  c|   d 4,3"},
		{"LNM", "^[20ha\nb", "a|b 1,1"},
		{"BS", "ab\b\b\bx", "xb 1,0"},
		{"HT", "a\tb\tc", "a       bc 9,0"},
		{"HTS and TBC 3", "^[3g^[4G^H\r\tx", "   x 4,0"},
		{"TBC", "\t^[g\r\tx", "         x 9,0"},
		{"CHT", "^[2Ix", "         x 9,0"},
		{"CBT", "^[10G^[Zx^[3Zy", "y       x 1,0"},
		{"wrap", "0123456789ab", "0123456789~ab 2,1"},
		{"a full line waits to wrap", "0123456789\r\na", "0123456789|a 1,1"},
		{"SGR keeps a pending wrap", "0123456789^[ma", "0123456789~a 1,1"},
		{"DECAWM off", "^[?7l0123456789abc", "012345678c 9,0"},
		{"scrolling", abcd + "\r\ne", "a|b|c|d|e 1,3"},
		{"CUP HVP", "^[2;3Hx^[;2fy^[99;99Hz", " y|  x||         z 9,3"},
		{"CUU CUD CUF CUB", "^[2B^[4Ca^[Ab^[3Dc^[9A^[99Dd", "d|   c b|    a 1,0"},
		{"CNL CPL", "ab^[2Ec^[Fd", "ab|d|c 1,1"},
		{"CHA HPA VPA HPR VPR", "^[3Ga^[5`b^[2dc^[a^[ed", "  a b|     c|       d 8,2"},
		{"IND NEL", "a^Db^Ec", "a| b|c 1,2"},
		{"RI", "a^Mb", " b|a 2,0"},
		{"DECSC DECRC", "a^7^[3;3Hb^8c", "ac||  b 2,0"},
		{"SCOSC SCORC", "a^[s^[3;3Hb^[uc", "ac||  b 2,0"},
		{"DECSLRM is not SCOSC", "a^[s^[3;3H^[;5s^[ub", "ab 2,0"},
		{"an echoed key is not SCORC", "a^[sb^[99;5uc", "abc 3,0"},
		{"subparameters outside SGR", "^[2:3Ha", "a 1,0"},
		{"mode 1048", "a^[?1048h^[3;3H^[?1048lc", "ac 2,0"},
		{"EL 0", "abcd^[2G^[K", "a 1,0"},
		{"EL 1", "abcd^[2G^[1K", "  cd 1,0"},
		{"EL 2", "abcd^[2K", " 4,0"},
		{"EL after a full line", "0123456789^[K", "0123456789 9,0"},
		{"EL ends a wrap", "0123456789a^[A^[K", "0|a 1,0"},
		{"ED 0", abcd + "^[2H^[J", "a 0,1"},
		{"ED 1", abcd + "^[2H^[1J", "||c|d 0,1"},
		{"ED 2", abcd + "^[2J", " 1,3"},
		{"ED 3", abcd + "\r\ne^[3J", "b|c|d|e 1,3"},
		{"DECSED DECSEL", abcd + "^[?2K^[H^[?1J", "|b|c 0,0"},
		{"ECH", "abcd^[2G^[2X", "a  d 1,0"},
		{"ICH", "0123456789^[2G^[2@", "0  1234567 1,0"},
		{"DCH", "abcd^[2G^[2P", "ad 1,0"},
		{"IRM", "abc\r^[4hxy^[4lz", "xyzbc 3,0"},
		{"IL", abcd + "^[2;2H^[2L", "a|||b 0,1"},
		{"DL", abcd + "^[2H^[2M", "a|d 0,1"},
		{"SU", abcd + "^[2Sx", "a|b|c|d|| x 2,3"},
		{"SD", abcd + "^[T", "|a|b|c 1,3"},
		{"XTHIMOUSE is not SD", "a^[0T^[1;1;1;1;4T", "a 1,0"},
		{"VPR crosses a margin", "^[1;2r^[2ea", "||a 1,2"},
		{"ECH after a full line", "0123456789^[X", "012345678 9,0"},
		{"RI, EL 2 and ED 2 end a pending wrap", "0123456789^Ma^[2Kb^[2Jc", "         c 9,0"},
		{"mode 47 keeps the alternate screen", "^[?47ha^[?47l^[?47hb", "ab 2,0"},
		{"mode 1047 clears it on leaving", "^[?1047ha^[?1047hb^[?1047l^[?47hc", "  c 3,0"},
		{"mode 1049 clears it on entering", "^[?47ha^[?47l^[?1049hb", " b 2,0"},
		{"SD as ECMA-48 once printed it", abcd + "^[↑", "|a|b|c 1,3"},
		{"REP", "a^[3b", "aaaa 4,0"},
		{"DECSTBM scrolls only the region", abcd + "^[2;3r^[3H\nx", "a|c|x|d 1,2"},
		{"DECSTBM and RI", abcd + "^[2;3r^[2H^Mx", "a|x|b|d 1,1"},
		{"DECSTBM stops the cursor", "^[2;3r^[2H^[9Ba^[9Ab", "| b|a 2,1"},
		{"IL outside the region", abcd + "^[2;3r^[4H^[L", "a|b|c|d 0,3"},
		{"DECOM", "^[2;3r^[?6ha^[9Hb", "|a|b 1,2"},
		{"alternate screen", "a^[?1049hb", " b 2,0"},
		{"back from the alternate screen", "a^[?1049h" + abcd + "\n\n^[?1049lb", "ab 2,0"},
		{"mode 47", "a^[?47h\nb^[?47lc", "a|  c 3,1"},
		{"line drawing", "^(0lq_k^(Bq", "┌─ ┐q 5,0"},
		{"SO SI", "^)0q\x0eq\x0fq", "q─q 3,0"},
		{"DECALN", "^#8^[2H^[J", "EEEEEEEEEE 0,1"},
		{"RIS", "^[?1049h^[2;3rab^cx", "x 1,0"},
		{"DECSTR", "ab\r^[4h^[!px", "xb 1,0"},
		{"wide", "日本", "日本 4,0"},
		{"wide at the edge", "012345678日", "012345678~日 2,1"},
		{"wide at the edge without wrap", "^[?7l012345678日", "012345678 9,0"},
		{"over the left half", "日本\rx", "x 本 1,0"},
		{"over the right half", "日本^[2Gx", " x本 2,0"},
		{"DCH inside a wide cell", "日本^[2G^[P", " 本 1,0"},
		{"ICH pushes a wide cell off", "01234567日\r^[@", " 01234567 0,0"},
		{"combining", "e\u0301x", "e\u0301x 2,0"},
		{"combining in the last column", "012345678e\u0301", "012345678e\u0301 9,0"},
		{"a stray mark", "\u0301a", "a 1,0"},
		{"VS16", "❤️x", "❤️x 3,0"},
		{"VS16 at the edge", "012345678❤️", "012345678~❤️ 2,1"},
		{"ZWJ", "👩‍💻x", "👩‍💻x 3,0"},
		{"flags", "🇯🇵🇩🇪", "🇯🇵🇩🇪 4,0"},
		{"invalid UTF-8", "a\xff\xe6\x97b", "a\ufffd\ufffd\ufffdb 5,0"},
		{"C1 and DEL", "a\u009b\x7fb", "ab 2,0"},
		{"unknown CSI", "a^[?1;2;3$z^[1 !qb", "ab 2,0"},
		{"unknown ESC", "a^%G^ Fb", "ab 2,0"},
		{"unknown OSC", "a^]1337;本✳\ab^]7;x^\\c", "abc 3,0"},
		{"DCS APC PM SOS", "a^Pq\a#0^\\^_Gx^\\^↑x^\\^Xx^\\b", "ab 2,0"},
		{"CAN SUB", "^[3\x18a^]0;\x1ab", "ab 2,0"},
		{"a control inside CSI", "ab^[\r3Cx", "ab x 4,0"},
		{"too many parameters", "^[" + strings.Repeat("2;", 99) + "Hx", "x 1,0"},
		{"a huge parameter", "^[99999999999999999999Cx", "         x 9,0"},
	} {
		if got := picture(fed(10, 4, c.input).Snapshot()); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestUnsupportedSequencesChangeNothing(t *testing.T) {
	const before, after = "^]2;t\a^[22t^]2;u\a^[>4;2m^[>5u^[3 q^[31mab^7\r\ncd", "e^8f^[23t"
	want := fed(10, 4, before+after).Screen()
	for sequence := range strings.SplitSeq(`^[>1;2m,^[?1m,^[>4:1m,^[>2n,^[?15n,^[?62n,^[>1p,^[62;1"p,^[#p,^[1q,^[1"q,^[#q,^[ 5q,^[7 q,`+
		`^[?1;2r,^[1;2;3;4;7$r,^[>1s,^[?7s,^[8;2;2t,^[14t,^[20t,^[24t,^[>23t,^[2 t,^[18;2;3;4;7$t,^[2 u,^[=1;4u,^[1;1;2;2;1;3;3;1$v,`+
		`^[1$w,^[1;1;2;2'w,^[x,^[2*x,^[65;1;1;2;2$x,^[1#y,^[1;1;1;1;2;2*y,^[1;1'z,^[1;1;2;2$z,^[1'{,^[#{,^[1;1;2;2${,^[1;1;2;2#|,`+
		`^[80$|,^['|,^[2*|,^[#},^['},^[1$},^['~,^[2$~,^]1;x^\,^]3;a=b^\,^]4;1;red^\,^]5;0;?^\,^]11;red^\,^]17;?^\,^]22;x^\,^]50;?^\,`+
		`^]52;p;YQ==^\,^]60^\,^]104^\,^]110^\,^]lx^\,^];x^\,^P0;1|17/61^\,^P$qm^\,^P2$t9^\,^P+Q61^\,^P+p61^\,^P+q544e^\`, ",") {
		term := New(10, 4)
		term.SetColors(light)
		feed(term, before+sequence+after)
		if got, out := term.Screen(), term.TakeOutput(); !reflect.DeepEqual(got, want) || !reflect.DeepEqual(out, Output{}) {
			t.Errorf("%s: got %+v and %+v", sequence, got, out)
		}
	}
}

func TestStyles(t *testing.T) {
	for input, want := range map[string]Style{
		"^[1;2;3;5;7;8;9m":                   {Attrs: 0x7f},
		"^[1;2;3;5;7;8;9;22;23;25;27;28;29m": {},
		"^[1;4;31m^[m":                       {},
		"^[4m":                               {Underline: UnderlineSingle},
		"^[4:3;1m":                           {Underline: UnderlineCurly, Attrs: Bold},
		"^[21m":                              {Underline: UnderlineDouble},
		"^[4;24m^[4m^[4:0m":                  {},
		"^[31;102m":                          {Fg: Indexed(1), Bg: Indexed(10)},
		"^[91;42;39m":                        {Bg: Indexed(2)},
		"^[38;5;200;48:5:17m":                {Fg: Indexed(200), Bg: Indexed(17)},
		"^[38;2;1;2;3;1m":                    {Fg: RGB(1, 2, 3), Attrs: Bold},
		"^[38:2::1:2:3;48:2:4:5:6m":          {Fg: RGB(1, 2, 3), Bg: RGB(4, 5, 6)},
		"^[38;2::1:2:3;48;5:17m":             {Fg: RGB(1, 2, 3), Bg: Indexed(17)},
		"^[38;2;1:2:3;1m":                    {Fg: RGB(1, 2, 3), Attrs: Bold},
		"^[38;5;1;4:3m":                      {Fg: Indexed(1), Underline: UnderlineCurly},
		"^[38;7;1;48:5;3m":                   {Attrs: Bold | Italic},
		"^[58;2;1;2;3m":                      {UnderlineColor: RGB(1, 2, 3)},
		"^[58:5:1;59m":                       {},
		"^[31;38;5;300;48;2;0;256;0;1m":      {Fg: Indexed(1), Attrs: Bold},
		"^[38;2;1m":                          {},
		"^[>4;2m":                            {},
		"^]8;id=1;http://a/;b^\\^[m":         {Link: "http://a/;b"},
		"^]8;;http://a/\a^]8;;\a":            {},
		"^]8;;a\u009bb\a":                    {Link: "ab"},
		"^[31m^7^[m^8":                       {Fg: Indexed(1)},
	} {
		cells := 0
		for _, c := range fed(10, 1, input+"x").Screen().Rows[0].Cells() {
			cells++
			if c != (Cell{"x", 1, want}) {
				t.Errorf("%q: got %+v, want %+v", input, c, want)
			}
		}
		if cells != 1 {
			t.Errorf("%q: %d cells", input, cells)
		}
	}
}

func TestErasingKeepsOnlyTheBackground(t *testing.T) {
	want := fed(4, 1, "^[44m    ").Screen().Rows[0]
	for _, erase := range []string{"^[K", "^[2J", "^[4X", "^[4@", "^[4P", "^[L", "^[M", "\n"} {
		if got := fed(4, 1, "abcd\r^[1;31;44m"+erase).Screen().Rows[0]; got != want {
			t.Errorf("%q: got %q, want %q", erase, got, want)
		}
	}
}
