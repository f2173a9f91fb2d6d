package format

import (
	"cmp"
	"regexp"
	"strings"
	"sync"

	"pimux/teams"
	"pimux/teams/internal/limit"
	"pimux/teams/internal/markdown"
	"pimux/teams/internal/textutil"
)

// A Role is a team's line for one member: the agent who plays it, and what the team changes.
type Role struct {
	Name, Description, Model, Thinking, Prompt string
	// Agent is empty if it has the role's name.
	Agent             string
	Skills, Fallbacks []string
	Line              int
	// Profile marks a role of pi-messenger, which needs no agent file.
	Profile bool
}

func parseCrewTeam(d *Definition) {
	d.parseSettings(func(doc *Document) {
		d.Hints = doc.hints()
		d.Team = teams.Team{
			Workflow:    cmp.Or(doc.word(doc.FirstSet("defaultWorkflow", "workflow")), "default"),
			Worktree:    doc.wantsWorktrees(),
			Concurrency: doc.count("maxConcurrency"),
		}
		// The name is also that of the folder for the team's notes.
		if err := teams.CheckName(teams.KindTeam, teams.Slug(d.Name)); err != nil {
			doc.problems = append(doc.problems, textutil.ErrorAt(d.Path, doc.Line("name"), "%v", err))
		}
		lines, _, _ := markdown.Scan(d.Content, doc.bodyStart)
		for _, l := range lines {
			text, isBullet := strings.CutPrefix(strings.TrimSpace(l.Text), "-")
			if name, rest, _ := strings.Cut(text, ":"); !l.Code && restrictionIn(text) != "" && !strings.Contains(rest, "agent=") {
				doc.problems = append(doc.problems, unenforced(d.Path, l.Number, restrictionIn(text)))
			} else if isBullet && !l.Code && teams.Slug(name) != "" {
				d.Roles = append(d.Roles, parseRole(doc, l.Number, name, rest))
			}
		}
	})
}

// wantsWorktrees also takes a near miss for yes, since a no would set the team to work in the user's checkout.
func (d *Document) wantsWorktrees() bool {
	mode := textutil.FoldKey(d.word("workspaceMode"))
	return strings.Contains(mode, "worktree") || textutil.Misspells(mode, "worktree") || d.word("workspaceMode", "single", "worktree") == "worktree"
}

// roleOption matches a key=value on the line of a role. A list may have blanks around its commas.
var roleOption = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)\b(?:(skills|fallback_?Models)\s*=\s*([\w/.:@-]+(?:\s*,\s*[\w/.:@-]+=?)*)|(\w+)\s*=\s*("[^"]*"|\S+))`)
})

func parseRole(doc *Document, line int, name, rest string) Role {
	options := &Document{name: doc.name, lenient: true}
	var words []string
	for strings.Contains(rest, "=") {
		if len(options.fields) == limit.RoleOptions {
			options.problems = append(options.problems, textutil.ErrorAt(doc.name, line, "a role has at most %d options", limit.RoleOptions))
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
	r := Role{
		Name: strings.Trim(name, " \t*`"), Line: line, Description: strings.Trim(strings.Join(append(words, strings.Fields(rest)...), " "), " ,"),
		Agent: options.word("agent"), Model: options.model("model"), Thinking: options.thinking("thinking"),
		Skills: options.list("skills"), Fallbacks: options.models("fallbackModels"),
	}
	doc.warnings = append(doc.warnings, options.allWarnings()...)
	if err := options.errors(); err != nil {
		doc.problems = append(doc.problems, err)
	}
	return r
}
