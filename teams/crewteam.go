package teams

import (
	"cmp"
	"regexp"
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
			Worktree:    doc.wantsWorktrees(),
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

// wantsWorktrees also takes a near miss for yes, since a no would set the team to work in the user's checkout.
func (d *document) wantsWorktrees() bool {
	mode := foldKey(d.word("workspaceMode"))
	return strings.Contains(mode, "worktree") || misspells(mode, "worktree") || d.word("workspaceMode", "single", "worktree") == "worktree"
}

// roleOption matches a key=value on the line of a role. A list may have blanks around its commas.
var roleOption = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)\b(?:(skills|fallback_?Models)\s*=\s*([\w/.:@-]+(?:\s*,\s*[\w/.:@-]+=?)*)|(\w+)\s*=\s*("[^"]*"|\S+))`)
})

func parseRole(doc *document, line int, name, rest string) role {
	options := &document{name: doc.name, lenient: true}
	var words []string
	for strings.Contains(rest, "=") {
		if len(options.fields) == maxRoleOptions {
			options.problems = append(options.problems, problem(doc.name, line, "a role has at most %d options", maxRoleOptions))
			break
		}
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
		words = append(words, strings.Fields(rest[:at[0]])...)
		rest = rest[at[0]+len(text):]
	}
	r := role{
		name: strings.Trim(name, " \t*`"), line: line, description: strings.Trim(strings.Join(append(words, strings.Fields(rest)...), " "), " ,"),
		agent: options.word("agent"), model: options.model("model"), thinking: options.thinking("thinking"),
		skills: options.list("skills"), fallbacks: options.models("fallbackModels"),
	}
	doc.warnings = append(doc.warnings, options.unused()...)
	doc.problems = append(doc.problems, options.problems...)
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
