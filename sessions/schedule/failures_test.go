package schedule

import (
	"errors"
	"strings"
	"testing"
	"time"

	"pimux/teams/graph"
)

func TestOnlyThreeFailuresInARowPause(t *testing.T) {
	// A + joins the ends of one run that a person retried.
	for runs, want := range map[string]bool{
		"failed failed":                            false,
		"failed unstarted needs_attention":         true,
		"failed failed completed failed failed":    false,
		"failed cancelled failed interrupted":      false,
		"failed cancelled failed failed":           true,
		"failed+failed+failed":                     false,
		"failed failed+completed failed":           false,
		"unstarted unstarted unstarted":            true,
		"failed failed cancelled+failed":           false,
		"completed completed failed failed failed": true,
	} {
		s, pauses := &Schedule{Next: time.Unix(1, 0)}, 0
		for run := range strings.FieldsSeq(runs) {
			if run == "unstarted" {
				if s.NotStarted(errors.New("no such team")) {
					pauses++
				}
				continue
			}
			s.Started("id")
			for status := range strings.SplitSeq(run, "+") {
				if s.Ended(graph.Status(status)) {
					pauses++
				}
			}
		}
		if (pauses == 1) != want || s.Paused != want || s.Next.IsZero() != want || (s.Need() != "") != want {
			t.Errorf("%s: paused %d times, and is now %+v", runs, pauses, s)
		}
	}
}

func TestAScheduleWhoseOnlyTimeHasPassedIsNotResumed(t *testing.T) {
	s := &Schedule{Paused: true, When: When{At: time.Now().Add(-time.Hour)}}
	if err := s.Resume(time.Now()); err == nil || !strings.Contains(err.Error(), "has passed") {
		t.Errorf("got %v", err)
	}
}
