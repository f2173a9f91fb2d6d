package ui

import (
	"fmt"

	"github.com/gdamore/tcell/v2"

	"pimux/panes/input"
	"pimux/ui/cells"
	"pimux/ui/widget"
)

// A form asks for several texts. It stays until the server has taken them, so a refusal loses nothing.
type form struct {
	title  string
	fields []*field
	// grows, if set, is the label of the fields that are added so that the last one is always empty.
	grows string
	// submit ends by calling done with what the server said.
	submit func(done func(error))

	focus   int
	sending bool
	problem error
	// touched means that something typed has been neither saved nor given up.
	touched bool
}

type field struct {
	widget.Editor
	label string
}

func (f *form) add(label, text, placeholder string) *field {
	added := &field{widget.Editor{Placeholder: placeholder}, label}
	added.SetText(text)
	f.fields = append(f.fields, added)
	return added
}

// fillIn opens a form, or takes up the same one if a switch of panes took it away unfinished.
func (a *app) fillIn(session string, f *form) {
	if key := session + f.title; a.forms[key] != nil && a.forms[key].touched {
		f = a.forms[key]
	} else {
		a.forms[key] = f
	}
	a.push(f)
}

func (*form) mode() string { return "form" }

func (f *form) handle(a *app, ev input.Event) {
	current := f.fields[f.focus]
	switch action := a.host.Action(f.mode(), ev); {
	case action == "back" && f.touched && !f.sending:
		a.confirm(widget.Confirm{Title: "Leave without saving?", Text: "What you have typed here is dropped.", Verb: "drop it"}, func() {
			f.touched = false
			a.drop(f)
		})
	case action == "back":
		a.drop(f)
	case f.sending:
	case action == "accept":
		f.sending = true
		f.submit(func(err error) {
			if f.sending, f.problem = false, err; err == nil {
				f.touched = false
				a.drop(f)
			}
		})
	case action == "next_field":
		if len(current.Candidates()) == 0 || !current.Handle(ev, a.keys) {
			f.focus = (f.focus + 1) % len(f.fields)
		}
	case action == "previous_field":
		f.focus = (f.focus + len(f.fields) - 1) % len(f.fields)
	default:
		before := current.Text()
		current.Handle(ev, a.keys)
		f.touched = f.touched || current.Text() != before
		if n := len(f.fields); f.grows != "" && f.fields[n-1].Text() != "" {
			f.add(fmt.Sprint(f.grows, " ", n+1), "", "optional")
		}
	}
}

func (f *form) draw(a *app, s tcell.Screen) {
	const labelWidth = 9
	widget.Backdrop(s, a.body(), a.th)
	width := min(90, a.body().W-4)
	textWidth := max(1, width-4-labelWidth)
	var notes []cells.Line
	if names := f.fields[f.focus].Candidates(); len(names) > 0 {
		line := cells.Line{}
		for _, name := range names[:min(len(names), 40)] {
			line = append(line, cells.S(name+" ", a.th.Accent))
		}
		notes = []cells.Line{line}
	} else if f.problem != nil {
		notes = cells.Line{cells.S(f.problem.Error(), a.th.Error)}.Wrap(width - 4)
		notes = notes[:min(len(notes), 4)]
	}
	// Fields scroll out at the top when there are too many, and the one in use gets the spare rows.
	room := max(1, a.body().H-4-max(1, len(notes)))
	first := max(0, f.focus+1-max(1, room/3))
	shown := f.fields[first:min(len(f.fields), first+max(1, room/3))]
	heights, total := make([]int, len(shown)), 0
	for i, field := range shown {
		limit := 2
		if first+i == f.focus {
			limit = max(1, room-3*len(shown)+2)
		}
		heights[i] = field.Height(textWidth, limit)
		total += heights[i] + 1
	}
	frame := a.body().Center(width, total+max(1, len(notes))+3)
	cells.Fill(s, frame, a.th.Text)
	box := cells.Frame(s, frame, a.th.BorderFocus, cells.Line{cells.S(f.title, a.th.Title)}, nil).Inset(1, 0)
	y := box.Y + 1
	for i, field := range shown {
		style := a.th.Dim
		if first+i == f.focus {
			style = a.th.Accent
		}
		cells.Put(s, box.X, y, labelWidth, cells.Line{cells.S(field.label, style)})
		field.Draw(s, cells.Rect{X: box.X + labelWidth, Y: y, W: textWidth, H: heights[i]}, a.th, first+i == f.focus)
		y += heights[i] + 1
	}
	putLines(s, cells.Rect{X: box.X, Y: y, W: box.W, H: len(notes)}, notes)
}
