package browser

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gdamore/tcell/v2"

	"pimux/sessions/history"
	"pimux/teams/graph"
	"pimux/themes"
	"pimux/ui/cells"
	"pimux/ui/reader"
)

// maxTimelines is how many sessions get a timeline in a report on many.
const maxTimelines = 10

// StatsLines lays out the tables and timelines of a report.
func StatsLines(stats *history.Stats, th *themes.Theme, width int) (lines []cells.Line) {
	for _, problem := range stats.Problems {
		lines = append(lines, cells.Line{cells.S("not counted: "+problem, th.Warning)}.Wrap(width)...)
	}
	all := slices.Concat(stats.Members, stats.Roles, stats.Models, stats.Sessions)
	t := statsTable{th: th, width: width, total: stats.Total.Cost}
	t.name = max(len("timeline"), widest(all, max(10, min(40, width-figuresWidth-2)), func(r *history.Row) string { return r.Name }))
	lines = append(lines, t.heading(""), t.row(stats.Total, th.Title, false))
	lines = append(lines, t.section("member", stats.Members)...)
	rest := slices.Concat(t.section("role", stats.Roles), t.section("model", stats.Models))
	if len(stats.Sessions) == 1 {
		return slices.Concat(lines, timeline(th, stats.Timeline, t.name, width), rest)
	}
	lines = slices.Concat(lines, rest, t.section("session", stats.Sessions))
	for _, session := range stats.Sessions[:min(len(stats.Sessions), maxTimelines)] {
		runs := slices.DeleteFunc(slices.Clone(stats.Timeline), func(r history.Run) bool { return r.Session != session.Name })
		lines = append(lines, timeline(th, runs, t.name, width)...)
	}
	if others := len(stats.Sessions) - maxTimelines; others > 0 {
		lines = append(lines, nil, cells.Line{cells.S(fmt.Sprintf("The stats of each of the other %d sessions have its timeline.", others), th.Dim)})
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
		cells.Cost(r.Cost), strconv.Itoa(r.Turns), cells.Elapsed(time.Duration(r.Seconds*float64(time.Second))))
	if room := min(40, t.width-line.Width()-len("  100% ")); share && room >= 4 && t.total > 0 && r.Cost > 0 {
		part := min(1, r.Cost/t.total)
		line = append(line, cells.S(fmt.Sprintf("  %3.0f%% ", 100*part), t.th.Dim), cells.S(strings.Repeat("━", max(1, int(part*float64(room)))), t.th.Accent))
	}
	return line
}

func (t statsTable) section(name string, rows []history.Row) []cells.Line {
	if len(rows) == 0 {
		return nil
	}
	lines := []cells.Line{nil, t.heading(name)}
	for _, r := range rows {
		lines = append(lines, t.row(r, t.th.Text, true))
	}
	return lines
}

// timeline draws one session's runs, a row for each task, on a common axis.
func timeline(th *themes.Theme, runs []history.Run, name, width int) []cells.Line {
	if len(runs) == 0 {
		return nil
	}
	start := runs[0].Start
	span := max(time.Millisecond, slices.MaxFunc(runs, func(a, b history.Run) int { return a.End.Compare(b.End) }).End.Sub(start))
	const label = 10
	columns := max(1, width-name-2-label)
	at := func(t time.Time) int { return int(float64(t.Sub(start))/float64(span)*float64(columns) + 0.5) }

	type track struct {
		task   string
		status graph.Status
		cells  []rune
		active time.Duration
	}
	var tracks []*track
	for _, run := range runs {
		i := slices.IndexFunc(tracks, func(t *track) bool { return t.task == run.Task })
		if i < 0 {
			i, tracks = len(tracks), append(tracks, &track{task: run.Task, status: run.Status, cells: slices.Repeat([]rune{'·'}, columns)})
		}
		from := min(at(run.Start), columns-1)
		for x := from; x < max(from+1, at(run.End)); x++ {
			tracks[i].cells[x] = '━'
		}
		tracks[i].active += run.End.Sub(run.Start)
	}
	axis := cells.Spread(cells.Line{cells.S(runs[0].Session+" · "+reader.Clock(start), th.Dim)}, cells.Line{cells.S("+"+cells.Elapsed(span), th.Dim)}, columns)
	lines := []cells.Line{nil, append(column("timeline", th.Heading, name), axis...)}
	for _, t := range tracks {
		line, style := column(t.task, th.Text, name), th.Status(string(t.status))
		for _, r := range t.cells {
			if line = append(line, cells.S(string(r), style)); r == '·' {
				line[len(line)-1].Style = th.Border
			}
		}
		line = append(line, cells.S(" "+cells.Glyph(string(t.status)), style))
		lines = append(lines, append(line, figure(cells.Elapsed(t.active), th.Dim, label-2)...))
	}
	return lines
}
