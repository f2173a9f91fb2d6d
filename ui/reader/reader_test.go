package reader

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/gdamore/tcell/v2"

	"pimux/keymap"
	"pimux/panes/input"
	"pimux/themes"
	"pimux/ui/cells"
	"pimux/ui/term"
)

const everyKind = "../../sessions/transcript/testdata/every-kind.jsonl"

// A desk is a Reader on a simulated screen. The test's goroutine is its UI goroutine.
type desk struct {
	*Reader
	t      *testing.T
	sim    *term.Sim
	posted chan func()
	copied string
}

func newDesk(t *testing.T, w, h int, options Options) *desk {
	d := &desk{t: t, sim: term.NewSim(w, h), posted: make(chan func(), 1000)}
	d.Reader = New(&Host{
		Theme: themes.Default(), Keys: keymap.Default(), Go: func(f func()) { go f() },
		Post: func(f func()) { d.posted <- f }, Copy: func(text string) { d.copied = text },
	}, options)
	t.Cleanup(d.Close)
	for !d.whole {
		d.next("the transcript")
	}
	return d
}

func (d *desk) next(what string) {
	d.t.Helper()
	select {
	case f := <-d.posted:
		f()
	case <-time.After(time.Minute):
		d.t.Fatalf("waited for %q:\n%s", what, d.screen())
	}
}

func (d *desk) screen() string {
	d.sim.Clear()
	w, h := d.sim.Size()
	d.Draw(d.sim, cells.Rect{W: w, H: h})
	return d.sim.Text()
}

func (d *desk) press(keys string) {
	for _, ev := range input.Decode(keys) {
		d.screen()
		d.Handle(ev)
	}
}

func (d *desk) shows(texts ...string) {
	d.t.Helper()
	for _, text := range texts {
		for !strings.Contains(d.screen(), text) {
			d.next(text)
		}
	}
}

func (d *desk) lacks(texts ...string) {
	d.t.Helper()
	for _, text := range texts {
		if screen := d.screen(); strings.Contains(screen, text) {
			d.t.Fatalf("%q is on the screen:\n%s", text, screen)
		}
	}
}

func (d *desk) styleOf(text string) tcell.Style {
	d.t.Helper()
	for y, row := range strings.Split(d.screen(), "\n") {
		if before, _, ok := strings.Cut(row, text); ok {
			_, style, _ := d.sim.Get(cells.Width(before), y)
			return style
		}
	}
	d.t.Fatalf("%q is not on the screen:\n%s", text, d.screen())
	return tcell.StyleDefault
}

// say appends messages to a transcript, as pairs of a role and a text, and returns its size before.
func say(t *testing.T, path string, pairs ...string) int64 {
	t.Helper()
	file, err := os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	size, _ := file.Seek(0, 2)
	for i := 0; i < len(pairs); i += 2 {
		message := map[string]any{"role": pairs[i], "content": pairs[i+1]}
		if err := json.NewEncoder(file).Encode(map[string]any{"type": "message", "message": message}); err != nil {
			t.Fatal(err)
		}
	}
	return size
}

func rounds(t *testing.T, n int) string {
	var pairs []string
	for i := range n {
		pairs = append(pairs, "user", fmt.Sprintf("question %d.", i), "assistant", fmt.Sprintf("answer %d.\n\none\n\ntwo\n\nthree", i))
	}
	path := filepath.Join(t.TempDir(), "t.jsonl")
	say(t, path, pairs...)
	return path
}

func TestAConversationReadsLikePi(t *testing.T) {
	d := newDesk(t, 80, 100, Options{Path: everyKind})
	d.shows("❯ task", "➜ steer from you", "✓ handoff", "▸ bash  go test ./...", "✗ failed", "+2 -1", "2. unquote strips quotes",
		"• escapes are kept", "quoted │    12", "│ Empty keys", "the grammar (https://example.com/grammar)", "429 slow down")
	d.lacks("**", "```", "abandoned", "I should read it first", "package config", "careful programmer")
	th := d.host.Theme
	for text, want := range map[string]tcell.Style{
		"func unquote": th.Keyword, "// 1 pass": th.Comment, "Trim(": th.Function, "+5": th.DiffAdded, "-5": th.DiffRemoved, "Result": th.Heading,
	} {
		if d.styleOf(text) != want {
			t.Errorf("%q has the wrong style", text)
		}
	}
	d.press("go\x14.")
	d.shows("I should read it first", "package config", "careful programmer")
}

func TestABlockIsSelectedFoldedAndCopied(t *testing.T) {
	d := newDesk(t, 80, 24, Options{Path: everyKind})
	d.press("g\t\t\t ")
	d.shows("▾ thinking", "I should read it first")
	d.press("\t\t\ty")
	d.shows("copied 4 lines")
	if want := "go test ./...\n--- FAIL: TestQuoted (0.00s)\n    parser_test.go:12: want \"café\" in C:\\temp\nFAIL"; d.copied != want {
		t.Errorf("copied %q", d.copied)
	}
	for y, row := range strings.Split(d.screen(), "\n") {
		if strings.Contains(row, "▾ thinking") {
			d.Handle(input.Mouse{X: 5, Y: y, Button: input.ButtonLeft, Action: input.MousePress})
		}
	}
	d.lacks("I should read it first")
}

func TestOnlyWhatIsOnScreenIsLaidOut(t *testing.T) {
	d := newDesk(t, 60, 12, Options{Path: rounds(t, 5000)})
	d.shows("answer 4999.")
	d.press("[[[")
	d.shows("question 4997.")
	d.press("g]")
	d.shows("question 1.")
	d.lacks("answer 0.")
	if len(d.pages) > 20 {
		t.Errorf("%d items were laid out", len(d.pages))
	}
}

func TestFollowingStopsWhileScrolledUp(t *testing.T) {
	path := filepath.Join(t.TempDir(), "t.jsonl")
	d := newDesk(t, 60, 12, Options{Path: path})
	d.shows("Nothing has been said yet.")
	say(t, path, "user", "first", "assistant", strings.Repeat("line\n", 30)+"second")
	d.shows("second")
	d.press("g")
	say(t, path, "assistant", "third")
	for len(d.items) < 3 {
		d.next("the third message")
	}
	d.shows("first")
	d.press("G")
	say(t, path, "assistant", "fourth")
	d.shows("third", "fourth")
	if err := os.Rename(rounds(t, 1), path); err != nil {
		t.Fatal(err)
	}
	d.shows("answer 0.")
}

func TestFindGoesFromMatchToMatchAndAround(t *testing.T) {
	d := newDesk(t, 60, 12, Options{Path: rounds(t, 300)})
	d.press("/ANSWER 17\r")
	d.shows("answer 17.", "search wrapped")
	d.press("n")
	d.shows("answer 170.")
	d.press("N")
	d.shows("answer 17.")
	if d.styleOf("answer 17") != d.look.matchStyle() {
		t.Error("the match is not marked")
	}
	d.press("/nowhere\r")
	d.shows("no match")
}

func TestAHitOpensInsideAFoldedHugeOutput(t *testing.T) {
	path := rounds(t, 10)
	offset := say(t, path, "toolResult", strings.Repeat("some output\n", 800_000)+"the needle\n"+strings.Repeat("more\n", 100))
	say(t, path, "assistant", strings.Repeat("later\n", 50))
	newDesk(t, 60, 12, Options{Path: path, Query: "needle", Offset: offset}).shows("the needle")
}

func TestAHitOnABranchThatWasLeftSaysSo(t *testing.T) {
	data, err := os.ReadFile(everyKind)
	if err != nil {
		t.Fatal(err)
	}
	offset := strings.Index(string(data), `{"type":"message","id":"e10"`)
	newDesk(t, 80, 12, Options{Path: everyKind, Query: "abandoned", Offset: int64(offset)}).shows("An abandoned idea.", "on a branch that was left")
}

func TestEveryLanguageHighlights(t *testing.T) {
	l := look{theme: themes.Default(), width: 80}
	for name := range lexers() {
		if lines := l.code(`x "text" 'unclosed`, name); lines[0].String() != `x "text" 'unclosed` || lines[0][1].Style != l.theme.String {
			t.Errorf("%s: %v", name, lines)
		}
	}
}

func FuzzDraw(f *testing.F) {
	for _, text := range []string{
		"a\x1b]52;c;aGk=\a b\x1b[2J \u009b31m &#27;[31m [red]c[-] [d](\x1b]8;;x)", "| a | b |\n|-|-|\n| 日本語 |\n||||",
		strings.Repeat("> - ", 200), "- \n-\n\n  ```go\n\n<div>\n\n1. [x] a",
	} {
		for _, size := range []uint8{0, 3, 5, 9, 70} {
			f.Add(text, size)
		}
	}
	f.Fuzz(func(t *testing.T, text string, size uint8) {
		path := filepath.Join(t.TempDir(), "t.jsonl")
		say(t, path, "user", text, "assistant", text, "toolResult", text)
		d := newDesk(t, int(size), int(size)/2+1, Options{Path: path, Query: "a"})
		d.press("kk\t y[]og\x1b[6~nN/a\rG")
		if screen := d.screen(); strings.ContainsFunc(screen, func(r rune) bool { return r != '\n' && unicode.IsControl(r) }) {
			t.Fatalf("%q", screen)
		}
	})
}
