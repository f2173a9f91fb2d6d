package sessions

import (
	"fmt"
	"slices"
	"strings"

	"pimux/teams/graph"
)

// failureKey differs for each time that a task has been started and has failed.
func failureKey(t *graph.Task) string { return fmt.Sprintf("%s#%d", t.ID, t.Starts) }

// unseenFailures returns the failed tasks that no person has looked at.
func (s *State) unseenFailures() (tasks []*graph.Task) {
	seen := map[string]bool{}
	for key := range strings.Lines(s.Seen) {
		seen[strings.TrimSuffix(key, "\n")] = true
	}
	for _, t := range s.Graph.Tasks() {
		if t.Status == graph.Failed && !seen[failureKey(t)] {
			tasks = append(tasks, t)
		}
	}
	return tasks
}

// See notes that a person has looked at a member, and so at its failures.
func (s *State) See(member string) {
	for _, t := range s.unseenFailures() {
		if t.Member == member && s.Closed == "" {
			s.Seen += failureKey(t) + "\n"
		}
	}
}

// markUnseen flags the view, and each of its members, that has such a failure.
func (s *State) markUnseen(v *View) {
	if s.Closed != "" {
		return
	}
	for _, t := range s.unseenFailures() {
		v.UnseenFailure = true
		if i := slices.IndexFunc(v.Members, func(m MemberView) bool { return m.Name == t.Member }); i >= 0 {
			v.Members[i].Unseen = true
		}
	}
}

// StaysInView reports whether a session belongs in the fleet although it has ended: it has a failure
// that nobody has seen, or work that is not merged, and it is not closed.
func (v *View) StaysInView() bool {
	return v.Closed == "" && !v.Untrusted && !v.Foreign && (v.UnseenFailure || v.Unmerged)
}

// Reminder says what a person has yet to do about a session that has ended, or is empty.
func (v *View) Reminder() string {
	switch {
	case v.Untrusted:
		return "It " + ErrUntrusted.Error() + "."
	case v.Status == graph.Running || !v.StaysInView():
		return ""
	case v.Unmerged:
		return fmt.Sprintf("Its work is not merged: `pimux merge %s` brings it in, and `pimux close %[1]s` sets it aside.", v.ID)
	}
	return fmt.Sprintf("It stays listed until you have seen `pimux result %s`.", v.ID)
}

// StaysInView is View.StaysInView, without the cost of a view.
func (s *State) StaysInView() bool {
	return s.Closed == "" && (len(s.unseenFailures()) > 0 || s.Unmerged())
}
