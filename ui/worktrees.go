package ui

import (
	"cmp"
	"context"
	"encoding/json"

	"pimux/sessions"
	"pimux/sessions/api"
	"pimux/ui/cells"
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
	options := diffview.Options{Team: s.Team, Member: member, Done: func() { a.drop(m) }}
	for _, member := range s.Members {
		options.Members = append(options.Members, member.Name)
	}
	options.Load = func(ctx context.Context, member string) (changes api.Changes, err error) {
		err = a.server.Call(ctx, api.Diff.Name, api.DiffArgs{SessionArgs: api.SessionArgs{Session: s.ID}, Member: member}, &changes)
		return changes, err
	}
	m.view = diffview.New(&a.host, options)
	a.mount(m)
}

// presentWorktrees shows a command's result if it tells of work in worktrees, and reports whether it did.
func (a *app) presentWorktrees(c *api.Command, result json.RawMessage) bool {
	var text string
	switch c {
	case api.Diff.Command:
		changes := decoded[api.Changes](result)
		s := sessions.View{ID: changes.ID, Team: changes.ID}
		if team := a.roster.find(teamID(s.ID)); team != nil {
			s = *team.session
		}
		a.showDiff(s, changes.Member)
		return true
	case api.Merge.Command:
		text = decoded[api.Merging](result).String()
	case api.Worktrees.Command:
		text = decoded[api.WorktreeList](result).String()
	case api.Close.Command:
		if closing := decoded[api.Closing](result); closing.Cleanup.String() != "" {
			text = closing.String()
		}
	}
	if text != "" {
		a.push(&pager{title: c.Name, lines: func(width int) []cells.Line { return cells.Line{cells.S(text, a.th.Text)}.Wrap(width) }})
	}
	return text != ""
}

func decoded[T any](result json.RawMessage) (value T) {
	_ = json.Unmarshal(result, &value) // the server wrote it from the same type
	return value
}
