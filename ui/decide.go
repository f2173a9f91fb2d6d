package ui

import (
	"fmt"
	"slices"

	"github.com/gdamore/tcell/v2"

	"pimux/panes/input"
	"pimux/sessions"
	"pimux/sessions/api"
	"pimux/teams/graph"
	"pimux/ui/cells"
	"pimux/ui/flow"
	"pimux/ui/widget"
)

// decisionOn names what approving a task would lift, or is empty.
func decisionOn(t *sessions.TaskView) string {
	switch {
	case t.Progress.Pause == graph.PauseRounds:
		return string(graph.PauseRounds)
	case len(t.Holds) > 0 && (t.Status == graph.Waiting || t.Progress.Pause == graph.PauseHold):
		return string(t.Holds[0])
	}
	return ""
}

func undecided(t *sessions.TaskView) bool { return decisionOn(t) != "" }

func awaitsDecision(t *sessions.TaskView) bool { return t.Status == graph.NeedsInput && undecided(t) }

// concerned returns the selected session, or with none selected all of them.
func (a *app) concerned() []*entry {
	if a.roster.current().session != nil {
		return []*entry{a.team()}
	}
	return where(a.roster.all, (*entry).isTeam)
}

// nextDecision returns the selected task if it can be decided, else the first that waits for it now.
func (a *app) nextDecision() (*sessions.View, *sessions.TaskView) {
	if t := a.selectedTask(); t != nil && undecided(t) {
		return a.team().session, t
	}
	for _, team := range append(a.concerned(), where(a.roster.all, (*entry).isTeam)...) {
		if t := firstTask(team.session, awaitsDecision); t != nil {
			return team.session, t
		}
	}
	return nil, nil
}

func whyNoDecision(a *app, _ *entry) string {
	_, t := a.nextDecision()
	return unless(t != nil, "Nothing waits for your approval")
}

// A decision shows what is to be approved or rejected, as it is now.
type decision struct {
	pager
	session *sessions.View
	task    string
	kind    string
	// complete is false while a text is missing, and shown until all have been drawn.
	complete, shown bool
}

func (a *app) decide() {
	s, t := a.nextDecision()
	d := &decision{session: s, task: t.ID, kind: decisionOn(t)}
	d.title = map[string]string{
		string(graph.HoldPlan):    "Approve this plan?",
		string(graph.HoldRisk):    "Approve the risky task " + t.ID + "?",
		string(graph.HoldBlock):   "Let the blocked task " + t.ID + " go on?",
		string(graph.PauseRounds): "Accept " + t.ID + " as it is?",
	}[d.kind]
	d.describe(a)
	a.push(d)
}

func (*decision) mode() string    { return "decide" }
func (*decision) purpose() string { return "decide" }

func (d *decision) describe(a *app) {
	s := d.session
	plan, subject, texts, checks := d.kind == string(graph.HoldPlan), s.Task(d.task).Subject, a.textsOf(s), 0
	var tasks []*sessions.TaskView
	d.complete = true
	for i := range s.Tasks {
		switch t := &s.Tasks[i]; {
		case !plan && t.ID != d.task && t.ID != subject:
		case plan && t.Check != "":
			checks++
		default:
			tasks, d.complete = append(tasks, t), d.complete && texts[t.ID] != nil
		}
	}
	d.shown = d.shown && d.complete
	parts := []flow.Text{
		flow.One(func(width int) []cells.Line {
			return a.wrap(paragraph{label: s.Team + ": ", text: sessions.Clip(s.Goal, 500), style: a.th.Title}, width)
		}),
		{Items: len(tasks), Layout: func(i, width int) []cells.Line {
			t := *tasks[i]
			if !plan || t.Status.Open() { // of what led to a plan, the result is enough
				t, _ = a.withTexts(s, &t)
			}
			if plan && t.Progress.Pause == graph.PauseHold {
				t.Status, t.Reason = graph.Waiting, ""
			}
			return slices.Insert(a.taskLines(&t, width), 0, nil)
		}},
	}
	if checks > 0 {
		parts = append(parts, a.hanging(fmt.Sprintf("\nTasks that review this work: %d. The board lists them.", checks), a.th.Dim))
	}
	d.window.Show(flow.Join(parts...))
}

// follow closes the dialog once somebody else has decided, so that its keys never approve something else.
func (d *decision) follow(a *app) {
	if team := a.roster.find(teamID(d.session.ID)); team != nil {
		if t := team.session.Task(d.task); t != nil && decisionOn(t) == d.kind {
			d.session = team.session
			d.describe(a)
			return
		}
	}
	a.drop(d)
	a.inform("%s no longer waits for that decision", d.task)
}

func (d *decision) draw(a *app, s tcell.Screen) {
	d.drawIn(a, s, a.th.NeedsInput)
	d.shown = d.complete
}

func (d *decision) handle(a *app, ev input.Event) {
	args := api.DecisionArgs{Session: d.session.ID, Task: d.task}
	what := d.task
	if d.kind == string(graph.HoldPlan) {
		what = "the plan"
	}
	settle := func(m api.Method[api.DecisionArgs, sessions.View], word string) {
		a.drop(d)
		call(a, m, args, func(_ sessions.View, err error) {
			// How the task has ended is no news to the person who decided it.
			if a.conclude(err, word+" "+what); err == nil && d.kind == string(graph.PauseRounds) {
				request(a, api.Seen, api.MemberArgs{SessionArgs: args.SessionArgs, Member: d.session.Task(d.task).Member})
			}
		})
	}
	key, _ := ev.(input.Key)
	switch action := a.host.Action(d.mode(), ev); action {
	case "approve":
		if d.shown && !key.Repeat {
			settle(api.Approve, "Approved")
		}
	case "reject":
		a.confirm(widget.Confirm{Title: "Reject " + what + "?", Text: "It ends, and what depends on it is skipped.", Verb: "reject"}, func() {
			if slices.Contains(a.layers, layer(d)) {
				settle(api.Reject, "Rejected")
			}
		})
	case "board":
		a.openBoard(a.roster.find(teamID(d.session.ID)), d.task)
	case "back":
		a.drop(d)
	default:
		d.scroll(action, ev)
	}
}
