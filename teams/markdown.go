package teams

import "strings"

// A line is one line of Markdown.
type line struct {
	text   string
	number int
	// code is set for the lines of a code fence, its first and last included.
	code bool
}

// A fence is a block of code.
type fence struct{ label, text string }

// scan splits text into lines, of which it leaves out the first skip, and finds its code fences. It
// also returns the line of a fence that is never closed, or zero.
func scan(text string, skip int) (lines []line, fences []fence, unclosed int) {
	var mark, label string
	var code []string
	for i, text := range strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n") {
		if i < skip {
			continue
		}
		text = strings.TrimRight(plainSpaces(text), " \t")
		trimmed := strings.TrimSpace(text)
		inside := mark != ""
		switch rest := strings.TrimLeft(trimmed, "`~"); {
		case inside && strings.HasPrefix(trimmed, mark) && rest == "":
			fences = append(fences, fence{label, strings.Join(code, "\n")})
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
		lines = append(lines, line{text, i + 1, inside || mark != ""})
	}
	if mark != "" {
		fences = append(fences, fence{label, strings.Join(code, "\n")})
	}
	return lines, fences, unclosed
}

// heading returns the level and the title of a heading, and zero for any other line.
func (l line) heading() (int, string) {
	text := strings.TrimLeft(l.text, " ")
	title := strings.TrimLeft(text, "#")
	if l.code || len(l.text)-len(text) > 3 || title == text || strings.TrimSpace(title) == title {
		return 0, ""
	}
	return len(text) - len(title), strings.TrimSpace(strings.TrimSuffix(title, " "+text[:len(text)-len(title)]))
}

func joinLines(lines []line) string {
	texts := make([]string, len(lines))
	for i, l := range lines {
		texts[i] = l.text
	}
	return strings.TrimSpace(strings.Join(texts, "\n"))
}
