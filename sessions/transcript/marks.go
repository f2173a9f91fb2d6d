package transcript

import (
	"bytes"
	"slices"
	"strings"
)

// What follows lets a prefilter see through Markdown in a raw line. It may see too much, since the
// Markdown of a line that passes is parsed.

// longestTarget is that of a link through which a phrase is still found.
const longestTarget = 1000

var linkTarget, linkReference = []byte("]("), []byte("][")

func isAlnum(c byte) bool { return c|caseBit >= 'a' && c|caseBit <= 'z' || c >= '0' && c <= '9' }

// unmarked drops the signs that may stand in a phrase without being shown. An underscore inside a word is none.
func unmarked(text []byte) []byte {
	text = slices.DeleteFunc(slices.Clone(text), func(c byte) bool { return !isAlnum(c) && strings.IndexByte("`*~[]<>!\\", c) >= 0 })
	bare := make([]byte, 0, len(text))
	for i, c := range text {
		if c != '_' || i > 0 && i+1 < len(text) && isAlnum(text[i-1]) && isAlnum(text[i+1]) {
			bare = append(bare, c)
		}
	}
	return bare
}

// withoutTargets turns each "[label](target)" into "[label]".
func withoutTargets(text []byte) (out []byte) {
	for {
		label, rest, found := bytes.Cut(text, linkTarget)
		out = append(out, label...)
		if !found {
			return out
		}
		end := 0
		for open := 1; open > 0 && end < len(rest); end++ {
			switch rest[end] {
			case '(':
				open++
			case ')':
				open--
			}
		}
		out = append(out, ']')
		text = rest[end:]
	}
}

// hasEntity looks for the likes of "&amp;" and "&#60;".
func hasEntity(text []byte) bool {
	for found := true; found; {
		_, text, found = bytes.Cut(text, []byte("&"))
		if end := slices.IndexFunc(text, func(c byte) bool { return !isAlnum(c) && c != '#' }); end > 0 && text[end] == ';' {
			return true
		}
	}
	return false
}
