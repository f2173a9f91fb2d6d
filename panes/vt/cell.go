package vt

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

func (c cell) width() int { return 1 + int(c.ch/chWide&1) }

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
