package ui

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gdamore/tcell/v2"

	"pimux/sessions"
	"pimux/teams/graph"
	"pimux/ui/cells"
	"pimux/ui/flow"
)

// sideBySide is the width from which the selected task stands beside the list, and not under it.
const sideBySide = 110

func (b *board) draw(a *app, s tcell.Screen) {
	area := a.body()
	area.H--
	list, detail := area, area
	if area.W >= sideBySide {
		list.W = area.W / 2
		detail.X, detail.W = list.W, area.W-list.W
	} else {
		list.H = max(0, min(max(len(b.rows), 1)+2, area.H*3/5))
		detail.Y, detail.H = list.H, area.H-list.H
	}
	b.drawList(a, s, list)
	if t := b.task(); t != nil {
		full, _ := a.withTexts(b.session, t)
		b.detail.Show(flow.One(func(width int) []cells.Line { return a.taskBody(&full, "", width) }))
		a.drawWindow(s, &b.detail, detail, cells.Frame(s, detail, a.th.Border, a.taskTitle(t), nil).Inset(1, 0))
		putFootline(s, detail, a.remedies(b.session, t, b.mode()))
	}
	cells.Put(s, 1, area.H, area.W-2, cells.Line{cells.S(sessions.Clip(b.session.Goal, 4*area.W), a.th.Dim)})
}

func (b *board) drawList(a *app, s tcell.Screen, frame cells.Rect) {
	title := cells.Line{cells.S(b.session.Team, a.th.Title), cells.S(" · "+progressText(b.session)+" done", a.th.Dim)}
	if b.filter != "" {
		title = append(title, cells.S(" / ", a.th.Key), cells.S(b.filter, a.th.Title))
	}
	b.list = cells.Frame(s, frame, a.th.BorderFocus, title, a.budgetLine(b.session))
	if len(b.rows) == 0 {
		putLines(s, b.list, []cells.Line{{cells.S(" nothing matches", a.th.Dim)}})
		return
	}
	at := b.index()
	b.top = cells.ScrollTo(cells.ScrollTo(b.top, max(0, at-1), b.list.H, len(b.rows)), at, b.list.H, len(b.rows))
	column := 0
	for _, row := range b.rows {
		if row.task != nil {
			column = max(column, min(len(row.task.ID), b.list.W/3))
		}
	}
	var lines []cells.Line
	for _, row := range b.rows[b.top:min(len(b.rows), b.top+max(0, b.list.H))] {
		switch {
		case row.task != nil:
			lines = append(lines, b.line(a, row.task, column))
		case row.heading != "":
			lines = append(lines, cells.Line{cells.S(" "+row.heading, a.th.Title), cells.S(fmt.Sprint(" ", row.count), a.th.Dim)})
		default:
			lines = append(lines, nil)
		}
	}
	putLines(s, b.list, lines)
	if below := slices.DeleteFunc(slices.Clone(b.rows[b.top+len(lines):]), func(r boardRow) bool { return r.task == nil }); len(below) > 0 {
		putFootnote(s, frame, cells.S(fmt.Sprintf("↓ %d more", len(below)), a.th.Dim))
	}
}

// line is a task's state, its id, what is most worth knowing about it, and its member.
func (b *board) line(a *app, t *sessions.TaskView, column int) cells.Line {
	full, _ := a.withTexts(b.session, t)
	about := cells.S(full.Text, a.th.Dim)
	switch retry := retryText(t, a.now()); {
	case cmp.Or(retry, flaw(t)) != "":
		about = cells.S(cmp.Or(retry, flaw(t)), a.th.Warning)
	case t.Status == graph.NeedsInput && t.Progress.Pause != graph.PauseHold:
		about.Text = t.Reason
	case t.Status.Open() && len(t.Holds) > 0:
		about.Text = fmt.Sprintf("[%s] %s", t.Holds[0], full.Text)
	case !t.Status.Open():
		about.Text = cmp.Or(t.Error, t.Summary, full.Text)
	}
	about.Text = "  " + sessions.Clip(about.Text, 4*b.list.W)
	mark, status := " ", string(t.Status)
	if t.ID == b.selected {
		mark = "▸"
	}
	left := cells.Line{cells.S(mark, a.th.Accent), cells.S(cells.Glyph(status)+" ", a.th.Status(status)), cells.S(t.ID, a.th.Text)}
	right := " "
	if t.Member != t.ID {
		right = cells.Truncate(t.Member, 14) + " "
	}
	line := cells.Spread(append(left.Pad(column+3, a.th.Text), about), cells.Line{cells.S(right, a.th.Dim)}, b.list.W)
	if t.ID == b.selected {
		return line.Over(a.th.Selection)
	}
	return line
}
