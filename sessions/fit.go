package sessions

import (
	"fmt"
	"regexp"
	"slices"
	"sort"
	"strings"
)

// bytesPerToken is low for English and about right for code.
const bytesPerToken = 3

// PromptRoom is how many bytes of messages a model may be given at once: half of its context window, which is in
// tokens. The other half is for the system prompt, the tools and the work. Zero means that the window is not known.
func PromptRoom(window int) int { return window / 2 * bytesPerToken }

// sectionStart finds the headings that TaskPrompt writes.
var sectionStart = regexp.MustCompile(`(?m)^## (Goal of the team|Your task|Why you get this task again|The user's own words|The team|From \S+)$`)

// Fit shortens a message to about room bytes, and ends it with rest, which says where the whole is. The longest
// sections lose their middles first, and those that say what to do only if that is not enough.
func Fit(text string, room int, rest string) string {
	if len(text) <= room {
		return text
	}
	var sections []string
	start := 0
	for _, at := range sectionStart.FindAllStringIndex(text, -1) {
		sections = append(sections, text[start:at[0]])
		start = at[0]
	}
	sections = append(sections, text[start:])
	room = max(room-len(rest), 0)
	others := room
	for _, section := range sections {
		if instructs(section) {
			others -= len(section)
		}
	}
	background := func(section string) bool { return !instructs(section) }
	shorten(sections, background, max(others, room/4))
	for _, section := range sections {
		if background(section) {
			room -= len(section)
		}
	}
	shorten(sections, instructs, max(room, minSection))
	return strings.Join(sections, "") + rest
}

func instructs(section string) bool {
	return strings.HasPrefix(section, "## Your task\n") || strings.HasPrefix(section, "## Why you get")
}

// minSection has room for a heading and the mark of a cut.
const minSection = 160

// shorten cuts the chosen sections to the greatest length at which they fit together. If there are too many for
// that, it drops the last.
func shorten(sections []string, chosen func(string) bool, room int) {
	size := func(limit int) (sum int) {
		for _, section := range sections {
			if chosen(section) {
				sum += min(len(section), limit)
			}
		}
		return sum
	}
	limit := max(sort.Search(room, func(limit int) bool { return size(limit+1) > room }), minSection)
	over := size(limit) - room
	for i, section := range slices.Backward(sections) {
		if !chosen(section) {
			continue
		}
		sections[i] = CutMiddle(section, limit, "")
		if over > 0 && strings.HasPrefix(section, "## From ") {
			over -= min(len(section), limit)
			sections[i] = ""
		}
	}
}

// CutMiddle fits a text into limit bytes. Its start says what it is about, and its end what is newest or what
// to do. hint joins the mark of the cut.
func CutMiddle(text string, limit int, hint string) string {
	if len(text) <= limit {
		return text
	}
	mark := func(n int) string { return fmt.Sprintf("\n[%d bytes are left out here%s]\n", n, hint) }
	keep := max(limit-len(mark(len(text))), 0) / 2
	head := strings.ToValidUTF8(text[:keep], "")
	tail := strings.ToValidUTF8(text[len(text)-keep:], "")
	return head + mark(len(text)-len(head)-len(tail)) + tail
}
