package describe

import (
	"slices"
	"strings"

	"github.com/gdamore/tcell/v2"

	"pimux/keymap"
	"pimux/sessions/view"
	"pimux/teams/graph"
	"pimux/ui/base"
	"pimux/ui/cells"
	"pimux/ui/fleet"
)

func taskHeading(env *base.Env, task *view.Task) (name, state cells.Line) {
	th := env.Theme
	state = cells.Line{State(th, task.Status)}
	if retry := fleet.RetryText(task, env.Now()); retry != "" {
		state = cells.Line{cells.S(retry, th.Warning)}
	} else if len(task.Runs) > 0 && task.Status != graph.NeedsInput {
		state = append(state, cells.S(" · "+cells.Elapsed(task.Elapsed(env.Now())), th.Dim))
	}
	return cells.Line{Sign(th, task.Status), cells.S(task.ID, th.Title)}, state
}

// TaskTitle is a task's id, state and member.
func TaskTitle(env *base.Env, task *view.Task) cells.Line {
	name, state := taskHeading(env, task)
	title := slices.Concat(name, cells.Line{cells.S(" · ", env.Theme.Dim)}, state)
	if task.Member != task.ID {
		title = append(title, cells.S(" · "+task.Member, env.Theme.Dim))
	}
	return title
}

// Task is a task's title, with its body under it.
func Task(env *base.Env, task *view.Task, width int) []cells.Line {
	return append([]cells.Line{TaskTitle(env, task)}, TaskBody(env, task, "  ", width)...)
}

// TaskBody puts what is wrong first, then the result, and last the task as it was given.
func TaskBody(env *base.Env, task *view.Task, indent string, width int) (lines []cells.Line) {
	th := env.Theme
	add := func(label, text string, style tcell.Style) {
		if text != "" {
			lines = append(lines, env.Wrap(base.Paragraph{Indent: indent, Label: label, Text: text, Style: style}, width)...)
		}
	}
	if task.Exhausted {
		add("", "out of tries: it has used every retry and fallback model", th.Warning)
	}
	add("", task.Reason, th.Warning)
	add("", task.Error, th.Error)
	add("warning: ", task.Warning, th.Warning)
	add("risks: ", strings.Join(task.Risks, ", "), th.Warning)
	if task.Status == graph.Waiting && slices.Contains(task.Holds, graph.HoldBlock) {
		add("", "blocked until you approve it", th.Warning)
	}
	add("summary: ", task.Summary, th.Text)
	add("verified by: ", strings.Join(task.Verified, "; "), th.Success)
	add("fallback model: ", task.Fallback, th.Text)
	add("handoff: ", task.Handoff, th.Text)
	if task.Text != "" {
		add("after: ", strings.Join(task.DependsOn, ", "), th.Text)
	}
	if task.Text == "" || len(task.WaitsFor) < len(task.DependsOn) {
		add("waits for ", strings.Join(task.WaitsFor, ", "), th.Text)
	}
	add("owns: ", strings.Join(task.Paths, ", "), th.Text)
	add("task: ", task.Text, th.Text)
	return lines
}

// Remedies are the keys of a mode that deal with what a task needs.
func Remedies(env *base.Env, mode string, s *view.Session, t *view.Task) (line cells.Line) {
	th := env.Theme
	add := func(action, label string) {
		if key := env.Keys.Key(mode, action); key != "" {
			line = append(line, cells.S(" · ", th.Dim), cells.S(keymap.Display(key), th.Key), cells.S(" "+label, th.Dim))
		}
	}
	switch {
	case t.Progress.Pause == graph.PauseQuestion:
		add("steer", "answer")
	case t.Progress.Pause == graph.PauseEscape:
		add("steer", "tell it how to go on")
	case t.Progress.Pause == graph.PauseDialog:
		add("type", "answer in its pane")
	case fleet.DecisionOn(t) != "":
		add("decide", "approve or reject")
		if t.Progress.Pause == graph.PauseRounds {
			add("steer", "another round")
		}
	case mode != "board" && fleet.RetryResumes(s, t):
		add("retry", "resume the team")
	case t.Status.Stopped():
		add("retry", "retry")
	}
	if fleet.CanRaise(s) {
		add("raise", "double the budget")
	}
	return line[min(1, len(line)):]
}
