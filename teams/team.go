// Package teams reads and writes what users define: teams, members, workflows, plans and memory,
// in the formats of pi-teams, pi-crew and pi-messenger. It also holds the built-in definitions.
package teams

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"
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

// A Member is one role of a team.
type Member struct {
	Name        string `json:"name"`
	DisplayName string `json:"display_name,omitempty"`
	Role        string `json:"role,omitempty"`
	Description string `json:"description,omitempty"`
	// Tools and Skills are nil for Pi's defaults, and empty for none.
	Tools    []string `json:"tools,omitzero"`
	Skills   []string `json:"skills,omitzero"`
	Model    string   `json:"model,omitempty"`
	Thinking string   `json:"thinking,omitempty"`
	Memory   Access   `json:"memory,omitempty"`
	// MaxTurns bounds the model replies of one run of a task. Zero means no limit.
	MaxTurns            int    `json:"max_turns,omitempty"`
	CanRequestRevisions bool   `json:"can_request_revisions,omitempty"`
	Prompt              string `json:"prompt,omitempty"`
	// FallbackModels are tried in order when Model keeps failing.
	FallbackModels []string `json:"fallback_models,omitempty"`
	// ReplacePrompt puts Prompt in place of Pi's own system prompt, not after it.
	ReplacePrompt bool `json:"replace_prompt,omitempty"`
	// NoContextFiles keeps AGENTS.md and its like out of the prompt.
	NoContextFiles bool `json:"no_context_files,omitempty"`
	// Plans gives the member the team_plan tool.
	Plans bool `json:"plans,omitempty"`
}

// Writes reports whether the member has edit or write.
func (m Member) Writes() bool {
	return m.Tools == nil || slices.ContainsFunc(m.Tools, func(tool string) bool { return grants(tool, "edit", "write") })
}

// grants reports whether an entry of Pi's --tools, which may be a pattern, enables one of tools.
func grants(entry string, tools ...string) bool {
	return slices.ContainsFunc(tools, func(tool string) bool {
		matches, _ := path.Match(entry, tool)
		return matches
	})
}

// Access is what a member may do with its team's memory. The zero value is nothing.
type Access string

// The levels of access.
const (
	Read      Access = "read"
	ReadWrite Access = "read-write"
)

// An Assignment asks one member for one task.
type Assignment struct {
	Member    string   `json:"member"`
	Task      string   `json:"task" is:"prose"`
	DependsOn []string `json:"depends_on,omitempty" jsonschema:"members whose results it needs"`
	Paths     []string `json:"paths,omitempty" jsonschema:"files, folders or globs it owns"`
}

// UnmarshalJSON refuses unknown keys even inside the open object of team.json.
func (a *Assignment) UnmarshalJSON(data []byte) error {
	type plain Assignment
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	err := decoder.Decode((*plain)(a))
	if e, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("in an assignment, %s", mismatch(e))
	}
	return err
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

// An Entry is a team in a listing. If its files are broken, only Name, Source and Error are set.
type Entry struct {
	Team
	Error string `json:"error,omitempty"`
}
