package ui

import (
	"slices"
	"strings"

	"github.com/gdamore/tcell/v2"

	"pimux/sessions"
	"pimux/teams/graph"
	"pimux/ui/cells"
)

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
			lines = append(lines, a.wrap(paragraph{indent, label, text, style}, width)...)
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

// firstTask returns the first of a session's tasks that passes a test, or nil.
func firstTask(s *sessions.View, test func(*sessions.TaskView) bool) *sessions.TaskView {
	for i := range s.Tasks {
		if test(&s.Tasks[i]) {
			return &s.Tasks[i]
		}
	}
	return nil
}
