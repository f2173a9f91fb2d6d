package ui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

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
		lines = append([]cells.Line{nil}, a.cardLines(t.entry, box.W)...)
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

func (a *app) cardLines(e *entry, width int) []cells.Line {
	switch {
	case e.guest != nil:
		return cells.Line{cells.S(e.name+" is a Pi in another terminal. You can write to it, and read its chat and its conversation.", a.th.Dim)}.Wrap(width)
	case e.isTeam():
		return append(a.offers(e, width), a.report(e.session, width)...)
	case e.task.ID == "":
		return []cells.Line{{cells.S(e.name+" has no task.", a.th.Dim)}}
	}
	full, _ := a.withTexts(e.session, e.task)
	lines := a.taskLines(&full, width)
	if keys := a.remedies(e.session, e.task, a.mode); len(keys) > 0 {
		lines = slices.Insert(lines, 0, keys, nil)
	}
	return lines
}

// offers are what a team needs or has ready, each with its key.
func (a *app) offers(e *entry, width int) (lines []cells.Line) {
	offer := func(text string, style tcell.Style, action, label string) {
		if key := a.keyFor(action); key != "" {
			lines = append(lines, cells.Line{cells.S(text+"  ", style), cells.S(key, a.th.Key), cells.S(" "+label, a.th.Dim)}.Wrap(width)...)
		}
	}
	s := e.session
	if i := slices.IndexFunc(s.Tasks, func(t sessions.TaskView) bool { return t.Status == graph.NeedsInput && undecided(&t) }); i >= 0 {
		offer(s.Tasks[i].ID+" "+cells.Truncate(s.Tasks[i].Reason, 100), a.th.Attention, "decide", "approve or reject")
	}
	if runsLow(s) {
		offer(budgetText(s), a.th.Warning, "raise", "double it")
	}
	if s.Status != graph.Running && s.Interrupted() {
		offer("Interrupted", a.th.Attention, "retry", "resume the team")
	}
	if s.Base != "" && s.Status != graph.Running {
		offer("Work in worktrees", a.th.Text, "merge", "merge into your branch")
	}
	if len(lines) > 0 {
		lines = append(lines, nil)
	}
	return lines
}

// budgetLine is what a session has spent, and of what.
func (a *app) budgetLine(s *sessions.View) cells.Line {
	text := cells.Cost(s.Usage.Cost)
	if s.Budget != (sessions.Budget{}) {
		text += fmt.Sprintf(" · %.0f%% of %s", 100*s.Spent, limitText(s.Budget))
	}
	return cells.Line{cells.S(text, a.budgetStyle(s))}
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
	lines = append(lines, a.graph(s, width)...)
	for i := range s.Tasks {
		if task := &s.Tasks[i]; cmp.Or(task.Summary, task.Error, task.Reason) != "" {
			lines = append(append(lines, nil), a.taskLines(task, width)...)
		}
	}
	return lines
}

func (a *app) graph(s *sessions.View, width int) []cells.Line {
	nodes := make([]diagram.Node, len(s.Tasks))
	for i := range s.Tasks {
		task := &s.Tasks[i]
		name, state := a.taskHeading(task)
		nodes[i] = diagram.Node{ID: task.ID, After: task.DependsOn, Title: name, Detail: state, Border: a.th.Status(string(task.Status)).Bold(false)}
	}
	return diagram.Draw(nodes, width, a.th.Dim)
}

func (a *app) taskHeading(task *sessions.TaskView) (name, state cells.Line) {
	status := string(task.Status)
	style := a.th.Status(status)
	state = cells.Line{cells.S(cells.Word(status), style)}
	if retry := retryText(task, a.now()); retry != "" {
		state = cells.Line{cells.S(retry, a.th.Warning)}
	} else if len(task.Runs) > 0 && task.Status != graph.NeedsInput {
		state = append(state, cells.S(" · "+cells.Elapsed(task.Elapsed(a.now())), a.th.Dim))
	}
	return cells.Line{cells.S(cells.Glyph(status)+" ", style), cells.S(task.ID, a.th.Title)}, state
}

func (a *app) taskTitle(task *sessions.TaskView) cells.Line {
	name, state := a.taskHeading(task)
	title := slices.Concat(name, cells.Line{cells.S(" · ", a.th.Dim)}, state)
	if task.Member != task.ID {
		title = append(title, cells.S(" · "+task.Member, a.th.Dim))
	}
	return title
}

func (a *app) taskLines(task *sessions.TaskView, width int) []cells.Line {
	return append([]cells.Line{a.taskTitle(task)}, a.taskBody(task, "  ", width)...)
}

// taskBody puts what is wrong first, then the result, and last the task as it was given.
func (a *app) taskBody(task *sessions.TaskView, indent string, width int) (lines []cells.Line) {
	add := func(label, text string, style tcell.Style) {
		if text != "" {
			lines = append(lines, indented(indent, cells.Line{cells.S(label, a.th.Dim), cells.S(text, style)}, width)...)
		}
	}
	if task.Exhausted {
		add("", "out of tries: it has used every retry and fallback model", a.th.Warning)
	}
	add("", task.Reason, a.th.Warning)
	add("", task.Error, a.th.Error)
	add("warning: ", task.Warning, a.th.Warning)
	add("risks: ", strings.Join(task.Risks, ", "), a.th.Warning)
	if task.Status == graph.Waiting && slices.Contains(task.Holds, graph.HoldBlock) {
		add("", "blocked until you approve it", a.th.Warning)
	}
	add("summary: ", task.Summary, a.th.Text)
	add("verified by: ", strings.Join(task.Verified, "; "), a.th.Success)
	add("fallback model: ", task.Fallback, a.th.Text)
	add("handoff: ", task.Handoff, a.th.Text)
	if task.Text != "" {
		add("after: ", strings.Join(task.DependsOn, ", "), a.th.Text)
	}
	if task.Text == "" || len(task.WaitsFor) < len(task.DependsOn) {
		add("waits for ", strings.Join(task.WaitsFor, ", "), a.th.Text)
	}
	add("owns: ", strings.Join(task.Paths, ", "), a.th.Text)
	add("task: ", task.Text, a.th.Text)
	return lines
}
