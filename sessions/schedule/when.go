// Package schedule says when a project's scheduled runs are due, and keeps them on disk.
package schedule

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	cron "github.com/netresearch/go-cron"
)

// MinInterval is the shortest time between two runs of one schedule.
const MinInterval = time.Second

// When is the timing of a schedule. One of Cron, Every and At is set.
type When struct {
	Cron  string        `json:"cron,omitempty"`
	Every time.Duration `json:"every,omitempty"`
	At    time.Time     `json:"at,omitzero"`
	// Zone is the IANA name of the zone of Cron. Empty means the server's.
	Zone string `json:"zone,omitempty"`
}

// Parse reads a timing as people give it: five cron fields, an interval such as "2h" or in
// milliseconds, or one time such as "+10m", "18:30" or "2027-03-01 09:00".
func Parse(cronSpec, every, at, zone string, now time.Time) (When, error) {
	w := When{Cron: strings.TrimSpace(cronSpec), Zone: zone}
	place, err := w.location()
	every, at = strings.TrimSpace(every), strings.TrimSpace(at)
	switch {
	case err != nil:
		return w, err
	case len(w.Cron)+len(every)+len(at) != max(len(w.Cron), len(every), len(at)) || w.Cron+every+at == "":
		return w, errors.New("give one of --cron, --every and --at")
	case every != "":
		if w.Every, err = parseSpan(every); err == nil && w.Every < MinInterval {
			err = fmt.Errorf("%q is under the shortest interval, %s; write a unit, as in 30m", every, MinInterval)
		}
	case at != "":
		w.At, err = parseTime(at, now.In(place))
	default:
		_, err = w.parseCron()
	}
	if err == nil && w.Next(now).IsZero() {
		err = fmt.Errorf("%s is never, or has passed", w)
	}
	return w, err
}

func parseSpan(text string) (time.Duration, error) {
	if _, err := strconv.ParseUint(text, 10, 64); err == nil {
		text += "ms"
	}
	days, isDays := strings.CutSuffix(text, "d")
	if n, err := strconv.ParseUint(days, 10, 16); isDays && err == nil {
		return time.Duration(n) * 24 * time.Hour, nil
	}
	span, err := time.ParseDuration(text)
	if err != nil {
		return 0, fmt.Errorf("%q is not a length of time such as 30m, 2h or 1d", text)
	}
	return span, nil
}

func parseTime(text string, now time.Time) (time.Time, error) {
	if rest, ok := strings.CutPrefix(text, "+"); ok {
		span, err := parseSpan(rest)
		return now.Add(span), err
	}
	if millis, err := strconv.ParseInt(text, 10, 64); err == nil {
		return time.UnixMilli(millis), nil
	}
	if clock, err := time.Parse("15:04", text); err == nil {
		at := time.Date(now.Year(), now.Month(), now.Day(), clock.Hour(), clock.Minute(), 0, 0, now.Location())
		if !at.After(now) {
			at = at.AddDate(0, 0, 1)
		}
		return at, nil
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05", "2006-01-02T15:04"} {
		if at, err := time.ParseInLocation(layout, strings.Replace(text, " ", "T", 1), now.Location()); err == nil {
			return at, nil
		}
	}
	return time.Time{}, fmt.Errorf("%q is not a time such as +10m, 18:30 or 2027-03-01 09:00", text)
}

func (w When) location() (*time.Location, error) {
	if w.Zone == "" {
		return time.Local, nil
	}
	place, err := time.LoadLocation(w.Zone)
	if err != nil {
		return nil, fmt.Errorf("%q is not a time zone such as Europe/Berlin or UTC", w.Zone)
	}
	return place, nil
}

func (w When) parseCron() (cron.Schedule, error) {
	if strings.HasPrefix(w.Cron, "@every") || strings.Contains(w.Cron, "TZ=") {
		return nil, errors.New("use --every for an interval, and --zone for a time zone")
	}
	parsed, err := cron.ParseStandard(w.Cron)
	if err != nil {
		return nil, fmt.Errorf("%q is not a cron expression of five fields: %w", w.Cron, err)
	}
	return parsed, nil
}

// Next returns the first run after a time, or zero if there is none.
//
// When the clocks go forward, a time that is skipped runs an hour later. When they go back, a time
// of day that comes twice runs the first time, and a job that runs every hour keeps its rhythm.
func (w When) Next(after time.Time) time.Time {
	if w.Every > 0 {
		return after.Add(w.Every)
	}
	if w.Cron == "" && w.At.After(after) {
		return w.At
	}
	spec, err := w.parseCron()
	place, zoneErr := w.location()
	if err != nil || zoneErr != nil {
		return time.Time{}
	}
	hourly := strings.HasPrefix(w.Cron, "@hourly") || len(strings.Fields(w.Cron)) == 5 && strings.Fields(w.Cron)[1] == "*"
	next := spec.Next(after.In(place))
	for !hourly && !next.IsZero() && repeated(next) {
		next = spec.Next(next)
	}
	return next
}

// repeated reports whether the clock has shown this time before, just before it was set back.
func repeated(t time.Time) bool {
	change, _ := t.ZoneBounds()
	_, now := t.Zone()
	_, before := change.Add(-time.Second).Zone()
	return !change.IsZero() && t.Sub(change) < time.Duration(before-now)*time.Second
}

func (w When) String() string {
	switch {
	case w.Cron != "":
		return strings.TrimSpace("cron " + w.Cron + " " + w.Zone)
	case w.Every > 0:
		return "every " + w.Every.String()
	}
	return "once at " + w.At.Local().Format("2006-01-02 15:04:05")
}
