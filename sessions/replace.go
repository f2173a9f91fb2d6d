package sessions

import (
	"fmt"
	"slices"

	"pimux/teams/graph"
)

// ReplaceStopped lets each task after the first old ones take the place of one that its member did not finish.
// That one keeps its status, and no longer decides the session's.
func (s *State) ReplaceStopped(old int) {
	tasks := s.Graph.Tasks()
	for _, fresh := range tasks[old:] {
		if fresh.Check != "" {
			continue
		}
		for _, t := range slices.Backward(tasks[:old]) {
			if t.Member == fresh.Member && t.Status.Stopped() && t.ReplacedBy == "" {
				s.replace(t, fresh)
				break
			}
		}
	}
}

func (s *State) replace(stopped, fresh *graph.Task) {
	gone := []string{stopped.ID}
	if check := s.checkerOf(stopped.ID); check != "" {
		gone = append(gone, check)
	}
	instead := []string{fresh.ID}
	if check := s.checkerOf(fresh.ID); check != "" {
		instead = append(instead, check)
	}
	for _, id := range gone {
		s.Graph.Edit(id, func(t *graph.Task) {
			t.ReplacedBy = fresh.ID
			t.Warning = fresh.ID + " has taken its place"
		})
	}
	// What was skipped for its sake builds on the new task from now on, so that a resume does only what is missing.
	for _, t := range s.Graph.Dependents(stopped.ID) {
		if t.Status.Stopped() && t.ReplacedBy == "" && t.Check == "" {
			others := slices.DeleteFunc(slices.Clone(t.DependsOn), func(id string) bool { return slices.Contains(gone, id) })
			if s.Graph.Rewire(t.ID, append(others, instead...)) != nil {
				continue // the new task builds on t
			}
			why := fmt.Sprintf("%s; `pimux resume %s` runs it on the result of %s", t.Error, s.ID, fresh.ID)
			s.Graph.Edit(t.ID, func(t *graph.Task) { t.Error = why })
		}
	}
}

// obsolete reports whether a task is replaced, and so is all that was to build on it.
func (s *State) obsolete(t *graph.Task) bool {
	return t.ReplacedBy != "" && !s.Graph.Leads(t.ID, func(later *graph.Task) bool { return later.ReplacedBy == "" })
}
