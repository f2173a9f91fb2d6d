package ui

import (
	"fmt"
	"slices"

	"github.com/gdamore/tcell/v2"

	"pimux/sessions"
	"pimux/teams/graph"
	"pimux/ui/cells"
)

type sidebar struct {
	// rows is what the sidebar shows from its first row down, or nil if that must be worked out again.
	rows []sidebarRow
	top  int
	// wheeled lets the selection leave the window, from a turn of the wheel until the next key.
	wheeled bool
}

type sidebarRow struct {
	line  cells.Line
	entry *entry // nil for a gap or a heading
}

// A density is how much the sidebar says about each entry. It takes the first that fits.
type density int

const (
	roomy  density = iota // what everyone does and has spent
	terse                 // what those with an open task do
	lean                  // what those at work do
	packed                // a row each
)

func (a *app) drawSidebar(s tcell.Screen) {
	r := a.geometry.plan.Sidebar
	if a.sidebar.rows == nil {
		a.sidebar.rows = a.sidebarRows(r.W-1, r.H)
	}
	for y, row := range a.sidebar.rows[:min(len(a.sidebar.rows), r.H)] {
		cells.Put(s, r.X, r.Y+y, r.W-1, row.line)
	}
}

// sidebarRows is a heading, a window on the list between two rows that count the rest, and a total.
func (a *app) sidebarRows(width, height int) []sidebarRow {
	height = max(1, height-4)
	var list []sidebarRow
	for d := roomy; d <= packed && (list == nil || len(list) > height); d++ {
		if d == packed || len(a.roster.listed) <= height {
			list = a.listRows(d)
		}
	}
	if len(list) == 0 {
		list = []sidebarRow{{line: cells.Line{cells.S(" nothing matches", a.th.Dim)}}}
	}
	bar, current := &a.sidebar, a.roster.current()
	if first := slices.IndexFunc(list, func(r sidebarRow) bool { return r.entry == current }); first >= 0 && !bar.wheeled {
		bar.top = cells.ScrollTo(cells.ScrollTo(bar.top, first+1, height, len(list)), first, height, len(list))
	}
	bar.top = max(0, min(bar.top, len(list)-height))
	end := min(len(list), bar.top+height)

	numbered := a.roster.numbered()
	for i := bar.top; i < end; i++ {
		if row := &list[i]; row.line != nil {
			row.line = row.line.Truncate(width - 1)
		} else if row.entry != nil {
			row.line = a.firstRow(row.entry, slices.Index(numbered[:min(len(numbered), 10)], row.entry), width)
		}
	}

	heading := cells.Line{cells.S(" pimux", a.th.Accent.Bold(true)), cells.S(" · "+a.projectName(), a.th.Dim)}
	if a.roster.filter != "" {
		heading = cells.Line{cells.S(" / ", a.th.Key), cells.S(a.roster.filter, a.th.Title)}
	}
	rows := append([]sidebarRow{{line: heading}, a.moreRow("↑", list[:bar.top])}, list[bar.top:end]...)
	rows = append(rows, make([]sidebarRow, height+2-len(rows))...)
	return append(rows, a.moreRow("↓", list[end:]), sidebarRow{line: a.totalLine(width)})
}

func (a *app) moreRow(arrow string, hidden []sidebarRow) sidebarRow {
	count, style := 0, a.th.Dim
	for _, row := range hidden {
		if row.entry != nil && row.line == nil {
			if count++; row.entry.needsYou() {
				style = a.th.Attention
			}
		}
	}
	if count == 0 {
		return sidebarRow{}
	}
	return sidebarRow{line: cells.Line{cells.S(fmt.Sprintf(" %s %d more", arrow, count), style)}}
}

func (a *app) totalLine(width int) cells.Line {
	var total sessions.Usage
	for _, e := range a.roster.all {
		if e.member == nil {
			total.Tokens, total.Cost = total.Tokens+e.usage.Tokens, total.Cost+e.usage.Cost
		}
	}
	if total == (sessions.Usage{}) {
		return nil
	}
	return cells.Spread(cells.Line{cells.S(" total", a.th.Dim)}, cells.Line{cells.S(usageText(total)+" ", a.th.Dim)}, width)
}

func progressText(s *sessions.View) string {
	done := 0
	for i := range s.Tasks {
		if s.Tasks[i].Status == graph.Completed {
			done++
		}
	}
	return fmt.Sprintf("%d/%d", done, len(s.Tasks))
}

func usageText(u sessions.Usage) string {
	return cells.Tokens(int(u.Tokens)) + " tok · " + cells.Cost(u.Cost)
}

// listRows leaves each entry's first row empty, so that only those in sight need be made.
func (a *app) listRows(d density) []sidebarRow {
	rows := make([]sidebarRow, 0, len(a.roster.listed))
	for _, e := range a.roster.listed {
		if e.isTeam() && len(rows) > 0 {
			rows = append(rows, sidebarRow{})
		}
		rows = append(rows, sidebarRow{entry: e})
		for _, detail := range a.details(e, d) {
			rows = append(rows, sidebarRow{cells.Line{cells.S("   ", a.th.Text), detail}, e})
		}
	}
	return rows
}
