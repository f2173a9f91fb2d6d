package view

import (
	"fmt"
	"slices"

	"pimux/sessions"
	"pimux/teams/graph"
)

// markUnseen flags the view, and each of its members, that has a failure which no person has looked at.
func (v *Session) markUnseen(s *sessions.State) {
	if s.Closed != "" {
		return
	}
	for _, t := range s.UnseenFailures() {
		v.UnseenFailure = true
		if i := slices.IndexFunc(v.Members, func(m Member) bool { return m.Name == t.Member }); i >= 0 {
			v.Members[i].Unseen = true
		}
	}
}

// StaysInView reports whether a session belongs in the fleet although it has ended: it has a failure
// that nobody has seen, or work that is not merged, and it is not closed.
func (v *Session) StaysInView() bool {
	return v.Closed == "" && !v.Untrusted && !v.Foreign && (v.UnseenFailure || v.Unmerged)
}

// Reminder says what a person has yet to do about a session that has ended, or is empty.
func (v *Session) Reminder() string {
	switch {
	case v.Untrusted:
		return "It " + sessions.ErrUntrusted.Error() + "."
	case v.Status == graph.Running || !v.StaysInView():
		return ""
	case v.Unmerged:
		return fmt.Sprintf("Its work is not merged: `pimux merge %s` brings it in, and `pimux close %[1]s` sets it aside.", v.ID)
	}
	return fmt.Sprintf("It stays listed until you have seen `pimux result %s`.", v.ID)
}
