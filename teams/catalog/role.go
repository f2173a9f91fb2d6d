package catalog

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"pimux/teams"
	"pimux/teams/format"
	"pimux/teams/internal/disk"
	"pimux/teams/internal/textutil"
	"pimux/teams/memory"
)

func roleNamed(name string) format.Role { return format.Role{Name: name} }

// ownMember returns the member that a file defines, with its extensions found.
func (c *catalog) ownMember(d *definition) (teams.Member, error) {
	m := d.Agent.Member
	if d.Err != nil {
		return m, d.Err
	}
	extensions, warnings, err := c.extensionsOf(d)
	m.Extensions = extensions
	m.Warnings = slices.Concat(d.Warnings, warnings)
	return m, err
}

// memberFor makes the member who plays a role as the agent.
func (c *catalog) memberFor(d *definition, r format.Role) (teams.Member, error) {
	if d.Err == nil && d.Disabled {
		return teams.Member{}, textutil.ErrorAt(d.Path, d.Doc.Line(d.Doc.FirstSet("disabled", "disable", "enabled")), "the agent %s is disabled", d.Name)
	}
	m, err := c.ownMember(d)
	if err != nil {
		return teams.Member{}, err
	}
	m.Name = teams.MemberName(r.Name)
	m.Description = cmp.Or(r.Description, d.Description)
	m.Model = cmp.Or(r.Model, m.Model)
	m.Thinking = cmp.Or(r.Thinking, m.Thinking)
	m.Prompt = textutil.Paragraphs(m.Prompt, r.Prompt)
	if teams.InheritsModel(m.Model) {
		m.Model = ""
	}
	if teams.NamesThinking(m.Model) {
		m.Thinking = "" // the model's own level counts
	}
	if r.Fallbacks != nil {
		m.FallbackModels = r.Fallbacks
	}
	switch {
	case r.Profile:
		m.Withhold(teams.WithheldTools(teams.CanonicalRole(r.Name), false)...)
	case d.Agent.CrewRole != "" && teams.CanonicalRole(r.Name) == d.Agent.CrewRole:
		m.Withhold(teams.WithheldTools(d.Agent.CrewRole, false)...) // pi-messenger's planner explores with the shell
	default:
		m.RestrictToRole(r.Name)
	}
	for _, skill := range c.unknownSkills(d.Agent.NamedSkills) {
		m.Warnings = append(m.Warnings, textutil.ErrorAt(d.Path, d.Doc.Line(d.Doc.FirstSet("skills", "skill")), "there is no skill %q", skill).Error())
	}
	if skills := slices.Concat(d.Agent.NamedSkills, r.Skills); len(skills) > 0 {
		m.Prompt = textutil.Paragraphs(m.Prompt, SkillIndex(c.usableSkills(), skills))
	}
	memory, err := c.agentMemory(d, m.Writes())
	if err != nil {
		m.Warnings = append(m.Warnings, err.Error())
	}
	m.Prompt = textutil.Paragraphs(m.Prompt, memory)
	return m, nil
}

// agentMemory words the start of the notes that pi-crew lets one agent keep.
func (c *catalog) agentMemory(d *definition, writes bool) (string, error) {
	const maxLines = 200
	base, dir := c.root, ".pi/agent-memory"
	switch d.Agent.MemoryScope {
	case "project":
	case "local":
		dir += "-local"
	case "user":
		base = disk.Home()
	default:
		return "", nil
	}
	file := path.Join(dir, teams.Slug(d.Name), memory.PlainNotesFile)
	text, err := format.ReadInside(base, file)
	if text == "" && !writes {
		return "", err
	}
	lines := strings.Split(text, "\n")
	intro := fmt.Sprintf("## Your own memory\n\nIt is the file %s.", filepath.Join(base, file))
	if writes {
		intro += " Add to it what will still help you in later tasks."
	}
	return textutil.Paragraphs(intro, textutil.Clip(strings.Join(lines[:min(len(lines), maxLines)], "\n"), memory.MaxInPrompt, file)), err
}

// Role returns the member for a role: the team's own if team is not nil and has one, else an agent
// of any layer. Common synonyms are understood, so the member's name may differ from name.
func Role(root string, team *teams.Team, name string) (teams.Member, error) {
	return newCatalog(root).role(team, name)
}

func (c *catalog) role(team *teams.Team, name string) (teams.Member, error) {
	name = teams.MemberName(name)
	lower := strings.ToLower(name)
	if team != nil {
		m, err := team.Member(name)
		if i := slices.IndexFunc(team.Members, func(m teams.Member) bool { return teams.CanonicalRole(m.Name) == lower }); err != nil && i >= 0 {
			m, err = team.Members[i], nil
		}
		if lower == "judge" {
			m.RestrictToRole(lower)
		}
		if err == nil {
			return m, nil
		}
	}
	d := c.find(teams.KindAgent, name)
	switch {
	case d == nil && teams.CanonicalRole(name) != lower:
		return c.role(team, teams.CanonicalRole(name))
	case d == nil && team != nil:
		_, err := team.Member(name)
		return teams.Member{}, errors.Join(err, c.missing(teams.KindAgent, name))
	case d == nil:
		return teams.Member{}, c.missing(teams.KindAgent, name)
	}
	return c.memberFor(c.standIn(d), roleNamed(d.Name))
}

// agentFor finds the agent who plays a role, or nil.
func (c *catalog) agentFor(r format.Role) *definition {
	if !r.Profile {
		return c.find(teams.KindAgent, cmp.Or(r.Agent, r.Name))
	}
	// To pi-messenger, any file for a role counts before its own, unless it lacks trust.
	for _, d := range c.all(teams.KindAgent) {
		if d.Layer != teams.BuiltIn && strings.EqualFold(d.Name, r.Name) && d.ShadowedBy != teams.BuiltIn {
			return d
		}
	}
	return cmp.Or(c.standIn(c.find(teams.KindAgent, teams.CanonicalRole(r.Name))), c.standIn(c.find(teams.KindAgent, "executor")))
}

// standIn returns the file with which a user of pi-messenger changes its planner, worker or reviewer, if d is
// the built-in one and there is such a file, and else d.
func (c *catalog) standIn(d *definition) *definition {
	if d == nil || d.Layer != teams.BuiltIn || !slices.Contains([]string{"planner", "executor", "reviewer"}, d.Name) {
		return d
	}
	if own := c.find(teams.KindAgent, "crew-"+strings.Replace(d.Name, "executor", "worker", 1)); own != nil && !own.Disabled {
		return own
	}
	return d
}
