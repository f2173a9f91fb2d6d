package ui

import (
	"slices"
	"strings"
	"time"

	"pimux/sessions"
	"pimux/sessions/api"
	"pimux/teams/graph"
	"pimux/ui/diffview"
	"pimux/ui/widget"
)

// A survey is what git last said about the worktrees of a team that has ended.
type survey struct {
	// unmerged means commits that the person lacks, and dirty files that are not committed.
	known, unmerged, dirty bool
	// version is the fleet's when git was last asked, and busy holds back the next question.
	version uint64
	busy    bool
}

// surveyOf returns a team's survey, and renews it in the background while the fleet changes, since
// a merge may come from anywhere. Git gets at most a tenth of the time.
func (a *app) surveyOf(s *sessions.View) *survey {
	v := a.surveys[s.ID]
	if v == nil {
		v = &survey{}
		a.surveys[s.ID] = v
	} else if v.busy || v.version == a.fleet.Version {
		return v
	}
	v.version, v.busy = a.fleet.Version, true
	start := time.Now()
	call(a, api.Worktrees, api.SessionArgs{Session: s.ID}, func(list api.WorktreeList, err error) {
		v.known, v.unmerged, v.dirty = true, err != nil, false // the merge will say what is wrong
		for _, w := range list {
			v.unmerged, v.dirty = v.unmerged || w.Commits > 0 || w.Error != "", v.dirty || len(w.Files) > 0
		}
		a.after(max(time.Second, 10*time.Since(start)), func() { v.busy = false })
	})
	return v
}

// forecastMerge adds to the question before a merge which branch gets the work, and where that conflicts.
func (a *app) forecastMerge(session api.SessionArgs, q *question) {
	call(a, api.Diff, api.DiffArgs{SessionArgs: session}, func(changes api.Changes, _ error) { // the merge will say what is wrong
		if changes.Branch != "" {
			q.Text += "\nYour branch is " + changes.Branch + "."
		}
		if len(changes.Clashes) > 0 {
			q.Text += " The work conflicts with it in " + sessions.Clip(strings.Join(changes.Clashes, ", "), 200) + "."
		}
	})
}

// followMerge goes on from a merge that met a conflict, and reports whether this one did.
func (a *app) followMerge(m api.Merging) bool {
	delete(a.surveys, m.ID)
	team := a.roster.find(teamID(m.ID))
	switch {
	case len(m.Conflicts) == 0 || team == nil:
		return false
	case m.Task != "":
		a.inform("%s Merge again when it is done.", m.Note)
		return true
	}
	a.warn("The work conflicts in %s", sessions.Clip(strings.Join(m.Conflicts, ", "), 200))
	s, selected := *team.session, a.roster.selected
	background(a, func() ([]widget.Item, error) { return a.resolvers(&s, m.Conflicts), nil }, func(items []widget.Item, _ error) {
		if a.roster.selected != selected { // the next enter is meant for something else
			a.warn("Nothing was merged: the work of %s conflicts. Merge again to choose who resolves that", s.Team)
			return
		}
		a.push(&chooser{Picker: widget.NewPicker("Nothing was merged. Who resolves the conflict?", items), name: "resolve"})
	})
	return true
}

// resolvers lists a team's members, first those who changed a file of the conflict. It asks the
// server, so it belongs in the background.
func (a *app) resolvers(s *sessions.View, conflicts []string) []widget.Item {
	var authors, others []widget.Item
	session := api.SessionArgs{Session: s.ID}
	for _, m := range s.Members {
		item := widget.Item{Label: m.Name, Detail: m.Role, Value: func() {
			a.runCommand(api.Merge.Command, &api.MergeArgs{SessionArgs: session, Resolve: m.Name})
		}}
		var changes api.Changes
		_ = a.server.Call(a.ctx, api.Diff.Name, api.DiffArgs{SessionArgs: session, Member: m.Name}, &changes) // only the order depends on it
		changed := diffview.Paths(changes.Patch)
		if own := slices.DeleteFunc(slices.Clone(conflicts), func(path string) bool { return !changed[path] }); len(own) > 0 {
			item.Detail = "changed " + sessions.Clip(strings.Join(own, ", "), 200)
			authors = append(authors, item)
		} else {
			others = append(others, item)
		}
	}
	return append(authors, others...)
}

func whyNoMerge(a *app, e *entry) string {
	if why := whyNoDiff(a, e); why != "" {
		return why
	}
	return whyTooEarly(e.session)
}

func whyTooEarly(s *sessions.View) string {
	return unless(s.Status != graph.Running, "%s is still at work: merge when it has ended, or stop it first", s.Team)
}
