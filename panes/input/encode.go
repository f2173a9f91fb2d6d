package input

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"pimux/panes/vt"
)

// The kitty protocol's flags.
const (
	kittyDisambiguate = 1 << iota
	kittyEventTypes
	kittyAlternates
	kittyAllKeys
	kittyText
)

const backTab = "\x1b[Z"

// Encode returns the bytes that a program with these modes expects for an event, or nil if it expects none.
func Encode(ev Event, m vt.Modes) []byte {
	var s string
	switch ev := ev.(type) {
	case Key:
		if m.KittyFlags&(kittyDisambiguate|kittyAllKeys) != 0 || m.KittyFlags&kittyEventTypes != 0 && ev.Repeat {
			s = kittyKey(ev, m.KittyFlags, false)
		} else {
			s = xtermKey(ev, m)
		}
	case KeyRelease:
		if m.KittyFlags&kittyEventTypes != 0 {
			s = kittyKey(Key(ev), m.KittyFlags, true)
		}
	case Mouse:
		s = mouseReport(ev, m)
	case Paste:
		s = string(ev)
		if m.BracketedPaste {
			s = pasteStart + strings.ReplaceAll(s, pasteEnd, "␛[201~") + pasteEnd
		}
	case Focus:
		if m.Focus && bool(ev) {
			s = "\x1b[I"
		} else if m.Focus {
			s = "\x1b[O"
		}
	}
	if s == "" {
		return nil
	}
	return []byte(s)
}

func kittyKey(k Key, flags uint8, release bool) string {
	// These have no release, and unmodified keep their bytes, so that a shell stays usable after a program has left the mode on.
	basic := k.Code == keyEnter || k.Code == keyTab || k.Code == keyBackspace
	switch ambiguous := k.Code == keyBS || k.Code == keyLF; {
	case flags&kittyAllKeys != 0:
		if ambiguous {
			k.Code, k.Mods = k.Code+'a'-1, k.Mods|Ctrl
		}
	case release && (basic || ambiguous):
		return ""
	case !release && (basic && k.Mods == 0 || ambiguous || k.Text != ""):
		return xtermKey(k, vt.Modes{})
	}
	key, final := strconv.Itoa(int(k.Code)), byte('u')
	if i := functionalIndex(k.Code); i >= 0 && k.Text == "" && !k.numberedByKitty() {
		key, final = strconv.Itoa(functional[i].number), functional[i].final
	} else if flags&kittyAlternates != 0 {
		key = strings.TrimRight(key+":"+optional(int(k.Shifted), 0)+":"+optional(int(k.Base), 0), ":")
	}
	mods := optional(int(k.Mods)+1, 1)
	if release {
		mods = fmt.Sprintf("%d:3", k.Mods+1)
	} else if k.Repeat && flags&kittyEventTypes != 0 {
		mods = fmt.Sprintf("%d:2", k.Mods+1)
	}
	var text []string
	if flags&kittyText != 0 && !release {
		for _, r := range k.Text {
			text = append(text, strconv.Itoa(int(r)))
		}
	}
	body := strings.TrimRight(key+";"+mods+";"+strings.Join(text, ":"), ";")
	if body == "1" && final != 'u' {
		body = ""
	}
	return "\x1b[" + body + string(final)
}

// optional formats a parameter that is left out when it has its default value.
func optional(n, standard int) string {
	if n == standard {
		return ""
	}
	return strconv.Itoa(n)
}

func xtermKey(k Key, m vt.Modes) string {
	if i := strings.IndexRune(keypadKeys, k.Code); i >= 0 && k.Keypad && m.AppKeypad {
		return "\x1bO" + optional(int(k.Mods)+1, 1) + keypadFinals[i:i+1]
	}
	if k.Text != "" {
		return k.Text
	}
	if i := functionalIndex(k.Code); i >= 0 {
		number, final := functional[i].number, functional[i].final
		if k.Code == keyF1+2 {
			number, final = 1, 'R'
		}
		switch {
		case k.Mods != 0:
			return fmt.Sprintf("\x1b[%d;%d%c", number, k.Mods+1, final)
		case final == '~':
			return fmt.Sprintf("\x1b[%d~", number)
		case m.AppCursor || final >= 'P':
			return "\x1bO" + string(final)
		}
		return "\x1b[" + string(final)
	}
	if k.Code >= firstFunc && k.Code <= lastFunc {
		return ""
	}
	switch {
	case k.Code == keyTab && k.Mods == Shift:
		return backTab
	case k.Code == keyEnter && k.Mods == 0 && m.Newline:
		return "\r\n"
	}
	r, mods := k.Code, k.Mods
	if isChar(r) {
		r, mods = k.char()
	}
	s, exact := legacyKey(r, mods)
	if k.Mods == 0 || r == keyBS || r == keyLF || m.ModifyOtherKeys == 0 || m.ModifyOtherKeys == 1 && exact {
		return s
	}
	if mods&Shift != 0 {
		r = unicode.ToUpper(r)
	}
	return fmt.Sprintf("\x1b[27;%d;%d~", k.Mods+1, r)
}

// legacyKey returns what a terminal with no keyboard protocol sends, and whether that keeps every modifier.
func legacyKey(r rune, mods Mod) (s string, exact bool) {
	if mods >= Super {
		return "", false
	}
	exact = mods&Shift == 0
	if mods&Ctrl != 0 {
		const keys, codes = " 2345678-/?\x7f", "\x00\x00\x1b\x1c\x1d\x1e\x1f\x7f\x1f\x1f\x7f\b"
		switch i := strings.IndexRune(keys, r); {
		case i >= 0:
			r = rune(codes[i])
		case r >= '@' && r <= '~':
			r &= 0x1f
		default:
			exact = false
		}
	}
	s = string(r)
	if r == keyTab && mods&Shift != 0 {
		s = backTab
	}
	if mods&Alt != 0 {
		s = "\x1b" + s
	}
	return s, exact
}

func mouseReport(ev Mouse, m vt.Modes) string {
	needs, code := vt.MouseClick, int(ev.Button)|int(ev.Mods&7)<<2
	if ev.Action == MouseMove {
		needs, code = vt.MouseDrag, code|32
		if ev.Button == ButtonNone {
			needs = vt.MouseMotion
		}
	}
	x, y := max(ev.X, 0)+1, max(ev.Y, 0)+1
	switch {
	case m.Mouse < needs:
		return ""
	case m.MouseSGR && ev.Action == MouseRelease:
		return fmt.Sprintf("\x1b[<%d;%d;%dm", code, x, y)
	case m.MouseSGR:
		return fmt.Sprintf("\x1b[<%d;%d;%dM", code, x, y)
	case max(x, y) > 0xff-' ':
		return ""
	case ev.Action == MouseRelease:
		code |= int(ButtonNone)
	}
	return string([]byte{keyEsc, '[', 'M', byte(' ' + code), byte(' ' + x), byte(' ' + y)})
}
