package vt

import (
	"slices"
	"unicode/utf8"
)

// cell is one column of the grid: 16 bytes, and no pointers for the collector to follow.
type cell struct {
	ch     uint32 // a code point or an index into clusters, and the flags below
	look   uint32 // Attrs, Underline<<8, an index into extras<<16
	colors uint64 // Fg, Bg<<32
}

const (
	chMask    = 1<<21 - 1
	chCluster = 1 << 21
	chWide    = 1 << 22 // the left half of a wide cell
	chTail    = 1 << 23 // the right half
)

var blank = cell{ch: ' '}

// line is a row of the grid. Columns past len(cells) are blank, so clearing a line costs nothing.
type line struct {
	cells   []cell // its capacity is the terminal's width
	wrapped bool
	dirty   bool // packed is out of date
	packed  Row
}

func (t *Terminal) newLines() []*line {
	cells, store := make([]cell, t.cols*t.rows), make([]line, t.rows)
	lines := make([]*line, t.rows)
	for y := range lines {
		store[y].cells = cells[y*t.cols : y*t.cols : (y+1)*t.cols]
		lines[y] = &store[y]
	}
	return lines
}

// span returns columns [from, to) for the caller to overwrite, all of them.
func (l *line) span(from, to int) []cell {
	l.dirty = true
	if from != len(l.cells) {
		l.extend(from)
		l.split(from)
		l.split(to)
	}
	l.cells = l.cells[:max(to, len(l.cells))]
	return l.cells[from:to]
}

// extend makes the first n columns real cells.
func (l *line) extend(n int) {
	for len(l.cells) < n {
		l.cells = append(l.cells, blank)
	}
}

// split blanks a wide cell that lies across the left edge of column x.
func (l *line) split(x int) {
	if x < len(l.cells) && l.cells[x].ch == chTail {
		l.cells[x-1].ch, l.cells[x].ch = ' ', ' '
	}
}

// erase sets columns [from, to) to c.
func (l *line) erase(from, to int, c cell) {
	if from >= to {
		return
	}
	l.dirty = true
	if to == cap(l.cells) {
		l.wrapped = false
	}
	if c == blank && to >= len(l.cells) {
		l.split(from)
		l.cells = l.cells[:min(from, len(l.cells))]
		return
	}
	cells := l.span(from, to)
	for i := range cells {
		cells[i] = c
	}
}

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

func (c cell) width() int { return 1 + int(c.ch/chWide&1) }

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

// updatePen derives the pen from the cursor's style.
func (t *Terminal) updatePen() {
	s := &t.style
	look := uint32(s.Attrs) | uint32(s.Underline)<<8
	if s.Link != "" || s.UnderlineColor != 0 {
		b := appendColor(t.scratch[:0], opUnderColor, s.UnderlineColor)
		t.scratch = append(append(b, opLink, byte(len(s.Link)>>8), byte(len(s.Link))), s.Link...)
		look |= t.intern(&t.extras, t.scratch) << 16
	}
	t.pen = cell{ch: ' ', look: look, colors: uint64(s.Fg) | uint64(s.Bg)<<32}
}

// eraser is what erasing leaves behind: a space with the current background.
func (t *Terminal) eraser() cell { return cell{ch: ' ', colors: uint64(t.style.Bg) << 32} }
