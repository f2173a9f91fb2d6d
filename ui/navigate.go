package ui

import (
	"cmp"
	"slices"
	"strconv"

	"pimux/panes/input"
	"pimux/sessions"
	"pimux/sessions/api"
	"pimux/teams/graph"
	"pimux/ui/mount"
	"pimux/ui/widget"
)

// choose selects an entry and leaves the mode alone.
func (a *app) choose(e *entry) {
	a.roster.reveal(e)
	if e.id == a.roster.selected {
		return
	}
	if t, open := layerOf[*thread](a); open {
		a.drop(t)
	}
	a.passIfTyping(input.Focus(false))
	if a.mode != modeFleet {
		a.roster.before = a.roster.selected
	}
	a.roster.selected, a.history = e.id, nil
	if !e.isLead() {
		a.geometry.partner = e.id
	}
}

// open shows an entry. The lead and commands take the keys at once. A member is only watched,
// because a stray Esc would interrupt its task.
func (a *app) open(e *entry) {
	a.closeLayers()
	a.choose(e)
	if e.pane != nil {
		a.startTyping()
		return
	}
	if a.mode = modeWatch; e.guest != nil {
		a.showThread(true)
	} else if e.retired() && e.transcript() != "" && !e.waitsForYou() && !e.unstarted() {
		a.read()
	}
}

func (a *app) startTyping() {
	a.closeLayers()
	a.mode = modePane
	if e := a.roster.current(); e.member != nil && !e.alive() {
		a.restart()
	}
	a.passIfTyping(input.Focus(true))
}

// toFleet moves the keys to the sidebar. From the lead it goes straight to who matters most.
func (a *app) toFleet() {
	a.closeLayers()
	if a.mode == modePane && a.roster.current().isLead() {
		working := where(a.roster.listed, (*entry).working)
		cutShort := where(a.roster.listed, func(e *entry) bool { return e.isTeam() && awaitsResume(e.session) })
		members := where(a.roster.listed, func(e *entry) bool { return e.member != nil })
		a.choose(slices.Concat(where(working, (*entry).needsYou), cutShort, working, members, a.roster.all)[0])
	}
	a.mode, a.history = modeFleet, nil
}

func (a *app) back() {
	switch {
	case a.mode == modeWatch:
		a.toFleet()
	case a.roster.filter != "":
		a.setFilter("")
	default:
		a.open(a.roster.lead())
	}
}

// move selects in the fleet, and scrolls otherwise.
func (a *app) move(motion string) {
	listed := a.roster.listed
	if a.mode != modeFleet {
		a.scroll(a.roster.current(), motion)
	} else if len(listed) > 0 {
		at := slices.Index(listed, a.roster.current()) + mount.Distance(motion, a.geometry.plan.Sidebar.H/2)
		a.choose(listed[max(0, min(at, len(listed)-1))])
	}
}

func (a *app) cycle(entries []*entry, by int) {
	at := slices.IndexFunc(entries, func(e *entry) bool { return e.id == a.roster.selected })
	if e := a.roster.find(entries[(at+by+len(entries))%len(entries)].id); e != nil {
		a.open(e)
	}
}

func (a *app) showNumber() {
	if n, err := strconv.Atoi(a.lastKey.Name()); err == nil && n < len(a.roster.numbered()) {
		a.open(a.roster.numbered()[n])
	} else {
		a.warn("There is no pane %s", a.lastKey.Name())
	}
}

// team returns the selected team, else the newest, else nil.
func (a *app) team() *entry {
	if s := a.roster.current().session; s != nil {
		return a.roster.find(teamID(s.ID))
	}
	return cmp.Or(where(a.roster.all, (*entry).isTeam)...)
}

func (a *app) fold() {
	team := a.team()
	a.choose(team)
	a.roster.folded[team.session.ID] = !a.roster.folded[team.session.ID]
	a.setFilter("")
}

func (a *app) filter() {
	a.toFleet()
	a.ask(&prompt{label: "filter", changed: a.setFilter, cancel: func() { a.setFilter("") }}, a.roster.filter)
}

func (a *app) setFilter(text string) {
	a.roster.filter = text
	a.roster.list()
	if text == "" {
		a.roster.reveal(a.roster.current())
	} else if found := where(a.roster.listed, func(e *entry) bool { return !e.isTeam() }); len(found) > 0 && !slices.Contains(found, a.roster.current()) {
		a.choose(found[0])
	}
}

func (a *app) restart() {
	e := a.roster.current()
	a.inform("Starting %s…", e.name)
	started := func(err error) {
		if a.notice = (notice{}); err != nil {
			a.warn("%v", err)
		}
	}
	if e.isLead() {
		call(a, api.StartLead, api.LeadArgs{}, func(_ api.Pane, err error) { started(err) })
	} else {
		call(a, api.Revive, e.memberArgs(), func(_ api.None, err error) { started(err) })
	}
}

func (a *app) retry() {
	if e := a.roster.current(); e.isTeam() || resumes(e.session, e.task) {
		request(a, api.Resume, e.sessionArgs())
	} else {
		a.retryTask(e.session, e.task)
	}
}

// awaitsResume reports whether a crash or a stop has cut the session short.
func awaitsResume(s *sessions.View) bool { return s.Status != graph.Running && s.Interrupted() }

// resumes reports whether a retry on a member with this task is one of the whole team: the task has
// no failure of its own to try again.
func resumes(s *sessions.View, t *sessions.TaskView) bool {
	return awaitsResume(s) && (t.Status == graph.Interrupted || !canRetry(t))
}

func canRetry(t *sessions.TaskView) bool {
	return t.ID != "" && !t.Status.Open() && t.Status != graph.Completed
}

func (a *app) retryTask(s *sessions.View, t *sessions.TaskView) {
	request(a, api.Retry, api.RetryArgs{Session: s.ID, Task: t.ID})
}

func (a *app) stop() {
	e := a.roster.current()
	question := widget.Confirm{Title: "Stop " + e.name + "?", Text: "Its program ends.", Verb: "stop"}
	stop := func() { request(a, api.PaneStop, api.PaneArgs{Pane: e.Pane}) }
	switch {
	case e.isTeam():
		question.Text = "Its open tasks are cancelled. The conversations are kept, and the team can be resumed."
		stop = func() { request(a, api.Cancel, e.sessionArgs()) }
	case e.isLead():
		question.Text = "Its Pi ends. The conversation is kept, and the teams go on."
	case e.member != nil && (!e.working() || e.unstarted()):
		question.Text = "Its idle Pi ends, and comes back when it is needed."
	case e.member != nil:
		question.Text = "Its task is cancelled, and what depends on it does not run. The conversation is kept."
	case !e.alive():
		stop()
		return
	}
	a.confirm(question, stop)
}
