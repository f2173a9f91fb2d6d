package transcript

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A sieve finds the raw lines that may have a match, since decoding one is some twenty times slower
// than reading it. Between the words of a match, a line may have JSON's escapes, colours, and
// Markdown that is not shown.
type sieve struct {
	// words are the text's runs of ASCII letters and digits, the rarest first.
	words []needle
	// starts are where to look: at the rarest word, else at a \u escape or at one character of the text.
	starts []needle
	// anchor is the longest part that JSON leaves as it is, and bare is that without marks. Either may be nil.
	anchor, bare *needle
	// reach is how far the rest of a match may be from a start, or zero if the start is enough.
	reach int
	// parens means that the text may run from a link's label into its target.
	parens bool
}

var escape = needle{text: []byte(`\u`), probes: [3]int{0, 1, 1}}

func newSieve(folded string) (s sieve) {
	s.parens = strings.ContainsAny(folded, "()")
	words := strings.FieldsFunc(folded, func(r rune) bool { return r >= utf8.RuneSelf || !isAlnum(byte(r)) })
	for _, word := range slices.Compact(slices.Sorted(slices.Values(words))) {
		s.words = append(s.words, newNeedle(word))
	}
	slices.SortStableFunc(s.words, func(a, b needle) int { return b.rarity - a.rarity })
	var longest string
	for run := range strings.FieldsFuncSeq(folded, func(r rune) bool { return !verbatim(r) }) {
		if len(run) > len(longest) && strings.TrimSpace(run) != "" {
			longest = run
		}
	}
	if longest != "" && (len(words) != 1 || words[0] != folded) {
		// Up to its first \u, a match has at most an escape and some marks for each byte of the text.
		s.anchor = new(newNeedle(longest))
		s.reach = 4*len(folded) + 32
		if bare := unmarked([]byte(longest)); len(bytes.TrimSpace(bare)) > 0 {
			s.bare = new(newNeedle(string(bare)))
		} else { // it is all marks, so others may stand at its spaces
			s.anchor = new(newNeedle(strings.Fields(longest)[0]))
		}
	}
	if len(words) > 0 {
		s.starts = s.words[:1]
		return s
	}
	first, _ := utf8.DecodeRuneInString(strings.TrimLeft(cmp.Or(longest, folded), " ") + " ")
	if first < ' ' {
		first = '\\'
	}
	s.starts = []needle{escape, newNeedle(string(first))}
	if strings.ContainsRune(`<>"'`, first) {
		s.starts = append(s.starts, newNeedle("&")) // Markdown may have an entity for it
	}
	for r := unicode.SimpleFold(first); r != first; r = unicode.SimpleFold(r) {
		s.starts = append(s.starts, newNeedle(string(r)))
	}
	return s
}

// verbatim reports whether r is in a line as it is, apart from ASCII case and \u escapes.
func verbatim(r rune) bool {
	if r < utf8.RuneSelf {
		return r >= ' ' && r != '"' && r != '\\' && r != '/'
	}
	return unicode.SimpleFold(r) == r && r != utf8.RuneError
}

// candidates returns the start of each line of data that may have a match, in order.
func (s *sieve) candidates(data []byte) []int {
	var lines []int
	for n := range s.starts {
		start, end, tries := 0, -1, 0 // of the line
		for at := 0; at < len(data); at++ {
			i := s.starts[n].index(data[at:])
			if i < 0 {
				break
			}
			at += i
			if at > end {
				start = end + 1 + bytes.LastIndexByte(data[end+1:at], '\n') + 1
				end = at + len(firstLine(data[at:]))
				tries = 32 + (end-start)/max(64, s.reach) // more would cost more than decoding the line
			}
			tries--
			if tries < 0 || s.fits(data[start:end], at-start) {
				lines = append(lines, start)
				at = end
			}
		}
	}
	slices.Sort(lines)
	return slices.Compact(lines)
}

// fits reports whether the rest of a match may be around a place in a line.
func (s *sieve) fits(line []byte, at int) bool {
	if s.reach == 0 {
		return true
	}
	around := func(reach int) []byte { return line[max(0, at-reach):min(len(line), at+reach)] }
	near := around(s.reach)
	if escape.index(near) >= 0 || s.hasWords(near) && s.hasAnchor(near) {
		return true
	}
	// The end of a link may be near while its start is not: a target is long, but has no space.
	from := max(0, at-s.reach)
	before := max(0, from-longestTarget)
	if !bytes.Contains(line[before+bytes.LastIndexByte(line[before:from], ' ')+1:from+len(near)], linkTarget) {
		return false
	}
	far := s.reach + 4*longestTarget
	if s.parens {
		return s.hasWords(around(far))
	}
	left := withoutTargets(line[max(0, at-far):at])
	right := withoutTargets(line[at:min(len(line), at+far)])
	near = slices.Concat(left[max(0, len(left)-s.reach):], right[:min(len(right), s.reach)])
	return escape.index(near) >= 0 || s.hasWords(near) && s.hasAnchor(near)
}

// hasWords takes the rarest word for granted.
func (s *sieve) hasWords(text []byte) bool {
	return len(s.words) < 2 || !slices.ContainsFunc(s.words[1:], func(n needle) bool { return n.index(text) < 0 })
}

func (s *sieve) hasAnchor(text []byte) bool {
	if s.anchor.index(text) >= 0 || bytes.Contains(text, linkReference) || hasEntity(text) {
		return true
	}
	if s.bare == nil {
		return s.anchor.index(bytes.ReplaceAll(text, []byte(`\\`), nil)) >= 0
	}
	return s.bare.index(unmarked(text)) >= 0
}

func firstLine(data []byte) []byte {
	text, _, _ := bytes.Cut(data, []byte("\n"))
	return text
}
