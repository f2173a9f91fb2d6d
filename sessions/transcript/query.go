package transcript

import (
	"bytes"
	"encoding/binary"
	"math/bits"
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
	// A line may match if it has one of the anchors, or if it has a \u escape and all the words.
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
	return slices.ContainsFunc(b.Content(), func(text string) bool { return strings.Contains(fold(text), q.folded) })
}

// candidates returns the start of each line of data that may have a match, in order.
func (q *Query) candidates(data []byte) []int {
	var starts []int
	collect := func(n *needle, words []needle) {
		for at := 0; at < len(data); {
			i := n.index(data[at:])
			if i < 0 {
				return
			}
			start := bytes.LastIndexByte(data[:at+i], '\n') + 1
			text := firstLine(data[start:])
			if !slices.ContainsFunc(words, func(w needle) bool { return w.index(text) < 0 }) {
				starts = append(starts, start)
			}
			at = start + len(text) + 1
		}
	}
	for i := range q.anchors {
		collect(&q.anchors[i], nil)
	}
	if q.escapes {
		collect(&needle{text: []byte(`\u`), probes: [3]int{0, 1, 1}}, q.words)
	}
	slices.Sort(starts)
	return slices.Compact(starts)
}

func firstLine(data []byte) []byte {
	text, _, _ := bytes.Cut(data, []byte("\n"))
	return text
}

// A needle finds bytes regardless of ASCII case. It tests three of them at sixteen places at once.
type needle struct {
	text   []byte
	probes [3]int
}

func newNeedle(text string) needle {
	// From rare to common in prose and code. Any other byte counts as rarer, apart from the first
	// of a UTF-8 sequence, which a whole script shares.
	const letters = "zqjxkwyvbghfmpudclsnrioate "
	rank := func(i int) int {
		if text[i] >= 0xc0 {
			return len(letters)
		}
		return strings.IndexByte(letters, text[i])
	}
	order := make([]int, len(text))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return rank(a) - rank(b) })
	last := len(order) - 1
	return needle{[]byte(text), [3]int{order[0], order[min(1, last)], order[min(2, last)]}}
}

func (n *needle) index(data []byte) int {
	const ones, lower, high = 0x0101010101010101, 0x2020202020202020, 0x8080808080808080
	places, i := len(data)-len(n.text)+1, 0
	for ; i+16 <= places; i += 8 {
		if i += n.skip(data[i:], places-i); i+16 > places {
			break
		}
		var differ uint64
		for _, p := range n.probes {
			differ |= (binary.LittleEndian.Uint64(data[i+p:]) | lower) ^ (uint64(n.text[p])*ones | lower)
		}
		for zeros := (differ - ones) &^ differ & high; zeros != 0; zeros &= zeros - 1 {
			if at := i + bits.TrailingZeros64(zeros)/8; n.at(data, at) {
				return at
			}
		}
	}
	for ; i < places; i++ {
		if n.at(data, i) {
			return i
		}
	}
	return -1
}

// skip returns how many of the first places can be passed over, in steps of sixteen.
func (n *needle) skip(data []byte, places int) int {
	const ones, lower, high = 0x0101010101010101, 0x2020202020202020, 0x8080808080808080
	a, b, c := data[n.probes[0]:][:places], data[n.probes[1]:][:places], data[n.probes[2]:][:places]
	wantA, wantB, wantC := uint64(n.text[n.probes[0]])*ones, uint64(n.text[n.probes[1]])*ones, uint64(n.text[n.probes[2]])*ones
	word := binary.LittleEndian.Uint64
	i := 0
	for ; i <= len(a)-16; i += 16 {
		x := ((word(a[i:i+8]) ^ wantA) | (word(b[i:i+8]) ^ wantB) | (word(c[i:i+8]) ^ wantC)) &^ lower
		y := ((word(a[i+8:i+16]) ^ wantA) | (word(b[i+8:i+16]) ^ wantB) | (word(c[i+8:i+16]) ^ wantC)) &^ lower
		if ((x-ones)&^x|(y-ones)&^y)&high != 0 {
			break
		}
	}
	return i
}

func (n *needle) at(data []byte, i int) bool {
	for j, want := range n.text {
		if data[i+j]|0x20 != want|0x20 {
			return false
		}
	}
	return true
}
