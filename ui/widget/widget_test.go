package widget

import (
	"flag"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"pimux/keymap"
	"pimux/panes/input"
	"pimux/themes"
	"pimux/ui/cells"
	"pimux/ui/term"
)

var (
	keys  = keymap.Default()
	theme = themes.Default()
)

const up, down, left = "\x1b[A", "\x1b[B", "\x1b[D"

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	os.Exit(m.Run())
}

func paste(text string) string { return "\x1b[200~" + text + "\x1b[201~" }

func send(e *Editor, raw string) {
	for _, ev := range input.Decode(raw) {
		e.Handle(ev, keys)
	}
}

func TestEditing(t *testing.T) {
	for raw, want := range map[string]string{
		"ab" + left + "X":               "aX|b",
		"a👨‍👩‍👧e\u0301\x7f\x7f":         "a|",
		"a\x1b[13;2ub\x01\x7f":          "a|b",
		"one two three\x17\x17\x01\x19": "two three|one ",
		"one two\x1bb\x0b":              "one |",
		"one two\x01\x1bd":              "| two",
		"one\x15two\x1a\x1a":            "one|",
		"long line\nab" + up:            "lo|ng line\nab",
		"a\nlong" + up:                  "a|\nlong",
		"draft" + up + up + up:          "first|",
		"draft" + up + down + down:      "draft|",
		"hi @r\t":                       "hi @reviewer |",
		"@t\t\t":                        "@tester-2|",
		"@t\t\t\t":                      "@tester|",
		"x\t\r\x1b[120;1:3u":            "x|",
		paste("a\r\nb\r\t\x02[red]"):    "a\nb\n\t\x02[red]|",
	} {
		e := Editor{History: []string{"first", "second"}, Complete: func(word string) []string {
			return slices.DeleteFunc([]string{"@tester", "@tester-2", "@reviewer"}, func(s string) bool { return !strings.HasPrefix(s, word) })
		}}
		send(&e, raw)
		if got := e.text[:e.at] + "|" + e.text[e.at:]; got != want {
			t.Errorf("%q gives %q, want %q", raw, got, want)
		}
	}
}

func TestLongPasteIsIntactAndShowsItsEnd(t *testing.T) {
	text := strings.Repeat("日本語\tand [red] words\n", 5000) + "the last words \x02"
	var e Editor
	send(&e, paste(text))
	s := term.NewSim(12, 2)
	e.Draw(s, cells.Rect{W: 12, H: e.Height(12, 2)}, theme, true)
	if x, y, _ := s.Cursor(); s.Text() != "the last\nwords \ufffd" || x != 7 || y != 1 {
		t.Errorf("the cursor is at %d,%d in %q", x, y, s.Text())
	}
	if e.Submit() != text || e.Text() != "" || len(e.History) != 1 {
		t.Error("Submit did not move the text to the history")
	}
}

func TestTextPastTheLimitIsRefusedWhole(t *testing.T) {
	var e Editor
	send(&e, "kept"+paste(strings.Repeat("x", maxText)))
	for _, want := range []string{"Not added: the limit is 1 MiB of text", "kept!"} {
		s := term.NewSim(40, 1)
		if e.Draw(s, cells.Rect{W: 40, H: 1}, theme, true); s.Text() != want {
			t.Errorf("got %q, want %q", s.Text(), want)
		}
		send(&e, "!")
	}
}

func TestEditedTextWrapsAsFreshTextDoes(t *testing.T) {
	steps := []string{"a", "word ", "longer-than-a-row", " ", "日本", "\u0301", "❤", "\ufe0f", paste("\n"), paste("\t"), left, up, "\x7f", "\x17"}
	rapid.Check(t, func(t *rapid.T) {
		var e Editor
		width := rapid.IntRange(1, 12).Draw(t, "width")
		for _, step := range rapid.SliceOfN(rapid.SampledFrom(steps), 40, 120).Draw(t, "steps") {
			send(&e, step)
			fresh := Editor{buffer: e.buffer}
			if got, want := e.rows(width), fresh.rows(width); !slices.Equal(got, want) {
				t.Fatalf("%q breaks at %v, want %v", e.text, got, want)
			}
		}
	})
}

func TestWidgetsStayInsideTheirAreaAtAnySize(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		area := cells.Rect{X: 1, Y: 1, W: rapid.IntRange(0, 14).Draw(t, "w"), H: rapid.IntRange(0, 7).Draw(t, "h")}
		e := Editor{OneLine: rapid.Bool().Draw(t, "one line")}
		p := NewPicker("title", []Item{{Label: "日本 word", Detail: "detail", Key: "k"}, {}})
		raws := []string{"word ", "日", "❤️", "\n", paste("\t\x00"), up, down, left, "\x7f", "\x01", "\x17", "\x1a", "\x1b[6~"}
		for _, raw := range rapid.SliceOf(rapid.SampledFrom(raws)).Draw(t, "keys") {
			send(&e, raw)
			p.Handle(input.Decode(raw)[0], keys)
			s := term.NewSim(16, 9)
			p.Draw(s, area, theme)
			Confirm{Text: e.Text()}.Draw(s, area, theme, keys)
			e.Draw(s, area, theme, true)
			if x, y, shown := s.Cursor(); shown && !area.Contains(x, y) {
				t.Fatalf("the cursor is at %d,%d", x, y)
			}
			if cells.Fill(s, area, theme.Text); strings.TrimSpace(s.Text()) != "" {
				t.Fatalf("drawn outside:\n%s", s.Text())
			}
		}
	})
}

func TestPicker(t *testing.T) {
	p := NewPicker("Commands", []Item{
		{Label: "cancel", Detail: "Stop the team", Key: "x"},
		{Label: "steer", Detail: "Send [red]text"},
		{Label: "stop", Disabled: "no pane"},
	})
	do := func(raw string) (outcome Outcome) {
		for _, ev := range input.Decode(raw) {
			outcome = p.Handle(ev, keys)
		}
		return outcome
	}
	do("stop" + down)
	s := term.NewSim(34, 7)
	p.Draw(s, cells.Rect{W: 34, H: 7}, theme)
	want := `╭─ Commands ─────────────── 2/3 ─╮
│ › stop                         │
│────────────────────────────────│
│   stop    no pane              │
│ ▸ cancel  Stop the team      x │
│                                │
╰────────────────────────────────╯`
	if s.Text() != want {
		t.Errorf("got\n%s", s.Text())
	}
	for _, step := range []struct {
		raw, label string
		outcome    Outcome
	}{
		{"\r", "cancel", Accepted}, {"\x1b[<0;5;4M", "stop", Accepted}, {"\x15str", "steer", Open},
		{"zz\r", "", Accepted}, {"\x1b[<0;40;4M", "", Dismissed}, {"\x1b", "", Dismissed},
	} {
		outcome := do(step.raw)
		if item, _ := p.Selected(); outcome != step.outcome || item.Label != step.label {
			t.Errorf("%q gives outcome %d on %q", step.raw, outcome, item.Label)
		}
	}
}

func TestOnlyAFreshYesConfirms(t *testing.T) {
	for raw, want := range map[string]Outcome{"y": Accepted, "\r": Dismissed, "\x1b": Dismissed, "\x1b[121;1:2u": Open, paste("y"): Open} {
		if got := (Confirm{}).Handle(input.Decode(raw)[0], keys); got != want {
			t.Errorf("%q gives %d, want %d", raw, got, want)
		}
	}
}
