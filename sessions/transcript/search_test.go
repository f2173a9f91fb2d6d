package transcript

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf16"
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
	for text, want := range map[string]int{
		"note: call parse": 1, "call `Parse` on": 1, "on *.go, not 2*3": 1, "日本語": 1, "not 23": 0, "on .go": 0,
	} {
		if hits := must(Search(t.Context(), []string{path}, NewQuery(text), 10)); len(hits) != want {
			t.Errorf("%q: got %v, want %d hits", text, hits, want)
		}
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
