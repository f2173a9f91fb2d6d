package teams

import (
	"slices"
	"strings"
)

// CanonicalRole returns the built-in role that a name is a synonym of, or else the name in lower case.
func CanonicalRole(name string) string {
	name = strings.ToLower(name)
	switch strings.ReplaceAll(name, "_", "-") {
	case "developer", "implementer", "coder", "engineer", "worker", "delegate", "crew-worker":
		return "executor"
	case "tester", "qa", "test", "test-engineer":
		return "test-engineer"
	case "researcher", "scout", "context-builder":
		return "explorer"
	case "code-reviewer", "code-review", "review", "crew-reviewer":
		return "reviewer"
	case "security", "security-review", "sec-review", "security-reviewer":
		return "security-reviewer"
	case "analysis", "analyzer", "oracle":
		return "analyst"
	case "crew-planner":
		return "planner"
	case "docs", "documentation":
		return "writer"
	}
	return name
}

// WithheldTools names the tools that a role never has, whichever agent plays it. With shell, those are
// included that pi-crew also denies the shell.
func WithheldTools(role string, shell bool) []string {
	var tools []string
	role = strings.ToLower(role)
	if slices.Contains([]string{"explorer", "reviewer", "analyst", "planner", "critic", "security-reviewer", "verifier", "cold-verifier", "judge"}, role) {
		tools = []string{"edit", "write"}
	}
	if shell && slices.Contains([]string{"planner", "critic", "security-reviewer", "writer", "judge"}, role) {
		tools = append(tools, "bash")
	}
	return tools
}
