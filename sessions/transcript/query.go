package transcript

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Query is a text to look for, in any letter case.
//
// Decoding JSON is some twenty times slower than reading it, so a query first looks in the raw
// bytes for what any line with a match must contain, and only those lines are decoded.
type Query struct {
	folded string
	// A line may match where the rarest word, the first, is near one of the anchors or a \u escape.
	// The escape may stand for a character of the text, or start a colour between two words.
	anchors, words []needle
	escapes        bool
}

// NewQuery prepares a search for text, which must not be empty.
func NewQuery(text string) *Query {
	q := &Query{folded: fold(text)}
	var longest string
	for run := range strings.FieldsFuncSeq(q.folded, func(r rune) bool { return !verbatim(r) }) {
		if len(run) > len(longest) {
			longest = run
		}
	}
	if strings.TrimSpace(longest) != "" {
		q.anchors = []needle{newNeedle(longest)}
	} else {
		first, _ := utf8.DecodeRuneInString(strings.TrimLeft(q.folded, " ") + " ")
		q.anchors = []needle{newNeedle(string(first))}
		for r := unicode.SimpleFold(first); r != first; r = unicode.SimpleFold(r) {
			q.anchors = append(q.anchors, newNeedle(string(r)))
		}
		if first < ' ' {
			q.anchors = []needle{newNeedle(`\`)}
		}
	}
	for word := range strings.FieldsFuncSeq(q.folded, func(r rune) bool { return !isWordByte(r) }) {
		q.words = append(q.words, newNeedle(word))
	}
	slices.SortStableFunc(q.words, func(a, b needle) int { return b.rarity - a.rarity })
	q.escapes = len(q.words) != 1 || string(q.words[0].text) != q.folded
	return q
}

func isWordByte(r rune) bool { return r >= 'a' && r <= 'z' || r >= '0' && r <= '9' || r == '_' }

// verbatim reports whether r is in a line as it is, apart from ASCII case and \u escapes.
func verbatim(r rune) bool {
	if r < utf8.RuneSelf {
		return r >= ' ' && r != '"' && r != '\\' && r != '/'
	}
	return unicode.SimpleFold(r) == r && r != utf8.RuneError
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
	if start = strings.Index(fold(text), q.folded); start < 0 {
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
	return slices.ContainsFunc(b.searched(), func(text string) bool { return strings.Contains(fold(text), q.folded) })
}

// candidates returns the start of each line of data that may have a match, in order.
func (q *Query) candidates(data []byte) []int {
	var starts []int
	// fits is given a line, and the place in it where n was found.
	collect := func(n *needle, fits func(line []byte, at int) bool) {
		start, end := 0, -1 // of the line
		for at := 0; at < len(data); at++ {
			i := n.index(data[at:])
			if i < 0 {
				return
			}
			if at += i; at > end {
				start = end + 1 + bytes.LastIndexByte(data[end+1:at], '\n') + 1
				end = at + len(firstLine(data[at:]))
			}
			if fits(data[start:end], at-start) {
				starts, at = append(starts, start), end
			}
		}
	}
	escape := needle{text: []byte(`\u`), probes: [3]int{0, 1, 1}}
	if len(q.words) > 0 { // a match of either kind has every word, so one pass finds both
		// Up to its first \u, a match is as long as the text, with at most an escape and marks for each byte.
		reach := 4*len(q.folded) + 32
		collect(&q.words[0], func(line []byte, at int) bool {
			near := line[max(0, at-reach):min(len(line), at+reach)]
			in := func(n needle) bool { return n.index(near) >= 0 }
			return !q.escapes || in(escape) ||
				!slices.ContainsFunc(q.words[1:], func(n needle) bool { return !in(n) }) && (slices.ContainsFunc(q.anchors, in) || q.betweenMarks(near))
		})
		return starts
	}
	for _, n := range append([]needle{escape}, q.anchors...) {
		collect(&n, func([]byte, int) bool { return true })
	}
	for _, mark := range marks {
		collect(&needle{text: []byte{byte(mark)}}, func(line []byte, at int) bool {
			return bytes.IndexByte(line, byte(mark)) == at && q.betweenMarks(line)
		})
	}
	slices.Sort(starts)
	return slices.Compact(starts)
}

func firstLine(data []byte) []byte {
	text, _, _ := bytes.Cut(data, []byte("\n"))
	return text
}
