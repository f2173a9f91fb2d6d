package browser

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/gdamore/tcell/v2"

	"pimux/sessions"
	"pimux/sessions/view"
	"pimux/teams/graph"
	"pimux/themes"
	"pimux/ui/base"
	"pimux/ui/cells"
	"pimux/ui/describe"
	"pimux/ui/dialog"
	"pimux/ui/reader"
)

// An order is what the list is sorted by. Within it, the newest session comes first.
type order int

const (
	byAge order = iota
	byCost
	byState
	byTeam
	orders
)

func (o order) String() string {
	return [orders]string{"newest first", "by cost", "by state", "by team"}[o]
}

func (o order) compare(a, b *session) int {
	switch o {
	case byCost:
		return cmp.Compare(b.Usage.Cost, a.Usage.Cost)
	case byState:
		urgent := []graph.Status{graph.Completed, graph.Cancelled, graph.NeedsAttention, graph.Failed, graph.Interrupted, graph.Running}
		return cmp.Compare(slices.Index(urgent, b.Status), slices.Index(urgent, a.Status))
	case byTeam:
		return cmp.Compare(a.Team, b.Team)
	}
	return 0
}

// sessionList is the browser's first screen.
type sessionList struct {
	split
	browser *Browser
	preview *preview
	filter  string
	order   order
	shown   []*session
	// widths are those of the columns that the shown sessions need.
	widths columns
	// id is the session that the person has selected. It stays selected while the list changes.
	id string
}

func newSessionList(b *Browser) *sessionList {
	l := &sessionList{browser: b, preview: newPreview(b.env)}
	l.split = newSplit(b.env, l.Mode(), l.row, l.do)
	l.frame.Clear().AddItem(nil, 1, 0, false).AddItem(l.menu, 0, 1, false) // the first row has the headings
	return l
}

func (l *sessionList) Mode() string { return "sessions" }

func (l *sessionList) arrange() {
	words := strings.Fields(strings.ToLower(l.filter))
	l.shown = slices.DeleteFunc(slices.Clone(l.browser.listing.all), func(v *session) bool {
		return slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(v.words, word) })
	})
	if l.order != byAge {
		slices.SortFunc(l.shown, func(a, b *session) int {
			return cmp.Or(l.order.compare(a, b), b.Created.Compare(a.Created), cmp.Compare(a.ID, b.ID))
		})
	}
	l.widths = columns{
		state: max(len("state"), widest(l.shown, 15, func(v *session) string { return v.word })),
		id:    max(len("id"), widest(l.shown, 10, func(v *session) string { return v.ID })),
		team:  max(len("team"), widest(l.shown, 14, func(v *session) string { return v.Team })),
	}
	if i := slices.IndexFunc(l.shown, func(v *session) bool { return v.ID == l.id }); i >= 0 {
		l.menu.Index = i
	}
	l.menu.Count = len(l.shown)
	l.menu.Move(0)
}

func (l *sessionList) setFilter(text string) {
	l.filter = text
	l.arrange()
}

func (l *sessionList) do(action string) bool {
	b := l.browser
	var selected *view.Session
	if len(l.shown) > 0 {
		selected = l.shown[l.menu.Index].Session
		l.id = selected.ID
	}
	switch {
	case action == "back" && l.filter == "":
		b.leave()
	case action == "back":
		l.setFilter("")
	case action == "filter":
		dialog.OpenPrompt(b.env, dialog.PromptOptions{
			Mode: reader.ModeFind, Label: "filter", Text: l.filter, Filter: l.setFilter, Placeholder: "words in the id, team, goal, owner, state or members",
		})
	case action == "sort":
		l.order = (l.order + 1) % orders
		l.id, l.menu.Index = "", 0
		l.arrange()
	case action == "search":
		askSearch(b, l.shown)
	case action == "stats_all":
		b.push(newStatsView(b, idsOf(l.shown), b.pop))
	case selected == nil:
	case action == "enter":
		b.Select(selected.ID)
	case action == "continue":
		members := newMemberList(b, selected.ID)
		b.push(members)
		members.askTask("")
	default:
		return act(b, action, selected)
	}
	return true
}

func (l *sessionList) Draw(s tcell.Screen) {
	th, listing := l.browser.env.Theme, l.browser.listing
	title := cells.Line{cells.S("Sessions", th.Title), cells.S(fmt.Sprintf(" · %d", len(l.shown)), th.Dim)}
	if l.filter != "" {
		title = append(title, cells.S(fmt.Sprintf(" of %d · ", len(listing.all)), th.Dim), cells.S("/"+l.filter, th.Accent))
	}
	if len(l.shown) == 0 {
		remark := ""
		if l.filter != "" {
			remark = "No session matches the filter."
		} else if listing.loaded > 0 {
			remark = "This project has no team sessions yet. Ask the lead to start a team, or try `pimux run GOAL`."
		}
		l.drawEmpty(s, th, title, remark)
		return
	}
	l.frame.SetTitle(th.BorderFocus, title, cells.Line{cells.S(l.order.String(), th.Dim)})
	selected := l.shown[l.menu.Index]
	l.preview.show(selected.ID, selected.Session)
	// The preview goes beside the list only where that leaves the list all its columns.
	if l.isWide(withOwner + 4 + minPreview) {
		l.beside(l.frame, max(withOwner+4, base.Area(l).W*13/20), l.preview)
	} else {
		l.below(len(l.shown)+1, l.preview)
	}
	l.Flex.Draw(s)
	inner := l.frame.Inner().Inset(1, 0)
	cells.PutLines(s, inner, l.widths.within(inner.W).heading(th))
}

func (l *sessionList) row(i, width int) cells.Line {
	return l.widths.within(width).row(l.browser.env.Theme, l.shown[i], l.browser.env.Now())
}

// withOwner is the width from which the list has a column for the owner.
const withOwner, minPreview = 90, 46

// columns holds the widths of the list's columns. The owner's is zero where there is no room.
type columns struct{ width, state, id, team, owner int }

func (c columns) within(width int) columns {
	c.width = width
	if width >= withOwner {
		c.owner = 8
	}
	return c
}

func (c columns) line(left cells.Line, owner, age, cost string, dim, text tcell.Style) cells.Line {
	return cells.Spread(left, slices.Concat(figure(owner, dim, c.owner), figure(age, dim, 5), figure(cost, text, 8)), c.width)
}

func (c columns) heading(th *themes.Theme) cells.Line {
	left := slices.Concat(column("  state", th.Dim, c.state+2), column("id", th.Dim, c.id), column("team", th.Dim, c.team))
	return c.line(append(left, cells.S("goal", th.Dim)), "owner   ", "age", "cost", th.Dim, th.Dim)
}

func (c columns) row(th *themes.Theme, v *session, now time.Time) cells.Line {
	style, goal, cost := th.Status(v.state), cells.S(oneLine(v.Goal), th.Text), describe.Cost(v.Usage)
	if v.Closed == sessions.Archived {
		style, goal.Style = th.Dim, th.Dim
	}
	if v.Status == sessions.Unknown {
		goal, cost = cells.S(cmp.Or(v.Problem, "written by another tool"), th.Dim), ""
	}
	left := slices.Concat(
		column(cells.Glyph(v.state)+" "+v.word, style, c.state+2),
		column(v.ID, th.Dim, c.id), column(v.Team, th.Title, c.team), cells.Line{goal})
	// Pi's session ids start with the time, so it is their ends that tell them apart.
	owner := v.Owner[max(0, len(v.Owner)-8):]
	return c.line(left, owner, cells.Age(now.Sub(v.Created)), cost, th.Dim, th.Text)
}
