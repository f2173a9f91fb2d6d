// Package vlist has virtual lists: only the items on the screen are laid out, so a frame costs the same however many
// there are. tview's TextView indexes all of its text again on each change, and its List and Table read tags in it.
package vlist

import (
	"github.com/gdamore/tcell/v2"
	"github.com/rivo/tview"

	"pimux/ui/base"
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

// Distance is how many rows down an action of the key map goes. It is zero for one that is no motion.
func Distance(action string, page int) int {
	page = max(1, page)
	switch action {
	case "up":
		return -1
	case "down":
		return 1
	case "page_up":
		return -page
	case "page_down":
		return page
	case "top":
		return -Far
	case "bottom":
		return Far
	}
	return 0
}

// IsMotion reports whether an action has a Distance.
func IsMotion(action string) bool { return Distance(action, 1) != 0 }

// A List shows part of a Text.
type List struct {
	*tview.Box
	// Tail starts at the end, and stays there as the text grows unless it is scrolled up.
	Tail bool
	// More says that the end was out of sight in the last frame.
	More bool

	text Text
	// laid has the rows of items at a width.
	laid          map[int][]cells.Line
	width, height int
	top           Place
	// pending is scrolled once the size is known, and above means that the end is out of sight by choice.
	pending int
	above   bool
}

// New returns an empty list.
func New() *List { return &List{Box: base.NewBox()} }

// Show replaces the text, and keeps the place.
func (l *List) Show(text Text) { l.text, l.laid = text, nil }

// Dropped keeps the place when the text has lost its first n items.
func (l *List) Dropped(n int) {
	l.top.Item -= n
	if l.top.Item < 0 {
		l.top = Place{}
	}
}

// Rewind goes to the start, as for another text.
func (l *List) Rewind() { l.top, l.pending = Place{}, 0 }

// Page is the number of rows in the last frame.
func (l *List) Page() int { return l.height }

// Scroll moves down by a number of rows.
func (l *List) Scroll(rows int) {
	l.pending += rows
	if l.height > 0 {
		l.settle()
	}
}

// Height is the number of rows that the text has at a width, or most if it has more.
func (l *List) Height(width, most int) (height int) {
	l.setWidth(width)
	for i := 0; i < l.text.Items && height < most; i++ {
		height += len(l.rows(i))
	}
	return min(height, most)
}

func (l *List) setWidth(width int) {
	const kept = 500 // more items than a screen shows
	if width != l.width || len(l.laid) > kept {
		l.laid = nil
	}
	l.width = width
}

// Draw implements tview.Primitive.
func (l *List) Draw(s tcell.Screen) {
	x, y, width, height := l.GetInnerRect()
	l.setWidth(width)
	l.height = height
	l.More = false
	if width <= 0 || height <= 0 {
		return
	}
	l.settle()
	p := l.top
	for row := 0; row < height && p != l.end(); row++ {
		cells.Put(s, x, y+row, width, l.rows(p.Item)[p.Row])
		p = l.move(p, 1)
	}
	l.More = p != l.end()
}

// settle scrolls as asked, and keeps the area filled.
func (l *List) settle() {
	if l.Tail && !l.above {
		l.top = l.move(l.end(), -l.height)
	}
	switch {
	case l.pending > Far/2:
		l.top = l.end()
	case l.pending < -Far/2:
		l.top = l.move(Place{}, 0)
	default:
		l.top = l.move(l.top, l.pending)
	}
	l.pending = 0
	l.above = l.move(l.top, l.height) != l.end()
	if !l.above {
		l.top = l.move(l.end(), -l.height)
	}
}

func (l *List) end() Place                { return Place{Item: l.text.Items} }
func (l *List) move(p Place, n int) Place { return Move(p, n, l.text.Items, l.rows) }

func (l *List) rows(item int) []cells.Line {
	if rows, ok := l.laid[item]; ok {
		return rows
	}
	rows := l.text.Layout(item, max(1, l.width))
	if l.laid == nil {
		l.laid = map[int][]cells.Line{}
	}
	if len(rows) > 0 {
		l.laid[item] = rows
	}
	return rows
}
