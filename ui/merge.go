package ui

import (
	"strings"
	"time"

	"pimux/sessions"
	"pimux/sessions/api"
	"pimux/ui/cells"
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
	files := cells.Truncate(strings.Join(m.Conflicts, ", "), 200)
	var items []widget.Item
	for _, name := range memberNames(team.session) {
		items = append(items, widget.Item{Label: name, Detail: "resolves " + files, Value: func() {
			a.runCommand(api.Merge.Command, &api.MergeArgs{SessionArgs: team.sessionArgs(), Resolve: name})
		}})
	}
	a.push(&chooser{Picker: widget.NewPicker("Nothing was merged. Who resolves the conflict?", items), name: "resolve"})
	return true
}
