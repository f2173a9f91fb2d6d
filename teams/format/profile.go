package format

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"pimux/teams"
	"pimux/teams/internal/limit"
	"pimux/teams/internal/textutil"
)

// parseProfile reads a team profile of pi-messenger. Such a team plans its own tasks.
func parseProfile(d *Definition) {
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
	d.Err = cmp.Or(DecodeJSON(d.Path, []byte(d.Content), &profile, false), teams.CheckName(teams.KindTeam, teams.Slug(d.Name)))
	if d.Err != nil {
		return
	}
	if len(profile.Roles) > limit.Members {
		d.Err = textutil.ErrorAt(d.Path, lineOf(d.Content, "roles"), "a team has at most %d roles", limit.Members)
		return
	}
	d.Description, d.Team = profile.Description, teams.Team{Workflow: "implementation"}
	d.Warnings = UnusedKeys(d.Path, d.Content, "name", "description", "roles", "approval")
	d.Err = refuseProfileRestrictions(d.Path, d.Content)
	switch mode := strings.ToLower(profile.Approval.Mode); {
	case mode == "off" || mode == "" && profile.Approval.Labels == nil:
	case mode != "risk-labels" && mode != "":
		d.Err = textutil.ErrorAt(d.Path, lineOf(d.Content, "mode"), "mode is %q; use off or risk-labels", profile.Approval.Mode)
	case profile.Approval.Labels == nil:
		d.Team.RiskLabels = []string{"security", "database", "api-contract", "destructive", "migration", "auth", "payment"}
	default:
		d.Team.RiskLabels = profile.Approval.Labels
	}
	for _, name := range slices.Sorted(maps.Keys(profile.Roles)) {
		p := profile.Roles[name]
		line := lineOf(d.Content, name)
		p.Thinking = strings.ToLower(p.Thinking)
		if meansInherit(p.Thinking) {
			p.Thinking = ""
		}
		if p.Thinking != "" && !slices.Contains(teams.ThinkingLevels(), p.Thinking) {
			d.Err = errors.Join(d.Err, textutil.ErrorAt(d.Path, line, "the thinking of %s is %q; use one of %s", name, p.Thinking, strings.Join(teams.ThinkingLevels(), ", ")))
		}
		if teams.Slug(name) == "" || strings.HasPrefix(p.Model, "-") {
			d.Err = errors.Join(d.Err, textutil.ErrorAt(d.Path, line, "the role %q needs a name, and a model that does not start with a dash", name))
		}
		d.Roles = append(d.Roles, Role{Name: name, Description: p.Description, Model: p.Model, Thinking: p.Thinking,
			Prompt: p.Prompt, Skills: p.Skills, Line: line, Profile: true})
	}
	for _, name := range []string{"planner", "worker", "reviewer"} {
		if !slices.ContainsFunc(d.Roles, func(r Role) bool { return strings.EqualFold(r.Name, name) }) {
			d.Roles = append(d.Roles, Role{Name: name, Line: 1, Profile: true})
		}
	}
}

func refuseProfileRestrictions(file, text string) error {
	lineAt := textutil.LineFinder(text)
	err := refuseRestrictions(file, lineAt, gjson.Parse(text), "roles", "approval", "memory")
	for _, role := range gjson.Get(text, "roles").ForEach {
		err = errors.Join(err, refuseRestrictions(file, lineAt, role, "description", "prompt"))
	}
	for key := range gjson.Get(text, "approval").ForEach {
		if name := strings.ToLower(key.Str); name != "mode" && name != "labels" && name != "" {
			err = errors.Join(err, textutil.ErrorAt(file, lineAt(key.Index), "approval has mode and labels, and no %s", key.Str))
		}
	}
	return err
}
