package api

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"pimux/teams"
	"pimux/teams/catalog"
	"pimux/teams/memory"
)

// Resources are the result of List.
type Resources []teams.Resource

func (all Resources) String() string {
	var lines []string
	for i, r := range all {
		if i == 0 || r.Kind != all[i-1].Kind {
			lines = append(lines, "", strings.ToUpper(r.Kind)+"S")
		}
		if r.Kind == teams.KindSkill {
			r.Description = "" // they are long, and Pi gives them to the lead
		}
		lines = append(lines, outline(r, r.Layer != teams.BuiltIn || r.Workflow == "")...)
	}
	return cmp.Or(strings.TrimSpace(strings.Join(lines, "\n")), "There are none.")
}

// outline words a resource. With detail, each member of a team has a line.
func outline(r teams.Resource, detail bool) []string {
	var lines, names []string
	line := func(head, text string) { lines = append(lines, strings.TrimSuffix(head+": "+text, ": ")) }
	state := r.Source
	if r.Disabled {
		state += ", disabled"
	}
	if r.ShadowedBy != "" {
		return []string{fmt.Sprintf("%s (%s): shadowed by %s", r.Name, state, r.ShadowedBy)}
	}
	line(fmt.Sprintf("%s (%s)", r.Name, state), r.Description)
	for _, m := range r.Members {
		names = append(names, m.Name)
		if r.Kind == teams.KindTeam && detail {
			line("  - "+m.Name, strings.TrimPrefix(strings.TrimSuffix(m.Role+". "+m.Description, ". "), ". "))
		}
	}
	if r.Kind == teams.KindTeam && !detail {
		line("  members", strings.Join(names, ", "))
	}
	if r.Workflow != "" && r.Workflow != r.Name {
		line("  workflow", r.Workflow)
	}
	for problem := range strings.Lines(r.Error) {
		line("  broken", strings.TrimSpace(problem))
	}
	for _, warning := range r.Warnings {
		line("  note", warning)
	}
	return lines
}

// A Resource is the result of Get.
type Resource struct{ teams.Resource }

func (r Resource) String() string {
	var text strings.Builder
	text.WriteString(r.Kind + " " + strings.Join(outline(r.Resource, true), "\n"))
	for _, source := range r.Shadows {
		text.WriteString("\n  shadows: " + source)
	}
	return strings.TrimSpace(text.String() + "\n\n" + r.Text)
}

// A Validation is the result of Validate.
type Validation struct{ catalog.Report }

func (v Validation) String() string {
	var b strings.Builder
	for _, problem := range v.Errors {
		b.WriteString("error: " + problem + "\n")
	}
	return b.String() + v.Remarks()
}

// Remarks words all but the errors themselves.
func (v Validation) Remarks() string {
	var b strings.Builder
	for _, warning := range v.Warnings {
		b.WriteString("warning: " + warning + "\n")
	}
	count := func(n int, noun string) string {
		if n != 1 {
			noun += "s"
		}
		return fmt.Sprint(n, " ", noun)
	}
	return b.String() + fmt.Sprintf("%s: %s, %s", count(v.Checked, "definition"), count(len(v.Errors), "error"), count(len(v.Warnings), "warning"))
}

// A Ranking is the result of Recommend, best first.
type Ranking []catalog.Match

func (r Ranking) String() string {
	const shown = 3
	if len(r) == 0 {
		return "No team can run a bare goal; `pimux validate` says why."
	}
	if r[0].Score <= 0 {
		return fmt.Sprintf("No team's hints fit this goal. The general choice is %s: %s", r[0].Team, r[0].Description)
	}
	var lines []string
	for i, m := range r[:min(len(r), shown)] {
		if m.Score > 0 {
			lines = append(lines, strings.TrimSuffix(fmt.Sprintf("%d. %s: %s", i+1, m.Team, m.Description), ": "), "   by "+strings.Join(m.Reasons, ", "))
		}
	}
	return strings.Join(lines, "\n")
}

// A CharterText is the result of Charter.
type CharterText struct {
	Text string `json:"text"`
}

func (c CharterText) String() string {
	return cmp.Or(c.Text, "There is no charter. `pimux charter set TEXT` writes one.")
}

// Notes are the result of Note, oldest first.
type Notes []memory.Note

func (n Notes) String() string {
	return cmp.Or(memory.DescribeNotes(n, math.MaxInt), "There are no notes. `pimux note add decision TEXT` writes one.")
}
