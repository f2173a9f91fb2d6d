package ui

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/gdamore/tcell/v2"

	"pimux/panes/input"
	"pimux/sessions"
	"pimux/sessions/api"
	"pimux/teams/graph"
	"pimux/ui/cells"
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
		for i := range team.session.Tasks {
			if t := &team.session.Tasks[i]; t.Status == graph.NeedsInput && undecided(t) {
				return team.session, t
			}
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
	// shown is false while a text is missing.
	shown bool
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
	d.lines = func(width int) []cells.Line { return d.describe(a, width) }
	a.push(d)
}

func (*decision) mode() string    { return "decide" }
func (*decision) purpose() string { return "decide" }

func (d *decision) describe(a *app, width int) []cells.Line {
	lines := cells.Line{cells.S(d.session.Team+": ", a.th.Dim), cells.S(sessions.Clip(d.session.Goal, 500), a.th.Title)}.Wrap(width)
	plan, subject, checks := d.kind == string(graph.HoldPlan), d.session.Task(d.task).Subject, 0
	d.shown = true
	for i := range d.session.Tasks {
		switch t := &d.session.Tasks[i]; {
		case !plan && t.ID != d.task && t.ID != subject:
		case plan && t.Check != "":
			checks++
		case plan && !t.Status.Open(): // what led to the plan
			lines = append(append(lines, nil), a.taskLines(t, width)...)
		default:
			full, known := a.withTexts(d.session, t)
			if d.shown = d.shown && known; plan && t.Progress.Pause == graph.PauseHold {
				full.Status, full.Reason = graph.Waiting, ""
			}
			lines = append(append(lines, nil), a.taskLines(&full, width)...)
		}
	}
	if checks > 0 {
		lines = append(lines, nil, cells.Line{cells.S(fmt.Sprintf("Tasks that review this work: %d. The board lists them.", checks), a.th.Dim)})
	}
	return lines
}

// follow closes the dialog once somebody else has decided, so that its keys never approve something else.
func (d *decision) follow(a *app) {
	if team := a.roster.find(teamID(d.session.ID)); team != nil {
		if t := team.session.Task(d.task); t != nil && decisionOn(t) == d.kind {
			d.session, d.wrapped = team.session, nil
			return
		}
	}
	a.drop(d)
	a.inform("%s no longer waits for that decision", d.task)
}

func (d *decision) draw(a *app, s tcell.Screen) { d.drawIn(a, s, a.th.NeedsInput) }

func (d *decision) handle(a *app, ev input.Event) {
	args := api.DecisionArgs{SessionArgs: api.SessionArgs{Session: d.session.ID}, Task: d.task}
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
	switch action := a.actionOf(d.mode(), ev); action {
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
		d.top += distance(action, d.box.H) + wheelRows(ev)
	}
}

func canRaise(s *sessions.View) bool {
	return runsLow(s) || slices.ContainsFunc(s.Tasks, func(t sessions.TaskView) bool {
		return t.Status.Active() && t.Warned || t.Progress.Pause == graph.PauseBudget
	})
}

func (a *app) lowOnBudget() []*entry {
	return where(a.concerned(), func(e *entry) bool { return canRaise(e.session) })
}

func whyNoRaise(a *app, _ *entry) string {
	return unless(len(a.lowOnBudget()) > 0, "No budget runs low here; the command `raise --cost 40` sets one")
}

func (a *app) raise() {
	team := a.lowOnBudget()[0]
	call(a, api.Raise, api.RaiseArgs{SessionArgs: team.sessionArgs()}, func(s sessions.View, err error) {
		if s.Budget == team.session.Budget {
			a.conclude(err, "Doubled the budget of each task of "+s.Team+" that ran low")
		} else {
			a.conclude(err, "The budget of "+s.Team+" is now "+limitText(s.Budget))
		}
	})
}

func limitText(b sessions.Budget) string {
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
