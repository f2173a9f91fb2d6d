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
	"pimux/ui/flow"
)

// A card stands where there is no pane to show: for a team, and for a member that is not at work.
// cards has those on the screen, by their entries' ids.
type cards map[string]*flow.Window

// maxDiagram is the most tasks that are drawn as a graph. More are listed.
const maxDiagram = 300

// renewCards gives each card on the screen its present text.
func (a *app) renewCards() {
	old := a.cards
	a.cards = cards{}
	for _, t := range a.geometry.tiles {
		if a.showsCard(t.entry) {
			a.cards[t.id] = cmp.Or(old[t.id], &flow.Window{})
			a.cards[t.id].Show(flow.Join(flow.One(blankRow), a.card(t.entry)))
		}
	}
}

func (a *app) card(e *entry) flow.Text {
	switch {
	case e.guest != nil:
		return a.hanging(e.name+" is a Pi in another terminal. You can write to it, and read its chat and its conversation.", a.th.Dim)
	case e.isTeam():
		return flow.Join(flow.One(func(width int) []cells.Line { return a.offers(e, width) }), a.report(e.session))
	case e.task.ID == "":
		return a.hanging(e.name+" has no task.", a.th.Dim)
	}
	return flow.One(func(width int) []cells.Line {
		full, _ := a.withTexts(e.session, e.task)
		lines := a.taskLines(&full, width)
		if keys := a.remedies(e.session, e.task, a.mode); len(keys) > 0 {
			lines = slices.Insert(lines, 0, keys, nil)
		}
		return lines
	})
}

// offers are what a team needs or has ready, each with its key.
func (a *app) offers(e *entry, width int) (lines []cells.Line) {
	offer := func(text string, style tcell.Style, action, label string) {
		if key := a.keyFor(action); key != "" {
			lines = append(lines, cells.Line{cells.S(text+"  ", style), cells.S(key, a.th.Key), cells.S(" "+label, a.th.Dim)}.Wrap(width)...)
		}
	}
	s := e.session
	if t := firstTask(s, awaitsDecision); t != nil {
		offer(t.ID+" "+sessions.Clip(t.Reason, 100), a.th.Attention, "decide", "approve or reject")
	}
	if runsLow(s) {
		offer(budgetText(s), a.th.Warning, "raise", "double it")
	}
	if awaitsResume(s) {
		offer("Interrupted", a.th.Attention, "retry", "resume the team")
	}
	if s.Base != "" && s.Status != graph.Running {
		switch work := a.surveyOf(s); {
		case work.unmerged:
			offer("Work in worktrees", a.th.Text, "merge", "merge into your branch")
		case work.dirty:
			offer("Only uncommitted files are left in the worktrees", a.th.Warning, "diff", "diff")
		case work.known:
			lines = append(lines, cells.Line{cells.S("✓ Nothing is left to merge", a.th.Success)})
		}
	}
	if len(lines) > 0 {
		lines = append(lines, nil)
	}
	return lines
}

// report is a session's goal, the picture of its graph, and what its tasks have come to.
func (a *app) report(s *sessions.View) flow.Text {
	head := flow.One(func(width int) []cells.Line {
		const goalRows = 3
		lines := cells.Line{cells.S(sessions.Clip(s.Goal, 4*goalRows*width), a.th.Title)}.Wrap(width)
		if len(lines) > goalRows {
			lines = lines[:goalRows]
			lines[goalRows-1] = append(lines[goalRows-1], cells.S(" …", a.th.Dim))
		}
		lines = append(lines, cells.Line{cells.S(s.ID+" · "+usageText(s.Usage), a.th.Dim)}, nil)
		if s.Problem != "" {
			lines = append(lines, append(cells.Line{cells.S(s.Problem, a.th.Error)}.Wrap(width), nil)...)
		}
		return lines
	})
	return flow.Join(head, a.graph(s), flow.Text{Items: len(s.Tasks), Layout: func(i, width int) []cells.Line {
		if task := &s.Tasks[i]; cmp.Or(task.Summary, task.Error, task.Reason) != "" || len(s.Tasks) > maxDiagram {
			return slices.Insert(a.taskLines(task, width), 0, nil)
		}
		return nil
	}})
}

func (a *app) graph(s *sessions.View) flow.Text {
	if len(s.Tasks) > maxDiagram {
		return a.hanging(fmt.Sprintf("%d tasks are too many to draw as a graph.", len(s.Tasks)), a.th.Dim)
	}
	return flow.One(func(width int) []cells.Line {
		nodes := make([]diagram.Node, len(s.Tasks))
		for i := range s.Tasks {
			task := &s.Tasks[i]
			name, state := a.taskHeading(task)
			nodes[i] = diagram.Node{ID: task.ID, After: task.DependsOn, Title: name, Detail: state, Border: a.th.Status(string(task.Status)).Bold(false)}
		}
		return diagram.Draw(nodes, width, a.th.Dim)
	})
}
