package api

import "pimux/sessions/schedule"

// A Need is something outside the sessions that stands still until the person acts.
type Need struct {
	// Who is the name of the lead or a guest, or "schedule ID".
	Who    string `json:"who"`
	Reason string `json:"reason"`
	// Schedule is the id of the schedule, if it is one.
	Schedule string `json:"schedule,omitempty"`
}

// ScheduleNeed describes a schedule that has paused by itself.
func ScheduleNeed(s *schedule.Schedule) Need {
	return Need{Who: "schedule " + s.ID, Reason: s.Need(), Schedule: s.ID}
}

func (n Need) String() string { return n.Who + " needs you: " + n.Reason }
