package sessions

import (
	"crypto/sha256"
	"fmt"
	"slices"
)

// Unmerged reports whether finished tasks have committed work that is not known to be merged.
// `pimux merge` records its merge at once, and the server finds later one that was made by hand.
func (s *State) Unmerged() bool {
	work := s.WorkDigest()
	return work != "" && work != s.Merged
}

// WorkDigest sums up the commits of the finished and the approved tasks, for Header.Merged. It is empty if they made none.
func (s *State) WorkDigest() string {
	var commits []string
	for _, t := range s.Graph.Tasks() {
		if (t.Status.Finished() || t.Approved()) && t.Commit != "" && t.Commit != s.Base {
			commits = append(commits, t.Commit)
		}
	}
	if len(commits) == 0 {
		return ""
	}
	slices.Sort(commits)
	return fmt.Sprintf("%.8x", sha256.Sum256(fmt.Append(nil, slices.Compact(commits))))
}
