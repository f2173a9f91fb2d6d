package ui

import (
	"maps"
	"slices"
	"time"

	"pimux/sessions/api"
	"pimux/teams/graph"
)

// cueWindow is how soon after a key to the lead a cue counts as that key's doing.
const cueWindow = 3 * time.Second

// follow brings every new state of the fleet to the UI goroutine.
func (a *app) follow(version uint64) {
	for {
		var fleet api.Fleet
		err := a.server.Call(a.ctx, api.Watch.Name, api.WatchArgs{After: version}, &fleet)
		if a.ctx.Err() != nil {
			return
		}
		if err != nil {
			a.post(func() { a.quit(err) })
			return
		}
		version = fleet.Version
		taken := make(chan struct{})
		a.post(func() {
			a.update(fleet)
			close(taken)
		})
		select {
		case <-taken: // a blocked terminal skips states, and does not pile them up
		case <-a.ctx.Done():
			return
		}
	}
}

func (a *app) update(fleet api.Fleet) {
	old, cued := a.roster, fleet.Cue.Seq > a.fleet.Cue.Seq
	// A guest that leaves stays while it is written to, or the rest of the message would go to the lead.
	_, writing := layerOf[*steering](a)
	if guest := old.current().guest; writing && guest != nil && !slices.ContainsFunc(fleet.Guests, func(p api.Pane) bool { return p.Name == guest.Name }) {
		fleet.Guests = append(fleet.Guests, api.Pane{Name: guest.Name, Exit: "has left"})
	}
	a.fleet = fleet
	a.roster.build(&a.fleet)
	a.announce(&old)
	maps.DeleteFunc(a.texts, func(id string, _ *texts) bool { return a.roster.find(teamID(id)) == nil })
	// A team that runs again makes new work.
	maps.DeleteFunc(a.surveys, func(id string, _ *survey) bool {
		team := a.roster.find(teamID(id))
		return team == nil || team.session.Status == graph.Running
	})
	if a.roster.find(a.roster.selected) == nil {
		// A view of the whole screen does not depend on the selection, so it stays.
		if !slices.ContainsFunc(a.layers, coversScreen) {
			a.closeLayers()
		}
		a.choose(a.roster.lead())
		a.mode = modePane
	}
	a.tellLayers()
	if cued {
		a.obey(fleet.Cue)
	}
	a.offerWelcome()
	a.markSeen()
}

func (a *app) obey(cue api.Cue) {
	if cue.Show == api.CuePane {
		if e := a.roster.find(cue.Target); e != nil {
			a.open(e)
		}
		return
	}
	if a.keyMode() != modePane || !a.roster.current().isLead() || a.now().Sub(a.typedToLead) > cueWindow {
		return
	}
	switch cue.Show {
	case api.CueFleet:
		a.toFleet()
	case api.CueSessions:
		a.browse().Select(cue.Target)
	case api.CueStats:
		a.browse().ShowStats(cue.Target)
	}
}

// tick keeps the clocks going while a task runs. Otherwise the app has no timer.
func (a *app) tick() {
	if a.ticking || !slices.ContainsFunc(a.roster.all, func(e *entry) bool { return e.member != nil && e.task.Status == graph.Running }) {
		return
	}
	a.ticking = true
	a.after(time.Second, func() { a.ticking = false })
}
