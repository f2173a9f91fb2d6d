package vt

import (
	"iter"
	"strings"
	"unicode/utf8"
)

// Row is one packed, immutable line: UTF-8 text in which control bytes introduce style changes.
// The same form serves the scrollback, the socket and the client. Equal rows look the same, and
// the empty row is blank.
type Row string

// The control bytes of a Row, with the bytes that follow each.
const (
	opWrapped = iota // first in a row that continues on the next
	opFg             // r, g, b
	opFgIndex        // index
	opFgReset
	opBg // as the three above
	opBgIndex
	opBgReset
	opUnderColor // as the three above
	opUnderColorIndex
	opUnderColorReset
	opAttrs   // Attrs, Underline
	opLink    // length in two bytes, high first; target
	opCluster // width, length; text of more than one code point
)

// Cell is one cluster of text, one or two columns wide.
type Cell struct {
	Text  string
	Width int
	Style Style
}

// Wrapped reports whether the line goes on in the next row, with no line break between them.
func (r Row) Wrapped() bool { return r != "" && r[0] == opWrapped }

// Cells yields each cell with its column, without allocating. Columns after the last are blank.
func (r Row) Cells() iter.Seq2[int, Cell] {
	return func(yield func(int, Cell) bool) {
		var c Cell
		for s, x := string(r), 0; s != ""; {
			n := 1
			switch op := s[0]; {
			case op >= utf8.RuneSelf:
				var ch rune
				ch, n = utf8.DecodeRuneInString(s)
				c.Text, c.Width = s[:n], classOf(ch).width()
			case op >= ' ':
				c.Text, c.Width = s[:1], 1
			case op == opCluster:
				n = 3 + int(s[2])
				c.Text, c.Width = s[3:n], int(s[1])
			default:
				s = c.Style.apply(s)
				continue
			}
			if !yield(x, c) {
				return
			}
			s, x = s[n:], x+c.Width
		}
	}
}

// Text returns the row's text. Trailing spaces are dropped unless the row is wrapped.
func (r Row) Text() string {
	var b strings.Builder
	b.Grow(len(r))
	for _, c := range r.Cells() {
		b.WriteString(c.Text)
	}
	if r.Wrapped() {
		return b.String()
	}
	return strings.TrimRight(b.String(), " ")
}

// apply performs the style change at the start of s and returns what follows it.
func (st *Style) apply(s string) string {
	switch op := s[0]; op {
	case opWrapped:
		return s[1:]
	case opAttrs:
		st.Attrs, st.Underline = Attrs(s[1]), Underline(s[2])
		return s[3:]
	case opLink:
		n := 3 + int(s[1])<<8 + int(s[2])
		st.Link = s[3:n]
		return s[n:]
	default:
		c, n := Color(0), 1
		switch (op - opFg) % 3 {
		case 0:
			c, n = RGB(s[1], s[2], s[3]), 4
		case 1:
			c, n = Indexed(s[1]), 2
		}
		switch {
		case op < opBg:
			st.Fg = c
		case op < opUnderColor:
			st.Bg = c
		default:
			st.UnderlineColor = c
		}
		return s[n:]
	}
}

// appendColor appends a colour change. op is opFg, opBg or opUnderColor.
func appendColor(b []byte, op byte, c Color) []byte {
	switch {
	case c&colorRGB != 0:
		return append(b, op, byte(c>>16), byte(c>>8), byte(c))
	case c != 0:
		return append(b, op+1, byte(c))
	}
	return append(b, op+2)
}
