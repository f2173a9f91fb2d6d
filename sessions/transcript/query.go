package transcript

import (
	"errors"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"pimux/panes/vt"
	"pimux/sessions/transcript/markdown"
)

// MaxQuery is the longest text that is searched for, in bytes.
const MaxQuery = 1000

// ErrLongQuery refuses a text of more than MaxQuery bytes.
var ErrLongQuery = errors.New("the text to search for is longer than 1,000 bytes; search for a part of it")

// A Query is a text to look for, in any letter case.
type Query struct {
	folded string
	prefilter
}

// NewQuery prepares a search for text, which must not be empty.
func NewQuery(text string) *Query {
	folded := fold(text)
	return &Query{folded, newPrefilter(folded)}
}

// fold lowers the case of text without moving any byte offset.
func fold(text string) string {
	return strings.Map(func(r rune) rune {
		if lower := unicode.ToLower(unicode.ToUpper(r)); utf8.RuneLen(lower) == utf8.RuneLen(r) {
			return lower
		}
		return r
	}, text)
}

// Index returns the byte range of the first match in text, or -1 twice. Text must be valid UTF-8.
func (q *Query) Index(text string) (start, end int) {
	start = strings.Index(fold(text), q.folded)
	if start < 0 {
		return -1, -1
	}
	return start, start + len(q.folded)
}

// Find returns the byte ranges of all matches in text, which must be valid UTF-8.
func (q *Query) Find(text string) (matches [][2]int) {
	for at, folded := 0, fold(text); ; {
		i := strings.Index(folded[at:], q.folded)
		if i < 0 {
			return matches
		}
		at += i + len(q.folded)
		matches = append(matches, [2]int{at - len(q.folded), at})
	}
}

// Matches reports whether the block's content has a match.
func (q *Query) Matches(b *Block) bool {
	_, start, _ := q.first(b)
	return start >= 0
}

// first finds the first match in a block: in its content, else in its Markdown as that is shown.
func (q *Query) first(b *Block) (text string, start, end int) {
	within := func(t string) bool {
		text = t
		start, end = q.Index(t)
		return start >= 0
	}
	if !slices.ContainsFunc(b.Content(), within) && b.isMarkdown() {
		// An entity may stand for a control character.
		for _, reading := range markdown.Readings(b.Text) {
			if within(vt.Plain(reading)) {
				break
			}
		}
	}
	return text, start, end
}
