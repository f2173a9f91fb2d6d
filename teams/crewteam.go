package teams

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// A role is a team's line for one member: the agent who plays it, and what the team changes.
type role struct {
	name, description, model, thinking, prompt string
	// agent is empty if it has the role's name.
	agent             string
	skills, fallbacks []string
	line              int
	// profile marks a role of pi-messenger, which needs no agent file.
	profile bool
}

func parseCrewTeam(d *definition) {
	d.parseSettings(func(doc *document) {
		d.Hints = doc.hints()
		d.team = Team{
			Workflow:    cmp.Or(doc.word(doc.either("defaultWorkflow", "workflow")), "default"),
			Worktree:    doc.word("workspaceMode", "single", "worktree") == "worktree",
			Concurrency: doc.count("maxConcurrency"),
		}
		// The name is also that of the folder for the team's notes.
		if err := CheckName(KindTeam, slug(d.Name)); err != nil {
			doc.problems = append(doc.problems, problem(d.file, doc.line("name"), "%v", err))
		}
		lines, _, _ := scan(d.text, doc.bodyStart)
		for _, l := range lines {
			text, isBullet := strings.CutPrefix(strings.TrimSpace(l.text), "-")
			if name, rest, _ := strings.Cut(text, ":"); isBullet && !l.code && slug(name) != "" {
				d.roles = append(d.roles, parseRole(doc, l.number, name, rest))
			}
		}
	})
}

// roleOption matches a key=value on the line of a role. A list may have blanks around its commas.
var roleOption = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)\b(?:(skills|fallback_?Models)\s*=\s*([\w/.:@-]+(?:\s*,\s*[\w/.:@-]+=?)*)|(\w+)\s*=\s*("[^"]*"|\S+))`)
})

func parseRole(doc *document, line int, name, rest string) role {
	options := &document{name: doc.name, lenient: true}
	var words []string
	for strings.Contains(rest, "=") {
		at := roleOption().FindStringIndex(rest)
		if at == nil {
			break
		}
		text := rest[at[0]:at[1]]
		if i := strings.LastIndex(text, ","); i > 0 && strings.HasSuffix(text, "=") {
			text = text[:i] // the list has run into the next option
		}
		key, value, _ := strings.Cut(text, "=")
		options.add(&field{key: strings.TrimSpace(key), line: line, raw: strings.TrimRight(value, ",;")})
		words, rest = append(words, strings.Fields(rest[:at[0]])...), rest[at[0]+len(text):]
	}
	r := role{
		name: strings.Trim(name, " \t*`"), line: line, description: strings.Trim(strings.Join(append(words, strings.Fields(rest)...), " "), " ,"),
		agent: options.word("agent"), model: options.model("model"), thinking: options.thinking("thinking"),
		skills: options.list("skills"), fallbacks: options.models("fallbackModels"),
	}
	doc.warnings = append(doc.warnings, options.unused()...)
	return r
}

// agentFor finds the agent who plays a role, or nil.
func (c *catalog) agentFor(r role) *definition {
	if !r.profile {
		return c.find(KindAgent, cmp.Or(r.agent, r.name))
	}
	// To pi-messenger, any file for a role counts before its own.
	for _, d := range c.all(KindAgent) {
		if d.Layer != BuiltIn && strings.EqualFold(d.Name, r.name) {
			return d
		}
	}
	return cmp.Or(c.find(KindAgent, canonical(r.name)), c.find(KindAgent, "executor"))
}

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
	if d.err = cmp.Or(DecodeJSON(d.file, []byte(d.text), &profile, false), CheckName(KindTeam, slug(d.Name))); d.err != nil {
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
		p, line := profile.Roles[name], lineOf(d.text, name)
		if p.Thinking = strings.ToLower(p.Thinking); p.Thinking != "" && !slices.Contains(thinkingLevels(), p.Thinking) {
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

// lineOf finds the first line of a JSON text that has a string, or 1.
func lineOf(text, value string) int {

	return 1 + strings.Count(text[:max(0, strings.Index(text, quote(value)))], "\n")
}

// unusedKeys warns of the keys of a JSON object that are not among known.
func unusedKeys(file, text string, known ...string) []string {
	var object map[string]json.RawMessage
	_ = json.Unmarshal([]byte(text), &object) // the reader of the known keys reports what is wrong
	var warnings []string
	for _, key := range slices.Sorted(maps.Keys(object)) {
		if !slices.Contains(known, strings.ToLower(key)) {
			warnings = append(warnings, problem(file, lineOf(text, key), "%s has no effect in pimux", key).Error())
		}
	}
	return warnings
}
