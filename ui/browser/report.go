package browser

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gdamore/tcell/v2"

	"pimux/sessions"
	"pimux/sessions/history"
	"pimux/themes"
	"pimux/ui/cells"
	"pimux/ui/describe"
	"pimux/ui/vlist"
)

// maxTimelines is how many sessions get a timeline in a report on many.
const maxTimelines = 10

// A report is the tables and timelines of some stats, as parts that are laid out when they are seen.
type report struct {
	parts []func(statsTable) []cells.Line
	// name is the width of the widest name, and total the cost of all.
	name  int
	total float64
}

func newReport(stats *history.Stats) *report {
	r := &report{total: stats.Total.Cost}
	for _, problem := range stats.Problems {
		r.add(func(t statsTable) []cells.Line {
			return cells.Line{cells.S("not counted: "+problem, t.th.Warning)}.Wrap(t.width)
		})
	}
	r.add(func(t statsTable) []cells.Line {
		return []cells.Line{t.heading(""), t.row(stats.Total, t.th.Title, false)}
	})
	if stats.Total.Notional > 0 {
		note := "* " + cells.Cost(stats.Total.Notional) + " is notional: the list price of what subscriptions cover"
		r.add(func(t statsTable) []cells.Line { return cells.Line{cells.S(note, t.th.Dim)}.Wrap(t.width) })
	}
	r.section("member", stats.Members)
	if len(stats.Sessions) == 1 {
		r.timeline(stats.Sessions[0], stats.Timeline)
	}
	r.section("role", stats.Roles)
	r.section("model", stats.Models)
	if len(stats.Sessions) == 1 {
		return r
	}
	r.section("session", stats.Sessions)
	for _, session := range stats.Sessions[:min(len(stats.Sessions), maxTimelines)] {
		r.timeline(session, slices.DeleteFunc(slices.Clone(stats.Timeline), func(r history.Run) bool { return r.Session != session.Name }))
	}
	if others := len(stats.Sessions) - maxTimelines; others > 0 {
		r.add(func(t statsTable) []cells.Line {
			return []cells.Line{nil, {cells.S(fmt.Sprintf("The stats of each of the other %d sessions have its timeline.", others), t.th.Dim)}}
		})
	}
	return r
}

// noteEstimates puts first whose figures are estimated.
func (r *report) noteEstimates(stats *history.Stats) {
	if names := stats.Estimated(); len(names) > 0 {
		text := "estimated, because a model reported no usage: " + strings.Join(names, ", ")
		r.parts = slices.Insert(r.parts, 0, func(t statsTable) []cells.Line { return cells.Line{cells.S(text, t.th.Warning)}.Wrap(t.width) })
	}
}

// labelOf is a row's name, and for a session also its team, as an id alone tells nobody which it was.
func labelOf(row history.Row) string { return strings.TrimSpace(row.Name + " " + row.Team) }

func (r *report) add(part func(statsTable) []cells.Line) { r.parts = append(r.parts, part) }

func (r *report) section(name string, rows []history.Row) {
	if len(rows) > 0 {
		r.add(func(t statsTable) []cells.Line { return []cells.Line{nil, t.heading(name)} })
	}
	for _, row := range rows {
		row.Name = labelOf(row)
		r.name = max(r.name, cells.Width(row.Name))
		r.add(func(t statsTable) []cells.Line { return []cells.Line{t.row(row, t.th.Text, true)} })
	}
}

func (r *report) text(th *themes.Theme) vlist.Text {
	return vlist.Text{Items: len(r.parts), Layout: func(i, width int) []cells.Line {
		name := max(len("timeline"), min(r.name, max(10, min(40, width-figuresWidth-2))))
		return r.parts[i](statsTable{th, name, width, r.total})
	}}
}

// StatsLines lays out the tables and timelines of a report.
func StatsLines(stats *history.Stats, th *themes.Theme, width int) (lines []cells.Line) {
	text := newReport(stats).text(th)
	for i := range text.Items {
		lines = append(lines, text.Layout(i, width)...)
	}
	return lines
}

type statsTable struct {
	th          *themes.Theme
	name, width int
	total       float64
}

// figuresWidth is the sum of the widths in line.
const figuresWidth = 57

func (t statsTable) line(name string, nameStyle, style tcell.Style, figures ...string) cells.Line {
	line := column(name, nameStyle, t.name)
	for i, width := range []int{6, 7, 10, 10, 8, 7, 9} {
		line = append(line, figure(figures[i], style, width)...)
	}
	return line
}

func (t statsTable) heading(name string) cells.Line {
	return t.line(name, t.th.Heading, t.th.Dim, "in", "out", "cache rd", "cache wr", "cost", "turns", "time")
}

func (t statsTable) row(r history.Row, style tcell.Style, share bool) cells.Line {
	tokens := func(n int64) string { return cells.Tokens(int(n)) }
	line := t.line(r.Name, style, style, tokens(r.Input), tokens(r.Output), tokens(r.CacheRead), tokens(r.CacheWrite),
		describe.Cost(sessions.Usage{Cost: r.Cost, Notional: r.Notional}), strconv.Itoa(r.Turns), cells.Elapsed(time.Duration(r.Seconds*float64(time.Second))))
	if room := min(40, t.width-line.Width()-len("  100% ")); share && room >= 4 && t.total > 0 && r.Cost > 0 {
		part := min(1, r.Cost/t.total)
		line = append(line, cells.S(fmt.Sprintf("  %3.0f%% ", 100*part), t.th.Dim), cells.S(strings.Repeat("━", max(1, int(part*float64(room)))), t.th.Accent))
	}
	return line
}
