package widget

import (
	"cmp"

	"github.com/gdamore/tcell/v2"

	"pimux/keymap"
	"pimux/panes/input"
	"pimux/themes"
	"pimux/ui/cells"
)

// Outcome is what an event did to an overlay.
type Outcome int

// The outcomes.
const (
	Open Outcome = iota
	Accepted
	Dismissed
)

// Backdrop fades what has been drawn in area and hides the cursor, so that an overlay stands out.
func Backdrop(s tcell.Screen, area cells.Rect, th *themes.Theme) {
	s.HideCursor()
	for y := area.Y; y < area.Y+area.H; y++ {
		for x := area.X; x < area.X+area.W; {
			text, _, width := s.Get(x, y)
			s.Put(x, y, text, th.Dim)
			x += max(width, 1)
		}
	}
}

// panel draws an empty frame and returns the area for its content.
func panel(s tcell.Screen, r cells.Rect, th *themes.Theme, border tcell.Style, title, note string) cells.Rect {
	cells.Fill(s, r, th.Text)
	return cells.Frame(s, r, border, cells.Line{cells.S(title, th.Title)}, cells.Line{cells.S(note, th.Dim)})
}

// Confirm asks a question before something that cannot be undone, with the keys of the mode "confirm".
type Confirm struct {
	Title, Text string
	Verb        string // what saying yes does
}

// Handle returns the answer, if the event gives one. A key that was held down before the question does not.
func (c Confirm) Handle(ev input.Event, keys *keymap.Map) Outcome {
	if k, ok := ev.(input.Key); ok && !k.Repeat {
		switch keys.Lookup("confirm", k.Name()) {
		case "yes":
			return Accepted
		case "no":
			return Dismissed
		}
	}
	return Open
}

// Draw shows the question in the middle of area.
func (c Confirm) Draw(s tcell.Screen, area cells.Rect, th *themes.Theme, keys *keymap.Map) {
	const margin = 2
	width := min(area.W, 60)
	lines := cells.Line{cells.S(c.Text, th.Text)}.Wrap(width - 2*margin - 2)
	inner := panel(s, area.Center(width, len(lines)+5), th, th.Warning, c.Title, "").Inset(margin, 0)
	if inner.H == 0 {
		return
	}
	top := min(max(inner.H-len(lines)-2, 0), 1)
	for i, line := range lines[:min(len(lines), inner.H-1)] {
		cells.Put(s, inner.X, inner.Y+top+i, inner.W, line)
	}
	cells.Put(s, inner.X, inner.Y+inner.H-1, inner.W, cells.Spread(nil, cells.Line{
		cells.S(keymap.Display(keys.Key("confirm", "yes")), th.Key), cells.S(" "+cmp.Or(c.Verb, "yes")+"   ", th.Text),
		cells.S(keymap.Display(keys.Key("confirm", "no")), th.Key), cells.S(" no", th.Text),
	}, inner.W))
}
