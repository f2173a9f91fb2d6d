package teams

import (
	"cmp"
	"errors"
	"strings"
)

// Load reads a team's files as they are now. An empty name means Default.
func Load(root, name string) (*Team, error) {
	team, _, err := newCatalog(root).team(name)
	return team, err
}

// Reload is Load for a team that a session has used. If it has been renamed or deleted since, the
// team has the members that are given.
func Reload(root, name string, last []Member) (*Team, error) {
	c := newCatalog(root)
	if c.find(KindTeam, name) == nil && len(c.problems) == 0 {
		return &Team{Name: name, Members: last}, nil
	}
	team, _, err := c.team(name)
	return team, err
}

// List reads every team that nothing shadows. A broken one is listed with its error.
func List(root string) ([]Entry, error) {
	c := newCatalog(root)
	var entries []Entry
	for _, d := range c.all(KindTeam) {
		if d.ShadowedBy != "" {
			continue
		}
		if team, err := c.assemble(d); err != nil {
			entries = append(entries, Entry{Team{Name: d.Name, Source: d.Source, Members: []Member{}}, err.Error()})
		} else {
			entries = append(entries, Entry{Team: *team})
		}
	}
	return entries, errors.Join(c.problems...)
}

func (c *catalog) team(name string) (*Team, *definition, error) {
	name = cmp.Or(strings.TrimSpace(name), Default)
	// Nothing shadows a folder, so no other team's files need reading.
	for _, d := range c.folders() {
		if strings.EqualFold(d.Name, name) {
			team, err := d.folder.load()
			return team, d, err
		}
	}
	d, err := c.get(KindTeam, name)
	if err != nil {
		return nil, nil, err
	}
	team, err := c.assemble(d)
	return team, d, err
}

// assemble gives a team its members, which in all forms but a folder come from other files.
func (c *catalog) assemble(d *definition) (*Team, error) {
	if d.folder != nil {
		return d.folder.load()
	}
	if d.err != nil {
		return nil, d.err
	}
	if len(d.roles) > maxMembers {
		return nil, problem(d.file, d.roles[maxMembers].line, "a team has at most %d roles", maxMembers)
	}
	team := d.team
	team.Name = d.Name
	team.Description = d.Description
	team.Source = d.Source
	team.Warnings = append([]string(nil), d.Warnings...)
	var problems []error
	for _, r := range d.roles {
		agent := c.agentFor(r)
		if agent == nil && r.agent == "" {
			team.Warnings = append(team.Warnings, problem(d.file, r.line, "there is no agent %q, so this line is not read as a role", r.name).Error())
			continue
		}
		if agent == nil {
			problems = append(problems, problem(d.file, r.line, "%v", c.missing(KindAgent, r.agent)))
			continue
		}
		m, warnings, err := c.cast(agent, r)
		if _, unknown := team.Member(m.Name); err == nil && unknown == nil {
			err = problem(d.file, r.line, "the role %s is listed twice", r.name)
		}
		for _, skill := range c.unknownSkills(r.skills) {
			warnings = append(warnings, problem(d.file, r.line, "there is no skill %q", skill).Error())
		}
		team.Members = append(team.Members, m)
		team.Warnings = append(team.Warnings, warnings...)
		problems = append(problems, err)
	}
	if err := errors.Join(problems...); err != nil {
		return nil, err
	}
	if len(team.Members) == 0 {
		return nil, errors.New(strings.Join(append(team.Warnings,
			problem(d.file, 1, "the team has no roles; add a line such as `- builder: agent=executor`").Error()), "\n"))
	}
	team.Warnings = once(team.Warnings)
	return &team, nil
}
