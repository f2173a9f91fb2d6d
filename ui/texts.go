package ui

import (
	"time"

	"pimux/sessions"
	"pimux/sessions/api"
)

// texts are the parts of a session's tasks that the fleet leaves out.
type texts struct {
	// updated is the session's when they were last asked for.
	updated time.Time
	loading bool
	tasks   map[string]*sessions.TaskView
}

// textsOf returns a session's whole tasks by id, as far as they are known yet. They are fetched while
// something shows them, and again whenever the session has changed.
func (a *app) textsOf(s *sessions.View) map[string]*sessions.TaskView {
	x := a.texts[s.ID]
	if x == nil || !x.loading && !x.updated.Equal(s.Updated) {
		if x == nil {
			x = &texts{}
			a.texts[s.ID] = x
		}
		x.updated, x.loading = s.Updated, true
		call(a, api.Status, api.StatusArgs{Session: s.ID}, func(views api.Listing, err error) {
			if x.loading = false; err != nil {
				a.warn("%v", err)
			}
			for _, v := range views {
				x.tasks = map[string]*sessions.TaskView{}
				for i := range v.Tasks {
					x.tasks[v.Tasks[i].ID] = &v.Tasks[i]
				}
			}
			a.tellLayers()
		})
	}
	return x.tasks
}

// withTexts returns a task with its text and handoff, if they are known yet.
func (a *app) withTexts(s *sessions.View, task *sessions.TaskView) (full sessions.TaskView, known bool) {
	full = *task
	stored, known := a.textsOf(s)[task.ID]
	if known {
		full.Text, full.Handoff = stored.Text, stored.Handoff
	}
	return full, known
}
