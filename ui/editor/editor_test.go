package editor

import (
	"flag"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"pimux/panes/input"
	"pimux/ui/base"
	"pimux/ui/term"
	"pimux/ui/uitest"
)

const up, down, left = "\x1b[A", "\x1b[B", "\x1b[D"

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	os.Exit(m.Run())
}

func paste(text string) string { return "\x1b[200~" + text + "\x1b[201~" }

// A field is an editor with the focus.
type field struct{ *Editor }

func (field) Mode() string      { return "edit" }
func (field) Place() base.Place { return base.Screen }

func open(t testing.TB) *Editor {
	e := New(uitest.New(t, 0, 0).Env, "")
	e.env.Stack.Open(&field{e})
	return e
}

func send(e *Editor, raw string) {
	for _, ev := range input.Decode(raw) {
		e.env.Send(ev)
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
		e := open(t)
		e.History = []string{"first", "second"}
		e.Complete = func(word string) []string {
			return slices.DeleteFunc([]string{"@tester", "@tester-2", "@reviewer"}, func(s string) bool { return !strings.HasPrefix(s, word) })
		}
		send(e, raw)
		if got := e.text[:e.at] + "|" + e.text[e.at:]; got != want {
			t.Errorf("%q gives %q, want %q", raw, got, want)
		}
	}
}

func TestLongPasteIsIntactAndShowsItsEnd(t *testing.T) {
	text := strings.Repeat("日本語\tand [red] words\n", 5000) + "the last words \x02"
	e := open(t)
	send(e, paste(text))
	s := term.NewSim(12, e.Height(12, 2))
	s.Draw(e)
	if x, y, _ := s.Cursor(); s.Text() != "the last\nwords \ufffd" || x != 7 || y != 1 {
		t.Errorf("the cursor is at %d,%d in %q", x, y, s.Text())
	}
	if e.Submit() != text || e.Text() != "" || len(e.History) != 1 {
		t.Error("Submit did not move the text to the history")
	}
}

func TestTextPastTheLimitIsRefusedWhole(t *testing.T) {
	e := open(t)
	send(e, "kept"+paste(strings.Repeat("x", maxText)))
	for _, want := range []string{"Not added: the limit is 1 MiB of text", "kept!"} {
		if got := term.NewSim(40, 1).Draw(e); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
		send(e, "!")
	}
}

func TestEditedTextWrapsAsFreshTextDoes(test *testing.T) {
	steps := []string{"a", "word ", "longer-than-a-row", " ", "日本", "\u0301", "❤", "\ufe0f", paste("\n"), paste("\t"), left, up, "\x7f", "\x17"}
	rapid.Check(test, func(t *rapid.T) {
		e := open(test)
		width := rapid.IntRange(1, 12).Draw(t, "width")
		for _, step := range rapid.SliceOfN(rapid.SampledFrom(steps), 40, 120).Draw(t, "steps") {
			send(e, step)
			fresh := Editor{buffer: e.buffer}
			if got, want := e.rows(width), fresh.rows(width); !slices.Equal(got, want) {
				t.Fatalf("%q breaks at %v, want %v", e.text, got, want)
			}
		}
	})
}
