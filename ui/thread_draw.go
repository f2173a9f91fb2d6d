package ui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/gdamore/tcell/v2"

	"pimux/sessions"
	"pimux/teams/graph"
	"pimux/ui/cells"
	"pimux/ui/flow"
)

func (t *thread) draw(a *app, s tcell.Screen) {
	e := a.roster.current()
	frame := a.tileOf(e).frame
	if st, writing := layerOf[*steering](a); writing {
		frame.H -= max(0, frame.Y+frame.H-st.top(a))
	}
	cells.Fill(s, frame, a.th.Text)
	title := a.title(e)
	if e.isLead() {
		title = cells.Line{cells.S("all teams and guests", a.th.Title)}
	}
	box := cells.Frame(s, frame, a.th.BorderFocus, title, cells.Line{cells.S(t.purpose(), a.th.Accent)}).Inset(1, 0)
	if facts := a.presence(e); len(facts) > 0 && !e.isLead() && box.H > 8 {
		head := facts.Wrap(box.W)
		head = append(head[:min(len(head), 3)], nil)
		putLines(s, box, head)
		box.Y, box.H = box.Y+len(head), box.H-len(head)
	}
	switch {
	case t.problem != nil:
		putLines(s, box, cells.Line{cells.S(t.problem.Error(), a.th.Error)}.Wrap(box.W))
	case len(t.entries) == 0 && t.args.After != nil:
		putLines(s, box, []cells.Line{{cells.S("Nothing here yet.", a.th.Dim)}})
	default:
		entries, column := t.entries, 0
		for i := range entries {
			column = max(column, min(cells.Width(entries[i].Who), box.W/4))
		}
		t.window.Show(flow.Text{Items: len(entries), Layout: func(i, width int) []cells.Line { return t.rows(a, entries[:i], entries[i], column, width) }})
		a.drawWindow(s, &t.window, frame, box)
	}
}

// rows lays out an entry that follows others. column is the width of the names.
func (t *thread) rows(a *app, before []sessions.Entry, e sessions.Entry, column, width int) (lines []cells.Line) {
	const indent = "      "
	who, when := cells.S(e.Who, a.th.Title), e.Time.Local()
	if e.Who == sessions.Person {
		who.Style = a.th.Accent.Bold(true)
	}
	clock := cells.S(when.Format("15:04 "), a.th.Dim)
	if when.Format(time.DateOnly) != a.now().Format(time.DateOnly) {
		clock.Text = when.Format("01-02 ")
	}
	if t.args.Chat {
		head := cells.Spread(cells.Line{clock, who, cells.S(" → "+e.To, a.th.Dim)}, cells.Line{a.receipt(sessions.Message{State: e.State})}, width)
		return slices.Concat([]cells.Line{head}, a.wrap(paragraph{indent: indent, text: e.Text, style: a.th.Text}, width), blankRow(width))
	}
	head, text := cells.Line{clock, who}.Pad(len(indent)+column, a.th.Text).Pad(len(indent)+column+2, a.th.Text), a.sentence(e, statusBefore(before, e))
	if width < 70 { // too narrow for a column of names
		head, text = cells.Line{clock}, append(cells.Line{who, cells.S(" ", a.th.Text)}, text...)
	}
	margin := head.Width()
	for _, line := range text.Wrap(width - margin) {
		lines, head = append(lines, append(head.Pad(margin, a.th.Text), line...)), nil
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
func (a *app) sentence(e sessions.Entry, was graph.Status) cells.Line {
	head, text := cells.S(string(e.Kind), a.th.Dim), cells.S(" "+sessions.OneLine(sessions.Clip(e.Text, 500)), a.th.Text)
	switch status := string(e.Status); e.Kind {
	case sessions.EventSession, sessions.EventTask:
		word := cells.Word(status)
		if e.Status == graph.Running {
			if word = "started"; was != "" && was != graph.Waiting {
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
		head = cells.S(cells.Glyph(status)+" "+word, a.th.Status(status))
		if strings.HasPrefix(e.Text, "asks: ") { // the question is the message before
			return cells.Line{head}
		}
	case sessions.EventMessage:
		if head = cells.S("→ "+e.To, a.th.Accent); e.State != sessions.Delivered {
			head.Text += fmt.Sprintf(" (%s)", e.State)
		}
	case sessions.EventApproval:
		return cells.Line{cells.S(strings.TrimSpace(text.Text), a.th.Text)}
	case sessions.EventJoin:
		head.Text = "joined"
	case sessions.EventLeave:
		head.Text = "left"
	case sessions.EventWarning, sessions.EventRetry:
		head.Style = a.th.Warning
	default:
	}
	if e.Text == "" {
		return cells.Line{head}
	}
	return cells.Line{head, cells.S(" ·", a.th.Dim), text}
}

// presence is an agent's model, branch, last sign of life and reservations.
func (a *app) presence(e *entry) (line cells.Line) {
	add := func(label, text string, style tcell.Style) {
		if text != "" {
			line = append(line, cells.S(" · ", a.th.Dim), cells.S(label+text, style))
		}
	}
	add("", e.model[strings.LastIndex(e.model, "/")+1:], a.th.Dim)
	add("on ", e.Branch, a.th.Dim)
	if at := e.LastActive.Local().Format(time.TimeOnly); e.Silent {
		add("silent since ", at, a.th.Warning)
	} else if !e.LastActive.IsZero() {
		add("active at ", at, a.th.Dim)
	}
	add("reserved ", strings.Join(e.Reserved, ", "), a.th.Dim)
	return line[min(1, len(line)):]
}
