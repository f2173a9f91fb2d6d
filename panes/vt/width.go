package vt

import (
	"iter"
	"sync/atomic"
	"unicode"
	"unicode/utf8"

	"github.com/mattn/go-runewidth"
	"github.com/rivo/uniseg"
)

// Clusters yields the pieces of s that each fill one cell, with their widths of 1 or 2. The widths
// add up to what Pi measures; like Pi, it gives a spacing mark a column of its own. A control
// character, or a combining character with nothing before it, is yielded with width 0.
func Clusters(s string) iter.Seq2[string, int] {
	return func(yield func(string, int) bool) {
		for rest := s; rest != ""; {
			first, n := utf8.DecodeRuneInString(rest)
			width := classOf(first).width()
			for last := rune(0); width > 0 && n < len(rest) && rest[n] >= utf8.RuneSelf; {
				r, size := utf8.DecodeRuneInString(rest[n:])
				w := joinedWidth(first, last, r, width)
				if w == 0 {
					break
				}
				last, width, n = r, w, n+size
			}
			if !yield(rest[:n], width) {
				return
			}
			rest = rest[n:]
		}
	}
}

// Width returns the number of columns that s fills.
func Width(s string) int {
	total := 0
	for _, w := range Clusters(s) {
		total += w
	}
	return total
}

const (
	zwj    = 0x200d
	vs16   = 0xfe0f
	keycap = 0x20e3
)

// joinedWidth returns the width of a cluster once r is added to it, or 0 if r starts a new one.
// The cluster is given by its first code point, its last (0 if it has only one) and its width.
func joinedWidth(first, last, r rune, width int) int {
	c := classOf(r)
	switch emoji := classOf(first)&classPictograph != 0; {
	case c&classJoins == 0:
		return 0
	case r == vs16 && emoji, r == keycap && last == vs16 && first < utf8.RuneSelf:
		return 2
	case c.width() == 0:
		return width
	case emoji && isSkinTone(r), emoji && last == zwj && c&classPictograph != 0:
		return 2
	case isRegional(r) && isRegional(first) && last == 0:
		return 2
	}
	return 0
}

func isSkinTone(r rune) bool { return r >= 0x1f3fb && r <= 0x1f3ff }
func isRegional(r rune) bool { return r >= 0x1f1e6 && r <= 0x1f1ff }

// isTrailingJamo reports whether r is the vowel or final of a decomposed Hangul syllable.
func isTrailingJamo(r rune) bool { return r >= 0x1160 && r <= 0x11ff || r >= 0xd7b0 && r <= 0xd7ff }

// class holds a code point's width in its low two bits, and what it can combine with.
type class uint8

const (
	classJoins      class = 4 << iota // may continue the cluster before it
	classPictograph                   // becomes an emoji when VS16 follows
)

func (c class) width() int { return int(c & 3) }

// classPages is filled 256 code points at a time, as text needs them.
var classPages [(unicode.MaxRune + 1) >> 8]atomic.Pointer[[256]class]

func classOf(r rune) class {
	page := classPages[r>>8].Load()
	if page == nil {
		page = fillPage(r)
	}
	return page[r&0xff]
}

func fillPage(r rune) *[256]class {
	page := new([256]class)
	for i := range page {
		page[i] = classify(r&^0xff | rune(i))
	}
	classPages[r>>8].Store(page)
	return page
}

func classify(r rune) class {
	switch {
	case unicode.IsControl(r):
		return 0
	case isSpacingMark(r):
		return 1
	case unicode.In(r, unicode.M, unicode.Cf, unicode.Other_Default_Ignorable_Code_Point), isTrailingJamo(r):
		return classJoins
	case isSkinTone(r), isRegional(r):
		return 2 | classJoins
	case r < 0xa9:
		return 1
	}
	// An explicit condition keeps the locale from making ambiguous characters wide.
	c := class((&runewidth.Condition{StrictEmojiNeutral: true}).RuneWidth(r))
	if c == 0 {
		return classJoins
	}
	if uniseg.GraphemeClusterCount("😀\u200d"+string(r)) == 1 && uniseg.GraphemeClusterCount("a"+string(r)) == 2 {
		c |= classPictograph | classJoins
	}
	return c
}

// isSpacingMark reports whether r is a mark that wcwidth, and so Pi, gives a column.
func isSpacingMark(r rune) bool {
	switch r {
	case 0x1734, 0x302e, 0x302f:
		return false
	case 0x065f, 0x0f7f, 0x1033, 0x1034, 0x1035, 0x103a, 0x103d, 0x103e, 0x1171e:
		return true
	}
	return unicode.Is(unicode.Mc, r)
}
