package input

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// params are the fields of a CSI sequence, each of which may have parts after colons.
type params [][]string

func parseParams(body string) (p params) {
	for field := range strings.SplitSeq(body, ";") {
		p = append(p, strings.Split(field, ":"))
	}
	return p
}

// at returns a part of a field, or fallback if it is missing.
func (p params) at(field, part, fallback int) int {
	if field < len(p) && part < len(p[field]) {
		if n, err := strconv.ParseUint(p[field][part], 10, 31); err == nil {
			return int(n)
		}
	}
	return fallback
}

// csi is Decoder.next for three or more bytes that start with ESC [.
func (d *Decoder) csi(b []byte) (Event, int) {
	switch {
	case b[2] == 'M' && len(b) < 6, b[2] == '[' && len(b) < 4:
		return nil, 0
	case b[2] == 'M': // a terminal without SGR mouse reports
		ev := mouse(int(b[3])-' ', int(b[4])-' ', int(b[5])-' ', false)
		if ev.Button == ButtonNone && ev.Action == MousePress {
			ev.Button, ev.Action = ButtonLeft, MouseRelease
		}
		return ev, 6
	case b[2] == '[' && b[3] >= 'A' && b[3] <= 'E': // the Linux console
		return Key{Code: keyF1 + rune(b[3]-'A')}, 4
	}
	for i := 2; i < len(b); i++ {
		switch c := b[i]; {
		case c < ' ' || c > '~':
			return nil, i
		case c >= '@', c == '$' && i == 3: // rxvt ends shifted keys with $
			if i >= maxSequence {
				return nil, i + 1
			}
			return d.dispatch(string(b[2:i]), c), i + 1
		}
	}
	return nil, 0
}

func (d *Decoder) dispatch(body string, final byte) Event {
	var private byte
	if body != "" && body[0] >= '<' {
		private, body = body[0], body[1:]
	}
	if strings.Trim(body, "0123456789;:") != "" {
		return nil
	}
	p := parseParams(body)
	first := p.at(0, 0, 1)
	switch {
	case private == '<' && (final == 'M' || final == 'm') && len(p) == 3:
		return mouse(first, p.at(1, 0, 1), p.at(2, 0, 1), final == 'm')
	case private == '?' && final == 'n' && first == 997:
		return Scheme{Dark: p.at(1, 0, 0) == 1}
	case private == '?' && final == 'u':
		d.kitty = first&1 != 0
	case private == '?' && final == 'c':
		d.asked = max(d.asked-1, 0)
	case private != 0:
	case body == "" && (final == 'I' || final == 'O'):
		return Focus(final == 'I')
	case final == '~' && first == 200:
		d.pasting = true
	default:
		return csiKey(p, final)
	}
	return nil
}

func mouse(code, x, y int, released bool) Mouse {
	m := Mouse{X: max(x-1, 0), Y: max(y-1, 0), Button: Button(code & 0xc3), Mods: Mod(code >> 2 & 7)}
	if released {
		m.Action = MouseRelease
	} else if code&32 != 0 {
		m.Action = MouseMove
	}
	return m
}

func csiKey(p params, final byte) Event {
	first, action := p.at(0, 0, 1), p.at(1, 1, 1)
	k := Key{Mods: Mod(max(p.at(1, 0, 1), 1) - 1), Repeat: action == 2}
	switch {
	case final == 'u':
		k.Code, k.Shifted, k.Base = rune(p.at(0, 0, 0)), rune(p.at(0, 1, 0)), rune(p.at(0, 2, 0))
		for i := 0; !unicode.IsControl(rune(p.at(2, i, 0))); i++ {
			k.Text += string(rune(p.at(2, i, 0)))
		}
	case final == '~' && first == 27: // modifyOtherKeys reports the character after Shift
		k.Code = rune(p.at(2, 0, 0))
		if k.Code == keyBS {
			k.Code = keyBackspace
		}
		// With Shift alone that may be a small letter, as è is on a Swiss keyboard and any letter is under Caps Lock.
		if isChar(k.Code) && (k.Mods == Shift || k.Mods&Shift != 0 && !unicode.IsLower(k.Code)) {
			k.Shifted = k.Code
		}
	case final == 'Z':
		k.Code, k.Mods = keyTab, k.Mods|Shift
	case final >= 'a' && final <= 'd' && p[0][0] == "": // rxvt, as are the next two
		k.Code, k.Mods = functionalCode(1, final-'a'+'A'), Shift
	case final == '$':
		k.Code, k.Mods = functionalCode(first, '~'), Shift
	case final == '^':
		k.Code, k.Mods = functionalCode(first, '~'), Ctrl
	default:
		k.Code = functionalCode(first, final)
	}
	if k.Code == 0 && k.Text == "" || !utf8.ValidRune(k.Code) || !utf8.ValidRune(k.Shifted) || !utf8.ValidRune(k.Base) {
		return nil
	}
	k = normalise(k)
	if action == 3 {
		return KeyRelease(k)
	}
	return k
}

// normalise gives a key the same form whichever protocol reported it.
func normalise(k Key) Key {
	keypad := []rune("0123456789./*-+\r=,")
	if k.Code >= keypad0 && k.Code < keyBegin {
		keypad = append(keypad, keyLeft, keyRight, keyUp, keyDown, keyPageUp, keyPageDown, keyHome, keyEnd, keyInsert, keyDelete)
		k.Code = keypad[k.Code-keypad0]
	}
	caps := k.Mods&capsLock != 0
	k.Mods &^= capsLock | numLock
	if lower := unicode.ToLower(k.Code); lower != k.Code {
		if k.Mods&Shift != 0 {
			k.Shifted = k.Code
		}
		k.Code, caps = lower, true
	}
	switch {
	case k.Text != "" && k.Mods&(Ctrl|Alt) == Ctrl|Alt: // how Windows reports AltGr
		k.Mods &= Shift
	case k.Mods&^Shift != 0:
		k.Text = ""
	case k.Text == "" && isChar(k.Code):
		r, _ := k.char()
		if caps && k.Mods == 0 {
			r = unicode.ToUpper(r)
		}
		k.Text = string(r)
	}
	return k
}

func functionalCode(number int, final byte) rune {
	for _, f := range functional {
		if f.number == number && f.final == final {
			return f.code
		}
	}
	return 0
}

func ss3(final byte, mods Mod) Event {
	k := Key{Code: functionalCode(1, final), Mods: mods}
	switch {
	case final >= 'a' && final <= 'd': // rxvt
		k.Code, k.Mods = functionalCode(1, final-'a'+'A'), Ctrl
	case strings.IndexByte(keypadFinals, final) >= 0:
		k.Code, k.Keypad = rune(keypadKeys[strings.IndexByte(keypadFinals, final)]), true
	case k.Code == 0:
		return nil
	}
	return normalise(k)
}

// stringReply reads a control string, given without its ESC and its end.
func stringReply(body string) Event {
	if version, ok := strings.CutPrefix(body, "P>|"); ok {
		return Version(version)
	}
	return colorReply(body)
}

// colorReply reads "]10;rgb:R/G/B", "]11;…" or "]4;N;…", where a channel has one to four hex digits.
func colorReply(body string) Event {
	what, spec, ok := strings.Cut(strings.Replace(body, ";rgba:", ";rgb:", 1), ";rgb:")
	channels := strings.Split(spec, "/")
	if !ok || len(channels) < 3 {
		return nil
	}
	var c Color
	switch n, err := strconv.ParseUint(strings.TrimPrefix(what, "]4;"), 10, 8); {
	case what == "]10":
		c.Index = Foreground
	case what == "]11":
		c.Index = Background
	case err == nil:
		c.Index = int(n)
	default:
		return nil
	}
	for i, to := range []*uint8{&c.R, &c.G, &c.B} {
		v, err := strconv.ParseUint(channels[i], 16, 16)
		if err != nil || len(channels[i]) > 4 {
			return nil
		}
		full := uint64(1)<<(4*len(channels[i])) - 1
		*to = uint8((v*255 + full/2) / full)
	}
	return c
}
