package transcript

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A prefilter finds the raw lines that may have a match, since decoding one is some twenty times slower
// than reading it. Between the words of a match, a line may have JSON's escapes, colours, and
// Markdown that is not shown.
type prefilter struct {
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

func newPrefilter(folded string) (f prefilter) {
	f.parens = strings.ContainsAny(folded, "()")
	words := strings.FieldsFunc(folded, func(r rune) bool { return r >= utf8.RuneSelf || !isAlnum(byte(r)) })
	for _, word := range slices.Compact(slices.Sorted(slices.Values(words))) {
		f.words = append(f.words, newNeedle(word))
	}
	slices.SortStableFunc(f.words, func(a, b needle) int { return b.rarity - a.rarity })
	var longest string
	for run := range strings.FieldsFuncSeq(folded, func(r rune) bool { return !verbatim(r) }) {
		if len(run) > len(longest) && strings.TrimSpace(run) != "" {
			longest = run
		}
	}
	if longest != "" && (len(words) != 1 || words[0] != folded) {
		// Up to its first \u, a match has at most an escape and some marks for each byte of the text.
		f.anchor = new(newNeedle(longest))
		f.reach = 4*len(folded) + 32
		if bare := unmarked([]byte(longest)); len(bytes.TrimSpace(bare)) > 0 {
			f.bare = new(newNeedle(string(bare)))
		} else { // it is all marks, so others may stand at its spaces
			f.anchor = new(newNeedle(strings.Fields(longest)[0]))
		}
	}
	if len(words) > 0 {
		f.starts = f.words[:1]
		return f
	}
	first, _ := utf8.DecodeRuneInString(strings.TrimLeft(cmp.Or(longest, folded), " ") + " ")
	if first < ' ' {
		first = '\\'
	}
	f.starts = []needle{escape, newNeedle(string(first))}
	if strings.ContainsRune(`<>"'`, first) {
		f.starts = append(f.starts, newNeedle("&")) // Markdown may have an entity for it
	}
	for r := unicode.SimpleFold(first); r != first; r = unicode.SimpleFold(r) {
		f.starts = append(f.starts, newNeedle(string(r)))
	}
	return f
}

// verbatim reports whether r is in a line as it is, apart from ASCII case and \u escapes.
func verbatim(r rune) bool {
	if r < utf8.RuneSelf {
		return r >= ' ' && r != '"' && r != '\\' && r != '/'
	}
	return unicode.SimpleFold(r) == r && r != utf8.RuneError
}

// candidates returns the start of each line of data that may have a match, in order.
func (f *prefilter) candidates(data []byte) []int {
	var lines []int
	for n := range f.starts {
		start, end, tries := 0, -1, 0 // of the line
		for at := 0; at < len(data); at++ {
			i := f.starts[n].index(data[at:])
			if i < 0 {
				break
			}
			at += i
			if at > end {
				start = end + 1 + bytes.LastIndexByte(data[end+1:at], '\n') + 1
				end = at + len(firstLine(data[at:]))
				tries = 32 + (end-start)/max(64, f.reach) // more would cost more than decoding the line
			}
			tries--
			if tries < 0 || f.fits(data[start:end], at-start) {
				lines = append(lines, start)
				at = end
			}
		}
	}
	slices.Sort(lines)
	return slices.Compact(lines)
}

// fits reports whether the rest of a match may be around a place in a line.
func (f *prefilter) fits(line []byte, at int) bool {
	if f.reach == 0 {
		return true
	}
	around := func(reach int) []byte { return line[max(0, at-reach):min(len(line), at+reach)] }
	near := around(f.reach)
	if escape.index(near) >= 0 || f.hasWords(near) && f.hasAnchor(near) {
		return true
	}
	// The end of a link may be near while its start is not: a target is long, but has no space.
	from := max(0, at-f.reach)
	before := max(0, from-longestTarget)
	if !bytes.Contains(line[before+bytes.LastIndexByte(line[before:from], ' ')+1:from+len(near)], linkTarget) {
		return false
	}
	far := f.reach + 4*longestTarget
	if f.parens {
		return f.hasWords(around(far))
	}
	left := withoutTargets(line[max(0, at-far):at])
	right := withoutTargets(line[at:min(len(line), at+far)])
	near = slices.Concat(left[max(0, len(left)-f.reach):], right[:min(len(right), f.reach)])
	return escape.index(near) >= 0 || f.hasWords(near) && f.hasAnchor(near)
}

// hasWords takes the rarest word for granted.
func (f *prefilter) hasWords(text []byte) bool {
	return len(f.words) < 2 || !slices.ContainsFunc(f.words[1:], func(n needle) bool { return n.index(text) < 0 })
}

func (f *prefilter) hasAnchor(text []byte) bool {
	if f.anchor.index(text) >= 0 || bytes.Contains(text, linkReference) || hasEntity(text) {
		return true
	}
	if f.bare == nil {
		return f.anchor.index(bytes.ReplaceAll(text, []byte(`\\`), nil)) >= 0
	}
	return f.bare.index(unmarked(text)) >= 0
}

func firstLine(data []byte) []byte {
	text, _, _ := bytes.Cut(data, []byte("\n"))
	return text
}
