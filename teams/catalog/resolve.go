package catalog

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"pimux/teams"
	"pimux/teams/internal/textutil"
)

// Resolve turns a request into a team and its steps. Every step's role is a member of the team. A
// workflow without a team runs with the team of its own name, or else with the agents it names.
func Resolve(root string, r Request) (*teams.Plan, error) {
	c := newCatalog(root)
	var flow, d *definition
	var team *teams.Team
	var err error
	if strings.TrimSpace(r.Workflow) != "" {
		if flow, err = c.workflow(r.Workflow); err != nil {
			return nil, err
		}
	}
	if flow != nil && strings.TrimSpace(r.Team) == "" && c.find(teams.KindTeam, flow.Name) == nil {
		team, err = c.teamOfAgents(flow)
	} else if flow != nil {
		team, d, err = c.team(cmp.Or(strings.TrimSpace(r.Team), flow.Name))
	} else {
		team, d, err = c.team(r.Team)
	}
	if err != nil {
		return nil, err
	}
	plan, flow, err := c.plan(d, team, flow)
	if err != nil {
		return nil, err
	}
	if err := plan.FillGoal(r.Goal); err != nil {
		return nil, err
	}
	if r.Limit > 0 && plan.Concurrency > r.Limit {
		if team.Concurrency == 0 {
			d = flow
		}
		if d.Layer != teams.BuiltIn {
			plan.Warnings = append(plan.Warnings, textutil.ErrorAt(d.Path, d.Doc.Line("maxConcurrency"),
				"maxConcurrency is %d, but a definition cannot lift your limit of %d (team.concurrency)", plan.Concurrency, r.Limit).Error())
		}
		plan.Concurrency = r.Limit
	}
	plan.Concurrency = cmp.Or(plan.Concurrency, r.Limit)
	if r.Single {
		plan.CombineSteps()
	}
	return plan, nil
}

func (c *catalog) workflow(name string) (*definition, error) {
	d, err := c.get(teams.KindWorkflow, name)
	if err != nil {
		return nil, err
	}
	if d.Script {
		return nil, fmt.Errorf("%s is a script, which has no steps until it runs", d.Path)
	}
	return d, d.Err
}

// teamOfAgents makes a team of the agents that a workflow's roles name.
func (c *catalog) teamOfAgents(flow *definition) (*teams.Team, error) {
	team := &teams.Team{Name: teams.Slug(flow.Name), Description: flow.Description, Source: flow.Source, Gathered: true}
	var problems []error
	for i, step := range flow.Steps {
		if _, err := team.Member(step.Role); err == nil {
			continue
		}
		agent, err := c.get(teams.KindAgent, step.Role)
		if err != nil {
			problems = append(problems, flow.StepError(teams.StepProblem{Step: i, Key: "role", Text: "name a team that has this role: " + err.Error()}))
			continue
		}
		m, err := c.memberFor(agent, roleNamed(step.Role))
		team.Members = append(team.Members, m)
		team.Warnings = append(team.Warnings, m.Warnings...)
		problems = append(problems, err)
	}
	return team, errors.Join(problems...)
}

// plan gives a team the steps of flow, or if that is nil its own. It returns the workflow it used.
func (c *catalog) plan(d *definition, team *teams.Team, flow *definition) (*teams.Plan, *definition, error) {
	plan := &teams.Plan{Team: team, Concurrency: team.Concurrency, Worktree: team.Worktree, Warnings: slices.Clone(team.Warnings)}
	if flow == nil && team.Workflow == "" {
		return plan, nil, addAssignments(plan, d)
	}
	if flow == nil {
		if c.find(teams.KindWorkflow, team.Workflow) == nil && d.Doc != nil {
			return nil, nil, textutil.ErrorAt(d.Path, d.Doc.Line(d.Doc.FirstSet("defaultWorkflow", "workflow")), "%v", c.missing(teams.KindWorkflow, team.Workflow))
		}
		var err error
		if flow, err = c.workflow(team.Workflow); err != nil {
			return nil, nil, err
		}
	}
	plan.Workflow = flow.Name
	plan.Steps = slices.Clone(flow.Steps)
	plan.Warnings = append(plan.Warnings, flow.Warnings...)
	plan.Concurrency = cmp.Or(plan.Concurrency, flow.Flow.Concurrency)
	plan.Before = maps.Clone(flow.Flow.Before)
	var problems []error
	for i := range plan.Steps {
		step := &plan.Steps[i]
		if err := plan.BindMember(step); err != nil && flow.Layer == teams.BuiltIn {
			problems = append(problems, fmt.Errorf("%s: the step %s of the workflow %s: %w", team.Source, step.ID, flow.Name, err))
		} else if err != nil {
			problems = append(problems, flow.StepError(teams.StepProblem{Step: i, Key: "role", Text: err.Error()}))
		}
	}
	plan.Warnings = append(plan.Warnings, c.stepSkills(flow)...)
	return plan, flow, errors.Join(problems...)
}

func (c *catalog) stepSkills(flow *definition) []string {
	var warnings []string
	for i, step := range flow.Steps {
		for _, skill := range c.unknownSkills(step.Skills) {
			warnings = append(warnings, flow.StepError(teams.StepProblem{Step: i, Key: "skills", Text: fmt.Sprintf("there is no skill %q", skill)}).Error())
		}
	}
	return warnings
}

// addAssignments makes steps of the assignments in a team's folder.
func addAssignments(p *teams.Plan, d *definition) error {
	if len(p.Team.Assignments) == 0 {
		return fmt.Errorf(`team %s has no assignments of its own: give "assignments" in the request, or in %s, or name a workflow`, p.Team.Name, d.Path)
	}
	var faults []teams.StepProblem
	for i, a := range p.Team.Assignments {
		step := teams.Step{Role: a.Member, Task: a.Task, DependsOn: a.DependsOn, Paths: a.Paths}
		if err := p.BindMember(&step); err != nil {
			faults = append(faults, teams.StepProblem{Step: i, Key: "", Text: err.Error()})
		}
		step.ID = step.Role
		p.Steps = append(p.Steps, step)
	}
	faults = append(faults, teams.LinkSteps(p.Steps, nil)...)
	if faults == nil {
		return nil
	}
	var problems []error
	lines := assignmentLines(d.content())
	for _, f := range faults {
		problems = append(problems, textutil.ErrorAt(d.Path, max(1, lines[f.Step]), "%s", f.Text))
	}
	return errors.Join(problems...)
}

func assignmentLines(text string) map[int]int {
	lines := map[int]int{}
	lineAt := textutil.LineFinder(text)
	for _, assignment := range gjson.Get(text, "assignments").ForEach {
		lines[len(lines)] = lineAt(assignment.Index)
	}
	return lines
}

// A Request says what to run. Only Goal is required.
type Request struct {
	Team, Workflow, Goal string
	// Single folds the steps into one, for one agent.
	Single bool
	// Limit is the user's bound on concurrency, which no definition lifts. Zero means none.
	Limit int
}
