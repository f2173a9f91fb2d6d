package command

import (
	"fmt"
	"strings"

	"pimux/sessions/api"
	"pimux/sessions/view"
	"pimux/sessions/worktree"
	"pimux/teams/graph"
)

// This file words the results of diff and merge.

// changesOf describes what merging a session would do.
func changesOf(id string, c worktree.Change) api.Changes {
	return api.Changes{
		ID: id, Patch: c.Patch, Change: c.ID(), Head: c.Head, Tree: c.Tree, Squash: c.Onto != c.Head && c.Patch != "",
		LeftOut: c.LeftOut, Conflicts: c.Conflicts, Branch: c.Branch, Clashes: c.Clashes, Obstacle: c.Obstacle,
	}
}

// previewOf describes the work of a session, or of one member, as it stands.
func previewOf(id, member string, d worktree.Diff, left []worktree.LeftOut) api.Changes {
	if member != "" {
		left = worktree.Of(left, member)
	}
	return api.Changes{ID: id, Member: member, Patch: d.Patch, Preview: true, LeftOut: left, Conflicts: d.Conflicts, Branch: d.Branch, Clashes: d.Clashes}
}

// conflictOf describes a change that cannot land. resolver is the member who gets it as a task, if any does.
func conflictOf(id string, c worktree.Change, resolver string) api.Merging {
	m := api.Merging{ID: id, Branch: c.Branch, Commit: c.Head, LeftOut: c.LeftOut, Conflicts: c.Unresolved()}
	m.Note = "Nothing was merged: the work conflicts in " + strings.Join(m.Conflicts, ", ") + ". "
	if resolver == "" {
		m.Note += fmt.Sprintf("`pimux merge %s --resolve MEMBER` gives that to a member as a task.", id)
	} else {
		m.Note += resolver + " is resolving that."
	}
	return m
}

// mergingOf describes a change that has landed.
func mergingOf(v view.Session, c worktree.Change, landed worktree.Landed) api.Merging {
	m := api.Merging{ID: v.ID, Branch: c.Branch, Commit: landed.Commit, Files: c.Files, LeftOut: c.LeftOut}
	switch {
	case m.Refused():
		m.Note = "Nothing was merged: there is no accepted work that " + m.Branch + " lacks."
	case len(m.Files) == 0:
		m.Note = m.Branch + " has all the accepted work already."
	case len(m.Files) == 1:
		m.Note = fmt.Sprintf("Merged into %s: %s changed.", m.Branch, m.Files[0])
	default:
		m.Note = fmt.Sprintf("Merged into %s: %d files changed.", m.Branch, len(m.Files))
	}
	if v.Status != graph.Completed {
		m.Note += fmt.Sprintf(" Not every task was completed: the session is %s.", v.Status)
	}
	if len(landed.Saved) > 0 {
		m.Note += fmt.Sprintf(" You saved %s meanwhile: your version stays, as an uncommitted change.", strings.Join(landed.Saved, ", "))
	}
	return m
}
