package vt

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
		if p[1]|p[2]|p[3] <= 0xff {
			*c = RGB(uint8(p[1]), uint8(p[2]), uint8(p[3]))
		}
		return max(subs, 4)
	case len(p) >= 2 && p[0] == 5:
		if p[1] <= 0xff {
			*c = Indexed(uint8(p[1]))
		}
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
	case p == 59:
		s.UnderlineColor = 0
	case p >= 90 && p <= 97:
		s.Fg = Indexed(uint8(p - 90 + 8))
	case p >= 100 && p <= 107:
		s.Bg = Indexed(uint8(p - 100 + 8))
	}
}
