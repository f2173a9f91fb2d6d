package server

import (
	"log/slog"

	"pimux/sessions"
	"pimux/sessions/api"
	"pimux/sessions/schedule"
)

// scheduledRunEnded tells a schedule how its latest session has ended. Other sessions change nothing.
func (s *Server) scheduledRunEnded(sess *session) {
	if s.timetable.book == nil {
		return
	}
	for _, entry := range s.timetable.book.Schedules {
		if entry.Session == sess.ID {
			s.saveSchedule(entry, entry.Ended(sess.Graph.Status()))
		}
	}
}

// saveSchedule saves what a run has changed, and tells the person if that has paused the schedule.
func (s *Server) saveSchedule(entry *schedule.Schedule, paused bool) {
	if err := s.timetable.book.Save(); err != nil {
		slog.Error("schedules", "error", err)
	}
	if paused {
		need := api.ScheduleNeed(entry)
		s.noteOutside(sessions.EventWarning, sessions.Engine, need.String())
		s.startNeedHook(need, nil)
		s.touch()
	}
}
