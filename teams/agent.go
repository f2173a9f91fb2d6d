package teams

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// An agent is what a file of pi-crew or pi-messenger says about a member that any team may use.
type agent struct {
	Member
	// skills are named in the prompt, not loaded by Pi: they may be in folders that Pi does not know.
	skills []string
	// memory is the scope of the agent's own MEMORY.md.
	memory string
	// crewRole is the built-in role that a pi-messenger agent stands in for.
	crewRole string
}

func parseAgent(d *definition, doc *document) {
	d.agent.Member = Member{
		Tools: doc.tools("tools"), Model: doc.model("model"), Thinking: doc.thinking("thinking"),
		FallbackModels: doc.models("fallbackModels"), MaxTurns: doc.count("maxTurns"),
		DisplayName: doc.prose("displayName"), CanRequestRevisions: doc.flag("canRequestRevisions"), Prompt: doc.body,
	}
	d.agent.skills = doc.list(doc.either("skills", "skill"))
	d.Hints = doc.hints()
	d.Disabled = doc.flag("disabled") || doc.word("enabled", "true", "false") == "false"
}

func parseCrewAgent(d *definition) {
	d.parseSettings(func(doc *document) {
		parseAgent(d, doc)
		a := &d.agent
		a.ReplacePrompt = doc.word("systemPromptMode", "append", "replace") != "append" && a.Prompt != ""
		a.NoContextFiles = !doc.flag("inheritProjectContext")
		if !doc.flag("inheritSkills") {
			a.Skills = []string{}
		}
		a.memory = doc.word("memory", "user", "project", "local", "false", "none")
		if doc.word("loadMode", "essential", "lean") == "lean" {
			if more := doc.tools("defaultTools"); a.Tools != nil {
				a.Tools = distinct(append(a.Tools, more...))
			}
		}
	})
}

func parseMessengerAgent(d *definition) {
	d.parseSettings(func(doc *document) {
		parseAgent(d, doc)
		named, replaces := strings.CutPrefix(strings.ToLower(d.Name), "crew-")
		if !replaces {
			named = ""
		}
		d.agent.crewRole = canonical(cmp.Or(doc.word("crewRole", "planner", "worker", "reviewer", "analyst"), named))
		if strings.Contains(d.agent.Prompt, "pi_messenger") {
			d.agent.Prompt += "\n\nHere your task is already started, and there is no pi_messenger tool. " +
				"Use team_reserve for reserve, team_message for send, and team_finish for task.done and task.block."
		}
		d.agent.Tools = slices.DeleteFunc(d.agent.Tools, func(tool string) bool { return tool == "pi_messenger" })
	})
}

// cast makes the member who plays a role as the agent, and returns the agent's warnings with it.
func (c *catalog) cast(d *definition, r role) (Member, []string, error) {
	if d.err != nil {
		return Member{}, nil, d.err
	}
	if d.Disabled {
		return Member{}, nil, problem(d.file, d.doc.line(d.doc.either("disabled", "enabled")), "the agent %s is disabled", d.Name)
	}
	m := d.agent.Member
	warnings := slices.Clone(d.Warnings)
	m.Name = memberName(r.name)
	m.Description = cmp.Or(r.description, d.Description)
	m.Model = cmp.Or(r.model, m.Model)
	m.Thinking = cmp.Or(r.thinking, m.Thinking)
	m.Prompt = cmp.Or(r.prompt, m.Prompt)
	if NamesThinking(m.Model) {
		m.Thinking = "" // the model's own level counts
	}
	if r.fallbacks != nil {
		m.FallbackModels = r.fallbacks
	}
	switch {
	case r.profile:
		m.withhold(withheld(canonical(r.name), false)...)
	case d.agent.crewRole != "" && canonical(r.name) == d.agent.crewRole:
		m.withhold(withheld(d.agent.crewRole, false)...) // pi-messenger's planner explores with the shell
	default:
		m.restrict(r.name)
	}
	for _, skill := range c.unknownSkills(d.agent.skills) {
		warnings = append(warnings, problem(d.file, d.doc.line(d.doc.either("skills", "skill")), "there is no skill %q", skill).Error())
	}
	if skills := slices.Concat(d.agent.skills, r.skills); len(skills) > 0 {
		m.Prompt = paragraphs(m.Prompt, SkillIndex(c.usableSkills(), skills))
	}
	memory, err := c.agentMemory(d, m.Writes())
	if err != nil {
		warnings = append(warnings, err.Error())
	}
	m.Prompt = paragraphs(m.Prompt, memory)
	return m, warnings, nil
}

// agentMemory words the start of the notes that pi-crew lets one agent keep.
func (c *catalog) agentMemory(d *definition, writes bool) (string, error) {
	const maxLines = 200
	base, dir := c.root, ".pi/agent-memory"
	switch d.agent.memory {
	case "project":
	case "local":
		dir += "-local"
	case "user":
		base = home()
	default:
		return "", nil
	}
	file := path.Join(dir, slug(d.Name), notesFile)
	text, err := readInside(base, file)
	if text == "" && !writes {
		return "", err
	}
	lines := strings.Split(text, "\n")
	intro := fmt.Sprintf("## Your own memory\n\nIt is the file %s.", filepath.Join(base, file))
	if writes {
		intro += " Add to it what will still help you in later tasks."
	}
	return paragraphs(intro, clip(strings.Join(lines[:min(len(lines), maxLines)], "\n"), PromptMemory, file)), err
}

// Role returns the member for a role: the team's own if team is not nil and has one, else an agent
// of any layer. Common synonyms are understood, so the member's name may differ from name.
func Role(root string, team *Team, name string) (Member, error) {
	return newCatalog(root).role(team, name)
}

func (c *catalog) role(team *Team, name string) (Member, error) {
	name = memberName(name)
	lower := strings.ToLower(name)
	if team != nil {
		m, err := team.Member(name)
		if i := slices.IndexFunc(team.Members, func(m Member) bool { return canonical(m.Name) == lower }); err != nil && i >= 0 {
			m, err = team.Members[i], nil
		}
		if lower == "judge" {
			m.restrict(lower)
		}
		if err == nil {
			return m, nil
		}
	}
	d := c.find(KindAgent, name)
	switch {
	case d == nil && canonical(name) != lower:
		return c.role(team, canonical(name))
	case d == nil && team != nil:
		_, err := team.Member(name)
		return Member{}, errors.Join(err, c.missing(KindAgent, name))
	case d == nil:
		return Member{}, c.missing(KindAgent, name)
	}
	r := role{name: d.Name}
	if d.Layer == BuiltIn && slices.Contains([]string{"planner", "executor", "reviewer"}, d.Name) {
		// pi-messenger's users change its planner, worker and reviewer with files of these names.
		own := c.find(KindAgent, "crew-"+strings.Replace(d.Name, "executor", "worker", 1))
		if own != nil && !own.Disabled {
			d = own
		}
	}
	m, _, err := c.cast(d, r)
	return m, err
}
