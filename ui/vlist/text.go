package vlist

import (
	"strings"

	"github.com/gdamore/tcell/v2"

	"pimux/ui/base"
	"pimux/ui/cells"
)

// A Text is a number of items, and the way to lay one out.
type Text struct {
	Items  int
	Layout func(item, width int) []cells.Line
}

// One returns the text of a single item.
func One(layout func(width int) []cells.Line) Text {
	return Text{1, func(_, width int) []cells.Line { return layout(width) }}
}

// Lines returns a text that is laid out already.
func Lines(lines ...cells.Line) Text { return One(func(int) []cells.Line { return lines }) }

// Gap is an empty row between two parts of a text.
func Gap() Text { return Lines(nil) }

// Plain returns a text in which the continuation of a line keeps the line's indent.
func Plain(env *base.Env, text string, style tcell.Style) Text {
	lines := strings.Split(text, "\n")
	return Text{len(lines), func(i, width int) []cells.Line {
		line := lines[i]
		indent := min(len(line)-len(strings.TrimLeft(line, " ")), width/2)
		return env.Wrap(base.Paragraph{Indent: line[:indent], Text: line[indent:], Style: style}, width)
	}}
}

// Join returns the texts one after the other.
func Join(texts ...Text) (all Text) {
	for _, t := range texts {
		all.Items += t.Items
	}
	all.Layout = func(item, width int) []cells.Line {
		i := 0
		for ; item >= texts[i].Items; i++ {
			item -= texts[i].Items
		}
		return texts[i].Layout(item, width)
	}
	return all
}
