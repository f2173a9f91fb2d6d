package vt

import (
	"slices"
	"unicode/utf8"
)

// noExtra is the extra of a cell with no underline colour and no link.
const noExtra = string(rune(opUnderColorReset)) + string(rune(opLink)) + "\x00\x00"

// pack returns l in the form of a Row. The result is valid until scratch is next used.
func (t *Terminal) pack(l *line) []byte {
	b, cells := t.scratch[:0], l.cells
	if l.wrapped {
		b = append(b, opWrapped)
	} else {
		for len(cells) > 0 && cells[len(cells)-1] == blank {
			cells = cells[:len(cells)-1]
		}
	}
	pen := blank
	for len(cells) > 0 {
		c := cells[0]
		if c.look != pen.look || c.colors != pen.colors {
			b, pen = t.appendChange(b, pen, c), c
		}
		n := c.width()
		switch {
		case c.ch < utf8.RuneSelf:
			b = slices.Grow(b, len(cells))
			n = copyASCII(b[len(b):cap(b)], cells)
			b = b[:len(b)+n]
		case c.isThreeBytes():
			b, n = appendThreeBytes(b, cells)
		case c.ch&chCluster != 0:
			text := t.clusters.items[c.ch&chMask]
			b = append(append(b, opCluster, byte(n), byte(len(text))), text...)
		default:
			b = utf8.AppendRune(b, rune(c.ch&chMask))
		}
		cells = cells[n:]
	}
	t.scratch = b
	return b
}

// copyASCII copies the leading cells that are ASCII in one style, and returns their number.
func copyASCII(dst []byte, cells []cell) int {
	dst = dst[:len(cells)]
	look, colors := cells[0].look, cells[0].colors
	for i := range cells {
		c := &cells[i]
		if c.ch >= utf8.RuneSelf || c.look != look || c.colors != colors {
			return i
		}
		dst[i] = byte(c.ch)
	}
	return len(cells)
}

func (c cell) isThreeBytes() bool { return c.ch&^chWide-0x800 < 0x10000-0x800 }

// appendThreeBytes is like copyASCII, for characters that take three bytes.
func appendThreeBytes(b []byte, cells []cell) ([]byte, int) {
	look, colors, n := cells[0].look, cells[0].colors, 0
	for n < len(cells) {
		c := cells[n]
		if !c.isThreeBytes() || c.look != look || c.colors != colors {
			break
		}
		b = append(b, 0xe0|byte(c.ch>>12), 0x80|byte(c.ch>>6)&0x3f, 0x80|byte(c.ch)&0x3f)
		n += c.width()
	}
	return b, n
}

// appendChange appends what turns the style of one cell into that of the next.
func (t *Terminal) appendChange(b []byte, from, to cell) []byte {
	if fg := Color(to.colors); fg != Color(from.colors) {
		b = appendColor(b, opFg, fg)
	}
	if bg := Color(to.colors >> 32); bg != Color(from.colors>>32) {
		b = appendColor(b, opBg, bg)
	}
	if uint16(to.look) != uint16(from.look) {
		b = append(b, opAttrs, byte(to.look), byte(to.look>>8))
	}
	switch extra := to.look >> 16; extra {
	case from.look >> 16:
	case 0:
		b = append(b, noExtra...)
	default:
		b = append(b, t.extras.items[extra]...)
	}
	return b
}
