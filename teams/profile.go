package teams

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"
)

// parseProfile reads a team profile of pi-messenger. Such a team plans its own tasks.
func parseProfile(d *definition) {
	var profile struct {
		Description string
		Roles       map[string]struct {
			Description, Model, Thinking, Prompt string
			Skills                               []string
		}
		Approval struct {
			Mode   string
			Labels []string
		}
	}
	d.err = cmp.Or(DecodeJSON(d.file, []byte(d.text), &profile, false), CheckName(KindTeam, slug(d.Name)))
	if d.err != nil {
		return
	}
	if len(profile.Roles) > maxMembers {
		d.err = problem(d.file, lineOf(d.text, "roles"), "a team has at most %d roles", maxMembers)
		return
	}
	d.Description, d.team = profile.Description, Team{Workflow: "implementation"}
	d.Warnings = unusedKeys(d.file, d.text, "name", "description", "roles", "approval")
	switch mode := strings.ToLower(profile.Approval.Mode); {
	case mode == "off" || mode == "" && profile.Approval.Labels == nil:
	case mode != "risk-labels" && mode != "":
		d.err = problem(d.file, lineOf(d.text, "mode"), "mode is %q; use off or risk-labels", profile.Approval.Mode)
	case profile.Approval.Labels == nil:
		d.team.RiskLabels = []string{"security", "database", "api-contract", "destructive", "migration", "auth", "payment"}
	default:
		d.team.RiskLabels = profile.Approval.Labels
	}
	for _, name := range slices.Sorted(maps.Keys(profile.Roles)) {
		p := profile.Roles[name]
		line := lineOf(d.text, name)
		p.Thinking = strings.ToLower(p.Thinking)
		if p.Thinking != "" && !slices.Contains(thinkingLevels(), p.Thinking) {
			d.err = errors.Join(d.err, problem(d.file, line, "the thinking of %s is %q; use one of %s", name, p.Thinking, strings.Join(thinkingLevels(), ", ")))
		}
		if slug(name) == "" || strings.HasPrefix(p.Model, "-") {
			d.err = errors.Join(d.err, problem(d.file, line, "the role %q needs a name, and a model that does not start with a dash", name))
		}
		d.roles = append(d.roles, role{name: name, description: p.Description, model: p.Model, thinking: p.Thinking,
			prompt: p.Prompt, skills: p.Skills, line: line, profile: true})
	}
	for _, name := range []string{"planner", "worker", "reviewer"} {
		if !slices.ContainsFunc(d.roles, func(r role) bool { return strings.EqualFold(r.name, name) }) {
			d.roles = append(d.roles, role{name: name, line: 1, profile: true})
		}
	}
}
