package catalog

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pimux/teams"
	"pimux/teams/format"
	"pimux/teams/internal/textutil"
)

func listedKinds() []string {
	return []string{teams.KindTeam, teams.KindWorkflow, teams.KindAgent, teams.KindSkill}
}

// kindOf reads a kind as people type it.
func kindOf(word string, kinds ...string) (string, error) {
	if kind := strings.TrimSuffix(strings.ToLower(word), "s"); slices.Contains(kinds, kind) {
		return kind, nil
	}
	return "", fmt.Errorf("the kind is %q; use one of %s", word, strings.Join(kinds, ", "))
}

// Resources lists the definitions of one kind, or of all if kind is empty, in every layer and
// without their prompts. A broken one is listed with its error.
func Resources(root, kind string) ([]teams.Resource, error) {
	kinds := listedKinds()
	if kind != "" {
		one, err := kindOf(kind, kinds...)
		if err != nil {
			return nil, err
		}
		kinds = []string{one}
	}
	c := newCatalog(root)
	all := c.resources(kinds...)
	for _, r := range all {
		for i := range r.Members {
			r.Members[i].Prompt = ""
		}
		for i := range r.Steps {
			r.Steps[i].Task = ""
		}
	}
	return all, errors.Join(c.problems...)
}

func (c *catalog) resources(kinds ...string) []teams.Resource {
	all := []teams.Resource{}
	for _, kind := range kinds {
		if kind == teams.KindSkill {
			all = append(all, c.allSkills()...)
		}
		for _, d := range c.all(kind) {
			all = append(all, c.inspect(d))
		}
	}
	return all
}

// inspect follows a definition's references, and reports all that is wrong with it.
func (c *catalog) inspect(d *definition) teams.Resource {
	c.describing = true
	r, err := d.Resource, d.Err
	r.Warnings = slices.Clone(r.Warnings)
	r.Steps = slices.Clone(r.Steps)
	switch {
	case d.Kind == teams.KindTeam:
		err = c.inspectTeam(d, &r)
	case err != nil || d.Script || d.Disabled:
	case d.Kind == teams.KindMember:
		var m teams.Member
		m, err = c.ownMember(d)
		r.Members, r.Warnings = []teams.Member{m}, m.Warnings
	case d.Kind == teams.KindAgent:
		var m teams.Member
		m, err = c.memberFor(d, roleNamed(d.Name))
		r.Members, r.Warnings = []teams.Member{m}, m.Warnings
	case d.Kind == teams.KindWorkflow:
		r.Warnings = slices.Concat(r.Warnings, c.stepSkills(d), c.unknownRoles(d))
	}
	if err != nil {
		r.Error = err.Error()
	}
	return r
}

func (c *catalog) inspectTeam(d *definition, r *teams.Resource) error {
	team, err := c.assemble(d)
	if err != nil {
		return err
	}
	r.Description = team.Description
	r.Members = team.Members
	r.Assignments = team.Assignments
	r.Workflow = team.Workflow
	r.Warnings = team.Warnings
	if d.folder != nil {
		data, _ := d.folder.settings() // it was read a moment ago
		r.Warnings = append(r.Warnings, format.UnusedKeys(d.Path, string(data), "name", "description", "assignments")...)
		if len(team.Assignments) == 0 {
			return nil
		}
	}
	_, _, err = c.plan(d, team, nil)
	if err != nil && d.Doc != nil && !d.Doc.Has(d.Doc.FirstSet("defaultWorkflow", "workflow")) {
		r.Warnings = append(r.Warnings, textutil.ErrorAt(d.Path, 1, "it lacks roles of the workflow default, so set defaultWorkflow or run it with --workflow").Error())
		return nil
	}
	return err
}

// unknownRoles warns of the roles of a workflow that no team has and no agent can play.
func (c *catalog) unknownRoles(flow *definition) []string {
	var warnings []string
	var known map[string]bool // the members of all teams, read only if a role is no agent
	for i, step := range flow.Steps {
		if c.find(teams.KindAgent, step.Role) != nil {
			continue
		}
		if known == nil {
			known = c.memberNames()
		}
		if role := strings.ToLower(step.Role); !known[role] {
			known[role] = true
			warnings = append(warnings, flow.StepError(teams.StepProblem{Step: i, Key: "role", Text: fmt.Sprintf("no team has the role %s, and there is no such agent", step.Role)}).Error())
		}
	}
	return warnings
}

func (c *catalog) memberNames() map[string]bool {
	names := map[string]bool{}
	for _, d := range c.all(teams.KindTeam) {
		if team, err := c.assemble(d); err == nil {
			for _, m := range team.Members {
				names[strings.ToLower(m.Name)] = true
			}
		}
	}
	return names
}

// content is the text of a definition's file, which for a folder is team.json.
func (d *definition) content() string {
	if d.folder == nil {
		return d.Content
	}
	data, _ := d.folder.settings() // inspect reports why it cannot be read
	return string(data)
}

func (c *catalog) readSource(source string) ([]byte, error) {
	files := os.DirFS(filepath.Dir(c.abs(source)))
	if !filepath.IsAbs(source) {
		files = budgetedFS{files, &c.meter, filepath.Dir(source)}
	}
	return format.ReadDefinition(files, filepath.Base(source), source)
}
