package catalog

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"pimux/teams"
)

// CheckSteps makes a planner's steps ready to add: each has an id, and a role that Role knows under
// that very name. Its error lists every problem, in words for the planner. existing, if not nil,
// knows the ids of the session's tasks, on which the steps may depend.
func CheckSteps(root string, team *teams.Team, steps []teams.Step, existing func(id string) bool) ([]teams.Step, error) {
	if len(steps) == 0 || len(steps) > teams.MaxSteps {
		return nil, fmt.Errorf("a plan has 1 to %d tasks, and this one has %d", teams.MaxSteps, len(steps))
	}
	steps = slices.Clone(steps)
	var problems []error
	for _, f := range teams.LinkSteps(steps, existing) {
		problems = append(problems, errors.New(f.Text))
	}
	c := newCatalog(root)
	names := map[string]string{}
	fallback := "executor"
	if team != nil && !slices.ContainsFunc(team.Members, func(m teams.Member) bool { return teams.CanonicalRole(m.Name) == "executor" }) {
		if i := slices.IndexFunc(team.Members, teams.Member.Writes); i >= 0 {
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
