package ui

import (
	"cmp"
	"context"

	"pimux/sessions"
	"pimux/sessions/api"
	"pimux/ui/diffview"
)

func whyNoDiff(a *app, e *entry) string {
	return cmp.Or(whyNoTeam(a, e), unless(e.session != nil && e.session.Base != "", "This team has no worktrees: it works in your checkout"))
}

// diff opens the changes of the selected member, or of the selected team.
func (a *app) diff() {
	e, member := a.roster.current(), ""
	if e.member != nil {
		member = e.member.Name
	}
	a.showDiff(*e.session, member)
}

func (a *app) showDiff(s sessions.View, member string) {
	m := &mounted{whole: true}
	options := diffview.Options{Team: s.Team, Member: member, Members: memberNames(&s), Done: func() { a.drop(m) }}
	options.Load = func(ctx context.Context, member string) (changes api.Changes, err error) {
		err = a.server.Call(ctx, api.Diff.Name, api.DiffArgs{Session: s.ID, Member: member}, &changes)
		return changes, err
	}
	m.View = diffview.New(&a.host, options)
	a.mount(m)
}
