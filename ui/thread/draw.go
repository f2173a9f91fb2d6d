package thread

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/gdamore/tcell/v2"

	"pimux/sessions"
	"pimux/teams/graph"
	"pimux/themes"
	"pimux/ui/base"
	"pimux/ui/cells"
	"pimux/ui/describe"
	"pimux/ui/vlist"
)

// Draw implements tview.Primitive.
func (t *Thread) Draw(s tcell.Screen) {
	th, e, inner := t.env.Theme, t.roster.Current(), t.Inner()
	title := cells.Line{cells.S("all teams and guests", th.Title)}
	var head []cells.Line
	if !e.IsLead() {
		title = describe.Title(t.env, e)
		if facts := describe.Presence(th, e); len(facts) > 0 && inner.H > 8 {
			head = facts.Wrap(inner.W)
			head = append(head[:min(len(head), 3)], nil)
		}
	}
	t.SetTitle(th.BorderFocus, title, cells.Line{cells.S(t.Badge(), th.Accent)})
	t.List.SetBorderPadding(len(head), 0, 0, 0)
	t.List.Show(t.text(inner.W))
	t.Framed.Draw(s)
	cells.PutLines(s, inner, head...)
}

func (t *Thread) text(width int) vlist.Text {
	switch {
	case t.problem != nil:
		return vlist.Plain(t.env, t.problem.Error(), t.env.Theme.Error)
	case len(t.entries) == 0 && t.args.After != nil:
		return vlist.Plain(t.env, "Nothing here yet.", t.env.Theme.Dim)
	}
	entries, column := t.entries, 0
	for i := range entries {
		column = max(column, min(cells.Width(entries[i].Who), width/4))
	}
	return vlist.Text{Items: len(entries), Layout: func(i, width int) []cells.Line { return t.rows(entries[:i], entries[i], column, width) }}
}

// rows lays out an entry that follows others. column is the width of the names.
func (t *Thread) rows(before []sessions.Entry, e sessions.Entry, column, width int) (lines []cells.Line) {
	const indent = "      "
	th := t.env.Theme
	who, when := cells.S(e.Who, th.Title), e.Time.Local()
	if e.Who == sessions.Person {
		who.Style = th.Accent.Bold(true)
	}
	clock := cells.S(when.Format("15:04 "), th.Dim)
	if when.Format(time.DateOnly) != t.env.Now().Format(time.DateOnly) {
		clock.Text = when.Format("01-02 ")
	}
	if t.args.Chat {
		head := cells.Spread(cells.Line{clock, who, cells.S(" → "+e.To, th.Dim)}, cells.Line{describe.Receipt(th, sessions.Message{State: e.State})}, width)
		return slices.Concat([]cells.Line{head}, t.env.Wrap(base.Paragraph{Indent: indent, Text: e.Text, Style: th.Text}, width), []cells.Line{nil})
	}
	head := cells.Line{clock, who}.Pad(len(indent)+column, th.Text).Pad(len(indent)+column+2, th.Text)
	text := sentence(th, e, statusBefore(before, e))
	if width < 70 { // too narrow for a column of names
		head, text = cells.Line{clock}, append(cells.Line{who, cells.S(" ", th.Text)}, text...)
	}
	margin := head.Width()
	for _, line := range text.Wrap(width - margin) {
		lines = append(lines, append(head.Pad(margin, th.Text), line...))
		head = nil
	}
	return lines
}

// statusBefore is the last state that was told of an entry's task or session, or empty.
func statusBefore(before []sessions.Entry, e sessions.Entry) graph.Status {
	for _, old := range slices.Backward(before) {
		if old.Kind == e.Kind && old.Session == e.Session && old.Task == e.Task {
			return old.Status
		}
	}
	return ""
}

// sentence says what happened, with colour for states and warnings only.
func sentence(th *themes.Theme, e sessions.Entry, was graph.Status) cells.Line {
	head, text := cells.S(string(e.Kind), th.Dim), cells.S(" "+sessions.OneLine(sessions.Clip(e.Text, 500)), th.Text)
	status := string(e.Status)
	switch e.Kind {
	case sessions.EventSession, sessions.EventTask:
		word := cells.Word(status)
		if e.Status == graph.Running {
			word = "started"
			if was != "" && was != graph.Waiting {
				word = "resumed"
			}
		}
		// A task that runs carries why it last stopped, and every entry of a session carries its goal.
		if e.Kind == sessions.EventTask && e.Status == graph.Running || e.Kind == sessions.EventSession && was != "" {
			e.Text = ""
		}
		if e.Task != e.Who {
			word = cmp.Or(e.Task, "team") + " " + word
		}
		head = cells.S(cells.Glyph(status)+" "+word, th.Status(status))
		if strings.HasPrefix(e.Text, "asks: ") { // the question is the message before
			return cells.Line{head}
		}
	case sessions.EventMessage:
		head = cells.S("→ "+e.To, th.Accent)
		if e.State != sessions.Delivered {
			head.Text += fmt.Sprintf(" (%s)", e.State)
		}
	case sessions.EventApproval:
		return cells.Line{cells.S(strings.TrimSpace(text.Text), th.Text)}
	case sessions.EventJoin:
		head.Text = "joined"
	case sessions.EventLeave:
		head.Text = "left"
	case sessions.EventWarning, sessions.EventRetry:
		head.Style = th.Warning
	default:
	}
	if e.Text == "" {
		return cells.Line{head}
	}
	return cells.Line{head, cells.S(" ·", th.Dim), text}
}
