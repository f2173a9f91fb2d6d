package base

import (
	"slices"
	"strings"

	"github.com/gdamore/tcell/v2"
	"github.com/rivo/tview"

	"pimux/ui/cells"
)

// NewBox returns a box that leaves its background alone. The screen is blank at the start of a frame, and a
// plain tview.Box would blank its area again cell by cell, at each level of the tree. Only a Flex's box does not.
func NewBox() *tview.Box { return NewFlex(tview.FlexRow).Box }

// NewFlex returns an empty layout in a direction, with no area until it is given one.
func NewFlex(direction int) *tview.Flex {
	f := tview.NewFlex().SetDirection(direction)
	f.SetRect(0, 0, 0, 0)
	return f
}

// NewPages returns pages with the box of NewBox.
func NewPages() *tview.Pages {
	p := tview.NewPages()
	p.Box = NewBox()
	return p
}

// Area is where a primitive is.
func Area(p tview.Primitive) cells.Rect {
	x, y, w, h := p.GetRect()
	return cells.Rect{X: x, Y: y, W: w, H: h}
}

// Inner is the area inside a box's border and padding.
func Inner(b *tview.Box) cells.Rect {
	x, y, w, h := b.GetInnerRect()
	return cells.Rect{X: x, Y: y, W: w, H: h}
}

// SetArea moves a primitive.
func SetArea(p tview.Primitive, r cells.Rect) { p.SetRect(r.X, r.Y, r.W, r.H) }

// A Frame is a column of primitives in a rounded border. It draws that itself: tview would read tags in the titles, and
// sets a border cell by cell, which takes the frame of an echo at 150x42 from 26 to 37 µs.
type Frame struct {
	*tview.Flex
	// Opaque hides what lies under the frame.
	Opaque bool

	title, detail cells.Line
	border        tcell.Style
}

// NewFrame returns an empty frame with so many free columns inside each side.
func NewFrame(padding int) *Frame {
	f := &Frame{Flex: NewFlex(tview.FlexRow)}
	f.SetBorderPadding(1, 1, 1+padding, 1+padding)
	return f
}

// SetTitle sets the border's style and the texts at the left and the right of its top. The right one is left out when
// it would leave the left one less than half of the edge.
func (f *Frame) SetTitle(border tcell.Style, title, detail cells.Line) {
	f.border, f.title, f.detail = border, title, detail
}

// Inner is the area inside the border and the padding.
func (f *Frame) Inner() cells.Rect { return Inner(f.Box) }

// Draw implements tview.Primitive.
func (f *Frame) Draw(s tcell.Screen) {
	r := Area(f)
	if f.Opaque {
		cells.Fill(s, r)
	}
	if r.W >= 2 && r.H >= 2 {
		f.drawBorder(s, r)
		f.drawTitles(s, r)
	}
	f.Flex.Draw(s)
}

func (f *Frame) drawBorder(s tcell.Screen, r cells.Rect) {
	edge := strings.Repeat("─", r.W-2)
	s.PutStrStyled(r.X, r.Y, "╭"+edge+"╮", f.border)
	s.PutStrStyled(r.X, r.Y+r.H-1, "╰"+edge+"╯", f.border)
	for y := r.Y + 1; y < r.Y+r.H-1; y++ {
		s.Put(r.X, y, "│", f.border)
		s.Put(r.X+r.W-1, y, "│", f.border)
	}
}

func (f *Frame) drawTitles(s tcell.Screen, r cells.Rect) {
	const margin = len("+- ")
	put := func(x int, text cells.Line) {
		s.Put(x-1, r.Y, " ", f.border)
		s.Put(x+cells.Put(s, x, r.Y, r.W, text), r.Y, " ", f.border)
	}
	room := r.W - 2*margin
	if w := f.detail.Width(); w > 0 && w+margin+min(f.title.Width(), room/2) <= room {
		put(r.X+margin+room-w, f.detail)
		room -= w + margin
	}
	if title := f.title.Truncate(room); title.Width() > 0 {
		put(r.X+margin, title)
	}
}

// PutFootline writes into the left of the bottom edge, and leaves room for a footnote.
func (f *Frame) PutFootline(s tcell.Screen, line cells.Line) {
	r := Area(f)
	room := r.W - 16
	if len(line) == 0 || room <= 8 {
		return
	}
	// A part of which only a stub would be left goes whole.
	for i := range line {
		if i > 0 && line[i].Text == " · " && line.Width() > room && line[:i].Width() > room-16 {
			line = line[:i]
			break
		}
	}
	gap := cells.Line{{Text: " "}}
	cells.Put(s, r.X+2, r.Y+r.H-1, room+2, slices.Concat(gap, line.Truncate(room), gap))
}

// PutFootnote writes into the right end of the bottom edge, if there is room.
func (f *Frame) PutFootnote(s tcell.Screen, text string, style tcell.Style) {
	r, text := Area(f), " "+text+" "
	if w := cells.Width(text); w+4 <= r.W && r.H > 0 {
		cells.Put(s, r.X+r.W-2-w, r.Y+r.H-1, w, cells.Line{cells.S(text, style)})
	}
}

// CloseFramesAbove gives the frames a new bottom edge where something has grown up over their own.
func (e *Env) CloseFramesAbove(s tcell.Screen, r cells.Rect) {
	edge := "╰" + strings.Repeat("─", max(0, r.W-2)) + "╯"
	cells.Put(s, r.X, r.Y-1, r.W, cells.Line{cells.S(edge, e.Theme.BorderFocus)})
}
