package ui

import (
	"fmt"
	"strings"
	"time"

	"github.com/gdamore/tcell/v2"

	"pimux/sessions"
	"pimux/sessions/api"
	"pimux/teams/graph"
	"pimux/ui/cells"
)

func canRaise(s *sessions.View) bool {
	return runsLow(s) || firstTask(s, func(t *sessions.TaskView) bool {
		return t.Warned && t.Status.Active() || t.Progress.Pause == graph.PauseBudget
	}) != nil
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
func runsLow(s *sessions.View) bool {
	return s.Status == graph.Running && s.Spent >= sessions.WarnShare
}

func budgetText(s *sessions.View) string { return fmt.Sprintf("%.0f%% of budget used", 100*s.Spent) }

func (a *app) budgetStyle(s *sessions.View) tcell.Style {
	if runsLow(s) {
		return a.th.Warning
	}
	return a.th.Dim
}

// budgetLine is what a session has spent, and of what.
func (a *app) budgetLine(s *sessions.View) cells.Line {
	text := cells.Cost(s.Usage.Cost)
	if s.Budget != (sessions.Budget{}) {
		text += fmt.Sprintf(" · %.0f%% of %s", 100*s.Spent, limitText(s.Budget))
	}
	return cells.Line{cells.S(text, a.budgetStyle(s))}
}
