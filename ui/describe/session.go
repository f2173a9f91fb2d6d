package describe

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/gdamore/tcell/v2"

	"pimux/sessions"
	"pimux/sessions/view"
	"pimux/teams/graph"
	"pimux/themes"
	"pimux/ui/base"
	"pimux/ui/cells"
	"pimux/ui/diagram"
	"pimux/ui/fleet"
	"pimux/ui/vlist"
)

// MaxDiagram is the most tasks that are drawn as a graph. More are listed.
const MaxDiagram = 300

// Progress counts a session's completed tasks, as in "2/5".
func Progress(s *view.Session) string {
	done := 0
	for i := range s.Tasks {
		if s.Tasks[i].Status == graph.Completed {
			done++
		}
	}
	return fmt.Sprintf("%d/%d", done, len(s.Tasks))
}

// Cost is dollars, after a tilde if they rest on an estimate, and before a star if a subscription covers any of them.
func Cost(u sessions.Usage) string {
	if u.Notional > 0 {
		return tilde(u) + cells.Cost(u.Cost) + "*"
	}
	return tilde(u) + cells.Cost(u.Cost)
}

// Tokens is a count, after a tilde if it rests on an estimate.
func Tokens(u sessions.Usage) string { return tilde(u) + cells.Tokens(int(u.Tokens)) }

func tilde(u sessions.Usage) string {
	if u.Estimated {
		return "~"
	}
	return ""
}

// Usage is tokens and cost, as in "12k tok · $0.21".
func Usage(u sessions.Usage) string {
	return Tokens(u) + " tok · " + Cost(u)
}

// Limits lists the parts of a budget.
func Limits(b sessions.Budget) string {
	var parts []string
	if b.Cost > 0 {
		parts = append(parts, cells.Cost(b.Cost))
	}
	if b.Tokens > 0 {
		parts = append(parts, cells.Tokens(int(b.Tokens))+" tok")
	}
	if b.Seconds > 0 {
		parts = append(parts, fmt.Sprint(time.Duration(b.Seconds)*time.Second))
	}
	return strings.Join(parts, ", ")
}

// CostStyle makes a session's cost stand out once its budget runs low.
func CostStyle(th *themes.Theme, s *view.Session) tcell.Style {
	if fleet.RunsLow(s) {
		return th.Warning
	}
	return th.Dim
}

// Budget is what a session has spent, and of what.
func Budget(th *themes.Theme, s *view.Session) cells.Line {
	text := Cost(s.Usage)
	if s.Budget != (sessions.Budget{}) {
		text += fmt.Sprintf(" · %.0f%% of %s", 100*s.Spent, Limits(s.Budget))
	}
	return cells.Line{cells.S(text, CostStyle(th, s))}
}

// Excerpt wraps the start of a text to at most some rows, each after an indent. An empty text has none.
func Excerpt(text cells.Span, indent string, width, most int) []cells.Line {
	if text.Text == "" {
		return nil
	}
	text.Text = sessions.Clip(text.Text, 4*width*(most+1)+1)
	lines := cells.Line{text}.Wrap(width - len(indent))
	if len(lines) > most {
		lines = lines[:most]
		lines[most-1] = append(lines[most-1], cells.S(" …", text.Style))
	}
	for i := range lines {
		lines[i] = slices.Insert(lines[i], 0, cells.S(indent, text.Style))
	}
	return lines
}

// Report is a session's goal, the picture of its graph, and what its tasks have come to.
func Report(env *base.Env, s *view.Session) vlist.Text {
	head := vlist.One(func(width int) []cells.Line {
		th := env.Theme
		lines := Excerpt(cells.S(s.Goal, th.Title), "", width, 3)
		lines = append(lines, cells.Line{cells.S(s.ID+" · "+Usage(s.Usage)+s.Usage.NotionalMark()+s.Usage.EstimateMark(), th.Dim)}, nil)
		if s.Problem != "" {
			lines = append(lines, append(cells.Line{cells.S(s.Problem, th.Error)}.Wrap(width), nil)...)
		}
		return lines
	})
	results := vlist.Text{Items: len(s.Tasks), Layout: func(i, width int) []cells.Line {
		if task := &s.Tasks[i]; cmp.Or(task.Summary, task.Error, task.Reason) != "" || len(s.Tasks) > MaxDiagram {
			return slices.Insert(Task(env, task, width), 0, nil)
		}
		return nil
	}}
	return vlist.Join(head, Graph(env, s), results)
}

// Graph is the picture of a session's tasks.
func Graph(env *base.Env, s *view.Session) vlist.Text {
	if len(s.Tasks) > MaxDiagram {
		return vlist.Plain(env, fmt.Sprintf("%d tasks are too many to draw as a graph.", len(s.Tasks)), env.Theme.Dim)
	}
	return vlist.One(func(width int) []cells.Line {
		nodes := make([]diagram.Node, len(s.Tasks))
		for i := range s.Tasks {
			task := &s.Tasks[i]
			name, state := taskHeading(env, task)
			nodes[i] = diagram.Node{ID: task.ID, After: task.DependsOn, Title: name, Detail: state, Border: env.Theme.Status(string(task.Status)).Bold(false)}
		}
		return diagram.Draw(nodes, width, env.Theme.Dim)
	})
}
