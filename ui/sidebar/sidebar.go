// Package sidebar lists the fleet. It has the focus in fleet mode.
package sidebar

import (
	"fmt"
	"slices"

	"github.com/gdamore/tcell/v2"
	"github.com/rivo/tview"

	"pimux/panes/input"
	"pimux/sessions"
	"pimux/ui/base"
	"pimux/ui/cells"
	"pimux/ui/describe"
	"pimux/ui/dialog"
	"pimux/ui/fleet"
	"pimux/ui/vlist"
)

// Sidebar is a heading, a window on the list between two rows that count the rest, and a total.
type Sidebar struct {
	*tview.Box
	env    *base.Env
	roster *fleet.Roster
	nav    fleet.Navigator

	// rows is what was drawn, at a revision.
	rows     []row
	revision int
	top      int
	// wheeled lets the selection leave the window, from a turn of the wheel until FollowSelection.
	wheeled bool
}

type row struct {
	line  cells.Line
	entry *fleet.Entry // nil for a gap or a heading
}

// New returns the sidebar of a roster.
func New(env *base.Env, roster *fleet.Roster, nav fleet.Navigator) *Sidebar {
	b := &Sidebar{Box: base.NewBox(), env: env, roster: roster, nav: nav}
	b.SetInputCapture(env.OnKey(func(input.Key) bool { return b.move(env.Action(base.ModeFleet)) }))
	b.SetMouseCapture(env.OnMouse(b, b.mouse))
	return b
}

// Actions are those that change what is listed.
func (b *Sidebar) Actions() base.Actions {
	return base.Actions{
		"fold":   {Run: b.fold, WhyNot: b.roster.WhyNotInTeam},
		"filter": {Run: b.askFilter},
	}
}

// FollowSelection brings the selection back into the window, after the wheel has moved that.
func (b *Sidebar) FollowSelection() { b.wheeled = false }

func (b *Sidebar) move(motion string) (isMotion bool) {
	listed, by := b.roster.Listed, vlist.Distance(motion, base.Area(b).H/2)
	if by != 0 && len(listed) > 0 {
		at := slices.Index(listed, b.roster.Current()) + by
		b.nav.Select(listed[max(0, min(at, len(listed)-1))])
	}
	return by != 0
}

func (b *Sidebar) fold() {
	team := b.roster.Team()
	b.nav.Select(team)
	b.roster.ToggleFold(team)
}

func (b *Sidebar) askFilter() {
	b.env.Do("fleet")
	dialog.OpenPrompt(b.env, dialog.PromptOptions{
		Label: "filter", Text: b.roster.Filter(), Filter: b.SetFilter,
		Other: func(string) bool { return b.move(b.env.Action("picker")) },
	})
}

// SetFilter lists the entries with some words, and keeps the selection among them.
func (b *Sidebar) SetFilter(text string) {
	b.roster.SetFilter(text)
	if text == "" {
		b.roster.Reveal(b.roster.Current())
		return
	}
	found := fleet.Where(b.roster.Listed, func(e *fleet.Entry) bool { return !e.IsTeam() })
	if len(found) > 0 && !slices.Contains(found, b.roster.Current()) {
		b.nav.Select(found[0])
	}
}

func (b *Sidebar) mouse(m input.Mouse) bool {
	if rows := base.WheelRows(m); rows != 0 {
		b.top += rows
		b.wheeled = true
	}
	if !base.IsClick(m) || m.Y >= len(b.rows) || b.rows[m.Y].entry == nil {
		return true
	}
	// The rows are those of the last frame, which may show an older fleet.
	if e := b.roster.Find(b.rows[m.Y].entry.ID); e != nil {
		b.nav.Open(e)
		if e.IsTeam() && m.X < 3 {
			b.fold()
		}
	}
	return true
}

// Draw implements tview.Primitive.
func (b *Sidebar) Draw(s tcell.Screen) {
	r := base.Area(b)
	if r.W == 0 {
		return
	}
	if b.revision != b.env.Revision {
		b.revision = b.env.Revision
		b.rows = b.layOut(r.W-1, max(1, r.H-4))
	}
	for y, row := range b.rows[:max(0, min(len(b.rows), r.H))] {
		cells.Put(s, r.X, r.Y+y, r.W-1, row.line)
	}
}

// layOut returns all the sidebar's rows, of which the window on the list takes height.
func (b *Sidebar) layOut(width, height int) []row {
	th := b.env.Theme
	list := b.listRows(height)
	current := b.roster.Current()
	if first := slices.IndexFunc(list, func(r row) bool { return r.entry == current }); first >= 0 && !b.wheeled {
		b.top = vlist.ScrollTo(b.top, first+1, height, len(list))
		b.top = vlist.ScrollTo(b.top, first, height, len(list))
	}
	b.top = max(0, min(b.top, len(list)-height))
	end := min(len(list), b.top+height)

	numbered := b.roster.Numbered()
	numbered = numbered[:min(len(numbered), 10)]
	for i := b.top; i < end; i++ {
		if row := &list[i]; row.line != nil {
			row.line = row.line.Truncate(width - 1)
		} else if row.entry != nil {
			row.line = b.firstRow(row.entry, slices.Index(numbered, row.entry), width)
		}
	}

	heading := cells.Line{cells.S(" pimux", th.Accent.Bold(true)), cells.S(" · "+b.roster.Lead().Source.Name, th.Dim)}
	if filter := b.roster.Filter(); filter != "" {
		heading = cells.Line{cells.S(" / ", th.Key), cells.S(filter, th.Title)}
	}
	rows := append([]row{{line: heading}, b.moreRow("↑", list[:b.top])}, list[b.top:end]...)
	rows = append(rows, make([]row, height+2-len(rows))...)
	return append(rows, b.moreRow("↓", list[end:]), row{line: b.total(width)})
}

// listRows takes the first density that fits. It leaves each entry's first row empty, so that only those in sight need be made.
func (b *Sidebar) listRows(height int) []row {
	listed := b.roster.Listed
	if len(listed) == 0 {
		return []row{{line: cells.Line{cells.S(" nothing matches", b.env.Theme.Dim)}}}
	}
	d := showAll
	if len(listed) > height {
		d = showNames
	}
	for ; ; d++ {
		rows := make([]row, 0, len(listed))
		for _, e := range listed {
			if e.IsTeam() && len(rows) > 0 {
				rows = append(rows, row{})
			}
			rows = append(rows, row{entry: e})
			for _, detail := range b.details(e, d) {
				rows = append(rows, row{cells.Line{cells.S("   ", b.env.Theme.Text), detail}, e})
			}
		}
		if len(rows) <= height || d == showNames {
			return rows
		}
	}
}

func (b *Sidebar) moreRow(arrow string, hidden []row) row {
	count, style := 0, b.env.Theme.Dim
	for _, r := range hidden {
		if r.entry == nil || r.line != nil {
			continue
		}
		count++
		if r.entry.NeedsYou() {
			style = b.env.Theme.Attention
		}
	}
	if count == 0 {
		return row{}
	}
	return row{line: cells.Line{cells.S(fmt.Sprintf(" %s %d more", arrow, count), style)}}
}

func (b *Sidebar) total(width int) cells.Line {
	var total sessions.Usage
	for _, e := range b.roster.All {
		if e.Member == nil {
			total = total.Plus(e.Usage)
		}
	}
	if total == (sessions.Usage{}) {
		return nil
	}
	dim := b.env.Theme.Dim
	return cells.Spread(cells.Line{cells.S(" total", dim)}, cells.Line{cells.S(describe.Usage(total)+" ", dim)}, width)
}
