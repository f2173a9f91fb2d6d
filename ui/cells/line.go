// Package cells lays out styled text and puts it into screen cells. Text stays text: nothing here parses tags, and
// no control character reaches a cell.
package cells

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/gdamore/tcell/v2"

	"pimux/panes/vt"
	"pimux/themes"
)

// Span is text in one style.
type Span struct {
	Text  string
	Style tcell.Style
}

// Line is spans side by side. Methods return new lines and leave their receiver alone.
type Line []Span

// S returns a Span.
func S(text string, style tcell.Style) Span { return Span{text, style} }

// Clean returns text as one harmless line: vt.Plain, with a space for each tab and line break.
func Clean(text string) string {
	suspect := func(r rune) bool {
		return unicode.IsControl(r) || r == utf8.RuneError || r > unicode.MaxLatin1 && unicode.Is(unicode.Bidi_Control, r)
	}
	if printableASCII(text) || !strings.ContainsFunc(text, suspect) {
		return text // with no copy, since every frame cleans all its text
	}
	return strings.NewReplacer("\t", " ", "\n", " ").Replace(vt.Plain(text))
}

// Width returns the columns that text fills once cleaned.
func Width(text string) int {
	if printableASCII(text) {
		return len(text)
	}
	return vt.Width(Clean(text))
}

func printableASCII(text string) bool {
	for i := range len(text) {
		if text[i] < ' ' || text[i] > '~' {
			return false
		}
	}
	return true
}

// Truncate cleans text and cuts it to width columns, ending in an ellipsis if anything was cut.
func Truncate(text string, width int) string { return Line{{Text: text}}.Truncate(width).String() }

// Width returns the columns that the line fills.
func (l Line) Width() (width int) {
	for _, span := range l {
		width += Width(span.Text)
	}
	return width
}

// String returns the line's text without its styles.
func (l Line) String() string {
	var b strings.Builder
	for _, span := range l {
		b.WriteString(span.Text)
	}
	return b.String()
}

// Truncate cleans the line and cuts it to width columns, ending in an ellipsis if anything was cut.
func (l Line) Truncate(width int) Line {
	if width <= 0 {
		return nil
	}
	out := make(Line, 0, len(l))
	used, lastSpan, lastByte := 0, 0, 0 // the last place where an ellipsis fits
	for i, span := range l {
		out = append(out, Span{Clean(span.Text), span.Style})
		at := 0
		for cluster, w := range vt.Clusters(out[i].Text) {
			if used < width {
				lastSpan, lastByte = i, at
			}
			used += w
			if used > width {
				out[lastSpan].Text = out[lastSpan].Text[:lastByte] + "…"
				return out[:lastSpan+1]
			}
			at += len(cluster)
		}
	}
	return out
}

// Pad truncates the line or adds spaces, so that it fills exactly width columns.
func (l Line) Pad(width int, style tcell.Style) Line {
	l = l.Truncate(width)
	if gap := width - l.Width(); gap > 0 {
		l = append(l, Span{strings.Repeat(" ", gap), style})
	}
	return l
}

// Over lays top over the style of every span.
func (l Line) Over(top tcell.Style) Line {
	out := slices.Clone(l)
	for i := range out {
		out[i].Style = themes.Over(out[i].Style, top)
	}
	return out
}

// Spread returns a line of width columns with right at its end. Left is cut first.
func Spread(left, right Line, width int) Line {
	right = right.Truncate(width)
	room := width - right.Width()
	if room < width {
		left = left.Truncate(room - 1)
	}
	return append(left.Pad(room, tcell.StyleDefault), right...)
}

// HasWords reports whether each word of a filter is in one of the texts, in any letter case.
func HasWords(filter string, texts ...string) bool {
	text := strings.ToLower(strings.Join(texts, " "))
	return !slices.ContainsFunc(strings.Fields(strings.ToLower(filter)), func(word string) bool { return !strings.Contains(text, word) })
}
