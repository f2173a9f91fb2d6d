// Package flow scrolls through a text that is made of items, such as tasks or messages. Only the
// items on the screen are laid out, so a frame costs the same however many there are.
package flow

import (
	"github.com/gdamore/tcell/v2"

	"pimux/ui/cells"
)

// A Place is a row of an item. The one past the last item is the end.
type Place struct{ Item, Row int }

// Before reports whether p is above q.
func (p Place) Before(q Place) bool { return p.Item < q.Item || p.Item == q.Item && p.Row < q.Row }

// Move returns the row that is n rows below p, stopping at the first row and at the end. rows lays
// out one of the items, and may give it no row.
func Move[R any](p Place, n, items int, rows func(item int) []R) Place {
	if p.Item >= items {
		p = Place{items, n}
	} else {
		p.Row = min(p.Row, max(0, len(rows(p.Item))-1)) + n
	}
	for p.Row < 0 && p.Item > 0 {
		p.Item--
		p.Row += len(rows(p.Item))
	}
	for p.Row = max(p.Row, 0); p.Item < items; p.Item++ {
		height := len(rows(p.Item))
		if p.Row < height {
			return p
		}
		p.Row -= height
	}
	return Place{Item: items}
}

// Far is the distance that goes straight to the end of any text, and -Far to its start.
const Far = 1 << 30

// A Text is a number of items, and the way to lay one out.
type Text struct {
	Items  int
	Layout func(item, width int) []cells.Line
}

// One returns the text of a single item.
func One(layout func(width int) []cells.Line) Text {
	return Text{1, func(_, width int) []cells.Line { return layout(width) }}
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

// A Window shows part of a text. The zero value is empty, and starts at the top.
type Window struct {
	// Tail starts at the end, and stays there as the text grows unless it is scrolled up.
	Tail bool

	text Text
	laid map[int][]cells.Line
	box  cells.Rect
	top  Place
	// pending is scrolled at the next draw, and above means that the end is out of sight by choice.
	pending int
	above   bool
}

// Show replaces the text, and keeps the place.
func (w *Window) Show(text Text) { w.text, w.laid = text, nil }

// Dropped keeps the place when the text has lost its first n items.
func (w *Window) Dropped(n int) {
	if w.top.Item -= n; w.top.Item < 0 {
		w.top = Place{}
	}
}

// Box is where the window was last drawn.
func (w *Window) Box() cells.Rect { return w.box }

// Scroll moves down by a number of rows.
func (w *Window) Scroll(rows int) {
	if w.pending += rows; w.box.H > 0 {
		w.settle()
	}
}

// Height is the number of rows that the text has at a width, or most if it has more.
func (w *Window) Height(width, most int) (height int) {
	if width != w.box.W {
		w.laid, w.box.W = nil, width
	}
	for i := 0; i < w.text.Items && height < most; i++ {
		height += len(w.rows(i))
	}
	return min(height, most)
}

// Draw fills box from its top, and reports whether more follows.
func (w *Window) Draw(s tcell.Screen, box cells.Rect) (more bool) {
	const kept = 500 // more items than a screen shows
	if box.W != w.box.W || len(w.laid) > kept {
		w.laid = nil
	}
	if w.box = box; box.W <= 0 || box.H <= 0 {
		return false
	}
	w.settle()
	p := w.top
	for y := 0; y < box.H && p != w.end(); y, p = y+1, w.move(p, 1) {
		cells.Put(s, box.X, box.Y+y, box.W, w.rows(p.Item)[p.Row])
	}
	return p != w.end()
}

// settle scrolls as asked, and keeps the box filled.
func (w *Window) settle() {
	if w.Tail && !w.above {
		w.top = w.move(w.end(), -w.box.H)
	}
	switch {
	case w.pending > Far/2:
		w.top = w.end()
	case w.pending < -Far/2:
		w.top = w.move(Place{}, 0)
	default:
		w.top = w.move(w.top, w.pending)
	}
	if w.pending, w.above = 0, w.move(w.top, w.box.H) != w.end(); !w.above {
		w.top = w.move(w.end(), -w.box.H)
	}
}

func (w *Window) end() Place                { return Place{Item: w.text.Items} }
func (w *Window) move(p Place, n int) Place { return Move(p, n, w.text.Items, w.rows) }

func (w *Window) rows(item int) []cells.Line {
	rows, ok := w.laid[item]
	if !ok {
		if rows = w.text.Layout(item, max(1, w.box.W)); w.laid == nil {
			w.laid = map[int][]cells.Line{}
		}
		if len(rows) > 0 {
			w.laid[item] = rows
		}
	}
	return rows
}
