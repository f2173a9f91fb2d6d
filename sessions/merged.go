package sessions

import (
	"crypto/sha256"
	"fmt"
	"slices"
)

// Unmerged reports whether finished tasks have committed work that no `pimux merge` has seen. It knows
// nothing of a merge by hand, nor of one that was made before sessions recorded them.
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
