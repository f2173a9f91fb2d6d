package reserve

import (
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"pimux/sessions/reserve/syntax"
)

// deep is the segment of a glob that stands for any number of names.
const deep = "**"

// Overlaps reports whether some file could fall under both patterns. It is exact, except that it
// errs toward yes between two names that both have a ? or a character class, or one of those and a *.
func (a Pattern) Overlaps(b Pattern) bool {
	if len(a.key) > len(b.key) {
		a, b = b, a
	}
	if !slices.Equal(a.key, b.key[:len(a.key)]) {
		return false
	}
	if a.globs == nil {
		return true // what does not exist yet may become a folder
	}
	// Most files differ from a glob in their last name, which is quick to tell.
	if b.globs == nil && len(b.key) > len(a.key) && !slices.ContainsFunc(a.globs, func(glob []segment) bool {
		return len(glob) == 0 || glob[len(glob)-1].text == deep || glob[len(glob)-1].meets(segment{text: b.key[len(b.key)-1]})
	}) {
		return false
	}
	var rest []segment
	for _, name := range b.key[len(a.key):] {
		rest = append(rest, segment{text: name})
	}
	theirs := b.globs
	if theirs == nil {
		if len(rest) == 0 {
			return true
		}
		theirs = [][]segment{nil}
	}
	for _, own := range a.globs {
		for _, other := range theirs {
			if meet(own, slices.Concat(rest, other)) {
				return true
			}
		}
	}
	return false
}

// includes reports whether a is b, or a glob that covers the file b.
func (a Pattern) includes(b Pattern) bool {
	return a.Text == b.Text || b.globs == nil && a.globs != nil && len(a.key) < len(b.key) && a.Overlaps(b)
}

// names counts the segments of a glob. A file or a folder has none.
func (a Pattern) names() (n int) {
	for _, glob := range a.globs {
		n += len(glob)
	}
	if n == 1 && slices.Equal(a.globs[0], []segment{{deep, true}}) {
		return 0
	}
	return n
}

// A segment is a name in a path, or with wild a pattern for one.
type segment struct {
	text string
	wild bool
}

// compile splits a valid glob into the segments of each of its alternatives. It returns nil if
// there are too many.
func compile(glob string) (globs [][]segment) {
	for _, alternative := range syntax.Alternatives(glob) {
		var segments []segment
		for part := range strings.SplitSeq(alternative, "/") {
			if part != "" && part != "." {
				segments = append(segments, segment{part, strings.ContainsAny(part, syntax.Wildcards+`\`)})
			}
		}
		globs = append(globs, segments)
	}
	return globs
}

// meet reports whether two lists of segments can match one path.
func meet(a, b []segment) bool {
	anyDepth := segment{deep, true}
	// When row i is done, rest[j] says whether a[i:] and b[j:] meet.
	rest := make([]bool, len(b)+2)
	for i := len(a); i >= 0; i-- {
		diagonal := false
		for j := len(b); j >= 0; j-- {
			withoutA, withoutB := rest[j], rest[j+1]
			switch {
			case i < len(a) && a[i] == anyDepth, j < len(b) && b[j] == anyDepth:
				rest[j] = withoutA || withoutB
			case i == len(a) || j == len(b):
				rest[j] = i == len(a) && j == len(b)
			default:
				rest[j] = diagonal && a[i].meets(b[j])
			}
			diagonal = withoutA
		}
	}
	return rest[0]
}

func (a segment) meets(b segment) bool {
	switch {
	case a.text == b.text: // [id] also stands for a folder of that name that is yet to be made
		return true
	case !b.wild:
		return a.wild && doublestar.MatchUnvalidated(a.text, b.text)
	case !a.wild:
		return b.meets(a)
	}
	head := func(s string) string { return s[:strings.IndexAny(s, syntax.Wildcards+`\`)] }
	tail := func(s string) string { return s[strings.LastIndexAny(s, `*?]\`)+1:] }
	return (strings.HasPrefix(head(a.text), head(b.text)) || strings.HasPrefix(head(b.text), head(a.text))) &&
		(strings.HasSuffix(tail(a.text), tail(b.text)) || strings.HasSuffix(tail(b.text), tail(a.text)))
}
