package term

import (
	"slices"
	"strings"
	"testing"

	"github.com/gdamore/tcell/v2"
	"pgregory.net/rapid"

	"pimux/panes/vt"
	"pimux/themes"
)

func TestTheTerminalShowsEachFrame(t *testing.T) {
	plain := tcell.StyleDefault
	looks := map[tcell.Style]vt.Style{
		plain: {},
		plain.Bold(true).Foreground(tcell.PaletteColor(9)):         {Attrs: vt.Bold, Fg: vt.Indexed(9)},
		plain.Reverse(true).Background(tcell.NewRGBColor(1, 2, 3)): {Attrs: vt.Reverse, Bg: vt.RGB(1, 2, 3)},
		plain.Underline(tcell.UnderlineStyleCurly, tcell.Color200): {Underline: vt.UnderlineCurly, UnderlineColor: vt.Indexed(200)},
		plain.Underline(true, tcell.NewRGBColor(4, 5, 6)):          {Underline: vt.UnderlineSingle, UnderlineColor: vt.RGB(4, 5, 6), Link: "x:link"},
	}
	var styles []tcell.Style
	for style := range looks {
		styles = append(styles, style)
	}
	texts := []string{"a", "word ", "日本", "❤️", "👨‍👩‍👧", "🇩🇪", "e\u0301", "☰", "│", "\x1b[1m\n"}
	rapid.Check(t, func(t *rapid.T) {
		const w, h = 9, 2
		s, p, outer := NewSim(w, h), painter{depth: themes.TrueColor}, vt.New(w, h)
		outer.Write([]byte(enterModes))
		for range rapid.IntRange(1, 30).Draw(t, "frames") {
			x, y := rapid.IntRange(-1, w).Draw(t, "x"), rapid.IntRange(0, h).Draw(t, "y")
			text, style := rapid.SampledFrom(texts).Draw(t, "text"), rapid.SampledFrom(styles).Draw(t, "style")
			if link := looks[style].Link; link != "" {
				s.PutLink(x, y, text, style, link+"\a")
			} else {
				s.PutStrStyled(x, y, text, style)
			}
			s.ShowCursor(x, y)
			outer.Write(p.paint(s.screen))
			shown := outer.Screen()
			if got, want := strings.TrimRight(vt.Text(shown.Rows), "\n"), strings.TrimRight(s.Text(), "\n"); got != want {
				t.Fatalf("the terminal shows %q, want %q", got, want)
			}
			for y, row := range shown.Rows {
				for x, c := range row.Cells() {
					if _, style, _ := s.Get(x, y); c.Style != looks[style] {
						t.Fatalf("%d,%d looks %+v, want %+v", x, y, c.Style, looks[style])
					}
				}
			}
			if _, _, visible := s.Cursor(); shown.Cursor.Visible != visible || visible && (shown.Cursor.X != x || shown.Cursor.Y != y) {
				t.Fatalf("the cursor is %+v", shown.Cursor)
			}
			if again := p.paint(s.screen); again != nil {
				t.Fatalf("an unchanged frame sends %q", again)
			}
		}
	})
}

func TestTheFastPathWritesTheSameCells(t *testing.T) {
	pieces := rapid.SliceOf(rapid.SampledFrom([]string{"a", " ", "1", "─", "日", "\u0301", "\ufe0f\u20e3", "\n"}))
	rapid.Check(t, func(t *rapid.T) {
		fast, slow := newScreen(8, 1), newScreen(8, 1)
		for range 4 {
			x, text := rapid.IntRange(-2, 8).Draw(t, "x"), strings.Join(pieces.Draw(t, "text"), "")
			fast.PutStr(x, 0, text)
			for cluster, w := range vt.Clusters(text) {
				if w > 0 {
					slow.Put(x, 0, cluster, tcell.StyleDefault)
					x += w
				}
			}
			if !slices.Equal(fast.cells, slow.cells) {
				t.Fatalf("got %q, want %q", (&Sim{fast}).Text(), (&Sim{slow}).Text())
			}
		}
	})
}

func TestWhatAChangeSends(t *testing.T) {
	orange := tcell.StyleDefault.Foreground(tcell.NewRGBColor(255, 135, 0))
	for _, c := range []struct {
		depth int
		text  string
		style tcell.Style
		want  string
	}{
		{themes.TrueColor, "x", orange, "\x1b[0;38;2;255;135;0mx"},
		{256, "x", orange, "\x1b[0;38;5;208mx"},
		{256, "x", orange.Foreground(tcell.NewRGBColor(40, 40, 42)), "\x1b[0;38;5;235mx"},
		{16, "x", orange, "\x1b[0;91mx"},
		{16, "❤️│", tcell.StyleDefault, "  \x1b[1;2H❤️\x1b[1;4H│"}, // the border is placed, whatever the heart's width
	} {
		s, p := newScreen(4, 2), painter{depth: c.depth}
		p.paint(s)
		s.PutStrStyled(1, 0, c.text, c.style)
		if got := string(p.paint(s)); got != beginFrame+"\x1b[1;2H"+c.want+endFrame {
			t.Errorf("depth %d: got %q, want %q", c.depth, got, c.want)
		}
	}
}

func BenchmarkFrame(b *testing.B) {
	for name, changing := range map[string]int{"one word": 1, "every word": 20 * 40} {
		b.Run(name, func(b *testing.B) {
			s, p := newScreen(120, 40), painter{depth: themes.TrueColor}
			for frame := 0; b.Loop(); frame++ {
				s.Clear()
				for i := range 20 * 40 {
					color := i
					if i < changing {
						color += frame
					}
					s.PutStrStyled(i%20*6, i/20, "words ", tcell.StyleDefault.Foreground(tcell.NewHexColor(int32(color))))
				}
				p.paint(s)
			}
		})
	}
}
