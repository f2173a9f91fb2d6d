// Package markdown finds the headings and code fences of a text, line by line.
package markdown

import (
	"strings"

	"pimux/teams/internal/textutil"
)

// A Line is one line of Markdown.
type Line struct {
	Text   string
	Number int
	// Code is set for the lines of a code fence, its first and last included.
	Code bool
}

// A Fence is a block of code.
type Fence struct{ Label, Text string }

// Scan splits text into lines, of which it leaves out the first skip, and finds its code fences. It
// also returns the line of a fence that is never closed, or zero.
func Scan(text string, skip int) (lines []Line, fences []Fence, unclosed int) {
	var mark, label string
	var code []string
	for i, text := range strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n") {
		if i < skip {
			continue
		}
		text = strings.TrimRight(textutil.PlainSpaces(text), " \t")
		trimmed := strings.TrimSpace(text)
		inside := mark != ""
		switch rest := strings.TrimLeft(trimmed, "`~"); {
		case inside && strings.HasPrefix(trimmed, mark) && rest == "":
			fences = append(fences, Fence{label, strings.Join(code, "\n")})
			mark = ""
			unclosed = 0
		case inside:
			code = append(code, text)
		case len(trimmed)-len(rest) >= 3 && !strings.Contains(rest, "`"):
			mark = trimmed[:len(trimmed)-len(rest)]
			label = strings.ToLower(strings.TrimSpace(rest))
			code = nil
			unclosed = i + 1
		}
		lines = append(lines, Line{text, i + 1, inside || mark != ""})
	}
	if mark != "" {
		fences = append(fences, Fence{label, strings.Join(code, "\n")})
	}
	return lines, fences, unclosed
}

// Heading returns the level and the title of a heading, and zero for any other line.
func (l Line) Heading() (int, string) {
	text := strings.TrimLeft(l.Text, " ")
	title := strings.TrimLeft(text, "#")
	if l.Code || len(l.Text)-len(text) > 3 || title == text || strings.TrimSpace(title) == title {
		return 0, ""
	}
	return len(text) - len(title), strings.TrimSpace(strings.TrimSuffix(title, " "+text[:len(text)-len(title)]))
}

// JoinLines is the text of lines, without white space around it.
func JoinLines(lines []Line) string {
	texts := make([]string, len(lines))
	for i, l := range lines {
		texts[i] = l.Text
	}
	return strings.TrimSpace(strings.Join(texts, "\n"))
}
