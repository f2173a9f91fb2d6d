package cells

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Clean returns text as one harmless line. Escape sequences, control characters and the marks that reorder text are
// dropped, and a tab or a line break becomes a space.
func Clean(text string) string { return clean(text, false) }

func hidden(r rune) bool {
	return unicode.IsControl(r) || r >= 0x2028 && r <= 0x202e || r >= 0x2066 && r <= 0x2069
}

// clean keeps tabs and line feeds if layout is set.
func clean(text string, layout bool) string {
	if !strings.ContainsFunc(text, hidden) && utf8.ValidString(text) {
		return text
	}
	var b strings.Builder
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		switch {
		case r == '\x1b':
			size = escapeLen(text)
		case (r == '\n' || r == '\t') && !layout:
			b.WriteByte(' ')
		case r == '\n', r == '\t', !hidden(r):
			b.WriteRune(r)
		}
		text = text[size:]
	}
	return b.String()
}

// escapeLen measures the ECMA-48 sequence at the start of text. An unfinished one counts as its ESC alone, so that it
// cannot hide what follows.
func escapeLen(text string) int {
	if len(text) < 2 {
		return 1
	}
	i, lastMiddle := 1, byte('/')
	switch text[1] {
	case ']', 'P', '_', '^', 'X':
		end := 2 + strings.IndexAny(text[2:], "\a\x1b\n")
		if text[end] == '\a' {
			return end + 1
		} else if strings.HasPrefix(text[end:], "\x1b\\") {
			return end + 2
		}
		return 1
	case '[':
		i, lastMiddle = 2, '?'
	}
	for i < len(text) && text[i] >= ' ' && text[i] <= lastMiddle {
		i++
	}
	if i < len(text) && text[i] > lastMiddle && text[i] <= '~' {
		return i + 1
	}
	return 1
}
