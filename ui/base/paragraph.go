package base

import (
	"slices"

	"github.com/gdamore/tcell/v2"

	"pimux/ui/cells"
)

// A Paragraph is a text after a dim label, with an indent before each of its rows.
type Paragraph struct {
	Indent, Label, Text string
	Style               tcell.Style
}

// paragraphCache keeps the rows of long paragraphs for as long as they are shown. A text may have a
// megabyte, and comes again with each state of the fleet.
type paragraphCache struct{ now, before map[paragraphKey][]cells.Line }

type paragraphKey struct {
	Paragraph
	width int
}

// turn forgets what has not been asked for since the last turn.
func (c *paragraphCache) turn() { c.now, c.before = nil, c.now }

// Wrap lays out a paragraph.
func (e *Env) Wrap(p Paragraph, width int) []cells.Line {
	const long = 2000
	cache, key := &e.paragraphs, paragraphKey{p, width}
	rows := cache.now[key]
	if rows == nil {
		rows = cache.before[key]
	}
	if rows == nil {
		rows = cells.Line{cells.S(p.Label, e.Theme.Dim), cells.S(p.Text, p.Style)}.Wrap(width - len(p.Indent))
		for i, row := range rows {
			rows[i] = append(cells.Line{cells.S(p.Indent, tcell.StyleDefault)}, row...)
		}
	}
	if len(p.Text) > long {
		if cache.now == nil {
			cache.now = map[paragraphKey][]cells.Line{}
		}
		cache.now[key] = rows
	}
	return slices.Clone(rows)
}
