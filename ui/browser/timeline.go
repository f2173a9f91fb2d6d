package browser

import (
	"slices"
	"time"

	"pimux/sessions/history"
	"pimux/ui/cells"
)

// trackLabel is the width of a task's state and time, after its bar.
const trackLabel = 10

// timeline adds one session's runs, a row for each task, on a common axis.
func (r *report) timeline(session history.Row, runs []history.Run) {
	if len(runs) == 0 {
		return
	}
	start := runs[0].Start
	span := max(time.Millisecond, slices.MaxFunc(runs, func(a, b history.Run) int { return a.End.Compare(b.End) }).End.Sub(start))
	r.add(func(t statsTable) []cells.Line {
		from, to := cells.S(labelOf(session)+" · "+cells.Clock(start), t.th.Dim), cells.S("+"+cells.Elapsed(span), t.th.Dim)
		return []cells.Line{nil, append(column("timeline", t.th.Heading, t.name), cells.Spread(cells.Line{from}, cells.Line{to}, t.axis())...)}
	})
	tracks := map[string][]history.Run{}
	for _, run := range runs {
		if tracks[run.Task] == nil {
			r.name = max(r.name, cells.Width(run.Task))
			r.add(func(t statsTable) []cells.Line { return []cells.Line{t.track(tracks[run.Task], start, span)} })
		}
		tracks[run.Task] = append(tracks[run.Task], run)
	}
}

func (t statsTable) axis() int { return max(1, t.width-t.name-2-trackLabel) }

// track is the row of one task's runs.
func (t statsTable) track(runs []history.Run, start time.Time, span time.Duration) cells.Line {
	status := string(runs[0].Status)
	style, columns := t.th.Status(status), t.axis()
	at := func(when time.Time) int { return int(float64(when.Sub(start))/float64(span)*float64(columns) + 0.5) }
	bar := slices.Repeat(cells.Line{cells.S("·", t.th.Border)}, columns)
	var active time.Duration
	for _, run := range runs {
		from := min(at(run.Start), columns-1)
		for x := from; x < max(from+1, at(run.End)); x++ {
			bar[x] = cells.S("━", style)
		}
		active += run.End.Sub(run.Start)
	}
	end := cells.Line{cells.S(" "+cells.Glyph(status), style)}
	return slices.Concat(column(runs[0].Task, t.th.Text, t.name), bar, end, figure(cells.Elapsed(active), t.th.Dim, trackLabel-2))
}
