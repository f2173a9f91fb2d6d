package palette

import (
	"slices"
	"strings"

	"pimux/sessions"
	"pimux/sessions/api"
	"pimux/sessions/view"
	"pimux/ui/dialog"
	"pimux/ui/diff"
	"pimux/ui/fleet"
)

func shortList(names []string) string { return sessions.Clip(strings.Join(names, ", "), 200) }

// previewMerge adds to the question before a merge which branch gets the work, what is left out, and where the rest conflicts.
func previewMerge(source *fleet.Source, session api.SessionArgs, q *dialog.Confirm) {
	// Without All, the server would take this for the person's look at the diff, which a merge is checked against.
	source.Call(api.Diff, api.DiffArgs{SessionArgs: session, All: true}, func(changes api.Changes, _ error) { // the merge will say what is wrong
		var leftOut []string
		clashes := changes.Clashes
		for _, work := range changes.LeftOut {
			leftOut = append(leftOut, work.Task)
			clashes = slices.DeleteFunc(clashes, func(path string) bool { return slices.Contains(work.Files, path) })
		}
		if changes.Branch != "" {
			q.Text += "\nYour branch is " + changes.Branch + "."
		}
		if len(clashes) > 0 {
			q.Text += " The work conflicts with it in " + shortList(clashes) + "."
		}
		if len(leftOut) > 0 {
			q.Text += "\nLeft out: the work of " + shortList(leftOut) + ". The diff says why."
		}
	})
}

// resolveConflict goes on from a merge that met a conflict, and reports whether this one did.
func (p *Palette) resolveConflict(source *fleet.Source, m api.Merging) bool {
	source.ForgetWork(m.ID)
	s := source.Session(m.ID)
	switch {
	case len(m.Conflicts) == 0 || s == nil:
		return false
	case m.Task != "":
		p.Env.Notice.Inform("%s Merge again when it is done.", m.Note)
		return true
	}
	p.Env.Notice.Warn("The work conflicts in %s", shortList(m.Conflicts))
	selected := p.Roster.Selected
	p.Env.Background(source.Context(), func() func() {
		items := p.resolvers(source, s, m.Conflicts)
		return func() {
			if p.Roster.Selected != selected { // the next enter is meant for something else
				p.Env.Notice.Warn("Nothing was merged: the work of %s conflicts. Merge again to choose who resolves that", s.Team)
				return
			}
			dialog.OpenPicker(p.Env, "Nothing was merged. Who resolves the conflict?", "resolve", items)
		}
	})
	return true
}

// resolvers lists a team's members, first those who changed a file of the conflict. It asks the
// server, so it belongs in the background.
func (p *Palette) resolvers(source *fleet.Source, s *view.Session, conflicts []string) []dialog.Item {
	var authors, others []dialog.Item
	for _, m := range s.Members {
		item := dialog.Item{Label: m.Name, Detail: m.Role, Run: func() {
			p.run(source, api.Merge.Command, &api.MergeArgs{Session: s.ID, Resolve: m.Name})
		}}
		changes, _ := source.Fetch(source.Context(), api.Diff, api.DiffArgs{Session: s.ID, Member: m.Name}) // only the order depends on it
		changed := diff.Paths(changes.Patch)
		if own := slices.DeleteFunc(slices.Clone(conflicts), func(path string) bool { return !changed[path] }); len(own) > 0 {
			item.Detail = "changed " + shortList(own)
			authors = append(authors, item)
		} else {
			others = append(others, item)
		}
	}
	return append(authors, others...)
}
