package ui

import (
	"cmp"

	"pimux/sessions/api"
	"pimux/sessions/view"
	"pimux/teams/graph"
	"pimux/ui/base"
	"pimux/ui/describe"
	"pimux/ui/dialog"
	"pimux/ui/fleet"
)

// controls are the actions that start, stop or fund what is selected, and need no view.
type controls struct {
	env    *base.Env
	roster *fleet.Roster
}

func (c controls) actions() base.Actions {
	onSelected := func(run func(*fleet.Entry), whyNot func(*fleet.Entry) string) base.Action {
		return base.Action{Run: func() { run(c.roster.Current()) }, WhyNot: func() string { return whyNot(c.roster.Current()) }}
	}
	return base.Actions{
		"restart": onSelected(c.restart, whyNoRestart),
		"retry":   onSelected(retry, c.whyNoRetry),
		"stop":    onSelected(c.stop, whyNoStop),
		"shell":   {Run: func() { c.roster.Current().Source.Request(api.PaneNew, api.PaneNewArgs{}) }},
		"raise": {Run: c.raise, WhyNot: func() string {
			return base.Unless(c.lowOnBudget() != nil, "No budget runs low here; the command `raise --cost 40` sets one")
		}},
	}
}

func whyNoRestart(e *fleet.Entry) string {
	return cmp.Or(base.Unless(e.IsPi(), "Only a Pi can be started again"), base.Unless(!e.Alive(), "%s is running", e.Name))
}

func (c controls) restart(e *fleet.Entry) {
	c.env.Notice.Inform("Starting %s…", e.Name)
	if e.IsLead() {
		e.Source.Call(api.StartLead, api.LeadArgs{}, func(_ api.Pane, err error) { c.env.Notice.Report(err, "") })
	} else {
		e.Source.Call(api.Revive, e.MemberArgs(), func(_ api.None, err error) { c.env.Notice.Report(err, "") })
	}
}

// retryResumes reports whether a retry on an entry is one of its whole team, or of a schedule.
func retryResumes(e *fleet.Entry) bool {
	return e.IsTeam() || e.Schedule != nil || e.Member != nil && fleet.RetryResumes(e.Session, e.Task)
}

func (c controls) whyNoRetry(e *fleet.Entry) string {
	if e.Schedule != nil {
		return ""
	}
	stopped := e.Member != nil && (fleet.CanRetry(e.Task) || retryResumes(e)) || e.IsTeam() && e.Status != graph.Running && e.Status != graph.Completed
	return cmp.Or(c.roster.WhyNotInTeam(), base.Unless(stopped, "%s has nothing to try again", e.Name))
}

func retry(e *fleet.Entry) {
	switch {
	case e.Schedule != nil:
		e.Source.Request(api.ScheduleResume, api.ScheduleID{ID: e.Schedule.Schedule})
	case retryResumes(e):
		e.Source.Request(api.Resume, e.SessionArgs())
	default:
		e.Source.Request(api.Retry, api.RetryArgs{Session: e.Session.ID, Task: e.Task.ID})
	}
}

func whyNoStop(e *fleet.Entry) string {
	if e.IsTeam() {
		return base.Unless(e.Status == graph.Running, "%s has already ended", e.Name)
	}
	return cmp.Or(whyNoPane(e), base.Unless(e.Alive() || !e.IsPi(), "%s is not running", e.Name))
}

func (c controls) stop(e *fleet.Entry) {
	question := dialog.Question{Title: "Stop " + e.Name + "?", Text: "Its program ends.", Verb: "stop"}
	stop := func() { e.Source.Request(api.PaneStop, api.PaneArgs{Pane: e.Pane}) }
	switch {
	case e.IsTeam():
		question.Text = "Its open tasks are cancelled. The conversations are kept, and the team can be resumed."
		stop = func() { e.Source.Request(api.Cancel, api.CancelArgs{SessionArgs: e.SessionArgs()}) }
	case e.IsLead():
		question.Text = "Its Pi ends. The conversation is kept, and the teams go on."
	case e.Member != nil && (!e.Working() || e.Unstarted()):
		question.Text = "Its idle Pi ends, and comes back when it is needed."
	case e.Member != nil:
		question.Text = "Its task is cancelled, and what depends on it does not run. The conversation is kept."
	case !e.Alive():
		stop()
		return
	}
	dialog.Ask(c.env, question, stop)
}

// lowOnBudget returns the team whose budget the key would raise, or nil.
func (c controls) lowOnBudget() *fleet.Entry {
	return cmp.Or(fleet.Where(c.roster.TeamsInScope(), func(e *fleet.Entry) bool { return fleet.CanRaise(e.Session) })...)
}

func (c controls) raise() {
	team := c.lowOnBudget()
	team.Source.Call(api.Raise, api.RaiseArgs{SessionArgs: team.SessionArgs()}, func(s view.Session, err error) {
		if s.Budget == team.Session.Budget {
			c.env.Notice.Report(err, "Doubled the budget of each task of "+s.Team+" that ran low")
		} else {
			c.env.Notice.Report(err, "The budget of "+s.Team+" is now "+describe.Limits(s.Budget))
		}
	})
}
