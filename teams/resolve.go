package teams

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// Resolve turns a request into a team and its steps. Every step's role is a member of the team. A
// workflow without a team runs with the team of its own name, or else with the agents it names.
func Resolve(root string, r Request) (*Plan, error) {
	c := newCatalog(root)
	var flow, d *definition
	var team *Team
	var err error
	if strings.TrimSpace(r.Workflow) != "" {
		if flow, err = c.workflow(r.Workflow); err != nil {
			return nil, err
		}
	}
	if flow != nil && strings.TrimSpace(r.Team) == "" && c.find(KindTeam, flow.Name) == nil {
		team, err = c.gather(flow)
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
	if err := plan.fillGoal(r.Goal); err != nil {
		return nil, err
	}
	if r.Limit > 0 && plan.Concurrency > r.Limit {
		if team.Concurrency == 0 {
			d = flow
		}
		if d.Layer != BuiltIn {
			plan.Warnings = append(plan.Warnings, problem(d.file, d.doc.line("maxConcurrency"),
				"maxConcurrency is %d, but a definition cannot lift your limit of %d (team.concurrency)", plan.Concurrency, r.Limit).Error())
		}
		plan.Concurrency = r.Limit
	}
	plan.Concurrency = cmp.Or(plan.Concurrency, r.Limit)
	if r.Single {
		plan.fold()
	}
	return plan, nil
}

func (p *Plan) fillGoal(goal string) error {
	size := 0
	for i := range p.Steps {
		task := &p.Steps[i].Task
		size += len(*task) + strings.Count(*task, "{goal}")*len(goal)
		if size > maxTotal {
			return fmt.Errorf("with the goal filled in, the tasks have more than the limit of %d MiB: put the goal in a file, and name that", maxTotal>>20)
		}
		*task = strings.ReplaceAll(*task, "{goal}", goal)
	}
	return nil
}

func (c *catalog) workflow(name string) (*definition, error) {
	d, err := c.get(KindWorkflow, name)
	if err != nil {
		return nil, err
	}
	if d.Script {
		return nil, fmt.Errorf("%s is a script, which has no steps until it runs", d.file)
	}
	return d, d.err
}

// gather makes a team of the agents that a workflow's roles name.
func (c *catalog) gather(flow *definition) (*Team, error) {
	team := &Team{Name: slug(flow.Name), Description: flow.Description, Source: flow.Source, Gathered: true}
	var problems []error
	for i, step := range flow.Steps {
		if _, err := team.Member(step.Role); err == nil {
			continue
		}
		agent, err := c.get(KindAgent, step.Role)
		if err != nil {
			problems = append(problems, flow.stepProblem(fault{i, "role", "name a team that has this role: " + err.Error()}))
			continue
		}
		m, warnings, err := c.cast(agent, role{name: step.Role})
		team.Members = append(team.Members, m)
		team.Warnings = append(team.Warnings, warnings...)
		problems = append(problems, err)
	}
	return team, errors.Join(problems...)
}

// plan gives a team the steps of flow, or if that is nil its own. It returns the workflow it used.
func (c *catalog) plan(d *definition, team *Team, flow *definition) (*Plan, *definition, error) {
	plan := &Plan{Team: team, Concurrency: team.Concurrency, Worktree: team.Worktree, Warnings: slices.Clone(team.Warnings)}
	if flow == nil && team.Workflow == "" {
		return plan, nil, plan.assign(d)
	}
	if flow == nil {
		if c.find(KindWorkflow, team.Workflow) == nil && d.doc != nil {
			return nil, nil, problem(d.file, d.doc.line(d.doc.either("defaultWorkflow", "workflow")), "%v", c.missing(KindWorkflow, team.Workflow))
		}
		var err error
		if flow, err = c.workflow(team.Workflow); err != nil {
			return nil, nil, err
		}
	}
	plan.Workflow = flow.Name
	plan.Steps = slices.Clone(flow.Steps)
	plan.Warnings = append(plan.Warnings, flow.Warnings...)
	plan.Concurrency = cmp.Or(plan.Concurrency, flow.flow.concurrency)
	plan.Before = maps.Clone(flow.flow.before)
	var problems []error
	for i := range plan.Steps {
		step := &plan.Steps[i]
		if err := plan.cast(step); err != nil && flow.Layer == BuiltIn {
			problems = append(problems, fmt.Errorf("%s: the step %s of the workflow %s: %w", team.Source, step.ID, flow.Name, err))
		} else if err != nil {
			problems = append(problems, flow.stepProblem(fault{i, "role", err.Error()}))
		}
	}
	plan.Warnings = append(plan.Warnings, c.stepSkills(flow)...)
	return plan, flow, errors.Join(problems...)
}

func (c *catalog) stepSkills(flow *definition) []string {
	var warnings []string
	for i, step := range flow.Steps {
		for _, skill := range c.unknownSkills(step.Skills) {
			warnings = append(warnings, flow.stepProblem(fault{i, "skills", fmt.Sprintf("there is no skill %q", skill)}).Error())
		}
	}
	return warnings
}

// cast spells a step's role as the team does, and lets its member plan if the step does.
func (p *Plan) cast(step *Step) error {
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

// assign makes steps of the assignments in a team's folder.
func (p *Plan) assign(d *definition) error {
	if len(p.Team.Assignments) == 0 {
		return fmt.Errorf(`team %s has no assignments of its own: give "assignments" in the request, or in %s, or name a workflow`, p.Team.Name, d.file)
	}
	var faults []fault
	for i, a := range p.Team.Assignments {
		step := Step{Role: a.Member, Task: a.Task, DependsOn: a.DependsOn, Paths: a.Paths}
		if err := p.cast(&step); err != nil {
			faults = append(faults, fault{i, "", err.Error()})
		}
		step.ID = step.Role
		p.Steps = append(p.Steps, step)
	}
	faults = append(faults, linkSteps(p.Steps, nil)...)
	if faults == nil {
		return nil
	}
	var problems []error
	lines := assignmentLines(d.content())
	for _, f := range faults {
		problems = append(problems, problem(d.file, max(1, lines[f.step]), "%s", f.text))
	}
	return errors.Join(problems...)
}

func assignmentLines(text string) map[int]int {
	lines := map[int]int{}
	lineAt := lineFinder(text)
	for _, assignment := range gjson.Get(text, "assignments").ForEach {
		lines[len(lines)] = lineAt(assignment.Index)
	}
	return lines
}
