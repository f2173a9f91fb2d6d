// Package decide shows a plan or a task that waits for the person's approval, and approves or rejects it.
package decide

import (
	"fmt"
	"slices"

	"github.com/gdamore/tcell/v2"

	"pimux/sessions"
	"pimux/sessions/api"
	"pimux/sessions/view"
	"pimux/teams/graph"
	"pimux/ui/base"
	"pimux/ui/cells"
	"pimux/ui/describe"
	"pimux/ui/dialog"
	"pimux/ui/fleet"
	"pimux/ui/vlist"
)

// Next returns the selected task if it can be decided, else the first that waits for that now, else nil.
func Next(roster *fleet.Roster) (team *fleet.Entry, task *view.Task) {
	if t := roster.Task(); t != nil && fleet.DecisionOn(t) != "" {
		return roster.Team(), t
	}
	for _, team := range append(roster.TeamsInScope(), roster.Teams()...) {
		if t := fleet.FirstTask(team.Session, fleet.AwaitsDecision); t != nil {
			return team, t
		}
	}
	return nil, nil
}

// Actions has the one that shows the Next decision.
func Actions(env *base.Env, roster *fleet.Roster, openBoard func(team *fleet.Entry, task string)) base.Actions {
	return base.Actions{"decide": {
		Run: func() {
			team, task := Next(roster)
			d := &decision{Sheet: dialog.NewSheet(env), env: env, roster: roster, openBoard: openBoard, team: team, task: task.ID, kind: fleet.DecisionOn(task)}
			d.SetInputCapture(env.OnAction(d, d.do))
			d.describe()
			env.Stack.Open(d)
		},
		WhyNot: func() string {
			_, task := Next(roster)
			return base.Unless(task != nil, "Nothing waits for your approval")
		},
	}}
}

// A decision shows what is to be approved or rejected, as it is now.
type decision struct {
	dialog.Sheet
	env       *base.Env
	roster    *fleet.Roster
	openBoard func(*fleet.Entry, string)

	team       *fleet.Entry
	task, kind string
	// complete is false while a text is missing, and shown until all have been drawn.
	complete, shown bool
}

func (*decision) Mode() string { return "decide" }

func (d *decision) isPlan() bool { return d.kind == string(graph.HoldPlan) }

func (d *decision) title() string {
	switch d.kind {
	case string(graph.HoldPlan):
		return "Approve this plan?"
	case string(graph.HoldRisk):
		return "Approve the risky task " + d.task + "?"
	case string(graph.PauseRounds):
		return "Accept " + d.task + " as it is?"
	}
	return "Let the blocked task " + d.task + " go on?"
}

func (d *decision) describe() {
	s, th := d.team.Session, d.env.Theme
	subject, whole := s.Task(d.task).Subject, d.team.Source.WholeTasks(s)
	var tasks []*view.Task
	checks := 0
	d.complete = true
	for i := range s.Tasks {
		switch t := &s.Tasks[i]; {
		case !d.isPlan() && t.ID != d.task && t.ID != subject:
		case d.isPlan() && t.Check != "":
			checks++
		default:
			tasks = append(tasks, t)
			d.complete = d.complete && whole[t.ID] != nil
		}
	}
	d.shown = d.shown && d.complete
	parts := []vlist.Text{
		vlist.One(func(width int) []cells.Line {
			return d.env.Wrap(base.Paragraph{Label: s.Team + ": ", Text: sessions.Clip(s.Goal, 500), Style: th.Title}, width)
		}),
		{Items: len(tasks), Layout: func(i, width int) []cells.Line { return d.taskLines(*tasks[i], width) }},
	}
	if checks > 0 {
		parts = append(parts, vlist.Plain(d.env, fmt.Sprintf("\nTasks that review this work: %d. The board lists them.", checks), th.Dim))
	}
	d.List.Show(vlist.Join(parts...))
}

func (d *decision) taskLines(t view.Task, width int) []cells.Line {
	if !d.isPlan() || t.Status.Open() { // of what led to a plan, the result is enough
		t, _ = d.team.Source.WithTexts(d.team.Session, &t)
	}
	if d.isPlan() && t.Progress.Pause == graph.PauseHold {
		t.Status, t.Reason = graph.Waiting, ""
	}
	return slices.Insert(describe.Task(d.env, &t, width), 0, nil)
}

// Follow closes the dialog once somebody else has decided, so that its keys never approve something else.
func (d *decision) Follow() {
	if team := d.roster.Find(d.team.ID); team != nil {
		if t := team.Session.Task(d.task); t != nil && fleet.DecisionOn(t) == d.kind {
			d.team = team
			d.describe()
			return
		}
	}
	d.env.Stack.Close(d)
	d.env.Notice.Inform("%s no longer waits for that decision", d.task)
}

func (d *decision) Draw(s tcell.Screen) {
	d.SetTitle(d.env.Theme.NeedsInput, cells.Line{cells.S(d.title(), d.env.Theme.Title)}, nil)
	d.Sheet.Draw(s)
	d.shown = d.complete
}

func (d *decision) subject() string {
	if d.isPlan() {
		return "the plan"
	}
	return d.task
}

func (d *decision) do(action string) bool {
	switch action {
	case "approve":
		if d.shown && !d.env.Key().Repeat {
			d.settle(api.Approve, "Approved")
		}
	case "reject":
		dialog.Ask(d.env, dialog.Question{Title: "Reject " + d.subject() + "?", Text: "It ends, and what depends on it is skipped.", Verb: "reject"}, func() {
			if d.env.Stack.Has(d) {
				d.settle(api.Reject, "Rejected")
			}
		})
	case "board":
		d.openBoard(d.team, d.task)
	case "back":
		d.env.Stack.Close(d)
	default:
		d.Scroll(action)
	}
	return true
}

func (d *decision) settle(m api.Method[api.DecisionArgs, view.Session], word string) {
	d.env.Stack.Close(d)
	source, s := d.team.Source, d.team.Session
	source.Call(m, api.DecisionArgs{Session: s.ID, Task: d.task}, func(_ view.Session, err error) {
		d.env.Notice.Report(err, word+" "+d.subject())
		// How the task has ended is no news to the person who decided it.
		if err == nil && d.kind == string(graph.PauseRounds) {
			source.Request(api.Seen, api.MemberArgs{Session: s.ID, Member: s.Task(d.task).Member})
		}
	})
}
