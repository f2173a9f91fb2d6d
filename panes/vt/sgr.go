package vt

import "math/bits"

// sgr sets the style. Colours take both the colon form of ITU T.416 and the common semicolon form.
func (t *Terminal) sgr() {
	s := &t.style
	params := t.params[:max(t.count, 1)]
	for i := 0; i < len(params); i++ {
		p, colons, subs := params[i], t.colons>>(i+1), 0
		if colons != 0 {
			subs = bits.TrailingZeros64(^colons)
		}
		switch p {
		case 0:
			s.Fg, s.Bg, s.UnderlineColor, s.Attrs, s.Underline = 0, 0, 0, 0, 0
		case 38:
			subs = readColor(&s.Fg, params[i+1:], colons)
		case 48:
			subs = readColor(&s.Bg, params[i+1:], colons)
		case 58:
			subs = readColor(&s.UnderlineColor, params[i+1:], colons)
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

// readColor reads what follows 38, 48 or 58, and returns how many parameters it used. Bit i of colons is set if a
// colon precedes p[i]. A colour may begin with semicolons, but after its first colon a semicolon ends it.
func readColor(c *Color, p []int32, colons uint64) int {
	const direct, indexed = 2, 5
	if len(p) == 0 {
		return 0
	}
	n := 1
	switch p[0] {
	case direct:
		n = 4
	case indexed:
		n = 2
	}
	if colons&(2<<n-1) != 0 {
		first := bits.TrailingZeros64(colons)
		n = first + bits.TrailingZeros64(^(colons >> first))
	}
	switch p = p[:min(n, len(p))]; {
	case p[0] == direct && len(p) >= 4:
		rgb := p[1:]
		if len(rgb) > 3 {
			rgb = rgb[1:] // skip the colour space
		}
		if rgb[0]|rgb[1]|rgb[2] <= 0xff {
			*c = RGB(uint8(rgb[0]), uint8(rgb[1]), uint8(rgb[2]))
		}
	case p[0] == indexed && len(p) >= 2 && p[1] <= 0xff:
		*c = Indexed(uint8(p[1]))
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
