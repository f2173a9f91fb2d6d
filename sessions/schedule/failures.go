package schedule

import (
	"fmt"
	"time"

	"pimux/teams/graph"
)

// MaxFailures is how many runs in a row may fail before a schedule pauses.
const MaxFailures = 3

// Started notes that a run has its session.
func (s *Schedule) Started(session string) {
	s.Runs++
	s.Session = session
	s.Last = "started session " + session
	s.UnderWay = true
}

// NotStarted counts a run that got no session as a failure, and reports whether that paused the schedule.
func (s *Schedule) NotStarted(cause error) (paused bool) {
	s.Last = "failed to start: " + cause.Error()
	return s.fail()
}

// Ended takes the status in which the latest run's session has ended, and reports whether that
// paused the schedule. A run counts once however often it is retried, and not at all if it was stopped.
func (s *Schedule) Ended(status graph.Status) (paused bool) {
	first := s.UnderWay
	s.UnderWay = false
	if status == graph.Completed && !s.Paused {
		s.Failures = 0
	}
	if !first || status != graph.Failed && status != graph.NeedsAttention {
		return false
	}
	s.Last = fmt.Sprintf("session %s ended as %s", s.Session, status)
	return s.fail()
}

func (s *Schedule) fail() (paused bool) {
	if s.Next.IsZero() { // it is paused or over
		return false
	}
	s.Failures++
	if s.Failures < MaxFailures {
		return false
	}
	s.Paused = true
	s.Next = time.Time{}
	return true
}

// Need says what the schedule needs a person for, or is empty.
func (s *Schedule) Need() string {
	if s.Failures < MaxFailures {
		return ""
	}
	return fmt.Sprintf("paused after %d failures in a row (last: %s); `pimux schedule resume %s` lets it run again", s.Failures, s.Last, s.ID)
}
