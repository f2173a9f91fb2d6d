package sessions

import (
	"fmt"
	"strings"

	"pimux/teams/graph"
)

// failureKey differs for each time that a task has been started and has failed.
func failureKey(t *graph.Task) string { return fmt.Sprintf("%s#%d", t.ID, t.Starts) }

// UnseenFailures returns the failed tasks that no person has looked at.
func (s *State) UnseenFailures() (tasks []*graph.Task) {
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
	for _, t := range s.UnseenFailures() {
		if t.Member == member && s.Closed == "" {
			s.Seen += failureKey(t) + "\n"
		}
	}
}

// StaysInView reports whether an open session has a failure that nobody has seen, or work that is not merged.
func (s *State) StaysInView() bool {
	return s.Closed == "" && (len(s.UnseenFailures()) > 0 || s.Unmerged())
}
