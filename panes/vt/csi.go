package vt

// param returns parameter i, or def if it is missing or zero.
func (t *Terminal) param(i, def int) int {
	if i >= t.count || t.params[i] == 0 {
		return def
	}
	return int(t.params[i])
}

// csi performs a control sequence, as in https://invisible-island.net/xterm/ctlseqs/ctlseqs.html.
func (t *Terminal) csi(final byte) {
	if t.private|t.inter != 0 {
		t.extendedCSI(final)
		return
	}
	switch n := t.param(0, 1); final {
	case 'm':
		t.sgr()
	case 'H', 'f':
		t.moveTo(t.param(1, 1)-1, n-1)
	case 'A':
		t.moveBy(0, -n)
	case 'B', 'e':
		t.moveBy(0, n)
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
		t.saved = t.cursor
	case 'u':
		t.restoreCursor(t.saved)
	case 'h', 'l':
		t.setModes(final == 'h')
	case 'c':
		t.replyf("\x1b[?62;22;52c") // a VT220 with colour and OSC 52
	case 'n':
		t.reportStatus()
	case 't':
		t.windowOp()
	}
}

// extendedCSI performs a control sequence that has a private marker or an intermediate byte.
func (t *Terminal) extendedCSI(final byte) {
	type id struct{ private, inter, final byte }
	switch n := t.param(0, 0); (id{t.private, t.inter, final}) {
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
		t.replyf("\x1b[>1;10;0c")
	case id{'>', 0, 'q'}:
		t.replyf("\x1bP>|pimux\x1b\\")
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

// sgr sets the style. Colours take both the colon form of ITU T.416 and the common semicolon form.
func (t *Terminal) sgr() {
	s := &t.style
	params := t.params[:max(t.count, 1)]
	for i := 0; i < len(params); i++ {
		p, subs := params[i], 0
		for t.colons>>(i+subs+1)&1 != 0 {
			subs++
		}
		switch p {
		case 0:
			s.Fg, s.Bg, s.UnderlineColor, s.Attrs, s.Underline = 0, 0, 0, 0, 0
		case 38:
			subs = readColor(&s.Fg, params[i+1:], subs)
		case 48:
			subs = readColor(&s.Bg, params[i+1:], subs)
		case 58:
			subs = readColor(&s.UnderlineColor, params[i+1:], subs)
		case 4:
			s.Underline = UnderlineSingle
			if subs > 0 && params[i+1] <= int32(UnderlineDashed) {
				s.Underline = Underline(params[i+1])
			}
		default:
			s.set(p)
		}
		i += subs
	}
	t.updatePen()
}

// readColor reads what follows 38, 48 or 58, of which subs came after colons. It returns how many
// parameters it used.
func readColor(c *Color, p []int32, subs int) int {
	if subs > 0 {
		p = p[:subs]
	}
	switch {
	case len(p) >= 4 && p[0] == 2:
		if subs >= 5 {
			p = p[1:] // skip the colour space
		}
		*c = RGB(uint8(p[1]), uint8(p[2]), uint8(p[3]))
		return max(subs, 4)
	case len(p) >= 2 && p[0] == 5:
		*c = Indexed(uint8(p[1]))
		return max(subs, 2)
	}
	return len(p)
}

// sgrAttrs holds the attribute that SGR n sets and, from 3 up, SGR 20+n clears.
var sgrAttrs = [10]Attrs{1: Bold, 2: Dim, 3: Italic, 5: Blink, 6: Blink, 7: Reverse, 8: Invisible, 9: Strike}

// set applies an SGR parameter that takes no arguments.
func (s *Style) set(p int32) {
	switch {
	case p == 39:
		s.Fg = 0
	case p == 49:
		s.Bg = 0
	case p < 10:
		s.Attrs |= sgrAttrs[p]
	case p == 21:
		s.Underline = UnderlineDouble
	case p == 22:
		s.Attrs &^= Bold | Dim
	case p == 24:
		s.Underline = UnderlineNone
	case p >= 23 && p <= 29:
		s.Attrs &^= sgrAttrs[p-20]
	case p >= 30 && p <= 37:
		s.Fg = Indexed(uint8(p - 30))
	case p >= 40 && p <= 47:
		s.Bg = Indexed(uint8(p - 40))
	case p == 53:
		s.Attrs |= Overline
	case p == 55:
		s.Attrs &^= Overline
	case p == 59:
		s.UnderlineColor = 0
	case p >= 90 && p <= 97:
		s.Fg = Indexed(uint8(p - 90 + 8))
	case p >= 100 && p <= 107:
		s.Bg = Indexed(uint8(p - 100 + 8))
	}
}
