package base

import (
	"fmt"
	"slices"

	"github.com/gdamore/tcell/v2"
	"github.com/rivo/tview"

	"pimux/ui/cells"
)

// A View lies over the main screen. The top one has the focus, and gets every key but the prefix.
type View interface {
	tview.Primitive
	// Mode is the key map's mode whose keys work now.
	Mode() string
	Place() Place
}

// A Place is the part of the screen that a view is given.
type Place int

// The places.
const (
	// Screen hides the main screen.
	Screen Place = iota
	// Dialog fades what lies under it, and keeps the mouse from that. The view centres itself in the area.
	Dialog
	// InFrame is the frame of the selected entry.
	InFrame
	// StatusRow is the row under the frames, and as many above it as a Grower needs.
	StatusRow
)

// What a View may also be.
type (
	// A Follower shows something of the fleet, and hears of each change to it.
	Follower interface{ Follow() }
	// A Closer stops what runs in the background when it leaves the stack.
	Closer interface{ Close() }
	// A Badger has a better word for the hint row than the name of its mode.
	Badger interface{ Badge() string }
	// A Hinter knows which of its actions can act now. The hint row leaves out the others.
	Hinter interface{ Hints(action string) bool }
	// A Grower in the StatusRow needs more than one row.
	Grower interface{ Height(row cells.Rect) int }
	// A Shrinker ends above a view in the StatusRow, which would cover its last rows.
	Shrinker interface{ Shrinks() }
)

// A Layout is the main screen.
type Layout interface {
	tview.Primitive
	// AreaOf is the area of InFrame or StatusRow.
	AreaOf(Place) cells.Rect
}

// Stack is the pages of the application: the main screen, and the views that are open over it.
type Stack struct {
	*tview.Pages
	env    *Env
	layout Layout
	views  []View
}

const mainPage = "main"

func newStack(env *Env) *Stack { return &Stack{Pages: NewPages(), env: env} }

// SetLayout adds the main screen, before any view. Without one, a view InFrame gets the whole screen.
func (s *Stack) SetLayout(l Layout) {
	s.layout = l
	s.AddPage(mainPage, l, true, true)
	s.changed()
}

// Open puts a view on top.
func (s *Stack) Open(v View) {
	s.views = append(s.views, v)
	s.AddPage(pageName(v), &page{v, s}, true, true)
	s.changed()
}

// Replace opens a view in place of all others.
func (s *Stack) Replace(v View) {
	s.CloseAll()
	s.Open(v)
}

// Close removes a view, if it is still open.
func (s *Stack) Close(v View) {
	i := slices.Index(s.views, v)
	if i < 0 {
		return
	}
	s.views = slices.Delete(slices.Clone(s.views), i, i+1) // a caller may be ranging over them
	s.RemovePage(pageName(v))
	s.changed()
	if c, ok := v.(Closer); ok {
		c.Close()
	}
}

// CloseAll leaves only the main screen.
func (s *Stack) CloseAll() {
	for len(s.views) > 0 {
		s.Close(s.Top())
	}
}

func pageName(v View) string { return fmt.Sprintf("%p", v) }

func (s *Stack) changed() {
	if s.Covered() {
		s.HidePage(mainPage)
	} else {
		s.ShowPage(mainPage)
	}
	s.env.Refocus()
}

// Views returns the open views, the lowest first.
func (s *Stack) Views() []View { return s.views }

// Has reports whether a view is open.
func (s *Stack) Has(v View) bool { return slices.Contains(s.views, v) }

// Top returns the view with the focus, or nil.
func (s *Stack) Top() View {
	if len(s.views) == 0 {
		return nil
	}
	return s.views[len(s.views)-1]
}

// InMode returns the lowest view in a mode of the key map, or nil.
func (s *Stack) InMode(mode string) View {
	if i := slices.IndexFunc(s.views, func(v View) bool { return v.Mode() == mode }); i >= 0 {
		return s.views[i]
	}
	return nil
}

// Covered reports whether a view hides the main screen.
func (s *Stack) Covered() bool {
	return slices.ContainsFunc(s.views, func(v View) bool { return v.Place() == Screen })
}

// Follow tells every Follower that the fleet has changed.
func (s *Stack) Follow() {
	for _, v := range s.views {
		if f, ok := v.(Follower); ok && s.Has(v) {
			f.Follow()
		}
	}
}

// StatusRow is the row under the frames. Over a view that hides them, it is the last row of that.
func (s *Stack) StatusRow() cells.Rect {
	if s.layout == nil || s.Covered() {
		body := Area(s)
		return body.Row(max(0, body.H-1))
	}
	return s.layout.AreaOf(StatusRow)
}

// AreaOf is the area that a view gets.
func (s *Stack) AreaOf(v View) cells.Rect {
	r := Area(s)
	switch {
	case v.Place() == StatusRow:
		r = s.StatusRow()
		if g, ok := v.(Grower); ok {
			r.H = min(g.Height(r), r.Y+1)
			r.Y -= r.H - 1
		}
		return r
	case v.Place() == InFrame && s.layout != nil:
		r = s.layout.AreaOf(InFrame)
	}
	if _, shrinks := v.(Shrinker); shrinks {
		for _, other := range s.views {
			if other.Place() == StatusRow {
				r.H = max(0, min(r.H, s.AreaOf(other).Y-r.Y))
			}
		}
	}
	return r
}

// A page gives its view the area of its Place.
type page struct {
	View
	stack *Stack
}

// SetRect is called by the Pages once those under this one have been drawn, so the frames have their areas.
func (p *page) SetRect(_, _, _, _ int) { SetArea(p.View, p.stack.AreaOf(p.View)) }

func (p *page) Draw(s tcell.Screen) {
	s.HideCursor()
	if p.Place() == Dialog {
		fade(s, Area(p.stack), p.stack.env.Theme.Dim)
	}
	p.View.Draw(s)
}

func fade(s tcell.Screen, r cells.Rect, style tcell.Style) {
	for y := r.Y; y < r.Y+r.H; y++ {
		for x := r.X; x < r.X+r.W; {
			text, _, width := s.Get(x, y)
			s.Put(x, y, text, style)
			x += max(width, 1)
		}
	}
}

func (p *page) MouseHandler() func(tview.MouseAction, *tcell.EventMouse, func(tview.Primitive)) (bool, tview.Primitive) {
	return func(action tview.MouseAction, event *tcell.EventMouse, setFocus func(tview.Primitive)) (bool, tview.Primitive) {
		consumed, _ := p.View.MouseHandler()(action, event, setFocus)
		return consumed || p.Place() == Dialog, nil
	}
}
