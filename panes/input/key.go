package input

import (
	"strconv"
	"unicode"
)

// Mod is a set of modifier keys, with the bits of the kitty protocol.
type Mod uint8

// The modifiers.
const (
	Shift Mod = 1 << iota
	Alt
	Ctrl
	Super

	capsLock Mod = 64
	numLock  Mod = 128
)

// Key is a press or a repeat of a key.
type Key struct {
	Code    rune // the unshifted character, or the kitty protocol's number of a functional key
	Shifted rune // the character with Shift, if Shift is down and it is known
	Base    rune // the key at the same place on a US keyboard, if it differs
	Mods    Mod
	Repeat  bool
	Keypad  bool   // the terminal sent it as a key of the keypad in application mode
	Text    string // what the key types; empty with Ctrl, Alt or Super
}

// KeyRelease is a type of its own so that code which acts on a Key cannot act twice on one press.
type KeyRelease Key

const (
	keyTab       = '\t'
	keyEnter     = '\r'
	keyEsc       = '\x1b'
	keyBackspace = '\x7f'

	// Terminals send these two bytes for several keys, so they are keys of their own and reach a pane as they came.
	keyBS = '\b'
	keyLF = '\n'
)

const (
	keyInsert rune = 57348 + iota
	keyDelete
	keyLeft
	keyRight
	keyUp
	keyDown
	keyPageUp
	keyPageDown
	keyHome
	keyEnd

	keyMenu   rune = 57363
	keyF1     rune = 57364
	keyF35    rune = 57398
	keypad0   rune = 57399
	keyBegin  rune = 57427
	firstFunc rune = 57344
	lastFunc  rune = 63743
)

// In application mode each key of the keypad sends SS3 and the final byte at its index.
const (
	keypadKeys   = " \t\r=*+,-./0123456789"
	keypadFinals = " IMXjklmnopqrstuvwxy"
)

// functional lists the keys that have an escape sequence of their own: CSI number ; modifiers final.
var functional = [...]struct {
	code   rune
	number int
	final  byte
	name   string
}{
	{keyUp, 1, 'A', "up"}, {keyDown, 1, 'B', "down"}, {keyRight, 1, 'C', "right"}, {keyLeft, 1, 'D', "left"},
	{keyHome, 1, 'H', "home"}, {keyEnd, 1, 'F', "end"}, {keyBegin, 1, 'E', ""},
	{keyInsert, 2, '~', "insert"}, {keyDelete, 3, '~', "delete"}, {keyPageUp, 5, '~', "pgup"}, {keyPageDown, 6, '~', "pgdn"},
	{keyF1, 1, 'P', ""}, {keyF1 + 1, 1, 'Q', ""}, {keyF1 + 2, 13, '~', ""}, {keyF1 + 3, 1, 'S', ""},
	{keyF1 + 4, 15, '~', ""}, {keyF1 + 5, 17, '~', ""}, {keyF1 + 6, 18, '~', ""}, {keyF1 + 7, 19, '~', ""},
	{keyF1 + 8, 20, '~', ""}, {keyF1 + 9, 21, '~', ""}, {keyF1 + 10, 23, '~', ""}, {keyF1 + 11, 24, '~', ""},
	{keyMenu, 29, '~', ""}, {keyF1 + 12, 25, '~', ""}, {keyF1 + 13, 26, '~', ""}, {keyF1 + 14, 28, '~', ""},
	{keyF1 + 15, 29, '~', ""}, {keyF1 + 16, 31, '~', ""}, {keyF1 + 17, 32, '~', ""}, {keyF1 + 18, 33, '~', ""}, {keyF1 + 19, 34, '~', ""},
	// The rest are other terminals' spellings, which are read but never sent.
	{keyHome, 1, '~', ""}, {keyHome, 7, '~', ""}, {keyEnd, 4, '~', ""}, {keyEnd, 8, '~', ""}, {keyBegin, int(keyBegin), '~', ""},
	{keyF1, 11, '~', ""}, {keyF1 + 1, 12, '~', ""}, {keyF1 + 2, 1, 'R', ""}, {keyF1 + 3, 14, '~', ""},
}

// numberedByKitty reports whether the kitty protocol sends the key's own code, and not its entry in functional.
func (k Key) numberedByKitty() bool {
	return k.Code == keyMenu || k.Code > keyF1+11 && k.Code <= keyF35
}

// isChar reports whether code is a character rather than a functional key.
func isChar(code rune) bool {
	return !unicode.IsControl(code) && (code < firstFunc || code > lastFunc)
}

// char returns the character that the key stands for, and the modifiers that choosing it did not use up.
// Shortcuts typed in another script go by their place on the keyboard.
func (k Key) char() (rune, Mod) {
	code, shifted := k.Code, k.Shifted
	if k.Base != 0 && code > unicode.MaxASCII && k.Mods&^Shift != 0 {
		code, shifted = k.Base, 0
	}
	if shifted == 0 {
		shifted = unicode.ToUpper(code)
	}
	letter := unicode.IsLetter(code)
	switch {
	case k.Mods&Shift == 0, code == ' ', letter && k.Mods&(Ctrl|Super) != 0, shifted == code && k.Shifted == 0:
		return code, k.Mods
	default:
		return shifted, k.Mods &^ Shift
	}
}

// Name returns the key as package keymap spells it, or "" for a key that has no name there.
func (k Key) Name() string {
	name, mods := "", k.Mods
	switch code := k.Code; {
	case code == keyTab:
		name = "tab"
	case code == keyEnter:
		name = "enter"
	case code == keyEsc:
		name = "esc"
	case code == keyBackspace:
		name = "backspace"
	case code == ' ':
		name = "space"
	case code == keyBS, code == keyLF:
		name, mods = string(code+'a'-1), mods|Ctrl
	case k.Text != "":
		return k.Text
	case isChar(code):
		code, mods = k.char()
		name = string(code)
	case code >= keyF1 && code <= keyF35:
		name = "f" + strconv.Itoa(int(code-keyF1)+1)
	default:
		if i := functionalIndex(code); i >= 0 {
			name = functional[i].name
		}
	}
	if name == "" || mods >= Super<<1 {
		return ""
	}
	when := func(mod Mod, word string) string {
		if mods&mod == 0 {
			return ""
		}
		return word
	}
	return when(Ctrl, "ctrl+") + when(Alt, "alt+") + when(Shift, "shift+") + when(Super, "super+") + name
}

func functionalIndex(code rune) int {
	for i, f := range functional {
		if f.code == code {
			return i
		}
	}
	return -1
}
