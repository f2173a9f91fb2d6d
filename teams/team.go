// Package teams has a team, its members and a workflow's steps as plain types, and the rules that need
// nothing but them. It does no I/O: package catalog finds and loads them.
package teams

import (
	"fmt"
	"strings"
)

// Default is the team that runs when none is named.
const Default = "development"

// A Team is a definition: members, and optionally the assignments that a bare goal gives them.
type Team struct {
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	// Source is the team's folder or file, or "built-in".
	Source      string       `json:"source"`
	Members     []Member     `json:"members"`
	Assignments []Assignment `json:"assignments,omitempty"`
	// Workflow is the one that a bare goal runs, if the team has no assignments.
	Workflow    string `json:"workflow,omitempty"`
	Concurrency int    `json:"concurrency,omitempty"`
	Worktree    bool   `json:"worktree,omitempty"`
	// RiskLabels hold a writing task for approval, in addition to those of the user's settings.
	RiskLabels []string `json:"risk_labels,omitempty"`
	// Warnings name what the files hold that has no effect.
	Warnings []string `json:"warnings,omitempty"`
	// Gathered marks a team that is made of the agents of a workflow, and that Load does not know.
	Gathered bool `json:"-"`
}

// Member finds a member by name, in any letter case.
func (t *Team) Member(name string) (Member, error) {
	names := make([]string, len(t.Members))
	for i, m := range t.Members {
		if strings.EqualFold(m.Name, strings.TrimSpace(name)) {
			return m, nil
		}
		names[i] = m.Name
	}
	return Member{}, fmt.Errorf("%s has no member %q; it has %s", t.Name, name, strings.Join(names, ", "))
}
