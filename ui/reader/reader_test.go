package reader

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/gdamore/tcell/v2"

	"pimux/panes/input"
	"pimux/sessions/api"
	"pimux/sessions/command"
	"pimux/sessions/transcript"
	"pimux/themes"
	"pimux/ui/cells"
	"pimux/ui/fleet"
	"pimux/ui/uitest"
)

const everyKind = "../../sessions/transcript/testdata/every-kind.jsonl"

type desk struct {
	*uitest.Terminal
	*Reader
	t *testing.T
}

func openDesk(t *testing.T, w, h int, options Options) *desk {
	u := uitest.New(t, w, h)
	server := command.NewLocal(t.TempDir(), api.Person, command.Sessions{})
	options.Title = func() (_, _ cells.Line) { return nil, nil }
	r := New(u.Env, fleet.NewSource(t.Context(), u.Env, server), options)
	u.Env.Stack.Open(r)
	return &desk{u, r, t}
}

func newDesk(t *testing.T, w, h int, options Options) *desk {
	d := openDesk(t, w, h, options)
	d.Await("the transcript", func() bool { return d.whole })
	return d
}

func (d *desk) styleOf(text string) tcell.Style {
	d.t.Helper()
	for y, row := range strings.Split(d.Screen(), "\n") {
		if before, _, ok := strings.Cut(row, text); ok {
			_, style, _ := d.Sim.Get(cells.Width(before), y)
			return style
		}
	}
	d.t.Fatalf("%q is not on the screen:\n%s", text, d.Screen())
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
	d.Shows("❯ task", "➜ steer from you", "✓ handoff", "▸ bash  go test ./...", "✗ failed", "+2 -1", "2. unquote strips quotes",
		"• escapes are kept", "quoted │    12", "│ Empty keys", "the grammar (https://example.com/grammar)", "429 slow down")
	d.Lacks("**", "```", "abandoned", "I should read it first", "package config", "careful programmer")
	th := d.env.Theme
	for text, want := range map[string]tcell.Style{
		"func unquote": th.Keyword, "// 1 pass": th.Comment, "Trim(": th.Function, "+5": th.DiffAdded, "-5": th.DiffRemoved, "Result": th.Heading,
	} {
		if d.styleOf(text) != want {
			t.Errorf("%q has the wrong style", text)
		}
	}
	d.Press("go\x14.")
	d.Shows("I should read it first", "package config", "careful programmer")
}

func TestABlockIsSelectedFoldedAndCopied(t *testing.T) {
	d := newDesk(t, 80, 24, Options{Path: everyKind})
	d.Press("g\t\t\t ")
	d.Shows("▾ thinking", "I should read it first")
	d.Press("\t\t\ty")
	d.Shows("copied 4 lines")
	if want := "go test ./...\n--- FAIL: TestQuoted (0.00s)\n    parser_test.go:12: want \"café\" in C:\\temp\nFAIL"; d.Copied != want {
		t.Errorf("copied %q", d.Copied)
	}
	for y, row := range strings.Split(d.Screen(), "\n") {
		if strings.Contains(row, "▾ thinking") {
			d.Env.Send(input.Mouse{X: 5, Y: y, Button: input.ButtonLeft, Action: input.MousePress})
		}
	}
	d.Lacks("I should read it first")
}

func TestOnlyWhatIsOnScreenIsLaidOut(t *testing.T) {
	d := newDesk(t, 60, 12, Options{Path: rounds(t, 5000)})
	d.Shows("answer 4999.")
	d.Press("[[[")
	d.Shows("question 4997.")
	d.Press("g]")
	d.Shows("question 1.")
	d.Lacks("answer 0.")
	laidOut := 0
	for _, p := range d.byOffset {
		laidOut += min(1, len(p.rows))
	}
	if laidOut > 30 || len(d.byOffset) > keptPages {
		t.Errorf("%d items were read, and %d laid out", len(d.byOffset), laidOut)
	}
}

func TestKeysThatOutrunTheServerLandWhereSlowOnesDo(t *testing.T) {
	path := rounds(t, 500)
	keys := append(slices.Repeat([]string{"\x1b[5~"}, 60), "[", "\t", "j", "g", "\x1b[6~", "\x1b[6~", "]", "k", "K")
	for _, n := range []int{60, 63, len(keys)} {
		fast, slow := newDesk(t, 60, 12, Options{Path: path}), newDesk(t, 60, 12, Options{Path: path})
		for _, key := range keys[:n] {
			fast.Press(key)
			slow.Press(key)
			slow.Await(key, func() bool { return len(slow.queue) == 0 })
		}
		fast.Await("all keys", func() bool { return len(fast.queue) == 0 })
		if fast.Screen() != slow.Screen() {
			t.Errorf("after %d keys:\n%s\nwant:\n%s", n, fast.Screen(), slow.Screen())
		}
		if n == 60 { // a page is 8 rows, and a round 11
			slow.Shows("question 456.")
		}
	}
}

func TestFollowingStopsWhileScrolledUp(t *testing.T) {
	path := filepath.Join(t.TempDir(), "t.jsonl")
	d := newDesk(t, 60, 12, Options{Path: path})
	d.Shows("Nothing has been said yet.")
	say(t, path, "user", "first", "assistant", strings.Repeat("line\n", 30)+"second")
	d.Shows("second")
	d.Press("g")
	say(t, path, "assistant", "third")
	d.Await("the third message", func() bool { return len(d.items) == 3 })
	d.Shows("first")
	d.Press("G")
	say(t, path, "assistant", "fourth")
	d.Shows("third", "fourth")
	if err := os.Rename(rounds(t, 1), path); err != nil {
		t.Fatal(err)
	}
	d.Shows("answer 0.")
}

func TestFindGoesFromMatchToMatchAndAround(t *testing.T) {
	d := newDesk(t, 60, 12, Options{Path: rounds(t, 300)})
	d.Press("/ANSWER 17\r")
	d.Shows("answer 17.", "search wrapped")
	d.Press("n")
	d.Shows("answer 170.")
	d.Press("N")
	d.Shows("answer 17.")
	if d.styleOf("answer 17") != d.look.matchStyle() {
		t.Error("the match is not marked")
	}
	d.Press("/nowhere\r")
	d.Shows("no match")
}

func TestAHitOpensInsideAFoldedHugeOutput(t *testing.T) {
	path := rounds(t, 10)
	offset := say(t, path, "toolResult", strings.Repeat("some output\n", 800_000)+"the needle\n"+strings.Repeat("more\n", 100))
	say(t, path, "assistant", strings.Repeat("later\n", 50))
	newDesk(t, 60, 12, Options{Path: path, Query: "needle", Offset: offset}).Shows("the needle")
}

func TestAHeavyItemIsLaidOutInTheBackground(t *testing.T) {
	path := rounds(t, 10)
	say(t, path, "toolResult", strings.Repeat("some output\n", 100_000)+"the needle", "assistant", "the end")
	d := openDesk(t, 60, 12, Options{Path: path})
	d.Shows("the end")
	if screen := d.Screen(); !strings.Contains(screen, "reading 1.2 MB…") {
		t.Errorf("the first frame is:\n%s", screen)
	}
	d.Shows("100001 lines")
	d.Press("g/needle\r")
	d.Shows("│ the needle")
	d.Press("y")
	d.Shows("not copied: over 1 MB")
	d.Press("/" + strings.Repeat("x", transcript.MaxQuery+1) + "\r")
	d.Shows("the text to search for is longer")
}

func TestAHitOnABranchThatWasLeftSaysSo(t *testing.T) {
	data, err := os.ReadFile(everyKind)
	if err != nil {
		t.Fatal(err)
	}
	offset := strings.Index(string(data), `{"type":"message","id":"e10"`)
	newDesk(t, 80, 12, Options{Path: everyKind, Query: "abandoned", Offset: int64(offset)}).Shows("An abandoned idea.", "on a branch that was left")
}

func TestCodeIsHighlightedByLanguageOrPath(t *testing.T) {
	l := look{theme: themes.Default(), width: 80}
	const source = `x = "text"`
	for name := range strings.FieldsSeq("go js ts Python rust c c++ java kotlin scala c# dart swift ruby elixir php lua sh toml haskell zig a/b.go b.tsx") {
		line := l.code(source, name)[0]
		if line.String() != source || line[len(line)-1].Style != l.theme.String {
			t.Errorf("%s: %v", name, line)
		}
	}
	for name, source := range map[string]string{"Dockerfile": "FROM a", "src/Makefile": "# a", "a.yml": "a: 1", "sql": "select 1", "json": "1", "a.css": "/* a */", "html": "<a>"} {
		if line := l.code(source, name)[0]; line.String() != source || len(line) == 1 && line[0].Style == l.theme.Text {
			t.Errorf("%s: %v", name, line)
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
		d.Press("kk\t y[]og\x1b[6~nN/a\rG")
		d.Await("the keys", func() bool { return len(d.queue) == 0 || d.height == 0 })
		if screen := d.Screen(); strings.ContainsFunc(screen, func(r rune) bool { return r != '\n' && unicode.IsControl(r) }) {
			t.Fatalf("%q", screen)
		}
	})
}
