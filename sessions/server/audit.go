package server

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"pimux/sessions"
	"pimux/sessions/reserve"
)

// No guard sees what a shell command does. So the files that others have reserved are compared
// before and after a turn that runs one, and the feed flags what changed while its holder ran no tool.

// A watch is one reservation, as it was before another agent's command.
type watch struct {
	*reservation
	acts   int // the holder's
	before reserve.Survey
}

// beginAudit returns the slow work to do before an agent's command runs, or nil.
func (s *Server) beginAudit(a *agent) func(context.Context) {
	if a.audit != nil {
		return nil
	}
	var audit []*watch
	for _, r := range s.reservations.All() {
		if r.Holder != a && !r.Holder.acting {
			audit = append(audit, &watch{reservation: r, acts: r.Holder.acts})
		}
	}
	if audit == nil {
		return nil
	}
	return func(context.Context) {
		for _, w := range audit {
			w.before = w.Survey()
		}
		s.post(func() { a.audit = audit })
	}
}

// endAudit follows the last tool of an agent's turn.
func (s *Server) endAudit(a *agent) {
	audit := a.audit
	if a.audit, a.acting = nil, false; audit == nil {
		return
	}
	standing := map[*reservation]bool{}
	for _, r := range s.reservations.All() {
		standing[r] = true
	}
	audit = slices.DeleteFunc(audit, func(w *watch) bool { return !standing[w.reservation] })
	go func() {
		for _, w := range audit {
			if changed := w.before.Changed(w.Survey()); len(changed) > 0 {
				s.post(func() { w.flag(changed, a) })
			}
		}
	}()
}

// flaggedFiles bounds the files that one warning names.
const flaggedFiles = 5

func (w *watch) flag(changed []string, by *agent) {
	if w.Holder.acts != w.acts {
		return
	}
	var names []string
	for _, path := range changed[:min(len(changed), flaggedFiles)] {
		names = append(names, w.Holder.role.place().File(path).Text)
	}
	if more := len(changed) - len(names); more > 0 {
		names = append(names, fmt.Sprintf("%d more", more))
	}
	w.Holder.role.note(sessions.EventWarning, fmt.Sprintf("reserved, and changed while %s ran a command: %s", by.role.label(), strings.Join(names, ", ")))
}
