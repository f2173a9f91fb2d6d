package vt

// param returns parameter i, or def if it is missing or zero.
func (t *Terminal) param(i, def int) int {
	if i >= t.count || t.params[i] == 0 {
		return def
	}
	return int(t.params[i])
}

// bare reports whether the sequence has no parameter but the default.
func (t *Terminal) bare() bool { return t.count <= 1 && t.params[0] == 0 }

// csi performs a control sequence, as in https://invisible-island.net/xterm/ctlseqs/ctlseqs.html.
func (t *Terminal) csi(final byte) {
	switch extended := t.private|t.inter != 0; {
	case final == 'm' && !extended:
		t.sgr()
	case t.colons != 0: // only SGR has subparameters
	case extended:
		t.extendedCSI(final)
	default:
		t.plainCSI(final)
	}
}

func (t *Terminal) plainCSI(final byte) {
	n := t.param(0, 1)
	switch final {
	case 'H', 'f':
		t.moveTo(t.param(1, 1)-1, n-1)
	case 'A':
		t.moveBy(0, -n)
	case 'B':
		t.moveBy(0, n)
	case 'e':
		t.moveTo(t.x, t.row()+n)
	case 'C', 'a':
		t.moveBy(n, 0)
	case 'D':
		t.moveBy(-n, 0)
	case 'E':
		t.moveBy(-t.cols, n)
	case 'F':
		t.moveBy(-t.cols, -n)
	case 'G', '`':
		t.x = min(n, t.cols) - 1
	case 'd':
		t.moveTo(t.x, n-1)
	case 'I':
		t.tab(n)
	case 'Z':
		t.tab(-n)
	case 'J':
		t.eraseInDisplay(t.param(0, 0))
	case 'K':
		t.eraseInLine(t.param(0, 0))
	case 'X':
		t.x = t.column()
		t.lines[t.y].erase(t.x, min(t.x+n, t.cols), t.eraser())
	case '@':
		t.insertCells(n)
	case 'P':
		t.deleteCells(n)
	case 'L':
		if t.y >= t.top && t.y <= t.bottom {
			t.insertLines(t.y, n)
			t.x = 0
		}
	case 'M':
		if t.y >= t.top && t.y <= t.bottom {
			t.deleteLines(t.y, n)
			t.x = 0
		}
	case 'S':
		t.scrollUp(n)
	case 'T':
		if t.count == 0 || t.count == 1 && t.params[0] > 0 { // the other forms are highlight mouse tracking
			t.insertLines(t.top, n)
		}
	case '^':
		t.insertLines(t.top, n)
	case 'b':
		for range min(n, t.cols) {
			t.print(t.last)
		}
	case 'g':
		if part := t.param(0, 0); part == 0 {
			t.tabs[t.column()] = false
		} else if part == 3 {
			clear(t.tabs[:])
		}
	case 'r':
		if bottom := min(t.param(1, t.rows), t.rows); n < bottom {
			t.top, t.bottom = n-1, bottom-1
			t.moveTo(0, 0)
		}
	case 's':
		if t.bare() { // or it sets left and right margins
			t.saved = t.cursor
		}
	case 'u':
		if t.bare() { // or it is a key, echoed
			t.restoreCursor(t.saved)
		}
	case 'h', 'l':
		t.setModes(final == 'h')
	case 'c':
		t.identify("\x1b[?62;22;52c") // a VT220 with colour and OSC 52
	case 'n':
		t.reportStatus()
	case 't':
		t.windowOp()
	}
}

// extendedCSI performs a control sequence that has a private marker or an intermediate byte.
func (t *Terminal) extendedCSI(final byte) {
	type id struct{ private, inter, final byte }
	n := t.param(0, 0)
	switch (id{t.private, t.inter, final}) {
	case id{'?', 0, 'h'}, id{'?', 0, 'l'}:
		t.setModes(final == 'h')
	case id{'?', 0, 'J'}:
		t.eraseInDisplay(n)
	case id{'?', 0, 'K'}:
		t.eraseInLine(n)
	case id{0, ' ', 'q'}:
		if n <= 6 {
			t.shape = uint8(n)
		}
	case id{0, '!', 'p'}:
		t.softReset()
	case id{'?', '$', 'p'}, id{0, '$', 'p'}:
		t.reportMode(n)
	case id{'?', 0, 'n'}:
		t.reportStatus()
	case id{'>', 0, 'c'}:
		t.identify("\x1b[>1;10;0c")
	case id{'>', 0, 'q'}:
		t.identify("\x1bP>|pimux\x1b\\")
	case id{'>', 0, 'm'}:
		if n == 4 || t.count == 0 {
			t.modes.ModifyOtherKeys = uint8(min(t.param(1, 0), 2))
		}
	case id{'>', 0, 'n'}:
		if n == 4 {
			t.modes.ModifyOtherKeys = 0
		}
	case id{'?', 0, 'm'}:
		if n == 4 {
			t.replyf("\x1b[>4;%dm", t.modes.ModifyOtherKeys)
		}
	case id{'?', 0, 'u'}, id{'>', 0, 'u'}, id{'<', 0, 'u'}, id{'=', 0, 'u'}:
		t.kittyKeyboard()
	}
}
