package secret

import (
	"cmp"
	"slices"
	"strings"
)

// A span is the place of a key in a text.
type span struct {
	start, end int
	// variable, if set, is the name of the variable that holds exactly this text.
	variable string
}

// replace puts $NAME or Masked in place of each span, and counts them. Spans that overlap count as one.
func replace(text string, spans []span) (result string, count int) {
	if len(spans) == 0 {
		return text, 0
	}
	slices.SortStableFunc(spans, func(a, b span) int { return cmp.Or(a.start-b.start, b.end-a.end) })
	var out strings.Builder
	at := 0
	for len(spans) > 0 {
		s := spans[0]
		for spans = spans[1:]; len(spans) > 0 && spans[0].start < s.end; spans = spans[1:] {
			if spans[0].end > s.end {
				s = span{start: s.start, end: spans[0].end}
			}
		}
		if text[s.start:s.end] == Masked {
			continue
		}
		out.WriteString(text[at:s.start])
		if s.variable != "" {
			out.WriteString("$" + s.variable)
		} else {
			out.WriteString(Masked)
		}
		at = s.end
		count++
	}
	out.WriteString(text[at:])
	return out.String(), count
}
