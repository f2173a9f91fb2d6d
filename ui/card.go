package ui

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gdamore/tcell/v2"

	"pimux/sessions"
	"pimux/teams/graph"
	"pimux/ui/cells"
	"pimux/ui/diagram"
)

// A card stands where there is no pane to show: for a team, and for a member that is not at work.
type card struct {
	// lines holds each card on the screen by its entry's id, or is nil if they must be made again.
	lines map[string][]cells.Line
	// top is how far the selected entry's card is scrolled.
	top int
}

func (a *app) drawCard(s tcell.Screen, t tile) {
	box := t.inner.Inset(2, 0)
	if a.card.lines == nil {
		a.card.lines = map[string][]cells.Line{}
	}
	lines := a.card.lines[t.id]
	if lines == nil {
		if lines = []cells.Line{nil}; t.isTeam() {
			lines = append(lines, a.report(t.session, box.W)...)
		} else {
			lines = append(lines, a.taskLines(t.task, box.W)...)
		}
		a.card.lines[t.id] = lines
	}
	if t.id == a.roster.selected {
		a.card.top = max(0, min(a.card.top, len(lines)-box.H))
		lines = lines[a.card.top:]
	}
	putLines(s, box, lines)
	if len(lines) > box.H && t.frame != t.inner {
		putFootnote(s, t.frame, cells.S(fmt.Sprintf("↓ %d more", len(lines)-box.H), a.th.Dim))
	}
}

// report is a session's goal, the picture of its graph, and what its tasks have come to.
func (a *app) report(s *sessions.View, width int) []cells.Line {
	lines := cells.Line{cells.S(s.Goal, a.th.Title)}.Wrap(width)
	if len(lines) > 3 {
		lines = append(lines[:2], append(lines[2], cells.S(" …", a.th.Dim)))
	}
	lines = append(lines, cells.Line{cells.S(s.ID+" · "+usageText(s.Usage), a.th.Dim)}, nil)
	if s.Problem != "" {
		lines = append(lines, append(cells.Line{cells.S(s.Problem, a.th.Error)}.Wrap(width), nil)...)
	}
	nodes := make([]diagram.Node, len(s.Tasks))
	for i := range s.Tasks {
		task := &s.Tasks[i]
		name, state := a.taskHeading(task)
		nodes[i] = diagram.Node{ID: task.ID, After: task.DependsOn, Title: name, Detail: state, Border: a.th.Status(string(task.Status)).Bold(false)}
	}
	lines = append(lines, diagram.Draw(nodes, width, a.th.Dim)...)
	for i := range s.Tasks {
		if task := &s.Tasks[i]; cmp.Or(task.Summary, task.Error, task.Reason) != "" {
			lines = append(append(lines, nil), a.taskLines(task, width)...)
		}
	}
	return lines
}

func (a *app) taskHeading(task *sessions.TaskView) (name, state cells.Line) {
	status := string(task.Status)
	style := a.th.Status(status)
	state = cells.Line{cells.S(cells.Word(status), style)}
	if len(task.Runs) > 0 && task.Status != graph.NeedsInput {
		state = append(state, cells.S(" · "+cells.Elapsed(task.Elapsed(a.now())), a.th.Dim))
	}
	return cells.Line{cells.S(cells.Glyph(status)+" ", style), cells.S(task.ID, a.th.Title)}, state
}

func (a *app) taskLines(task *sessions.TaskView, width int) []cells.Line {
	name, state := a.taskHeading(task)
	lines := []cells.Line{slices.Concat(name, cells.Line{cells.S("  ", a.th.Text)}, state)}
	add := func(label, text string, style tcell.Style) {
		if text == "" {
			return
		}
		for _, line := range (cells.Line{cells.S(label, a.th.Dim), cells.S(text, style)}).Wrap(width - 2) {
			lines = append(lines, append(cells.Line{cells.S("  ", style)}, line...))
		}
	}
	for _, id := range task.WaitsFor {
		add("waits for ", id, a.th.Text)
	}
	add("task: ", task.Text, a.th.Text)
	add("", task.Reason, a.th.Warning)
	add("", task.Error, a.th.Error)
	add("summary: ", task.Summary, a.th.Text)
	add("handoff: ", task.Handoff, a.th.Text)
	return lines
}
