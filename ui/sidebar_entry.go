package ui

import (
	"cmp"
	"strconv"
	"strings"

	"pimux/sessions"
	"pimux/teams/graph"
	"pimux/ui/cells"
)

// nameRoom is the width of a sign and enough of a name to tell it from others.
const nameRoom = 10

// firstRow is an entry's headline behind its mark. number is that of its pane, or negative.
func (a *app) firstRow(e *entry, number, width int) cells.Line {
	selected := e.id == a.roster.selected
	mark := cells.S(" ", a.th.Text)
	if a.prefixed && number >= 0 {
		mark = cells.S(strconv.Itoa(number), a.th.Key)
	} else if selected {
		mark = cells.S("▸", a.th.Accent)
	}
	left, right := a.headline(e)
	// On a narrow sidebar the name matters more than what stands beside it.
	for len(right) > 0 && right.Width()+min(left.Width(), nameRoom)+3 > width {
		right = right[:len(right)-1]
	}
	line := cells.Spread(append(cells.Line{mark}, left...), append(right, cells.S(" ", a.th.Text)), width)
	if selected && a.mode == modeFleet {
		return line.Over(a.th.Selection)
	}
	return line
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
			if firstTask(e.session, func(t *sessions.TaskView) bool { return t.Status == graph.NeedsInput }) != nil {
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
	if d == packed && !selected && !e.needsYou() {
		return nil
	}
	doing := cells.S(sessions.Clip(e.doing(a.now()), 500), a.th.Dim)
	switch {
	case e.isTeam() && e.session.Problem != "":
		doing.Style = a.th.Error
	case e.isTeam() && e.held != nil:
		doing.Style = a.th.NeedsInput
	case e.isTeam() && runsLow(e.session):
		doing = cells.S(budgetText(e.session), a.th.Warning)
	case e.isTeam():
		doing.Text = sessions.Clip(e.session.Goal, 500)
	case e.member == nil || e.task.ID == "" || status == graph.Waiting || status == graph.NeedsInput:
	case e.alert.key != "" || flaw(e.task) != "" || retryText(e.task, a.now()) != "":
		doing = cells.S(sessions.Clip(cmp.Or(e.alert.text, doing.Text), 500), a.th.Warning)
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
		rows[0].Text = a.withUsage(doing.Text+" · ", e.usage)
	default:
		rows = append(rows, cells.S(a.withUsage("", e.usage), a.th.Dim))
	}
	return rows
}

// withUsage ends a row of details with the usage. It leaves out the tokens sooner than cut the cost.
func (a *app) withUsage(head string, u sessions.Usage) string {
	const margins = 5
	if row := head + usageText(u); cells.Width(row) <= a.geometry.plan.Sidebar.W-margins {
		return row
	}
	return head + cells.Cost(u.Cost)
}
