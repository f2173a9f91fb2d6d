package catalog

import (
	"cmp"
	"errors"
	"strings"

	"pimux/teams"
	"pimux/teams/internal/limit"
	"pimux/teams/internal/textutil"
)

// Load reads a team's files as they are now. An empty name means Default.
func Load(root, name string) (*teams.Team, error) {
	team, _, err := newCatalog(root).team(name)
	return team, err
}

// Reload is Load for a team that a session has used. If it has been renamed or deleted since, the
// team has the members that are given.
func Reload(root, name string, last []teams.Member) (*teams.Team, error) {
	c := newCatalog(root)
	if c.find(teams.KindTeam, name) == nil && len(c.problems) == 0 {
		return &teams.Team{Name: name, Members: last}, nil
	}
	team, _, err := c.team(name)
	return team, err
}

// List reads every team that nothing shadows. A broken one is listed with its error.
func List(root string) ([]Entry, error) {
	c := newCatalog(root)
	c.describing = true
	var entries []Entry
	for _, d := range c.all(teams.KindTeam) {
		if d.ShadowedBy != "" {
			continue
		}
		if team, err := c.assemble(d); err != nil {
			entries = append(entries, Entry{Team: teams.Team{Name: d.Name, Source: d.Source, Members: []teams.Member{}}, Error: err.Error()})
		} else {
			entries = append(entries, Entry{Team: *team})
		}
	}
	return entries, errors.Join(c.problems...)
}

func (c *catalog) team(name string) (*teams.Team, *definition, error) {
	name = cmp.Or(strings.TrimSpace(name), teams.Default)
	// Nothing shadows a folder, so no other team's files need reading.
	for _, d := range c.folders() {
		if strings.EqualFold(d.Name, name) {
			team, err := c.loadFolder(d)
			return team, d, err
		}
	}
	d, err := c.get(teams.KindTeam, name)
	if err != nil {
		return nil, nil, err
	}
	team, err := c.assemble(d)
	return team, d, err
}

// assemble gives a team its members, which in all forms but a folder come from other files.
func (c *catalog) assemble(d *definition) (*teams.Team, error) {
	if d.folder != nil {
		return c.loadFolder(d)
	}
	if d.Err != nil {
		return nil, d.Err
	}
	if len(d.Roles) > limit.Members {
		return nil, textutil.ErrorAt(d.Path, d.Roles[limit.Members].Line, "a team has at most %d roles", limit.Members)
	}
	team := d.Team
	team.Name = d.Name
	team.Description = d.Description
	team.Source = d.Source
	team.Warnings = append([]string(nil), d.Warnings...)
	var problems []error
	for _, r := range d.Roles {
		agent := c.agentFor(r)
		if agent == nil && r.Agent == "" {
			team.Warnings = append(team.Warnings, textutil.ErrorAt(d.Path, r.Line, "there is no agent %q, so this line is not read as a role", r.Name).Error())
			continue
		}
		if agent == nil {
			problems = append(problems, textutil.ErrorAt(d.Path, r.Line, "%v", c.missing(teams.KindAgent, r.Agent)))
			continue
		}
		m, err := c.memberFor(agent, r)
		if _, unknown := team.Member(m.Name); err == nil && unknown == nil {
			err = textutil.ErrorAt(d.Path, r.Line, "the role %s is listed twice", r.Name)
		}
		for _, skill := range c.unknownSkills(r.Skills) {
			team.Warnings = append(team.Warnings, textutil.ErrorAt(d.Path, r.Line, "there is no skill %q", skill).Error())
		}
		team.Members = append(team.Members, m)
		team.Warnings = append(team.Warnings, m.Warnings...)
		problems = append(problems, err)
	}
	if err := errors.Join(problems...); err != nil {
		return nil, err
	}
	if len(team.Members) == 0 {
		return nil, errors.New(strings.Join(append(team.Warnings,
			textutil.ErrorAt(d.Path, 1, "the team has no roles; add a line such as `- builder: agent=executor`").Error()), "\n"))
	}
	team.Warnings = textutil.Unique(team.Warnings)
	return &team, nil
}

// An Entry is a team in a listing. If its files are broken, only Name, Source and Error are set.
type Entry struct {
	teams.Team
	Error string `json:"error,omitempty"`
}
