package dialog

import (
	"fmt"
	"strings"

	"github.com/gdamore/tcell/v2"
	"github.com/rivo/tview"

	"pimux/ui/base"
	"pimux/ui/cells"
	"pimux/ui/editor"
)

// A Form asks for several texts. It stays until the server has taken them, so a refusal loses nothing.
type Form struct {
	*base.Frame
	Title string
	// Repeated, if set, is the label of the fields that are added so that the last one is always empty.
	Repeated string
	// Submit ends by calling done with what the server said.
	Submit func(done func(error))
	// Touched means that something typed has been neither saved nor given up.
	Touched bool

	env     *base.Env
	form    *tview.Form
	fields  []*field
	focus   int
	sending bool
	problem error
	// notes stand under the fields.
	notes []cells.Line
}

// A field is not drawn while a part of it is scrolled out, as tview would draw that part over the frame.
type field struct {
	editor.Field
	form *tview.Form
}

func (f *field) Draw(s tcell.Screen) {
	_, top, _, height := f.form.GetInnerRect()
	if r := base.Area(f); r.Y >= top && r.Y+r.H <= top+height {
		f.Field.Draw(s)
	}
}

// NewForm returns a form without fields. It is not open yet.
func NewForm(env *base.Env, title string) *Form {
	f := &Form{Frame: newFrame(1), Title: title, env: env, form: tview.NewForm()}
	f.form.Box = base.NewBox().SetBorderPadding(1, 1, 0, 0)
	f.AddItem(f.form, 0, 1, true).AddItem(nil, 1, 0, false)
	f.SetInputCapture(env.OnAction(f, f.do))
	return f
}

// Add adds a field.
func (f *Form) Add(label, text, placeholder string) *editor.Editor {
	added := &field{editor.Field{Editor: editor.New(f.env, placeholder)}, f.form}
	added.Label.Text = fmt.Sprintf("%-9s", label)
	added.SetText(text)
	added.Changed = f.changed
	f.fields = append(f.fields, added)
	f.form.AddFormItem(added)
	return added.Editor
}

// Texts returns the text of each field.
func (f *Form) Texts() (texts []string) {
	for _, field := range f.fields {
		texts = append(texts, field.Text())
	}
	return texts
}

// Mode implements base.View.
func (*Form) Mode() string { return "form" }

// Place implements base.View.
func (*Form) Place() base.Place { return base.Dialog }

func (f *Form) changed() {
	f.Touched = true
	if n := len(f.fields); f.Repeated != "" && f.fields[n-1].Text() != "" {
		f.Add(fmt.Sprint(f.Repeated, " ", n+1), "", "optional")
	}
}

func (f *Form) do(action string) bool {
	switch {
	case action == "back" && f.Touched && !f.sending:
		Ask(f.env, Question{Title: "Leave without saving?", Text: "What you have typed here is dropped.", Verb: "drop it"}, f.finish)
	case action == "back":
		f.env.Stack.Close(f)
	case f.sending:
	case action == "accept":
		f.setSending(true)
		f.Submit(func(err error) {
			f.setSending(false)
			f.problem = err
			if err == nil {
				f.finish()
			}
		})
	case action == "next_field" && !f.fields[f.focus].Completes():
		f.moveFocus(1)
	case action == "previous_field":
		f.moveFocus(-1)
	default:
		return false
	}
	return true
}

func (f *Form) finish() {
	f.Touched = false
	f.env.Stack.Close(f)
}

func (f *Form) setSending(sending bool) {
	f.sending = sending
	for _, field := range f.fields {
		field.SetDisabled(sending)
	}
}

func (f *Form) moveFocus(by int) {
	f.focus = (f.focus + by + len(f.fields)) % len(f.fields)
	f.form.SetFocus(f.focus)
	f.env.Refocus()
}

// SetRect centres the form in an area. The field in use gets the spare rows, and the others two at most.
func (f *Form) SetRect(x, y, w, h int) {
	width := min(90, w-4)
	f.notes = f.layOutNotes(width - 4)
	room := max(1, h-4-len(f.notes))
	spare := room + 2 - 3*min(len(f.fields), max(1, room/3))
	total := 0
	for i, field := range f.fields {
		field.Rows = field.Height(width-4, 2)
		field.Label.Style = f.env.Theme.Dim
		if i == f.focus {
			field.Rows = field.Height(width-4, spare)
			field.Label.Style = f.env.Theme.Accent
		}
		total += field.Rows + 1
	}
	base.SetArea(f.Frame, cells.Rect{X: x, Y: y, W: w, H: h}.Center(width, total+len(f.notes)+3))
	f.ResizeItem(nil, min(len(f.notes), f.Inner().H), 0)
}

// layOutNotes gives the names that complete the field in use, else the server's refusal, else an empty row.
func (f *Form) layOutNotes(width int) []cells.Line {
	if names := f.fields[f.focus].Candidates(); len(names) > 0 {
		return []cells.Line{{cells.S(strings.Join(names[:min(len(names), 40)], " "), f.env.Theme.Accent)}}
	}
	if f.problem != nil {
		lines := cells.Line{cells.S(f.problem.Error(), f.env.Theme.Error)}.Wrap(width)
		return lines[:min(len(lines), 4)]
	}
	return []cells.Line{nil}
}

// Draw implements tview.Primitive.
func (f *Form) Draw(s tcell.Screen) {
	f.SetTitle(f.env.Theme.BorderFocus, cells.Line{cells.S(f.Title, f.env.Theme.Title)}, nil)
	f.Frame.Draw(s)
	rest, fields := f.Inner(), base.Area(f.form)
	rest.Y += fields.H
	rest.H -= fields.H
	cells.PutLines(s, rest, f.notes...)
}
