package ui

import (
	"slices"
	"strings"

	"github.com/gdamore/tcell/v2"

	"pimux/panes/input"
	"pimux/ui/cells"
	"pimux/ui/mount"
	"pimux/ui/widget"
)

// A layer lies over the panes. The top one takes every event but the prefix.
type layer interface {
	handle(a *app, ev input.Event)
	draw(a *app, s tcell.Screen)
	// mode is the key map's mode for the hint row and help.
	mode() string
}

func (a *app) push(l layer) { a.layers = append(a.layers, l) }

func (a *app) top() layer {
	if len(a.layers) == 0 {
		return nil
	}
	return a.layers[len(a.layers)-1]
}

// layerOf returns the lowest layer of a type.
func layerOf[L layer](a *app) (found L, ok bool) {
	for _, l := range a.layers {
		if found, ok = l.(L); ok {
			break
		}
	}
	return found, ok
}

// tellLayers lets the layers that show something of the fleet catch up with it.
func (a *app) tellLayers() {
	for _, l := range a.layers {
		if f, ok := l.(interface{ follow(*app) }); ok && slices.Contains(a.layers, l) {
			f.follow(a)
		}
	}
}

// drop removes a layer, if it is still there.
func (a *app) drop(l layer) {
	if i := slices.Index(a.layers, l); i >= 0 {
		a.layers = slices.Delete(slices.Clone(a.layers), i, i+1)
		if c, ok := l.(interface{ close(*app) }); ok {
			c.close(a)
		}
	}
}

func (a *app) closeLayers() {
	for len(a.layers) > 0 {
		a.drop(a.top())
	}
}

// A question asks before something that cannot be undone.
type question struct {
	widget.Confirm
	yes func()
}

func (a *app) confirm(c widget.Confirm, yes func()) { a.push(&question{c, yes}) }

func (*question) mode() string { return "confirm" }

func (q *question) handle(a *app, ev input.Event) {
	if outcome := q.Handle(ev, a.keys); outcome != widget.Open {
		if a.drop(q); outcome == widget.Accepted {
			q.yes()
		}
	}
}

func (q *question) draw(a *app, s tcell.Screen) {
	widget.Backdrop(s, a.body(), a.th)
	q.Draw(s, a.body(), a.th, a.keys)
}

// A prompt reads one line in the status row. Any of its functions may be nil.
type prompt struct {
	label           string
	changed, accept func(text string)
	cancel          func()
	editor          widget.Editor
}

func (a *app) ask(p *prompt, text string) {
	p.editor.OneLine = true
	p.editor.SetText(text)
	a.push(p)
}

func (*prompt) mode() string      { return "line" }
func (p *prompt) purpose() string { return strings.Fields(p.label)[0] }
func (*prompt) height(*app) int   { return 1 }

func (p *prompt) handle(a *app, ev input.Event) {
	switch action, motion := a.host.Action(p.mode(), ev), a.host.Action("picker", ev); {
	case action == "accept":
		if a.drop(p); p.accept != nil {
			p.accept(p.editor.Text())
		}
	case action == "back":
		if a.drop(p); p.cancel != nil {
			p.cancel()
		}
	case p.changed != nil && mount.Distance(motion, 1) != 0:
		if b, open := layerOf[*board](a); open {
			b.move(mount.Distance(motion, b.list.H))
		} else {
			a.move(motion)
		}
	case p.editor.Handle(ev, a.keys) && p.changed != nil:
		p.changed(p.editor.Text())
	}
}

func (p *prompt) draw(a *app, s tcell.Screen) {
	r, label := a.statusRow(), cells.Line{cells.S(" "+p.label+" › ", a.th.Accent)}.Truncate(a.statusRow().W/2)
	a.putRow(s, r, label)
	p.editor.Draw(s, cells.Rect{X: r.X + label.Width(), Y: r.Y, W: r.W - label.Width(), H: 1}, a.th, true)
}
