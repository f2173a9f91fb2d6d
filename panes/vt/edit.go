package vt

import "slices"

// moveTo puts the cursor at a place on the screen, or in origin mode in the scroll region.
func (t *Terminal) moveTo(x, y int) {
	t.x = clamp(x, 0, t.cols-1)
	if t.origin {
		t.y = clamp(t.top+y, t.top, t.bottom)
	} else {
		t.y = clamp(y, 0, t.rows-1)
	}
}

// moveBy moves the cursor, which cannot cross a margin of the scroll region from inside.
func (t *Terminal) moveBy(dx, dy int) {
	top, bottom := 0, t.rows-1
	if t.y >= t.top {
		top = t.top
	}
	if t.y <= t.bottom {
		bottom = t.bottom
	}
	t.x, t.y = clamp(t.column()+dx, 0, t.cols-1), clamp(t.y+dy, top, bottom)
}

// tab moves n tab stops to the right, or for a negative n to the left.
func (t *Terminal) tab(n int) {
	for ; n > 0 && t.x < t.cols-1; n-- {
		for t.x++; t.x < t.cols-1 && !t.tabs[t.x]; {
			t.x++
		}
	}
	for ; n < 0 && t.x > 0; n++ {
		for t.x = t.column() - 1; t.x > 0 && !t.tabs[t.x]; {
			t.x--
		}
	}
}

func (t *Terminal) restoreCursor(c cursor) {
	t.cursor = c
	t.x, t.y = min(t.x, t.cols), min(t.y, t.rows-1)
	t.updatePen()
}

func (t *Terminal) lineFeed() {
	t.x = t.column()
	if t.y == t.bottom {
		t.scrollUp(1)
	} else if t.y < t.rows-1 {
		t.y++
	}
}

func (t *Terminal) reverseIndex() {
	t.x = t.column()
	if t.y == t.top {
		t.insertLines(t.top, 1)
	} else {
		t.moveBy(0, -1)
	}
}

// scrollUp scrolls the region. Rows that leave the top of the main screen become scrollback.
func (t *Terminal) scrollUp(n int) {
	if t.top == 0 && t.grid == &t.main {
		for _, l := range t.lines[:min(n, t.bottom+1)] {
			t.history.push(t.pack(l))
		}
	}
	t.deleteLines(t.top, n)
}

// deleteLines removes n lines at y, and adds blank ones at the bottom of the region.
func (t *Terminal) deleteLines(y, n int) {
	lines := t.lines[y : t.bottom+1]
	n = min(n, len(lines))
	t.eraseLines(lines[:n])
	rotate(lines, n)
}

// insertLines adds n blank lines at y, and drops those pushed out of the region.
func (t *Terminal) insertLines(y, n int) {
	lines := t.lines[y : t.bottom+1]
	n = min(n, len(lines))
	rotate(lines, len(lines)-n)
	t.eraseLines(lines[:n])
}

// rotate moves the first n lines to the end.
func rotate(lines []*line, n int) {
	if n == 1 {
		first := lines[0]
		lines[copy(lines, lines[1:])] = first
		return
	}
	slices.Reverse(lines[:n])
	slices.Reverse(lines[n:])
	slices.Reverse(lines)
}

func (t *Terminal) eraseLines(lines []*line) {
	for _, l := range lines {
		l.erase(0, t.cols, t.eraser())
	}
}

// eraseInLine is EL. After a full line, erasing to the right erases nothing, as in tmux. xterm drops the last
// character there, which spoils the output of programs that end each line or colour with EL.
func (t *Terminal) eraseInLine(part int) {
	l := t.lines[t.y]
	switch part {
	case 0:
		l.erase(t.x, t.cols, t.eraser())
	case 1:
		t.x = t.column()
		l.erase(0, t.x+1, t.eraser())
	case 2:
		t.x = t.column()
		l.erase(0, t.cols, t.eraser())
	}
}

// eraseInDisplay is ED.
func (t *Terminal) eraseInDisplay(part int) {
	switch part {
	case 0:
		t.eraseInLine(0)
		t.eraseLines(t.lines[t.y+1:])
	case 1:
		t.eraseInLine(1)
		t.eraseLines(t.lines[:t.y])
	case 2:
		t.x = t.column()
		t.eraseLines(t.lines)
	case 3:
		t.history, t.resized = history{}, false
	}
}

// insertCells is ICH.
func (t *Terminal) insertCells(n int) {
	t.x = t.column()
	l := t.lines[t.y]
	n = min(n, t.cols-t.x)
	l.extend(t.x)
	l.split(t.x)
	l.split(t.cols - n)
	l.cells, l.dirty = l.cells[:min(len(l.cells)+n, t.cols)], true
	copy(l.cells[t.x+n:], l.cells[t.x:])
	for x := t.x; x < t.x+n; x++ {
		l.cells[x] = t.eraser()
	}
}

// deleteCells is DCH.
func (t *Terminal) deleteCells(n int) {
	t.x = t.column()
	l := t.lines[t.y]
	n = min(n, t.cols-t.x)
	l.extend(t.x + n)
	l.split(t.x)
	l.split(t.x + n)
	l.cells = slices.Delete(l.cells, t.x, t.x+n)
	l.erase(t.cols-n, t.cols, t.eraser())
}

// alignmentTest is DECALN.
func (t *Terminal) alignmentTest() {
	t.top, t.bottom = 0, t.rows-1
	t.moveTo(0, 0)
	for _, l := range t.lines {
		l.erase(0, t.cols, cell{ch: 'E'})
	}
}
