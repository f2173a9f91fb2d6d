package dialog

import (
	"github.com/gdamore/tcell/v2"

	"pimux/panes/input"
	"pimux/ui/base"
	"pimux/ui/cells"
	"pimux/ui/vlist"
)

// A Sheet is the frame of a dialog with a text that scrolls. It is as high as the text needs.
type Sheet struct {
	*vlist.Framed
}

// NewSheet returns an empty sheet.
func NewSheet(env *base.Env) Sheet {
	s := Sheet{vlist.NewFramed(env)}
	s.Opaque = true
	s.SetMouseCapture(env.OnMouse(nil, func(m input.Mouse) bool {
		s.List.Scroll(base.WheelRows(m))
		return true
	}))
	return s
}

// Place implements base.View.
func (Sheet) Place() base.Place { return base.Dialog }

// SetRect centres the sheet in an area.
func (s Sheet) SetRect(x, y, w, h int) {
	width := min(110, w-4)
	base.SetArea(s.Framed, cells.Rect{X: x, Y: y, W: w, H: h}.Center(width, 2+s.List.Height(width-4, h-4)))
}

// Scroll follows an action that is a motion.
func (s Sheet) Scroll(action string) { s.List.Scroll(vlist.Distance(action, s.List.Page())) }

// A Pager shows a text, such as a command's result.
type Pager struct {
	Sheet
	Title string
	// Source is what is copied.
	Source string
	// Closed, if set, is called when the pager goes.
	Closed func()

	env *base.Env
}

// OpenPager shows a text whose plain form is source.
func OpenPager(env *base.Env, title, source string, text vlist.Text) *Pager {
	p := &Pager{Sheet: NewSheet(env), Title: title, Source: source, env: env}
	p.List.Show(text)
	p.SetInputCapture(env.OnAction(p, p.do))
	env.Stack.Open(p)
	return p
}

func (p *Pager) do(action string) bool {
	switch action {
	case "back":
		p.env.Stack.Close(p)
	case "yank":
		p.env.Yank(p.Source)
	default:
		p.Scroll(action)
	}
	return true
}

// Mode implements base.View.
func (*Pager) Mode() string { return "pager" }

// Badge implements base.Badger.
func (p *Pager) Badge() string { return p.Title }

// Close implements base.Closer.
func (p *Pager) Close() {
	if p.Closed != nil {
		p.Closed()
	}
}

// Draw implements tview.Primitive.
func (p *Pager) Draw(s tcell.Screen) {
	p.SetTitle(p.env.Theme.BorderFocus, cells.Line{cells.S(p.Title, p.env.Theme.Title)}, nil)
	p.Sheet.Draw(s)
}
