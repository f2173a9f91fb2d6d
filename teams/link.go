package teams

import (
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// A fault is a problem with one setting of one step.
type fault struct {
	step      int
	key, text string
}

// linkSteps makes ids safe and spells dependencies as the ids are spelt, in place, and returns what
// keeps the steps from forming a graph. existing, if not nil, knows the ids that are taken.
func linkSteps(steps []Step, existing func(string) bool) []fault {
	if existing == nil {
		existing = func(string) bool { return false }
	}
	var faults []fault
	fail := func(i int, key, format string, args ...any) {
		faults = append(faults, fault{i, key, fmt.Sprintf(format, args...)})
	}
	ids, written := map[string]string{}, map[string]bool{}
	for _, s := range steps {
		written[strings.ToLower(slug(s.ID))] = !s.numbered
	}
	next := 0
	for i := range steps {
		s := &steps[i]
		given := s.ID
		key := strings.ToLower(slug(given))
		s.ID = slug(given)
		if given == "" || s.numbered {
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
		s.numbered = false
	}
	for i := range steps {
		s := &steps[i]
		var deps []string
		for _, dep := range s.DependsOn {
			switch id := ids[strings.ToLower(slug(dep))]; {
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
		s.DependsOn = once(deps)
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
	if _, cycle := levels(steps); cycle != nil {
		names := make([]string, len(cycle))
		for i, step := range cycle {
			names[i] = steps[step].ID
		}
		fail(cycle[0], "dependsOn", "the dependencies form a cycle: %s", strings.Join(names, " → "))
	}
	return faults
}

// levels groups the indexes of steps by the longest chain of steps that each waits for. If there is
// a cycle, it returns that instead.
func levels(steps []Step) (groups [][]int, cycle []int) {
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

// CheckSteps makes a planner's steps ready to add: each has an id, and a role that Role knows under
// that very name. Its error lists every problem, in words for the planner. existing, if not nil,
// knows the ids of the session's tasks, on which the steps may depend.
func CheckSteps(root string, team *Team, steps []Step, existing func(id string) bool) ([]Step, error) {
	if len(steps) == 0 || len(steps) > MaxSteps {
		return nil, fmt.Errorf("a plan has 1 to %d tasks, and this one has %d", MaxSteps, len(steps))
	}
	steps = slices.Clone(steps)
	var problems []error
	for _, f := range linkSteps(steps, existing) {
		problems = append(problems, errors.New(f.text))
	}
	c := newCatalog(root)
	names := map[string]string{}
	fallback := "executor"
	if team != nil && !slices.ContainsFunc(team.Members, func(m Member) bool { return canonical(m.Name) == "executor" }) {
		if i := slices.IndexFunc(team.Members, Member.Writes); i >= 0 {
			fallback = team.Members[i].Name
		}
	}
	for i := range steps {
		s := &steps[i]
		if strings.TrimSpace(s.Role) == "" {
			s.Role = fallback
		}
		if _, seen := names[s.Role]; !seen {
			m, err := c.role(team, s.Role)
			names[s.Role] = m.Name
			if err != nil {
				problems = append(problems, fmt.Errorf("the role of %s: %w", s.ID, err))
			}
		}
		s.Role = names[s.Role]
	}
	if err := errors.Join(problems...); err != nil {
		return nil, err
	}
	return steps, nil
}
