package teams

import (
	"slices"
	"strings"
)

const mcpPrefix = "mcp__"

// PiTools returns the member's list of tools as Pi's --tools needs it. MCP's names are spelt as Pi
// registers them, and bring codemode along, through which Pi offers an MCP tool unless told otherwise.
func (m Member) PiTools() []string {
	tools := slices.Clone(m.Tools)
	for i, entry := range m.Tools {
		name, isMCP := strings.CutPrefix(entry, mcpPrefix)
		if !isMCP {
			continue
		}
		tools[i] = strings.NewReplacer("-", "_", ".", "_").Replace(entry)
		if !strings.Contains(name, "__") && !strings.HasSuffix(name, "*") { // a whole server
			tools[i] += "__*"
		}
		if !slices.Contains(tools, "codemode") {
			tools = append(tools, "codemode")
		}
	}
	return tools
}

// ReachesMCP reports whether any of the member's tools is an MCP server's, or can call one.
func (m Member) ReachesMCP() bool {
	return m.Tools == nil || slices.ContainsFunc(m.PiTools(), func(entry string) bool {
		return strings.HasPrefix(entry, "*") ||
			Grants(entry, mcpPrefix, "codemode", "tool_search", "list_mcp_resources", "list_mcp_resource_templates", "read_mcp_resource")
	})
}

// MissingTools returns the entries of the member's list that match none of the tools that its Pi has.
func (m Member) MissingTools(present []string) []string {
	var missing []string
	for i, entry := range m.PiTools()[:len(m.Tools)] {
		if !Grants(entry, present...) {
			missing = append(missing, m.Tools[i])
		}
	}
	return missing
}
