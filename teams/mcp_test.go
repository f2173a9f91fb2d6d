package teams

import (
	"strings"
	"testing"
)

func TestToolsAsPiNeedsThem(t *testing.T) {
	for _, c := range []struct {
		listed, want string
		mcp          bool
	}{
		{"read grep", "read grep", false},
		{"read web_*", "read web_*", false},
		{"mcp__my-notes mcp__db__query", "mcp__my_notes__* mcp__db__query codemode", true},
		{"codemode mcp__*", "codemode mcp__*", true},
		{"tool_search", "tool_search", true},
		{"*", "*", true},
	} {
		m := Member{Tools: strings.Fields(c.listed)}
		if got := strings.Join(m.PiTools(), " "); got != c.want || m.ReachesMCP() != c.mcp {
			t.Errorf("%s: got %q, and MCP %v", c.listed, got, m.ReachesMCP())
		}
	}
}
