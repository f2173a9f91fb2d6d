package view

import (
	"fmt"

	"pimux/sessions"
)

// Sentence says what an entry of the feed tells, without who did it.
func Sentence(e sessions.Entry) string {
	head := string(e.Kind)
	switch e.Kind {
	case sessions.EventSession:
		head = fmt.Sprintf("session %s %s", e.Session, e.Status)
	case sessions.EventTask:
		head = fmt.Sprintf("task %s %s", e.Task, e.Status)
	case sessions.EventMessage:
		head = "→ " + e.To
		if e.State != sessions.Delivered {
			head += fmt.Sprintf(" (%s)", e.State)
		}
	default:
	}
	if e.Text == "" {
		return head
	}
	return head + ": " + e.Text
}
