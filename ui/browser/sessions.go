package browser

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/gdamore/tcell/v2"

	"pimux/panes/input"
	"pimux/sessions"
	"pimux/teams/graph"
	"pimux/themes"
	"pimux/ui/cells"
	"pimux/ui/reader"
	"pimux/ui/widget"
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
	*Browser
	rows   list
	filter string
	order  order
	shown  []*session
	// widths are those of the columns that the shown sessions need.
	widths columns
	// id is the session that the person has selected. It stays selected while the list changes.
	id string
}

func (l *sessionList) Mode() string { return "sessions" }
func (l *sessionList) Close()       {}

func (l *sessionList) arrange() {
	words := strings.Fields(strings.ToLower(l.filter))
	l.shown = slices.DeleteFunc(slices.Clone(l.all), func(v *session) bool {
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
		l.rows.index = i
	}
	l.rows.index = max(0, min(l.rows.index, len(l.shown)-1))
}

func (l *sessionList) setFilter(text string) {
	l.filter = text
	l.arrange()
}

func (l *sessionList) Handle(ev input.Event) bool {
	action, used := l.rows.handle(l.host.Action(l.Mode(), ev), ev, len(l.shown))
	var view *sessions.View
	if len(l.shown) > 0 && (used || action != "") {
		view = l.shown[l.rows.index].View
		l.id = view.ID
	}
	switch action {
	case "back":
		if l.filter == "" {
			l.options.Done()
		}
		l.setFilter("")
	case "filter":
		l.prompt = &prompt{mode: reader.ModeFind, label: "filter", accept: l.setFilter, changed: l.setFilter}
		l.prompt.Editor = widget.Editor{OneLine: true, Placeholder: "words in the id, team, goal, owner, state or members"}
		l.prompt.SetText(l.filter)
	case "sort":
		l.order = (l.order + 1) % orders
		l.id, l.rows.index = "", 0
		l.arrange()
	case "search":
		l.askSearch(l.shown)
	case "stats_all":
		l.showStats("", l.shown, l.pop)
	case "enter", "continue":
		if view != nil {
			l.Select(view.ID)
			if members, ok := l.top().(*memberList); ok && action == "continue" {
				members.askTask(view)
			}
		}
	default:
		return view != nil && l.act(action, view) || used
	}
	return true
}

func (l *sessionList) Draw(s tcell.Screen, area cells.Rect) {
	th := l.host.Theme
	// The preview goes beside the list only where that leaves the list all its columns.
	left, preview := split(area, max(withOwner+4, area.W*13/20), withOwner+4+minPreview, len(l.shown)+1)
	title := cells.Line{cells.S("Sessions", th.Title), cells.S(fmt.Sprintf(" · %d", len(l.shown)), th.Dim)}
	if l.filter != "" {
		title = append(title, cells.S(fmt.Sprintf(" of %d · ", len(l.all)), th.Dim), cells.S("/"+l.filter, th.Accent))
	}
	if len(l.shown) == 0 {
		inner := cells.Frame(s, area, th.BorderFocus, title, nil)
		if l.filter != "" {
			drawMessage(s, inner, th, "No session matches the filter.")
		} else if l.loaded > 0 {
			drawMessage(s, inner, th, "This project has no team sessions yet. Ask the lead to start a team, or try `pimux run GOAL`.")
		}
		return
	}
	inner := cells.Frame(s, left, th.BorderFocus, title, cells.Line{cells.S(l.order.String(), th.Dim)})
	columns := l.widths
	if columns.width = inner.W - 2; columns.width >= withOwner {
		columns.owner = 8
	}
	drawLines(s, inner.Inset(1, 0), []cells.Line{columns.heading(th)})
	inner.Y, inner.H = inner.Y+1, inner.H-1
	now := time.Now()
	l.rows.draw(s, inner, th, len(l.shown), func(i, _ int) cells.Line { return columns.row(th, l.shown[i], now) })

	view := l.shown[l.rows.index].View
	inner = cells.Frame(s, preview, th.Border, cells.Line{cells.S(view.ID, th.Title)}, usage(th, view.Usage)).Inset(1, 0)
	drawLines(s, inner, describe(th, view, inner.W, now))
}

// withOwner is the width from which the list has a column for the owner.
const withOwner, minPreview = 90, 46

// columns holds the widths of the list's columns. The owner's is zero where there is no room.
type columns struct{ width, state, id, team, owner int }

func (c columns) line(left cells.Line, owner, age, cost string, dim, text tcell.Style) cells.Line {
	return cells.Spread(left, slices.Concat(figure(owner, dim, c.owner), figure(age, dim, 5), figure(cost, text, 8)), c.width)
}

func (c columns) heading(th *themes.Theme) cells.Line {
	left := slices.Concat(column("  state", th.Dim, c.state+2), column("id", th.Dim, c.id), column("team", th.Dim, c.team))
	return c.line(append(left, cells.S("goal", th.Dim)), "owner   ", "age", "cost", th.Dim, th.Dim)
}

func (c columns) row(th *themes.Theme, v *session, now time.Time) cells.Line {
	style, goal, cost := th.Status(v.state), cells.S(oneLine(v.Goal), th.Text), cells.Cost(v.Usage.Cost)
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
