package schedule

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"
)

func at(t *testing.T, text string) time.Time {
	t.Helper()
	parsed, err := time.Parse(time.RFC3339, text)
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}

func TestCronAcrossDaylightSaving(t *testing.T) {
	for _, c := range []struct {
		name, cron, from string
		want             []string
	}{
		{"the hour stays", "0 9 * * *", "2027-03-13T10:00:00-05:00", []string{"2027-03-14T09:00:00-04:00", "2027-03-15T09:00:00-04:00"}},
		{"a skipped time runs", "30 2 * * *", "2027-03-13T03:00:00-05:00", []string{"2027-03-14T03:30:00-04:00", "2027-03-15T02:30:00-04:00"}},
		{"a repeated time runs once", "30 1 * * *", "2027-11-06T12:00:00-04:00", []string{"2027-11-07T01:30:00-04:00", "2027-11-08T01:30:00-05:00"}},
		{"an hourly job keeps its rhythm", "30 * * * *", "2027-11-07T01:00:00-04:00", []string{"2027-11-07T01:30:00-04:00", "2027-11-07T01:30:00-05:00", "2027-11-07T02:30:00-05:00"}},
		{"day and weekday must both match", "0 0 13 * fri", "2027-01-01T00:00:00-05:00", []string{"2027-08-13T00:00:00-04:00"}},
	} {
		now := at(t, c.from)
		when, err := Parse(c.cron, "", "", "America/New_York", now)
		if err != nil {
			t.Fatalf("%s: %v", c.name, err)
		}
		for _, want := range c.want {
			if now = when.Next(now); !now.Equal(at(t, want)) {
				t.Errorf("%s: the run is at %s, want %s", c.name, now, want)
			}
		}
	}
}

func TestTimesAsPeopleWriteThem(t *testing.T) {
	now := at(t, "2027-01-02T20:00:00Z")
	for text, want := range map[[2]string]string{
		{"90m", ""}: "2027-01-02T21:30:00Z", {"3600000", ""}: "2027-01-02T21:00:00Z", {"2d", ""}: "2027-01-04T20:00:00Z",
		{"", "+10m"}: "2027-01-02T20:10:00Z", {"", "18:30"}: "2027-01-03T18:30:00Z", {"", " 2027-03-01 09:00 "}: "2027-03-01T09:00:00Z",
		{"", "2027-03-01T09:00:00+01:00"}: "2027-03-01T08:00:00Z", {"", "1830000000000"}: "2027-12-28T13:20:00Z",
	} {
		when, err := Parse("", text[0], text[1], "UTC", now)
		if got := when.Next(now); err != nil || !got.Equal(at(t, want)) {
			t.Errorf("%q gives %s, %v; want %s", text, got, err, want)
		}
	}
	for text, want := range map[[4]string]string{
		{}: "one of", {"* * * * *", "1h"}: "one of", {"61 * * * *"}: "cron expression", {"0 0 30 2 *"}: "never", {"", "30"}: "write a unit",
		{"", "-1h"}: "shortest", {"", "", "2020-01-01 00:00"}: "has passed", {"", "", "01/02/2027"}: "not a time", {"@daily", "", "", "Mars"}: "time zone",
	} {
		if _, err := Parse(text[0], text[1], text[2], text[3], now); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want an error with %q", text, err, want)
		}
	}
}

func TestADueScheduleRunsSkipsOrMisses(t *testing.T) {
	due := at(t, "2027-01-02T03:00:00Z")
	for _, c := range []struct {
		late          time.Duration
		busy, catchUp bool
		run           bool
		last          string
	}{
		{time.Second, false, false, true, "starting"},
		{time.Second, true, false, false, "still running"},
		{5*time.Hour + time.Minute, false, false, false, "was down"},
		{5*time.Hour + time.Minute, false, true, true, "starting"},
	} {
		s := Schedule{When: When{Every: time.Hour}, Next: due, CatchUp: c.catchUp}
		run := s.Tick(due.Add(c.late), c.busy)
		if next := due.Add(c.late.Truncate(time.Hour) + time.Hour); run != c.run || !strings.Contains(s.Last, c.last) || !s.Next.Equal(next) {
			t.Errorf("%+v: run %t, then %+v", c, run, s)
		}
	}
}

func TestADamagedBookIsNamedAndLeftAlone(t *testing.T) {
	path := filepath.Join(t.TempDir(), "book.json")
	for _, content := range []string{"{", `{"format":2}`, `{"format":1,"schedules":[null]}`} {
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		if book, err := Open(path, "/p"); book != nil || err == nil || !strings.Contains(err.Error(), path) {
			t.Errorf("%s gives %v, %v", content, book, err)
		}
	}
}
