package sidebar

import (
	"cmp"
	"strconv"
	"strings"

	"pimux/sessions"
	"pimux/sessions/view"
	"pimux/teams/graph"
	"pimux/ui/base"
	"pimux/ui/cells"
	"pimux/ui/describe"
	"pimux/ui/fleet"
)

// A density is how much the sidebar says about each entry.
type density int

const (
	showAll     density = iota // what everyone does and has spent
	showOpen                   // what those with an open task do
	showRunning                // what those at work do
	showNames                  // a row each
)

// nameRoom is the width of a sign and enough of a name to tell it from others.
const nameRoom = 10

// firstRow is an entry's headline behind its mark. number is that of its pane, or negative.
func (b *Sidebar) firstRow(e *fleet.Entry, number, width int) cells.Line {
	th, selected := b.env.Theme, e.ID == b.roster.Selected
	mark := cells.S(" ", th.Text)
	if b.env.Prefixed && number >= 0 {
		mark = cells.S(strconv.Itoa(number), th.Key)
	} else if selected {
		mark = cells.S("▸", th.Accent)
	}
	left, right := b.headline(e)
	// On a narrow sidebar the name matters more than what stands beside it.
	for len(right) > 0 && right.Width()+min(left.Width(), nameRoom)+3 > width {
		right = right[:len(right)-1]
	}
	line := cells.Spread(append(cells.Line{mark}, left...), append(right, cells.S(" ", th.Text)), width)
	if selected && b.env.Mode == base.ModeFleet {
		return line.Over(th.Selection)
	}
	return line
}

// headline is an entry's state and name, and at the right its time.
func (b *Sidebar) headline(e *fleet.Entry) (left, right cells.Line) {
	if e.IsTeam() {
		return b.teamHeadline(e)
	}
	th := b.env.Theme
	name, note := cells.S(e.Name, th.Text), cells.S("", th.Dim)
	switch {
	case e.NeedsYou():
		name.Style = th.Attention
		note = cells.S(cells.Word(string(graph.NeedsInput)), th.Attention)
	case e.Guest != nil:
		note.Text = "guest"
	case e.OwnPane != nil && (e.IsLead() || !e.Alive()):
		note.Text = cells.Word(string(e.Status))
	case e.Member != nil && len(e.Task.Runs) > 0 && e.Task.Status != graph.Waiting:
		note.Text = cells.Elapsed(e.Task.Elapsed(b.env.Now()))
	}
	if e.Unseen && !e.NeedsYou() {
		name.Style = th.Title
		right = cells.Line{cells.S("• ", th.Unseen)}
	}
	return cells.Line{describe.Sign(th, e.Status), name}, append(right, note)
}

// teamHeadline is a team's name, and at the right its progress and cost.
func (b *Sidebar) teamHeadline(e *fleet.Entry) (left, right cells.Line) {
	th := b.env.Theme
	arrow, name := cells.S("▾ ", th.Dim), cells.S(e.Name, th.Title)
	needsYou := e.NeedsYou()
	if b.roster.Folded(e) {
		arrow.Text = "› "
		needsYou = needsYou || fleet.FirstTask(e.Session, func(t *view.Task) bool { return t.Status == graph.NeedsInput }) != nil
	}
	if needsYou {
		name.Style = th.Attention
	}
	progress := describe.Sign(th, e.Status)
	if e.Status == graph.Running {
		progress.Text = ""
	}
	progress.Text += describe.Progress(e.Session) + " "
	return cells.Line{arrow, name}, cells.Line{progress, cells.S(describe.Cost(e.Usage), describe.CostStyle(th, e.Session))}
}

// details are the rows under an entry's first.
func (b *Sidebar) details(e *fleet.Entry, d density) (rows []cells.Span) {
	th, selected := b.env.Theme, e.ID == b.roster.Selected
	if d == showNames && !selected && !e.NeedsYou() {
		return nil
	}
	if e.Working() && e.Task.ID != e.Member.Name && (d != showNames || selected) {
		rows = append(rows, cells.S(e.Task.ID, th.Text))
	}
	doing := b.doing(e)
	roomForIt := d == showAll || d == showOpen && e.Status != graph.Completed || d == showRunning && e.Status == graph.Running
	if doing.Text != "" && (roomForIt || selected || e.NeedsYou()) {
		rows = append(rows, doing)
	}
	switch {
	case d != showAll || e.Usage.Tokens == 0 || e.IsTeam():
	case e.Member != nil && e.Status == graph.Completed && doing.Style == th.Dim:
		rows[0].Text = b.withUsage(doing.Text+" · ", e.Usage)
	default:
		rows = append(rows, cells.S(b.withUsage("", e.Usage), th.Dim))
	}
	return rows
}

// doing is what an entry does, or what is wrong with it.
func (b *Sidebar) doing(e *fleet.Entry) cells.Span {
	th, now := b.env.Theme, b.env.Now()
	doing := cells.S(e.Doing(now), th.Dim)
	switch {
	case e.IsTeam() && e.Session.Problem != "":
		doing.Style = th.Error
	case e.IsTeam() && e.Held != nil:
		doing.Style = th.NeedsInput
	case e.IsTeam() && fleet.RunsLow(e.Session):
		doing = cells.S(fleet.BudgetUsed(e.Session), th.Warning)
	case e.IsTeam() && e.Session.Unmerged && e.Status != graph.Running:
		doing = cells.S("not merged: "+e.Session.Goal, th.Unseen)
	case e.IsTeam():
		doing.Text = e.Session.Goal
	case e.Member == nil || e.Task.ID == "" || e.Status == graph.Waiting || e.Status == graph.NeedsInput:
	case e.Alert.Text != "" || fleet.Flaw(e.Task) != "" || fleet.RetryText(e.Task, now) != "":
		doing = cells.S(cmp.Or(e.Alert.Text, doing.Text), th.Warning)
	case e.Status == graph.Running || e.Status == graph.Completed:
		doing.Text = cmp.Or(doing.Text, cells.Word(string(e.Status)))
	default:
		state := describe.State(th, e.Status)
		doing = cells.S(strings.TrimSuffix(state.Text+": "+doing.Text, ": "), state.Style)
	}
	doing.Text = sessions.Clip(doing.Text, 500)
	return doing
}

// withUsage ends a row of details with the usage. It leaves out the tokens sooner than cut the cost.
func (b *Sidebar) withUsage(head string, u sessions.Usage) string {
	const margins = 5
	if row := head + describe.Usage(u); cells.Width(row) <= base.Area(b).W-margins {
		return row
	}
	return head + describe.Cost(u)
}
