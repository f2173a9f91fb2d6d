package teams

import "strings"

// The layers that definitions come from. BuiltIn is also the Source of what comes with pimux.
const (
	BuiltIn = "built-in"
	User    = "user"
	Project = "project"
)

// The kinds of resources. A member belongs to one team's folder, and an agent serves any team.
const (
	KindTeam     = "team"
	KindWorkflow = "workflow"
	KindAgent    = "agent"
	KindMember   = "member"
	KindSkill    = "skill"
)

// A Resource is one definition in one layer.
type Resource struct {
	Kind        string `json:"kind"`
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	Layer       string `json:"layer"`
	// Source is a path, relative for the project's files, or "built-in".
	Source string `json:"source"`
	// ShadowedBy is the Source of the resource that is used in place of this one.
	ShadowedBy string `json:"shadowed_by,omitempty"`
	Disabled   bool   `json:"disabled,omitempty"`
	// Script marks a workflow that is a .dwf.ts file.
	Script bool  `json:"script,omitempty"`
	Hints  Hints `json:"hints,omitzero"`
	// Members, Assignments and Workflow are a team's, and Steps a workflow's.
	Assignments []Assignment `json:"assignments,omitempty"`
	Members     []Member     `json:"members,omitempty"`
	Workflow    string       `json:"workflow,omitempty"`
	Steps       []Step       `json:"steps,omitempty"`
	// Shadows has the sources that this one hides, and Text its file's content. Only Get sets them.
	Shadows []string `json:"shadows,omitempty"`
	Text    string   `json:"text,omitempty"`
	// Error has a line for each problem that keeps the resource from being used.
	Error    string   `json:"error,omitempty"`
	Warnings []string `json:"warnings,omitempty"`
}

// Hints say which goals suit a team or an agent.
type Hints struct {
	Triggers  []string `json:"triggers,omitempty"`
	UseWhen   []string `json:"use_when,omitempty"`
	AvoidWhen []string `json:"avoid_when,omitempty"`
	Cost      string   `json:"cost,omitempty"`
	Category  string   `json:"category,omitempty"`
}

// A Change says which files a command wrote. Paths in the project are relative to it.
type Change struct {
	// Done is "Created", "Updated" or "Deleted".
	Done string `json:"done"`
	Path string `json:"path"`
	// Backup holds what was replaced or deleted.
	Backup string `json:"backup,omitempty"`
	// Updated lists the other files whose references were renamed.
	Updated  []string `json:"updated,omitempty"`
	Warnings []string `json:"warnings,omitempty"`
}

func (c Change) String() string {
	lines := []string{c.Done + " " + c.Path}
	for _, file := range c.Updated {
		lines = append(lines, "Renamed it in "+file)
	}
	if c.Backup != "" {
		lines = append(lines, "The backup is "+c.Backup)
	}
	for _, warning := range c.Warnings {
		lines = append(lines, "warning: "+warning)
	}
	return strings.Join(lines, "\n")
}
