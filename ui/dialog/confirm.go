// Package dialog has the small views that ask or tell one thing: a question, a line to type, a list to choose from, a
// form and a text to read. Each closes itself.
package dialog

import (
	"cmp"

	"github.com/gdamore/tcell/v2"

	"pimux/keymap"
	"pimux/ui/base"
	"pimux/ui/cells"
)

// newFrame returns the frame of a dialog.
func newFrame(padding int) *base.Frame {
	f := base.NewFrame(padding)
	f.Opaque = true
	return f
}

// A Question is asked before something that cannot be undone.
type Question struct {
	Title, Text string
	Verb        string // what saying yes does
}

// Confirm shows a Question. It is no tview.Modal, which reads tags in its text and is answered with buttons.
type Confirm struct {
	*base.Frame
	Question
	env   *base.Env
	lines []cells.Line
}

// Ask opens a question, and calls yes if that is the answer. A key that was held down before the question gives none.
func Ask(env *base.Env, q Question, yes func()) *Confirm {
	c := &Confirm{Frame: newFrame(2), Question: q, env: env}
	c.SetInputCapture(env.OnAction(c, func(action string) bool {
		if action == "" || env.Key().Repeat {
			return true
		}
		env.Stack.Close(c)
		if action == "yes" {
			yes()
		}
		return true
	}))
	env.Stack.Open(c)
	return c
}

// Mode implements base.View.
func (*Confirm) Mode() string { return "confirm" }

// Place implements base.View.
func (*Confirm) Place() base.Place { return base.Dialog }

// SetRect centres the question in an area.
func (c *Confirm) SetRect(x, y, w, h int) {
	width := min(w, 60)
	c.lines = cells.Line{cells.S(c.Text, c.env.Theme.Text)}.Wrap(width - 6)
	base.SetArea(c.Frame, cells.Rect{X: x, Y: y, W: w, H: h}.Center(width, len(c.lines)+5))
}

// Draw implements tview.Primitive.
func (c *Confirm) Draw(s tcell.Screen) {
	th := c.env.Theme
	c.SetTitle(th.Warning, cells.Line{cells.S(c.Title, th.Title)}, nil)
	c.Frame.Draw(s)
	text := c.Inner()
	if text.H == 0 {
		return
	}
	key := func(action string) cells.Span {
		return cells.S(keymap.Display(c.env.Keys.Key(c.Mode(), action)), th.Key)
	}
	keys := cells.Line{key("yes"), cells.S(" "+cmp.Or(c.Verb, "yes")+"   ", th.Text), key("no"), cells.S(" no", th.Text)}
	cells.PutLines(s, text.Row(text.H-1), cells.Spread(nil, keys, text.W))
	text.H--
	if text.H > len(c.lines)+1 {
		text = text.Inset(0, 1)
	}
	cells.PutLines(s, text, c.lines...)
}
