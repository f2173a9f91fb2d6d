package vlist

import (
	"github.com/gdamore/tcell/v2"

	"pimux/panes/input"
	"pimux/ui/base"
)

// Framed is a List in a frame whose bottom edge says when more follows. The wheel scrolls it.
type Framed struct {
	*base.Frame
	List *List
	env  *base.Env
}

// NewFramed returns an empty list in a frame.
func NewFramed(env *base.Env) *Framed {
	f := &Framed{Frame: base.NewFrame(1), List: New(), env: env}
	f.AddItem(f.List, 0, 1, false)
	f.SetMouseCapture(env.OnMouse(f, func(m input.Mouse) bool {
		f.List.Scroll(base.WheelRows(m))
		return true
	}))
	return f
}

// Draw implements tview.Primitive.
func (f *Framed) Draw(s tcell.Screen) {
	f.Frame.Draw(s)
	if f.List.More {
		f.PutFootnote(s, "↓ more", f.env.Theme.Dim)
	}
}
