package keymap

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Canonical returns the one spelling of a key: modifiers in the order ctrl, alt, shift, super, and then a character
// or a lower-case name. A shifted letter is its capital ("G", "alt+G"), except with ctrl or super ("ctrl+shift+p").
// It also reads tmux's "C-a" and "M-x".
func Canonical(key string) (string, error) {
	rest, mods := strings.TrimSpace(key), map[string]bool{}
	for {
		i := strings.IndexAny(rest, "+-")
		if i < 1 || i == len(rest)-1 {
			break
		}
		mod := modifier(strings.ToLower(strings.TrimSpace(rest[:i])))
		if mod == "" {
			return "", fmt.Errorf("unknown modifier in key %q; use ctrl, alt, shift or super", key)
		}
		mods[mod] = true
		rest = strings.TrimSpace(rest[i+1:])
	}
	if r, size := utf8.DecodeRuneInString(rest); size > 0 && size == len(rest) && unicode.IsGraphic(r) {
		switch {
		case mods["shift"] && !unicode.IsLetter(r):
			return "", fmt.Errorf("key %q depends on the keyboard layout; write the character that it types", key)
		case mods["ctrl"] || mods["super"]:
			rest = strings.ToLower(rest)
		case mods["shift"]:
			rest, mods["shift"] = strings.ToUpper(rest), false
		}
	} else if name := named(strings.ToLower(rest)); name != "" {
		rest = name
	} else {
		return "", fmt.Errorf("unknown key %q; keys look like g, G, enter, pgup, f5 or ctrl+a", key)
	}
	parts := slices.DeleteFunc([]string{"ctrl", "alt", "shift", "super"}, func(mod string) bool { return !mods[mod] })
	return strings.Join(append(parts, rest), "+"), nil
}

func modifier(word string) string {
	switch word {
	case "ctrl", "control", "c":
		return "ctrl"
	case "alt", "meta", "option", "m":
		return "alt"
	case "shift", "s":
		return "shift"
	case "super", "cmd":
		return "super"
	}
	return ""
}

func named(word string) string {
	switch word {
	case "space", "enter", "esc", "tab", "backspace", "delete", "insert", "up", "down", "left", "right", "home", "end", "pgup", "pgdn":
		return word
	case "escape":
		return "esc"
	case "return":
		return "enter"
	case "del":
		return "delete"
	case "pageup":
		return "pgup"
	case "pagedown", "pgdown":
		return "pgdn"
	}
	if n, _ := strconv.Atoi(strings.TrimPrefix(word, "f")); n >= 1 && n <= 35 && word == "f"+strconv.Itoa(n) {
		return word
	}
	return ""
}

// Display returns a canonical key as hints show it.
func Display(key string) string {
	i := strings.LastIndexByte(key, '+') + 1
	if n := slices.Index([]string{"left", "up", "right", "down"}, key[i:]); n >= 0 {
		return key[:i] + string('←'+rune(n))
	}
	return key
}
