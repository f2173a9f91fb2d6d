package vt

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Plain returns a copy of text as valid UTF-8 without escape sequences, control characters other than
// newline and tab, and the marks that reorder text. Carriage returns become newlines.
func Plain(text string) string {
	var out strings.Builder
	out.Grow(len(text))
	for len(text) > 0 {
		n := 0
		for n < len(text) && (text[n] >= ' ' && text[n] < 0x7f || text[n] == '\n' || text[n] == '\t') {
			n++
		}
		out.WriteString(text[:n])
		if text = text[n:]; text == "" {
			break
		}
		r, size := utf8.DecodeRuneInString(text)
		switch {
		case r == '\x1b':
			size = escapeLen(text)
		case r == '\r' && !strings.HasPrefix(text, "\r\n"):
			out.WriteByte('\n')
		case !unicode.IsControl(r) && !unicode.Is(unicode.Bidi_Control, r):
			out.WriteRune(r)
		}
		text = text[size:]
	}
	return out.String()
}

// escapeLen returns the length of the ECMA-48 sequence that text starts with. Of a control string
// that does not end on its line only the opening counts, so that it cannot hide the text after it.
func escapeLen(text string) int {
	n, last := 1, byte('/')
	switch {
	case len(text) < 2:
		return 1
	case text[1] == '[':
		n, last = 2, '?'
	case strings.IndexByte("]PX^_", text[1]) >= 0:
		switch end := 2 + strings.IndexAny(text[2:], "\a\x1b\n"); {
		case end >= 2 && text[end] == '\a':
			return end + 1
		case end >= 2 && strings.HasPrefix(text[end:], "\x1b\\"):
			return end + 2
		}
		return 2
	}
	for n < len(text) && text[n] >= ' ' && text[n] <= last {
		n++
	}
	if n < len(text) && text[n] > last && text[n] <= '~' {
		n++
	}
	return n
}
