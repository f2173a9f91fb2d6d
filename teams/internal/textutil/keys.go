package textutil

import (
	"strings"
	"unicode"
)

// FoldKey makes max_turns, max-turns and MaxTurns one key.
func FoldKey(key string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || r == ' ' {
			return -1
		}
		return unicode.ToLower(r)
	}, key)
}

// PlainSpaces replaces the no-break spaces of text copied from a web page.
func PlainSpaces(text string) string { return strings.ReplaceAll(text, "\u00a0", " ") }

// IsKey reports whether text can be the key of a setting.
func IsKey(text string) bool {
	return text != "" && text[0] != '-' && !strings.ContainsFunc(text, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' && r != '-'
	})
}

// Misspells reports whether word is name with one letter added, left out or changed, or two swapped.
// A very short name has too many honest neighbours, as ls has lsp.
func Misspells(word, name string) bool {
	if len(name) < 4 {
		return false
	}
	for word != "" && name != "" && word[0] == name[0] {
		word, name = word[1:], name[1:]
	}
	for word != "" && name != "" && word[len(word)-1] == name[len(name)-1] {
		word = word[:len(word)-1]
		name = name[:len(name)-1]
	}
	return max(len(word), len(name)) == 1 || len(word) == 2 && name == word[1:]+word[:1]
}
