package ui

import (
	"slices"
	"strings"

	"github.com/gdamore/tcell/v2"

	"pimux/ui/cells"
	"pimux/ui/flow"
)

// A paragraph is a text after a dim label, with an indent before each of its rows.
type paragraph struct {
	indent, label, text string
	style               tcell.Style
}

// wrapping keeps the rows of long paragraphs for as long as they are shown. A text may have a
// megabyte, and comes again with each state of the fleet.
type wrapping struct{ now, before map[wrapKey][]cells.Line }

type wrapKey struct {
	paragraph
	width int
}

// turn forgets what has not been asked for since the last turn.
func (w *wrapping) turn() { w.now, w.before = map[wrapKey][]cells.Line{}, w.now }

func (a *app) wrap(p paragraph, width int) []cells.Line {
	const long = 2000
	w, key := &a.wrapping, wrapKey{p, width}
	rows := w.now[key]
	if rows == nil {
		rows = w.before[key]
	}
	if rows == nil {
		rows = cells.Line{cells.S(p.label, a.th.Dim), cells.S(p.text, p.style)}.Wrap(width - len(p.indent))
		for i, row := range rows {
			rows[i] = append(cells.Line{cells.S(p.indent, tcell.StyleDefault)}, row...)
		}
	}
	if len(p.text) > long {
		w.now[key] = rows
	}
	return slices.Clone(rows)
}

// hanging is a text in which each line's continuation keeps the line's indent.
func (a *app) hanging(text string, style tcell.Style) flow.Text {
	lines := strings.Split(text, "\n")
	return flow.Text{Items: len(lines), Layout: func(i, width int) []cells.Line {
		line := lines[i]
		indent := min(len(line)-len(strings.TrimLeft(line, " ")), width/2)
		return a.wrap(paragraph{indent: line[:indent], text: line[indent:], style: style}, width)
	}}
}

// blankRow stands between two parts of a text.
func blankRow(int) []cells.Line { return []cells.Line{nil} }
