package teams

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"pimux/teams/internal/textutil"
)

// A StepProblem says what is wrong with one step.
type StepProblem struct {
	Step int
	// Key is the setting that is wrong, or empty for the step as a whole.
	Key  string
	Text string
}

// LinkSteps makes ids safe and spells dependencies as the ids are spelt, in place, and returns what
// keeps the steps from forming a graph. existing, if not nil, knows the ids that are taken.
func LinkSteps(steps []Step, existing func(string) bool) []StepProblem {
	if existing == nil {
		existing = func(string) bool { return false }
	}
	var faults []StepProblem
	fail := func(i int, key, format string, args ...any) {
		faults = append(faults, StepProblem{i, key, fmt.Sprintf(format, args...)})
	}
	ids, written := map[string]string{}, map[string]bool{}
	for _, s := range steps {
		written[strings.ToLower(Slug(s.ID))] = !s.Numbered
	}
	next := 0
	for i := range steps {
		s := &steps[i]
		given := s.ID
		key := strings.ToLower(Slug(given))
		s.ID = Slug(given)
		if given == "" || s.Numbered {
			for taken := true; taken; taken = existing(s.ID) || written[s.ID] {
				next++
				s.ID = fmt.Sprintf("task-%d", next)
			}
		}
		switch {
		case s.ID == "":
			fail(i, "", "the id %q has no letter or digit", given)
		case ids[key] != "":
			fail(i, "", "there are two tasks named %s", s.ID)
		case existing(s.ID):
			fail(i, "", "the session already has a task named %s; choose another id", s.ID)
		}
		if key != "" && ids[key] == "" {
			ids[key] = s.ID
		}
		s.Numbered = false
	}
	for i := range steps {
		s := &steps[i]
		var deps []string
		for _, dep := range s.DependsOn {
			switch id := ids[strings.ToLower(Slug(dep))]; {
			case id == s.ID:
				fail(i, "dependsOn", "%s depends on itself", s.ID)
			case id != "":
				deps = append(deps, id)
			case existing(dep):
				deps = append(deps, dep)
			default:
				fail(i, "dependsOn", "%s depends on %q, and there is no such task", s.ID, dep)
			}
		}
		s.DependsOn = textutil.Unique(deps)
		s.Reads = slices.Clone(s.Reads)
		artifact := func(key string, name *string) {
			*name = path.Clean(*name)
			if !filepath.IsLocal(*name) || *name == "." {
				fail(i, key, "%s of %s is %q; give a plain name such as plan.md", key, s.ID, *name)
			}
		}
		if s.Output != "" {
			artifact("output", &s.Output)
		}
		for j := range s.Reads {
			artifact("reads", &s.Reads[j])
		}
		if strings.TrimSpace(s.Task) == "" {
			fail(i, "", "%s has no task text", s.ID)
		}
		if strings.HasPrefix(s.Model, "-") {
			fail(i, "model", "the model of %s is %q, which is not a model", s.ID, s.Model)
		}
	}
	if _, cycle := Levels(steps); cycle != nil {
		names := make([]string, len(cycle))
		for i, step := range cycle {
			names[i] = steps[step].ID
		}
		fail(cycle[0], "dependsOn", "the dependencies form a cycle: %s", strings.Join(names, " → "))
	}
	return faults
}

// Levels groups the indexes of steps by the longest chain of steps that each waits for. If there is
// a cycle, it returns that instead.
func Levels(steps []Step) (groups [][]int, cycle []int) {
	index := make(map[string]int, len(steps))
	for i, s := range steps {
		index[s.ID] = i
	}
	const onPath = -1
	depth := make([]int, len(steps))
	var trail []int
	var visit func(int)
	visit = func(i int) {
		if depth[i] == onPath && cycle == nil {
			cycle = append(slices.Clone(trail[slices.Index(trail, i):]), i)
		}
		if depth[i] != 0 {
			return
		}
		depth[i] = onPath
		trail = append(trail, i)
		deepest := 0
		for _, dep := range steps[i].DependsOn {
			if j, ok := index[dep]; ok {
				visit(j)
				deepest = max(deepest, depth[j])
			}
		}
		depth[i] = deepest + 1
		trail = trail[:len(trail)-1]
	}
	for i := range steps {
		visit(i)
		for len(groups) < depth[i] {
			groups = append(groups, nil)
		}
		groups[depth[i]-1] = append(groups[depth[i]-1], i)
	}
	if cycle != nil {
		return nil, cycle
	}
	return groups, nil
}
