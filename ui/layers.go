package ui

import (
	"slices"
	"strings"

	"github.com/gdamore/tcell/v2"

	"pimux/panes/input"
	"pimux/ui/cells"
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
	switch action, motion := a.actionOf(p.mode(), ev), a.actionOf("picker", ev); {
	case action == "accept":
		if a.drop(p); p.accept != nil {
			p.accept(p.editor.Text())
		}
	case action == "back":
		if a.drop(p); p.cancel != nil {
			p.cancel()
		}
	case p.changed != nil && distance(motion, 1) != 0:
		a.move(motion)
	case p.editor.Handle(ev, a.keys) && p.changed != nil:
		p.changed(p.editor.Text())
	}
}

func (p *prompt) draw(a *app, s tcell.Screen) {
	r, label := a.statusRow(), cells.Line{cells.S(" "+p.label+" › ", a.th.Accent)}.Truncate(a.statusRow().W/2)
	a.putRow(s, r, label)
	p.editor.Draw(s, cells.Rect{X: r.X + label.Width(), Y: r.Y, W: r.W - label.Width(), H: 1}, a.th, true)
}

// A pager shows text that a command returned.
type pager struct {
	title string
	lines func(width int) []cells.Line
	box   cells.Rect
	top   int
}

func (*pager) mode() string      { return "pager" }
func (p *pager) purpose() string { return p.title }

func (p *pager) handle(a *app, ev input.Event) {
	switch action := a.actionOf(p.mode(), ev); action {
	case "back":
		a.drop(p)
	case "yank":
		text := ""
		for _, line := range p.lines(p.box.W) {
			text += line.String() + "\n"
		}
		a.copyText(text)
	default:
		p.top += distance(action, p.box.H) + wheelRows(ev)
	}
}

func (p *pager) draw(a *app, s tcell.Screen) {
	widget.Backdrop(s, a.body(), a.th)
	width := min(100, a.body().W-4)
	lines := p.lines(max(1, width-4))
	frame := a.body().Center(width, min(len(lines)+2, a.body().H-2))
	cells.Fill(s, frame, a.th.Text)
	p.box = cells.Frame(s, frame, a.th.BorderFocus, cells.Line{cells.S(p.title, a.th.Title)}, nil).Inset(1, 0)
	p.top = max(0, min(p.top, len(lines)-p.box.H))
	putLines(s, p.box, lines[p.top:])
	if len(lines)-p.top > p.box.H {
		putFootnote(s, frame, cells.S("↓ more", a.th.Dim))
	}
}
