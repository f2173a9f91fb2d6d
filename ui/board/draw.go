package board

import (
	"cmp"
	"fmt"

	"github.com/gdamore/tcell/v2"
	"github.com/rivo/tview"

	"pimux/sessions"
	"pimux/sessions/view"
	"pimux/teams/graph"
	"pimux/ui/base"
	"pimux/ui/cells"
	"pimux/ui/describe"
	"pimux/ui/fleet"
	"pimux/ui/vlist"
)

// sideBySide is the width from which the selected task stands beside the list, and not under it.
const sideBySide = 110

func (b *board) Draw(s tcell.Screen) {
	th, r, session := b.env.Theme, base.Area(b), b.team.Session
	title := cells.Line{cells.S(session.Team, th.Title), cells.S(" · "+describe.Progress(session)+" done", th.Dim)}
	if b.filter != "" {
		title = append(title, cells.S(" / ", th.Key), cells.S(b.filter, th.Title))
	}
	b.list.SetTitle(th.BorderFocus, title, describe.Budget(th, session))
	b.Clear()
	if r.W >= sideBySide {
		b.SetDirection(tview.FlexColumn).AddItem(b.list, r.W/2, 0, false)
	} else {
		b.SetDirection(tview.FlexRow).AddItem(b.list, min(max(len(b.rows), 1)+2, (r.H-1)*3/5), 0, false)
	}
	t := b.task()
	if t != nil {
		full, _ := b.team.Source.WithTexts(session, t)
		b.detail.SetTitle(th.Border, describe.TaskTitle(b.env, t), nil)
		b.detail.List.Show(vlist.One(func(width int) []cells.Line { return describe.TaskBody(b.env, &full, "", width) }))
		b.AddItem(b.detail, 0, 1, false)
	}
	b.Flex.Draw(s)

	if t != nil {
		b.detail.PutFootline(s, describe.Remedies(b.env, b.Mode(), session, t))
	} else {
		cells.PutLines(s, b.list.Inner(), cells.Line{cells.S(" nothing matches", th.Dim)})
	}
	if n := countTasks(b.rows[b.menu.Below():]); n > 0 {
		b.list.PutFootnote(s, fmt.Sprintf("↓ %d more", n), th.Dim)
	}
	cells.PutLines(s, r.Row(r.H-1).Inset(1, 0), cells.Line{cells.S(sessions.Clip(session.Goal, 4*r.W), th.Dim)})
}

func countTasks(rows []row) (n int) {
	for i := range rows {
		if rows[i].task != nil {
			n++
		}
	}
	return n
}

// line is a heading, or a task's state, its id, what is most worth knowing about it, and its member.
func (b *board) line(i, width int) cells.Line {
	th, t := b.env.Theme, b.rows[i].task
	if r := b.rows[i]; r.heading != "" {
		return cells.Line{cells.S(" "+r.heading, th.Title), cells.S(fmt.Sprint(" ", r.count), th.Dim)}
	} else if t == nil {
		return nil
	}
	mark, member := " ", ""
	if t.ID == b.selected {
		mark = "▸"
	}
	if t.Member != t.ID {
		member = cells.Truncate(t.Member, 14)
	}
	about := b.about(t)
	about.Text = "  " + sessions.Clip(about.Text, 4*width)
	left := cells.Line{cells.S(mark, th.Accent), describe.Sign(th, t.Status), cells.S(t.ID, th.Text)}.Pad(min(b.idWidth, width/3)+3, th.Text)
	return cells.Spread(append(left, about), cells.Line{cells.S(member+" ", th.Dim)}, width)
}

func (b *board) about(t *view.Task) cells.Span {
	if trouble := cmp.Or(fleet.RetryText(t, b.env.Now()), fleet.Flaw(t)); trouble != "" {
		return cells.S(trouble, b.env.Theme.Warning)
	}
	full, _ := b.team.Source.WithTexts(b.team.Session, t)
	text := full.Text
	switch {
	case t.Status == graph.NeedsInput && t.Progress.Pause != graph.PauseHold:
		text = t.Reason
	case t.Status.Open() && len(t.Holds) > 0:
		text = fmt.Sprintf("[%s] %s", t.Holds[0], text)
	case !t.Status.Open():
		text = cmp.Or(t.Error, t.Summary, text)
	}
	return cells.S(text, b.env.Theme.Dim)
}
