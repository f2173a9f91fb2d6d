package teams

import (
	"path"
	"slices"
	"strings"

	"pimux/teams/internal/textutil"
)

// BuiltinTools are the tools that Pi has without extensions.
func BuiltinTools() []string { return []string{"read", "bash", "edit", "write", "grep", "find", "ls"} }

// ReadOnly returns the member without the tools that change files.
func (m Member) ReadOnly() Member {
	if m.Writes() {
		m.Withhold("edit", "write")
	}
	return m
}

// RestrictToRole takes away the tools that a role never has.
func (m *Member) RestrictToRole(role string) { m.Withhold(WithheldTools(role, true)...) }

// Withhold takes tools away, with the patterns that would grant them.
func (m *Member) Withhold(tools ...string) {
	if len(tools) == 0 {
		return
	}
	if m.Tools == nil {
		m.KeepOnly(BuiltinTools())
	}
	m.Tools = slices.DeleteFunc(slices.Clone(m.Tools), func(entry string) bool { return Grants(entry, tools...) })
}

// KeepOnly takes away the tools that a list does not grant.
func (m *Member) KeepOnly(tools []string) {
	kept := []string{}
	for _, tool := range slices.Concat(m.Tools, tools) {
		if (m.Tools == nil || anyGrants(m.Tools, tool)) && anyGrants(tools, tool) && !anyGrants(m.DeniedTools, tool) && !slices.Contains(kept, tool) {
			kept = append(kept, tool)
		}
	}
	m.Tools = kept
}

// Deny takes tools away. Unlike Withhold, it leaves the member the other tools of Pi's defaults and of patterns.
func (m *Member) Deny(tools ...string) {
	m.DeniedTools = textutil.Unique(slices.Concat(m.DeniedTools, tools))
	m.Tools = slices.DeleteFunc(slices.Clone(m.Tools), func(tool string) bool { return anyGrants(tools, tool) })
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
	// DeniedTools are names or patterns that the member never has, whatever Tools says.
	DeniedTools []string `json:"denied_tools,omitempty"`
	// Extensions load beside the user's own. Each is a package's address or a path, which is relative if it is in the project.
	Extensions []string `json:"extensions,omitempty"`
	// MaxSeconds lowers the time budget of the member's tasks. Zero leaves it.
	MaxSeconds float64 `json:"max_seconds,omitempty"`
	// Worktree says that the member must not work in the user's checkout.
	Worktree bool `json:"worktree,omitempty"`
	// Warnings name what the member's file asks for and does not get. They are not stored.
	Warnings []string `json:"-"`
}

// Writes reports whether the member has edit or write.
func (m Member) Writes() bool {
	return slices.ContainsFunc([]string{"edit", "write"}, func(tool string) bool {
		return (m.Tools == nil || anyGrants(m.Tools, tool)) && !anyGrants(m.DeniedTools, tool)
	})
}

func anyGrants(entries []string, tool string) bool {
	return slices.ContainsFunc(entries, func(entry string) bool { return Grants(entry, tool) })
}

// Grants reports whether an entry of Pi's --tools, which may be a pattern, enables one of tools.
func Grants(entry string, tools ...string) bool {
	return slices.ContainsFunc(tools, func(tool string) bool {
		matches, _ := path.Match(entry, tool)
		return matches || entry == tool
	})
}

// Access is what a member may do with its team's memory. The zero value is nothing.
type Access string

// The levels of access.
const (
	Read      Access = "read"
	ReadWrite Access = "read-write"
)

// ThinkingLevels are Pi's, from none to the most.
func ThinkingLevels() []string {
	return []string{"off", "minimal", "low", "medium", "high", "xhigh", "max"}
}

// NamesThinking reports whether a model's name ends in a level of thinking, as "sonnet:high" does.
func NamesThinking(model string) bool {
	i := strings.LastIndex(model, ":")
	return i > 0 && slices.Contains(ThinkingLevels(), model[i+1:])
}

// InheritsModel reports whether a model's name is one of the words for "the lead's model".
func InheritsModel(model string) bool {
	return slices.Contains([]string{"inherit", "default", "parent"}, strings.ToLower(model))
}
