package pane

import (
	"fmt"

	"github.com/gdamore/tcell/v2"

	"pimux/panes/input"
	"pimux/ui/base"
	"pimux/ui/cells"
	"pimux/ui/describe"
	"pimux/ui/fleet"
	"pimux/ui/vlist"
)

// A tile is an entry's frame, with its pane or its card inside.
type tile struct {
	*base.Frame
	env   *base.Env
	entry *fleet.Entry
	pane  *surface
	card  *vlist.List

	selected, zoomed bool
	footline         cells.Line
}

func newTile(env *base.Env) *tile {
	t := &tile{Frame: base.NewFrame(0), env: env, pane: &surface{Box: base.NewBox(), env: env}, card: vlist.New()}
	t.card.SetBorderPadding(0, 0, 2, 2)
	return t
}

func (t *tile) setEntry(e *fleet.Entry, selected bool) {
	t.entry, t.pane.entry = e, e
	t.selected = selected
	t.pane.typing = selected && t.env.Mode == base.ModePane
}

// showsCard reports whether the entry has no pane worth showing. A Pi started ahead of need is empty.
func (t *tile) showsCard() bool {
	e := t.entry
	return e.OwnPane == nil && (e.Pane == "" || e.Unstarted() && !t.pane.typing) && !t.pane.showsHistory()
}

// update prepares all that stays the same while only the pane's output changes.
func (t *tile) update(zoomed, alone bool) {
	th, e := t.env.Theme, t.entry
	t.Clear()
	if t.showsCard() {
		t.card.Show(vlist.Join(vlist.Gap(), cardText(t.env, e)))
		t.AddItem(t.card, 0, 1, false)
	} else {
		t.AddItem(t.pane, 0, 1, false)
	}
	t.zoomed = zoomed
	if zoomed {
		t.SetBorderPadding(0, 0, 0, 0)
	} else {
		t.SetBorderPadding(1, 1, 1, 1)
	}
	border := th.Border
	if e.NeedsYou() {
		border = th.NeedsInput
	} else if t.selected && (t.env.Mode != base.ModeFleet || !alone) {
		border = th.BorderFocus
	}
	t.SetTitle(border, describe.Title(t.env, e), describe.Spending(th, e))
	t.footline = nil
	if !e.IsLead() { // Pi's own footer says it, and the lead's frame should be quiet
		t.footline = describe.Presence(th, e)
	}
}

// SetRect also places the pane while the card hides it, since its size is that of the pty.
func (t *tile) SetRect(x, y, w, h int) {
	t.Frame.SetRect(x, y, w, h)
	base.SetArea(t.pane, t.Inner())
}

func (t *tile) Draw(s tcell.Screen) {
	th := t.env.Theme
	if t.zoomed {
		t.Flex.Draw(s)
	} else {
		t.Frame.Draw(s)
		t.PutFootline(s, t.footline)
	}
	switch {
	case t.pane.showsHistory():
		if v := t.pane.history.view; v.Top+v.Below() > 0 {
			t.PutFootnote(s, fmt.Sprintf("↑ %d/%d", v.Below(), v.Top+v.Below()), th.Accent)
		}
	case t.showsCard():
		if t.card.More && !t.zoomed {
			t.PutFootnote(s, "↓ more", th.Dim)
		}
	case t.selected && !t.pane.typing && t.entry.Member != nil && t.entry.WaitsForYou() && t.env.Stack.Top() == nil:
		t.drawNeed(s)
	}
}

// drawNeed lays what the member needs over the bottom of its frame, with the keys that settle it.
func (t *tile) drawNeed(s tcell.Screen) {
	th, r := t.env.Theme, base.Area(t)
	title, lines := describe.Need(t.env, t.entry, r.W-4)
	if room := max(1, r.H/2); len(lines) > room {
		lines = append(lines[:room-1], cells.Line{cells.S(fmt.Sprintf("↓ %d more lines", len(lines)-room+1), th.Dim)})
	}
	panel, top := base.NewFrame(1), r.Y+r.H-len(lines)-2
	panel.Opaque = true
	panel.SetRect(r.X, top, r.W, len(lines)+2)
	panel.SetTitle(th.NeedsInput, title, nil)
	panel.Draw(s)
	cells.PutLines(s, panel.Inner(), lines...)
	panel.PutFootline(s, describe.Remedies(t.env, t.env.Mode, t.entry.Session, t.entry.Task))
	if !t.zoomed && top > r.Y {
		s.Put(r.X, top, "├", th.NeedsInput)
		s.Put(r.X+r.W-1, top, "┤", th.NeedsInput)
	}
}

func (t *tile) scroll(motion string) {
	rows := vlist.Distance(motion, t.Inner().H-1)
	if t.showsCard() {
		t.card.Scroll(rows)
	} else if !t.pane.scrollProgram(motion) {
		t.pane.scrollHistory(rows)
	}
}

// mouse lets only the wheel act on a tile that is not selected.
func (t *tile) mouse(m input.Mouse) {
	switch rows := base.WheelRows(m); {
	case !t.Inner().Contains(m.X, m.Y), !t.selected && rows == 0:
	case t.showsCard():
		t.card.Scroll(rows)
	default:
		t.pane.mouse(m)
	}
}
