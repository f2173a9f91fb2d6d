package teams

import (
	"fmt"
	"slices"
	"strings"

	"pimux/teams/internal/limit"
)

// FillGoal puts the goal in place of each {goal}.
func (p *Plan) FillGoal(goal string) error {
	size := 0
	for i := range p.Steps {
		task := &p.Steps[i].Task
		size += len(*task) + strings.Count(*task, "{goal}")*len(goal)
		if size > limit.TotalSize {
			return fmt.Errorf("with the goal filled in, the tasks have more than the limit of %d MiB: put the goal in a file, and name that", limit.TotalSize>>20)
		}
		*task = strings.ReplaceAll(*task, "{goal}", goal)
	}
	return nil
}

// BindMember spells a step's role as the team does, and lets its member plan if the step does.
func (p *Plan) BindMember(step *Step) error {
	m, err := p.Team.Member(step.Role)
	if err != nil {
		return err
	}
	step.Role = m.Name
	if step.Plans {
		p.Team.Members[slices.IndexFunc(p.Team.Members, func(m Member) bool { return m.Name == step.Role })].Plans = true
	}
	return nil
}

// A Plan is a team with the steps that a goal gives it.
type Plan struct {
	Team *Team `json:"team"`
	// Workflow is empty when the steps are the team's own assignments.
	Workflow    string `json:"workflow,omitempty"`
	Steps       []Step `json:"steps"`
	Concurrency int    `json:"concurrency,omitempty"`
	Worktree    bool   `json:"worktree,omitempty"`
	// Before holds, by step id, the programs of the user's own workflows. A project's never get here.
	Before   map[string]Program `json:"before,omitempty"`
	Warnings []string           `json:"warnings,omitempty"`
}

// A Program runs without a shell before a step starts, and its output joins the step's prompt.
type Program struct {
	// Argv starts with a path inside the project, relative to it.
	Argv      []string `json:"argv"`
	TimeoutMS int      `json:"timeout_ms"`
	// Optional lets the step start even if the program fails.
	Optional bool `json:"optional,omitempty"`
}
