package ui

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/gdamore/tcell/v2"

	"pimux/panes/input"
	"pimux/ui/cells"
	"pimux/ui/widget"
)

// A pager shows text in a box that scrolls.
type pager struct {
	title string
	lines func(width int) []cells.Line
	// text, if set, is what is copied in place of the wrapped lines.
	text string
	// closed, if set, is called when the pager goes.
	closed func()

	// wrapped is the lines at the width of box, or nil.
	wrapped []cells.Line
	box     cells.Rect
	top     int
}

func (p *pager) setText(text string, style tcell.Style) {
	p.text, p.wrapped = text, nil
	p.lines = func(width int) []cells.Line { return hanging(text, style, width) }
}

// hanging wraps text so that each line's continuation keeps the line's indent.
func hanging(text string, style tcell.Style, width int) (lines []cells.Line) {
	for line := range strings.SplitSeq(text, "\n") {
		indent := min(len(line)-len(strings.TrimLeft(line, " ")), width/2)
		lines = append(lines, indented(line[:indent], cells.Line{cells.S(line[indent:], style)}, width)...)
	}
	return lines
}

func indented(indent string, text cells.Line, width int) []cells.Line {
	lines := text.Wrap(width - len(indent))
	for i, line := range lines {
		lines[i] = append(cells.Line{cells.S(indent, tcell.StyleDefault)}, line...)
	}
	return lines
}

func (*pager) mode() string      { return "pager" }
func (p *pager) purpose() string { return p.title }

func (p *pager) close(*app) {
	if p.closed != nil {
		p.closed()
	}
}

func (p *pager) handle(a *app, ev input.Event) {
	switch action := a.actionOf(p.mode(), ev); action {
	case "back":
		a.drop(p)
	case "yank":
		var shown strings.Builder
		for _, line := range p.wrapped {
			shown.WriteString(line.String() + "\n")
		}
		a.copyText(cmp.Or(p.text, shown.String()))
	default:
		p.top += distance(action, p.box.H) + wheelRows(ev)
	}
}

func (p *pager) draw(a *app, s tcell.Screen) { p.drawIn(a, s, a.th.BorderFocus) }

func (p *pager) drawIn(a *app, s tcell.Screen, border tcell.Style) {
	widget.Backdrop(s, a.body(), a.th)
	width := min(110, a.body().W-4)
	if p.wrapped == nil || p.box.W != width-4 {
		p.wrapped = p.lines(max(1, width-4))
	}
	frame := a.body().Center(width, min(len(p.wrapped)+2, a.body().H-2))
	cells.Fill(s, frame, a.th.Text)
	p.box = cells.Frame(s, frame, border, cells.Line{cells.S(p.title, a.th.Title)}, nil).Inset(1, 0)
	a.putWindow(s, frame, p.box, p.wrapped, &p.top)
}

// putWindow draws lines from top down, keeps top in range, and counts the rest in the frame's edge.
func (a *app) putWindow(s tcell.Screen, frame, box cells.Rect, lines []cells.Line, top *int) {
	*top = max(0, min(*top, len(lines)-max(0, box.H)))
	putLines(s, box, lines[*top:])
	if more := len(lines) - *top - box.H; more > 0 {
		putFootnote(s, frame, cells.S(fmt.Sprintf("↓ %d more", more), a.th.Dim))
	}
}
