package teams

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"pimux/teams/internal/textutil"
)

// CombineSteps makes the steps the stages of one task, for one member who has the tools of all and no more.
func (p *Plan) CombineSteps() {
	member := Member{Name: "agent", Description: "Does every step alone", Tools: []string{},
		Prompt: "You do a team's whole workflow alone. Finish each stage before you begin the next, and keep to what it asks: " +
			"a stage that only reads changes nothing, and a stage that checks doubts the work as if it were someone else's."}
	for n := 2; slices.ContainsFunc(p.Team.Members, func(m Member) bool { return strings.EqualFold(m.Name, member.Name) }); n++ {
		member.Name = fmt.Sprintf("agent-%d", n)
	}
	one := Step{ID: member.Name, Role: member.Name}
	stages, before := []string{"Work through these stages in order."}, map[string]Program{}
	var models []string
	briefed, outputs := map[string]bool{}, map[string]bool{}
	groups, _ := Levels(p.Steps)
	for n, i := range slices.Concat(groups...) {
		step := p.Steps[i]
		m, _ := p.Team.Member(step.Role)
		stage := fmt.Sprintf("## Stage %d: %s (as %s)\n\n%s", n+1, step.ID, m.Name, step.Task)
		if m.Prompt != "" && !briefed[m.Prompt] {
			briefed[m.Prompt] = true
			stage += fmt.Sprintf("\n\nThe brief of %s, for this stage alone:\n\n%s", m.Name, m.Prompt)
		}
		if step.Plans {
			stage += "\n\nYou have no team_plan and nobody to hand tasks to: write the plan down, then carry it out and check it yourself."
			m.Tools = nil
			m.DeniedTools = nil
		}
		if m.Tools == nil {
			m.KeepOnly(BuiltinTools())
		}
		member.DeniedTools = append(member.DeniedTools, m.DeniedTools...)
		member.Extensions = textutil.Unique(append(member.Extensions, m.Extensions...))
		member.Worktree = member.Worktree || m.Worktree
		if program, ok := p.Before[step.ID]; ok && n == 0 {
			before[one.ID] = program
		} else if ok {
			p.Warnings = append(p.Warnings, fmt.Sprintf("the preStepScript of %s is not run, since a single agent does not stop between steps", step.ID))
		}
		stages = append(stages, stage)
		models = append(models, cmp.Or(step.Model, m.Model))
		member.Tools = append(member.Tools, m.Tools...)
		one.Skills = append(one.Skills, step.Skills...)
		one.Risks = append(one.Risks, step.Risks...)
		one.Paths = append(one.Paths, step.Paths...)
		one.Reads = append(one.Reads, step.Reads...)
		one.Output = step.Output
		outputs[step.Output] = true
	}
	models = textutil.Unique(models)
	if len(models) == 1 {
		member.Model = models[0]
	}
	if slices.ContainsFunc(p.Steps, func(s Step) bool { return len(s.Paths) == 0 }) {
		one.Paths = nil // a step without paths may write anywhere
	}
	one.Task = textutil.Paragraphs(append(stages, "Call team_finish once, after the last stage.")...)
	one.Skills = textutil.Unique(one.Skills)
	one.Risks = textutil.Unique(one.Risks)
	one.Paths = textutil.Unique(one.Paths)
	member.Tools = textutil.CleanList(member.Tools)
	member.DeniedTools = textutil.Unique(slices.DeleteFunc(member.DeniedTools, func(tool string) bool { return slices.Contains(member.Tools, tool) }))
	one.Reads = textutil.Unique(slices.DeleteFunc(one.Reads, func(name string) bool { return outputs[name] }))
	p.Team.Members = append(p.Team.Members, member)
	p.Steps = []Step{one}
	p.Before = before
}
