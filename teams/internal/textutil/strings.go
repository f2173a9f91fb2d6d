// Package textutil has the small operations on text that the packages under teams share.
package textutil

import (
	"slices"
	"strings"
)

// Unique drops repeated items and keeps the order.
func Unique(items []string) []string {
	var kept []string
	seen := map[string]bool{}
	for _, item := range items {
		if !seen[item] {
			kept = append(kept, item)
			seen[item] = true
		}
	}
	return kept
}

// CleanList trims items of blanks and quotes, and drops those that are empty or repeated. It is never nil.
func CleanList(words []string) []string {
	var items []string
	for _, word := range words {
		word = strings.Trim(word, "\"' \t\n")
		if word != "" {
			items = append(items, word)
		}
	}
	return append([]string{}, Unique(items)...)
}

// SetOf is for looking items up.
func SetOf(items []string) map[string]bool {
	set := make(map[string]bool, len(items))
	for _, item := range items {
		set[item] = true
	}
	return set
}

// Paragraphs joins the parts that are not empty.
func Paragraphs(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n\n")
}

// Clip keeps at most limit bytes of text, and says where the rest is.
func Clip(text string, limit int, file string) string {
	if len(text) <= limit {
		return text
	}
	note := "\n(The rest is in " + file + ".)"
	return strings.ToValidUTF8(text[:max(0, limit-len(note))], "") + note
}
