package editor

import (
	"strings"
	"unicode"

	"pimux/panes/vt"
)

// buffer is a text with a cursor. Its methods return places near the cursor.
type buffer struct {
	text string
	at   int // the cursor, in bytes
}

func (b buffer) next() int {
	for cluster := range vt.Clusters(b.text[b.at:]) {
		return b.at + len(cluster)
	}
	return b.at
}

func (b buffer) previous() int {
	size := min(b.at, 1) // a line feed, unless the line has something before the cursor
	for cluster := range vt.Clusters(b.text[b.lineStart():b.at]) {
		size = len(cluster)
	}
	return b.at - size
}

func (b buffer) lineStart() int { return strings.LastIndexByte(b.text[:b.at], '\n') + 1 }

func (b buffer) lineEnd() int {
	line, _, _ := strings.Cut(b.text[b.at:], "\n")
	return b.at + len(line)
}

func (b buffer) tokenStart() int { return strings.LastIndexAny(b.text[:b.at], " \t\n") + 1 }

func inWord(r rune) bool      { return r == '_' || unicode.In(r, unicode.L, unicode.M, unicode.N) }
func outsideWord(r rune) bool { return !inWord(r) }

func (b buffer) wordStart() int {
	return len(strings.TrimRightFunc(strings.TrimRightFunc(b.text[:b.at], outsideWord), inWord))
}

func (b buffer) wordEnd() int {
	return len(b.text) - len(strings.TrimLeftFunc(strings.TrimLeftFunc(b.text[b.at:], outsideWord), inWord))
}
