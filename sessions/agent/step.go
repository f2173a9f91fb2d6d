package agent

import "time"

// A step collects what one event brings about.
type step struct {
	*World
	effects []Effect
	wakeAt  time.Time
	// waiting says that the agent's wait still holds.
	waiting bool
}

func (s *step) emit(e Effect) { s.effects = append(s.effects, e) }

// reached reports whether a time has come. If not, the agent is looked at again then.
func (s *step) reached(at time.Time) bool {
	if !at.After(s.Now) {
		return true
	}
	if s.wakeAt.IsZero() || at.Before(s.wakeAt) {
		s.wakeAt = at
	}
	return false
}

// A wait is a reason for an agent to do nothing yet, and since when it has held without a break.
type wait struct {
	reason string
	since  time.Time
}

// waited reports whether a reason has held for some time. It lapses in a step that does not ask.
func (a *Agent) waited(s *step, reason string, d time.Duration) bool {
	if a.wait.reason != reason {
		a.wait = wait{reason, s.Now}
	}
	s.waiting = true
	return s.reached(a.wait.since.Add(d))
}
