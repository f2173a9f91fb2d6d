package input

import (
	"slices"
	"testing"
	"unicode"

	"pgregory.net/rapid"

	"pimux/panes/vt"
)

func translate(raw string, m vt.Modes) (out string) {
	for _, ev := range Decode(raw) {
		out += string(Encode(ev, m))
	}
	return out
}

func TestEncode(t *testing.T) {
	modes := [...]vt.Modes{
		{Mouse: vt.MouseClick},
		{ModifyOtherKeys: 2, AppCursor: true, AppKeypad: true},
		{KittyFlags: 7, Mouse: vt.MouseDrag, MouseSGR: true, BracketedPaste: true, Focus: true},
	}
	for raw, want := range map[string][len(modes)]string{
		"A":                  {"A", "A", "A"},
		"\x1b[27;2;33~":      {"!", "!", "!"},
		"\x1b[97;1:3u":       {"", "", "\x1b[97;1:3u"},
		"\r\x1b[13;1:3u":     {"\r", "\r", "\r"},
		"\x1b[13;2:3u":       {},
		"\x1b[0;;233:155u":   {"é", "é", "é"},
		"\x1b[27;2;13~":      {"\r", "\x1b[27;2;13~", "\x1b[13;2u"},
		"\x1b\r":             {"\x1b\r", "\x1b[27;3;13~", "\x1b[13;3u"},
		"\x1b":               {"\x1b", "\x1b", "\x1b[27u"},
		"\x1b[99;5u":         {"\x03", "\x1b[27;5;99~", "\x1b[99;5u"},
		"\x1b[1089::99;5u":   {"\x03", "\x1b[27;5;99~", "\x1b[1089::99;5u"},
		"\x1b[27;6;80~":      {"\x10", "\x1b[27;6;80~", "\x1b[112:80;6u"},
		"\x1b[46:62;4u":      {"\x1b>", "\x1b[27;4;62~", "\x1b[46:62;4u"},
		"\x1f":               {"\x1f", "\x1b[27;5;45~", "\x1b[45;5u"},
		"\b\n":               {"\b\n", "\b\n", "\b\n"},
		"\x1b[9;2u":          {"\x1b[Z", "\x1b[Z", "\x1b[9;2u"},
		"\x1b[9;4u":          {"\x1b\x1b[Z", "\x1b[27;4;9~", "\x1b[9;4u"},
		"\x1b[92:124;6u":     {"\x1c", "\x1b[27;6;124~", "\x1b[92:124;6u"},
		"\x1b[57376u":        {"\x1b[25~", "\x1b[25~", "\x1b[57376u"},
		"\x1b[29~":           {"\x1b[29~", "\x1b[29~", "\x1b[57363u"},
		"\x1b[1;1:2A":        {"\x1b[A", "\x1bOA", "\x1b[1;1:2A"},
		"\x1b[1;5D":          {"\x1b[1;5D", "\x1b[1;5D", "\x1b[1;5D"},
		"\x1bOR":             {"\x1bOR", "\x1bOR", "\x1b[13~"},
		"\x1bOu\x1bOM\x1bOX": {"5\r=", "\x1bOu\x1bOM\x1bOX", "5\r="},
		"\x1bO2M":            {"\r", "\x1bO2M", "\x1b[13;2u"},
		"\x1bO5P":            {"\x1b[1;5P", "\x1b[1;5P", "\x1b[1;5P"},
		"\x1b[57427~":        {"\x1b[E", "\x1bOE", "\x1b[E"},
		"\x1b[<0;1;2m":       {"\x1b[M#!\"", "", "\x1b[<0;1;2m"},
		"\x1b[<0;300;2M":     {"", "", "\x1b[<0;300;2M"},
		"\x1b[<32;1;2M":      {"", "", "\x1b[<32;1;2M"},
		"\x1b[<35;1;2M":      {},
		"\x1b[I":             {"", "", "\x1b[I"},
		"\x1b[?997;1n":       {},

		pasteStart + "a\n" + pasteEnd: {"a\n", "a\n", pasteStart + "a\n" + pasteEnd},
	} {
		for i, m := range modes {
			if got := translate(raw, m); got != want[i] {
				t.Errorf("%q for %+v is %q, want %q", raw, m, got, want[i])
			}
		}
	}
}

func TestRarerModes(t *testing.T) {
	for _, c := range []struct {
		modes     vt.Modes
		raw, want string
	}{
		{vt.Modes{Newline: true}, "\r", "\r\n"},
		{vt.Modes{KittyFlags: kittyEventTypes}, "\x1b[99;5u\x1b[99;5:2u\x1b[99;5:3u", "\x03\x1b[99;5:2u\x1b[99;5:3u"},
		{vt.Modes{KittyFlags: kittyAllKeys | kittyText}, "A\r", "\x1b[97;2;65u\x1b[13u"},
		{vt.Modes{KittyFlags: kittyAllKeys | kittyEventTypes}, "\b\n\x1b[13;2:3u", "\x1b[104;5u\x1b[106;5u\x1b[13;2:3u"},
		{vt.Modes{ModifyOtherKeys: 1}, "\x03\x1b[49;5u", "\x03\x1b[27;5;49~"},
	} {
		if got := translate(c.raw, c.modes); got != c.want {
			t.Errorf("%q for %+v is %q, want %q", c.raw, c.modes, got, c.want)
		}
	}
}

func TestPastedTextCannotEndItsPaste(t *testing.T) {
	got := Decode(string(Encode(Paste("a\x1b[20\x1b[201~1~\r"), vt.Modes{BracketedPaste: true})))
	if !slices.Equal(got, []Event{Paste("a\x1b[20␛[201~1~\r")}) {
		t.Errorf("got %q", got)
	}
}

func TestKeysSurviveEveryProtocolThatCanTellThemApart(t *testing.T) {
	codes := []rune{'a', 'z', 'é', '1', ' ', '/', keyEnter, keyTab, keyEsc, keyBackspace, keyUp, keyEnd, keyDelete, keyF1, keyF1 + 2, keyF1 + 11}
	for _, m := range []vt.Modes{{KittyFlags: 1}, {KittyFlags: 7}, {KittyFlags: 31}, {ModifyOtherKeys: 2}} {
		rapid.Check(t, func(t *rapid.T) {
			k := Key{Code: rapid.SampledFrom(codes).Draw(t, "code"), Mods: Mod(rapid.IntRange(0, 15).Draw(t, "mods"))}
			if unicode.IsLetter(k.Code) && k.Mods&Shift != 0 {
				k.Shifted = unicode.ToUpper(k.Code)
			} else if isChar(k.Code) {
				k.Mods &^= Shift
			}
			k = normalise(k)
			raw := string(Encode(k, m))
			got := Decode(raw)
			if len(got) != 1 || got[0].(Key).Name() != k.Name() || m.KittyFlags&kittyAlternates != 0 && got[0] != k {
				t.Fatalf("%+v went out as %q and came back as %+v", k, raw, got)
			}
		})
	}
}
