package transcript

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf16"

	"pimux/sessions/transcript/markdown"
)

func TestSearchMatchesWhatPeopleRead(t *testing.T) {
	for text, want := range map[string]string{
		`want "CAFÉ"`:      `parser_test.go:12: want "café" in C:\temp`,
		`c:\temp`:          `parser_test.go:12: want "café" in C:\temp`,
		"FAIL: TestQuoted": "--- FAIL: TestQuoted (0.00s)",
		"日本語":              "Allow 日本語 in keys too.",
		"abandoned":        "An abandoned idea.",
		"./...":            "go test ./...",
		// JSON's keys and escapes, escape sequences, and what Pi hides.
		"parentId": "", "nI should": "", `\"café`: "", "31m": "", "careful programmer": "",
	} {
		var got []string
		for _, hit := range must(Search(t.Context(), []string{"missing.jsonl", everyKind}, NewQuery(text), 10)) {
			got = append(got, hit.Text)
		}
		if strings.Join(got, "|") != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestSearchSeesThroughMarkdown(t *testing.T) {
	path := write(t, header)
	grow(t, path, said("1", "", "**Note**: call `Parse` on `*.go`, *not* 2*3.\\n日本**語** ok"))
	grow(t, path, said("2", "1", "An _odd_ __case__ is ~~not~~ in [the grammar](https://example.com/"+strings.Repeat("long/", 90)+") of a\\\\_b &amp; <https://c.org> today"))
	for text, want := range map[string]int{
		"an odd case is not in the grammar": 1, "grammar (https://example.com/long": 1, "long/) of a_b": 1, "the grammar of a_b & https://c.org today": 1,
		"grammar of": 1, "odd is": 0,
		"note: call parse": 1, "call `Parse` on": 1, "on *.go, not 2*3": 1, "日本語": 1, "not 23": 0, "on .go": 0,
	} {
		if hits := must(Search(t.Context(), []string{path}, NewQuery(text), 10)); len(hits) != want {
			t.Errorf("%q: got %v, want %d hits", text, hits, want)
		}
	}
}

func TestEveryPhraseThatIsShownIsFound(t *testing.T) {
	words := []string{"quiz", "a", "the", "snake_case", "café", "Ж", "日本語", "x2", `\*`, "&lt;", `"so"`, "->"}
	forms := []string{"%s", "%s", "*%s*", "_%s_", "**%s**", "__%s__", "***%s***", "~~%s~~", "`%s`", "[%s][ref]", "![%s](b.png)", "(%s),",
		"[%s](https://example.com/" + strings.Repeat("y/", 200) + ")", `[%s](a "A title")`}
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		var parts []string
		for range 8 {
			parts = append(parts, fmt.Sprintf(forms[random.IntN(len(forms))], words[random.IntN(len(words))]))
		}
		source := strings.Join(parts, " ") + "\n\n[ref]: z"
		var line bytes.Buffer
		encoder := json.NewEncoder(&line)
		encoder.SetEscapeHTML(false)
		if encoder.Encode(source) != nil {
			t.Fatal(source)
		}
		shown := strings.Fields(markdown.Readings(source)[1])
		from := random.IntN(len(shown))
		phrase := strings.Join(shown[from:min(len(shown), from+1+random.IntN(4))], " ")
		if q := NewQuery(phrase); len(q.candidates(line.Bytes())) != 1 || !q.Matches(&Block{Kind: Reply, Text: source}) {
			t.Fatalf("%q is not found in %s", phrase, &line)
		}
	}
}

func TestAQueryPastTheLimitIsRefused(t *testing.T) {
	text := strings.Repeat("a ", MaxQuery/2)
	path := write(t, header, said("1", "", strings.Repeat("a", 1<<20)), said("2", "1", text+"."))
	if hits := must(Search(t.Context(), []string{path}, NewQuery(text), 10)); len(hits) != 1 {
		t.Errorf("got %d hits", len(hits))
	}
	if _, err := Search(t.Context(), []string{path}, NewQuery(text+"."), 10); !errors.Is(err, ErrLongQuery) {
		t.Errorf("got %v", err)
	}
}

func TestSearchReturnsTheFirstHitsInOrder(t *testing.T) {
	path, filler := write(t, header), strings.Repeat(" ", segmentSize/3)
	for i := range 8 {
		grow(t, path, said(fmt.Sprint(i), "", fmt.Sprintf(`hit %d\n%s.`, i, filler)))
	}
	hits := must(Search(t.Context(), []string{path, path}, NewQuery("hit"), 11))
	if len(hits) != 11 {
		t.Fatalf("got %d hits", len(hits))
	}
	for i, hit := range hits {
		if hit.Text != fmt.Sprint("hit ", i%8) {
			t.Errorf("hit %d is %q", i, hit.Text)
		}
	}
}

// The look at the raw bytes must never rule out a line that matches, whoever encoded it.
func TestNoMatchIsLostToAnEncoding(t *testing.T) {
	alphabet := []rune("abAB  \t\"\\/<&éÉжЖςΣ日😀_-")
	random := rand.New(rand.NewPCG(1, 2))
	for range 20000 {
		text := make([]rune, 1+random.IntN(60))
		for i := range text {
			text[i] = alphabet[random.IntN(len(alphabet))]
		}
		from := random.IntN(len(text))
		q := NewQuery(strings.ToUpper(string(text[from:min(len(text), from+1+random.IntN(6))])))
		encoded := must(json.Marshal(string(text)))
		var ascii []byte
		for _, unit := range utf16.Encode([]rune(string(encoded))) {
			if unit < 0x80 {
				ascii = append(ascii, byte(unit))
			} else {
				ascii = fmt.Appendf(ascii, `\u%04x`, unit)
			}
		}
		bare := strings.NewReplacer(`\u003c`, "<", `\u0026`, "&").Replace(string(encoded))
		for _, line := range [][]byte{encoded, ascii, []byte(bare), bytes.ReplaceAll([]byte(bare), []byte("/"), []byte(`\/`))} {
			if start, _ := q.Index(string(text)); start < 0 || len(q.candidates(line)) != 1 {
				t.Fatalf("%q is not found in %s", q.folded, line)
			}
		}
	}
}

func TestANeedleIsFoundAtEveryPlace(t *testing.T) {
	n := newNeedle("abc")
	for at := range 100 {
		data := []byte(strings.Repeat("ab", 51))
		copy(data[at:], "aBc")
		if got := n.index(data); got != at {
			t.Errorf("got %d, want %d", got, at)
		}
	}
}
