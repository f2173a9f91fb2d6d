package vt

import "unicode/utf8"

// maxCluster bounds a cell's text in bytes. The longest emoji has 35.
const maxCluster = 64

// printASCII prints the printable ASCII at the start of p, and returns its length.
func (t *Terminal) printASCII(p []byte) int {
	if t.insert || t.graphics[t.shift] {
		t.print(t.translate(p[0]))
		return 1
	}
	n := printableLen(p)
	t.last = rune(p[n-1])
	for text := p[:n]; len(text) > 0; {
		if t.x == t.cols {
			if t.noWrap {
				t.x, text = t.cols-1, text[len(text)-1:]
			} else {
				t.wrap()
			}
		}
		part := text[:min(len(text), t.cols-t.x)]
		fillASCII(t.lines[t.y].span(t.x, t.x+len(part)), part, t.pen)
		t.x, text = t.x+len(part), text[len(part):]
	}
	return n
}

func fillASCII(cells []cell, text []byte, pen cell) {
	cells = cells[:len(text)]
	for i, b := range text {
		cells[i] = cell{uint32(b), pen.look, pen.colors}
	}
}

// printRunes is a short cut for the bulk of CJK text and box drawing: three-byte characters that
// join nothing, added to the end of a line. It returns how many bytes of p it took, perhaps none.
func (t *Terminal) printRunes(p []byte) int {
	l := t.lines[t.y]
	if t.x != len(l.cells) {
		return 0
	}
	cells, pen, n := l.cells, t.pen, 0
	for ; n+3 <= len(p) && len(cells)+2 <= cap(cells); n += 3 {
		// 0xe0 and 0xed are left out, as they also start overlong forms and surrogates.
		a, b, c := p[n], p[n+1]^0x80, p[n+2]^0x80
		if a <= 0xe0 || a > 0xef || a == 0xed || b|c >= 0x40 {
			break
		}
		r := uint32(a&0x0f)<<12 | uint32(b)<<6 | uint32(c)
		if class := classOf(rune(r)); class == 2 {
			cells = append(cells, cell{r | chWide, pen.look, pen.colors}, cell{chTail, pen.look, pen.colors})
		} else if class == 1 {
			cells = append(cells, cell{r, pen.look, pen.colors})
		} else {
			break
		}
		t.last = rune(r)
	}
	l.cells, l.dirty, t.x = cells, true, len(cells)
	return n
}

// translate maps b through the DEC line-drawing set, if that is in use.
func (t *Terminal) translate(b byte) rune {
	if !t.graphics[t.shift] || b < '_' {
		return rune(b)
	}
	return []rune(" ◆▒␉␌␍␊°±␤␋┘┐┌└┼⎺⎻─⎼⎽├┤┴┬│≤≥π≠£·")[b-'_']
}

// print prints one code point.
func (t *Terminal) print(r rune) {
	c := classOf(r)
	if c&classJoins != 0 && t.join(r) || c.width() == 0 {
		return
	}
	t.last = r
	t.put(uint32(r), c.width())
}

// put writes a cell at the cursor and moves past it.
func (t *Terminal) put(ch uint32, width int) {
	if t.x+width > t.cols {
		switch {
		case !t.noWrap:
			t.wrap()
		case width == 1:
			t.x = t.cols - 1
		default:
			return
		}
	}
	if t.insert {
		t.insertCells(width)
	}
	cells := t.lines[t.y].span(t.x, t.x+width)
	if width == 2 {
		ch |= chWide
		cells[1] = cell{chTail, t.pen.look, t.pen.colors}
	}
	cells[0] = cell{ch, t.pen.look, t.pen.colors}
	t.x += width
}

func (t *Terminal) wrap() {
	l := t.lines[t.y]
	l.wrapped, l.dirty = true, true
	t.x = 0
	t.lineFeed()
}

// join adds r to the cell before the cursor, and reports whether it belongs there. Looking at the
// grid, and not ahead in the input, gives the same result however the input is split.
func (t *Terminal) join(r rune) bool {
	l, x := t.lines[t.y], t.x-1
	if x < 0 || x >= len(l.cells) {
		return false
	}
	if l.cells[x].ch == chTail {
		x--
	}
	c := &l.cells[x]
	first, last, text := rune(c.ch&chMask), rune(0), ""
	if c.ch&chCluster != 0 {
		text = t.clusters.items[first]
		first, _ = utf8.DecodeRuneInString(text)
		last, _ = utf8.DecodeLastRuneInString(text)
	}
	width := joinedWidth(first, last, r, c.width())
	if width == 0 {
		return false
	}
	t.scratch = append(t.scratch[:0], text...)
	if text == "" {
		t.scratch = utf8.AppendRune(t.scratch, first)
	}
	t.scratch = utf8.AppendRune(t.scratch, r)
	if len(t.scratch) > maxCluster {
		return true
	}
	switch n := t.intern(&t.clusters, t.scratch); {
	case n == 0:
	case width == c.width():
		c.ch, l.dirty = c.ch&chWide|chCluster|n, true
	case x+width <= t.cols:
		t.x = x
		t.put(chCluster|n, width)
	case !t.noWrap:
		l.erase(x, t.cols, blank)
		t.put(chCluster|n, width)
	}
	return true
}
