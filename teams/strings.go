package teams

import (
	"slices"
	"strings"
)

// once drops repeated items and keeps the order.
func once(items []string) []string {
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

// distinct trims items of blanks and quotes, and drops those that are empty or repeated. It is never nil.
func distinct(words []string) []string {
	var items []string
	for _, word := range words {
		word = strings.Trim(word, "\"' \t\n")
		if word != "" {
			items = append(items, word)
		}
	}
	return append([]string{}, once(items)...)
}

func setOf(items []string) map[string]bool {
	set := make(map[string]bool, len(items))
	for _, item := range items {
		set[item] = true
	}
	return set
}

// paragraphs joins the parts that are not empty.
func paragraphs(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n\n")
}

// clip keeps at most limit bytes of text, and says where the rest is.
func clip(text string, limit int, file string) string {
	if len(text) <= limit {
		return text
	}
	note := "\n(The rest is in " + file + ".)"
	return strings.ToValidUTF8(text[:max(0, limit-len(note))], "") + note
}
