package history

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"pimux/sessions"
	"pimux/sessions/transcript"
	"pimux/sessions/view"
	"pimux/teams/graph"
)

// Stats is what a set of sessions has spent. Each list of rows adds up to Total.
type Stats struct {
	Total Row `json:"total"`
	// Sessions are in the order given, and the other rows with the most expensive first.
	Sessions []Row `json:"sessions"`
	Members  []Row `json:"members"`
	Roles    []Row `json:"roles"`
	Models   []Row `json:"models"`
	// Timeline has every run of a task, the earliest first.
	Timeline []Run `json:"timeline"`
	// Problems names what could not be read, and is therefore not counted.
	Problems []string `json:"problems,omitempty"`
}

// A Row is the share of one session, member, role or model.
type Row struct {
	Name string `json:"name"`
	// Team is set for a session.
	Team string `json:"team,omitempty"`
	transcript.Usage
	// Seconds is the time for which tasks were active. Models share a member's time by their turns.
	Seconds float64 `json:"seconds"`
}

// A Run is a stretch of time in which a task was active. One that still is ends now.
type Run struct {
	Session string       `json:"session_id"`
	Task    string       `json:"task"`
	Member  string       `json:"member"`
	Status  graph.Status `json:"status"`
	Start   time.Time    `json:"start"`
	End     time.Time    `json:"end"`
}

// A conversation is one member of one session.
type conversation struct {
	session int
	member  view.Member
	totals  transcript.Totals
	seconds float64
	err     error
}

// A Counter remembers how far it has read each transcript.
type Counter map[source]*transcript.Tally

// A source has the member's number, as a damaged state.json may list one twice, and two workers cannot share a tally.
type source struct {
	path   string
	member int
}

// Count reads the sessions' transcripts and adds them up.
func Count(views []view.Session, now time.Time) Stats { return Counter{}.Count(views, now) }

// Count reads only what has been written since the last call.
func (tallies Counter) Count(views []view.Session, now time.Time) Stats {
	stats := Stats{Total: Row{Name: "total"}, Sessions: make([]Row, len(views)), Timeline: []Run{}}
	var all []*conversation
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for i := range views {
		v := &views[i]
		stats.Sessions[i] = Row{Name: v.ID, Team: v.Team}
		if v.Problem != "" {
			stats.Problems = append(stats.Problems, v.ID+": "+v.Problem)
		}
		seconds := stats.addRuns(v, now)
		for n, member := range v.Members {
			c := &conversation{session: i, member: member, seconds: seconds[member.Name]}
			all = append(all, c)
			path := v.Transcript(member.Name)
			tally := cmp.Or(tallies[source{path, n}], &transcript.Tally{})
			if path != "" {
				tallies[source{path, n}] = tally
			}
			workers.Go(func() error {
				c.read(tally, path)
				return nil
			})
		}
	}
	_ = workers.Wait() // each conversation keeps its own error
	slices.SortStableFunc(stats.Timeline, func(a, b Run) int { return a.Start.Compare(b.Start) })

	members, roles, models := table{}, table{}, table{}
	for _, c := range all {
		if c.err != nil {
			stats.Problems = append(stats.Problems, c.err.Error())
		}
		name := c.member.Name
		for _, row := range []*Row{&stats.Total, &stats.Sessions[c.session], members.row(name), roles.row(cmp.Or(c.member.Role, name))} {
			row.Add(c.totals.Usage)
			row.Seconds += c.seconds
		}
		for model, usage := range c.totals.ByModel {
			models.row(model).Add(usage)
			models.row(model).Seconds += c.seconds * float64(usage.Turns) / float64(max(1, c.totals.Turns))
		}
		if c.totals.Turns == 0 && c.seconds > 0 {
			models.row(c.model()).Seconds += c.seconds
		}
	}
	stats.Members, stats.Roles, stats.Models = members.sorted(), roles.sorted(), models.sorted()
	return stats
}

// addRuns extends the timeline, and returns for how many seconds each member was active.
func (s *Stats) addRuns(v *view.Session, now time.Time) map[string]float64 {
	seconds := map[string]float64{}
	for _, task := range v.Tasks {
		for _, run := range task.Runs {
			end := cmp.Or(run.End, now)
			s.Timeline = append(s.Timeline, Run{v.ID, task.ID, task.Member, task.Status, run.Start, end})
			seconds[task.Member] += end.Sub(run.Start).Seconds()
		}
	}
	return seconds
}

// read falls back on the session's own count, without its split, where there is no transcript.
func (c *conversation) read(tally *transcript.Tally, path string) {
	c.totals, c.err = tally.Sum(path)
	if !errors.Is(c.err, fs.ErrNotExist) {
		if c.member.Shell != (sessions.Usage{}) {
			shell := unsplit(c.member.Shell)
			c.totals.Add(shell)
			shell.Add(c.totals.ByModel[transcript.Unattributed])
			c.totals.ByModel[transcript.Unattributed] = shell
		}
		return
	}
	c.totals.Usage, c.err = unsplit(c.member.Usage), nil
	if c.totals.Tokens > 0 {
		c.totals.ByModel[c.model()] = c.totals.Usage
	}
}

func unsplit(u sessions.Usage) transcript.Usage {
	return transcript.Usage{Tokens: u.Tokens, Cost: u.Cost, Notional: u.Notional, Estimated: u.Estimated}
}

func (c *conversation) model() string { return cmp.Or(c.member.Model, "unknown") }

type table map[string]*Row

func (t table) row(name string) *Row {
	if t[name] == nil {
		t[name] = &Row{Name: name}
	}
	return t[name]
}

func (t table) sorted() []Row {
	rows := make([]Row, 0, len(t))
	for _, name := range slices.Sorted(maps.Keys(t)) {
		rows = append(rows, *t[name])
	}
	slices.SortStableFunc(rows, func(a, b Row) int { return cmp.Or(cmp.Compare(b.Cost, a.Cost), cmp.Compare(b.Tokens, a.Tokens)) })
	return rows
}
