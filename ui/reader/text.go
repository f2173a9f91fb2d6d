package reader

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gdamore/tcell/v2"

	"pimux/sessions"
	"pimux/themes"
	"pimux/ui/cells"
)

// maxShown is how much of one text is laid out, which keeps a frame within a few milliseconds.
const maxShown = 256 << 10

// matchStyle is used for nothing but matches, which is how their rows are known after wrapping.
func (l look) matchStyle() tcell.Style {
	return themes.Over(l.theme.Match, tcell.StyleDefault.Reverse(true))
}

// mark gives the matches in a line their style.
func (l look) mark(line cells.Line) cells.Line {
	if l.query == nil {
		return line
	}
	matches := l.query.Find(line.String())
	var out cells.Line
	at := 0
	for _, span := range line {
		for span.Text != "" {
			n, style := len(span.Text), span.Style
			if len(matches) > 0 && at < matches[0][0] {
				n = min(n, matches[0][0]-at)
			} else if len(matches) > 0 {
				n, style = min(n, matches[0][1]-at), l.matchStyle()
				if at+n == matches[0][1] {
					matches = matches[1:]
				}
			}
			out = append(out, cells.S(span.Text[:n], style))
			span.Text = span.Text[n:]
			at += n
		}
	}
	return out
}

func (l look) wrap(line cells.Line) []cells.Line { return l.mark(line).Wrap(l.width) }

// under lays out something in the width that a prefix leaves, and puts the prefix before each line.
func (l look) under(prefix string, style tcell.Style, layout func(look) []cells.Line) []cells.Line {
	const narrowest = 8
	if l.width-cells.Width(prefix) < narrowest {
		return layout(l)
	}
	l.width -= cells.Width(prefix)
	lines := layout(l)
	for i := range lines {
		lines[i] = slices.Insert(lines[i], 0, cells.S(prefix, style))
	}
	return lines
}

// clipped lays out a text, or of a very long one the start or the part around the first match.
func (l look) clipped(text string, layout func(string) []cells.Line) []cells.Line {
	if text == "" {
		return nil
	}
	if len(text) <= maxShown {
		return layout(text)
	}
	from := 0
	if l.query != nil {
		if start, _ := l.query.Index(text); start > maxShown/2 {
			from = start - maxShown/2
		}
	}
	to := min(len(text), from+maxShown)
	omitted := func(bytes int) []cells.Line {
		if bytes == 0 {
			return nil
		}
		note := fmt.Sprintf("… %d KB left out; `pimux show` prints all of it into a pipe", (bytes+1023)>>10)
		return cells.Line{cells.S(note, l.theme.Warning)}.Wrap(l.width)
	}
	return slices.Concat(omitted(from), layout(strings.ToValidUTF8(text[from:to], "")), omitted(len(text)-to))
}

func (l look) plain(text string, style tcell.Style) []cells.Line {
	return l.clipped(text, func(text string) []cells.Line { return l.wrap(cells.Line{cells.S(text, style)}) })
}

func (l look) diff(text string) []cells.Line {
	return l.clipped(text, func(text string) []cells.Line {
		var spans cells.Line
		for line := range strings.Lines(text) {
			style := l.theme.Dim
			switch line[0] {
			case '+':
				style = l.theme.DiffAdded
			case '-':
				style = l.theme.DiffRemoved
			case '@':
				style = l.theme.DiffHunk
			}
			// Tab stops would count the sign and the line number too.
			spans = append(spans, cells.S(strings.ReplaceAll(line, "\t", "    "), style))
		}
		return l.wrap(spans)
	})
}

// gist is the start of a text, as more than enough for one row.
func gist(text string) string {
	first, _, more := strings.Cut(strings.TrimLeft(text, "\n"), "\n")
	if more {
		first += " …"
	}
	return strings.Clone(sessions.Clip(first, 1000)) // a row must not keep megabytes alive
}

func lineCount(text string) string {
	switch n := strings.Count(text, "\n") + 1; {
	case text == "":
		return "empty"
	case n == 1:
		return "1 line"
	default:
		return fmt.Sprintf("%d lines", n)
	}
}

// firstLines returns the first n lines of a text, each cut to a gist, and how many more there are.
func firstLines(text string, n int) (shown string, more int) {
	lines := strings.SplitN(text, "\n", n+1)
	lines = lines[:min(n, len(lines))]
	for i := range lines {
		lines[i] = gist(lines[i])
	}
	return strings.Join(lines, "\n"), strings.Count(text, "\n") + 1 - len(lines)
}

// lastLines returns the last n lines of a text that are not empty.
func lastLines(text string, n int) (lines []string) {
	for text != "" && len(lines) < n {
		start := strings.LastIndexByte(text, '\n') + 1
		lines = slices.Insert(lines, 0, text[start:])
		text = strings.TrimRight(text[:start], "\n")
	}
	return lines
}
