package ui

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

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
		list = a.listRows(width, d)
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

	heading := cells.Line{cells.S(" pimux", a.th.Accent.Bold(true)), cells.S(" · "+a.projectName(), a.th.Dim)}
	if a.roster.filter != "" {
		heading = cells.Line{cells.S(" / ", a.th.Key), cells.S(a.roster.filter, a.th.Title)}
	}
	rows := append([]sidebarRow{{line: heading}, a.moreRow("↑", list[:bar.top])}, list[bar.top:end]...)
	rows = append(rows, make([]sidebarRow, height+2-len(rows))...)
	return append(rows, a.moreRow("↓", list[end:]), sidebarRow{line: a.totalLine(width)})
}

func (a *app) moreRow(arrow string, hidden []sidebarRow) sidebarRow {
	entries, style := map[*entry]bool{}, a.th.Dim
	for _, row := range hidden {
		if row.entry != nil {
			if entries[row.entry] = true; row.entry.needsYou() {
				style = a.th.Attention
			}
		}
	}
	if len(entries) == 0 {
		return sidebarRow{}
	}
	return sidebarRow{line: cells.Line{cells.S(fmt.Sprintf(" %s %d more", arrow, len(entries)), style)}}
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

func (a *app) listRows(width int, d density) []sidebarRow {
	var rows []sidebarRow
	numbered := a.roster.numbered()
	for _, e := range a.roster.listed {
		if e.isTeam() && len(rows) > 0 {
			rows = append(rows, sidebarRow{})
		}
		selected := e.id == a.roster.selected
		mark := cells.S(" ", a.th.Text)
		if n := slices.Index(numbered, e); a.prefixed && n >= 0 && n <= 9 {
			mark = cells.S(strconv.Itoa(n), a.th.Key)
		} else if selected {
			mark = cells.S("▸", a.th.Accent)
		}
		left, right := a.headline(e)
		line := cells.Spread(append(cells.Line{mark}, left...), append(right, cells.S(" ", a.th.Text)), width)
		if selected && a.mode == modeFleet {
			line = line.Over(a.th.Selection)
		}
		rows = append(rows, sidebarRow{line, e})
		for _, detail := range a.details(e, d) {
			rows = append(rows, sidebarRow{cells.Line{cells.S("   ", a.th.Text), detail}.Truncate(width - 1), e})
		}
	}
	return rows
}

// headline is an entry's first row: its state and name, and at the right its time or progress.
func (a *app) headline(e *entry) (left, right cells.Line) {
	status := a.th.Status(e.status)
	glyph, name, note := cells.S(cells.Glyph(e.status)+" ", status), cells.S(e.name, a.th.Text), cells.S("", a.th.Dim)
	switch {
	case e.isTeam():
		glyph, name.Style = cells.S("▾ ", a.th.Dim), a.th.Title
		progress := progressText(e.session) + " "
		if e.session.Status != graph.Running {
			progress = cells.Glyph(e.status) + " " + progress
		}
		right, note.Text = cells.Line{cells.S(progress, status)}, cells.Cost(e.usage.Cost)
		if note.Style = a.budgetStyle(e.session); e.needsYou() {
			name.Style = a.th.Attention
		}
		if a.roster.folded[e.session.ID] && a.roster.filter == "" {
			glyph.Text = "› "
			if slices.ContainsFunc(e.session.Tasks, func(t sessions.TaskView) bool { return t.Status == graph.NeedsInput }) {
				name.Style = a.th.Attention
			}
		}
	case e.needsYou():
		name.Style, note = a.th.Attention, cells.S(cells.Word(string(graph.NeedsInput)), a.th.Attention)
	case e.guest != nil:
		note.Text = "guest"
	case e.pane != nil && (e.isLead() || !e.alive()):
		note.Text = cells.Word(e.status)
	case e.member != nil && len(e.task.Runs) > 0 && e.task.Status != graph.Waiting:
		note.Text = cells.Elapsed(e.task.Elapsed(a.now()))
	}
	if e.Unseen && !e.needsYou() {
		name.Style, right = a.th.Title, cells.Line{cells.S("• ", a.th.Unseen)}
	}
	return cells.Line{glyph, name}, append(right, note)
}

// details are the rows under an entry's first.
func (a *app) details(e *entry, d density) []cells.Span {
	status, selected := graph.Status(e.status), e.id == a.roster.selected
	doing := cells.S(sessions.Clip(e.doing(a.now()), 500), a.th.Dim)
	switch {
	case e.isTeam() && e.session.Problem != "":
		doing.Style = a.th.Error
	case e.isTeam() && e.held != nil:
		doing.Style = a.th.NeedsInput
	case e.isTeam() && runsLow(e.session):
		doing = cells.S(budgetText(e.session), a.th.Warning)
	case e.isTeam():
		doing.Text = e.session.Goal
	case e.member == nil || e.task.ID == "" || status == graph.Waiting || status == graph.NeedsInput:
	case e.alert.key != "" || flaw(e.task) != "" || retryText(e.task, a.now()) != "":
		doing = cells.S(cmp.Or(e.alert.text, doing.Text), a.th.Warning)
	case status == graph.Running || status == graph.Completed:
		doing.Text = cmp.Or(doing.Text, cells.Word(e.status))
	default:
		doing = cells.S(strings.TrimSuffix(cells.Word(e.status)+": "+doing.Text, ": "), a.th.Status(e.status))
	}
	var rows []cells.Span
	if e.working() && e.task.ID != e.member.Name && (d != packed || selected) {
		rows = append(rows, cells.S(e.task.ID, a.th.Text))
	}
	if doing.Text != "" && (d == roomy || d == terse && status != graph.Completed || d == lean && status == graph.Running || selected || e.needsYou()) {
		rows = append(rows, doing)
	}
	switch {
	case d != roomy || e.usage.Tokens == 0 || e.isTeam():
	case e.member != nil && status == graph.Completed && doing.Style == a.th.Dim:
		rows[0].Text += " · " + usageText(e.usage)
	default:
		rows = append(rows, cells.S(usageText(e.usage), a.th.Dim))
	}
	return rows
}
