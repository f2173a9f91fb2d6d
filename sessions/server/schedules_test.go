package server

import (
	"strings"
	"testing"
	"time"

	"pimux/sessions/schedule"
)

func TestAScheduleWhoseOnlyTimeHasPassedIsNotResumed(t *testing.T) {
	s := &schedule.Schedule{Paused: true, When: schedule.When{At: time.Now().Add(-time.Hour)}}
	if err := resumeSchedule(nil, s); err == nil || !strings.Contains(err.Error(), "has passed") {
		t.Errorf("got %v", err)
	}
}
