package format

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"pimux/teams"
	"pimux/teams/internal/textutil"
)

// builtinsFor gives Pi's own tools for a name of Pi, Claude Code, OpenCode, Copilot, Cursor or Gemini CLI.
func builtinsFor(name string) []string {
	switch name = textutil.FoldKey(name); name {
	case "read", "bash", "edit", "write", "grep", "find", "ls":
		return []string{name}
	case "view", "readfile", "readmanyfiles", "notebookread":
		return []string{"read"}
	case "shell", "execute", "terminal", "runcommands", "runinterminal", "runshellcommand", "runterminalcmd":
		return []string{"bash"}
	case "multiedit", "replace", "editfile", "strreplace", "searchreplace":
		return []string{"edit"}
	case "writefile", "createfile":
		return []string{"write"}
	case "editfiles", "patch", "applypatch":
		return []string{"edit", "write"}
	case "grepsearch", "searchfilecontent", "textsearch":
		return []string{"grep"}
	case "glob", "filesearch":
		return []string{"find"}
	case "list", "listdir", "listdirectory":
		return []string{"ls"}
	case "search", "codebase":
		return []string{"read", "grep", "find", "ls"}
	}
	return nil
}

// serverTool matches a tool of an MCP server as pi-subagents, Copilot and Claude Code name it.
var serverTool = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:mcp:([\w-]+)(?:/([\w.*-]+))?|([\w-]+)/([\w*-]+)|mcp__([\w*-]+?)(?:__([\w.*-]+))?)$`)
})

// piTools gives the names or patterns that a tool has in Pi. One that is unknown may be an extension's.
func piTools(name string) []string {
	if group, tool, grouped := strings.Cut(name, "/"); grouped && builtinsFor(group) != nil && builtinsFor(tool) != nil {
		return builtinsFor(tool) // Copilot's edit/editFiles
	}
	if tools := builtinsFor(name); tools != nil {
		return tools
	}
	parts := serverTool().FindStringSubmatch(name)
	if parts == nil {
		return []string{name}
	}
	server, tool := parts[1]+parts[3]+parts[5], parts[2]+parts[4]+parts[6]
	full := "mcp__" + server + "__" + tool
	if tool == "" && strings.HasSuffix(server, "*") {
		full = "mcp__" + server
	} else if tool == "" {
		full += "*"
	}
	return []string{strings.NewReplacer("-", "_", ".", "_").Replace(full)}
}

// toolsToDeny is piTools with every other name under which Pi may offer the same power.
func toolsToDeny(name string) []string {
	tools := piTools(name)
	switch textutil.FoldKey(name) {
	case "search", "codebase":
		return []string{name, "grep", "find"}
	case "webfetch", "fetch":
		tools = append(tools, "webfetch", "web_fetch", "fetch_content")
	case "websearch", "googlewebsearch":
		tools = append(tools, "websearch", "web_search")
	case "web":
		return slices.Concat(tools, toolsToDeny("webfetch"), toolsToDeny("websearch"))
	case "task", "agent", "subagent":
		tools = append(tools, "subagent", "Agent")
	}
	if slices.Contains(tools, "bash") {
		tools = append(tools, "powershell")
	}
	if lower := strings.ToLower(name); !slices.Contains(teams.BuiltinTools(), lower) && !strings.ContainsAny(name, "/:") {
		tools = append(tools, name, lower)
	}
	return textutil.Unique(tools)
}

// toolEntry matches a name in a list, with the rule that Claude Code puts in parentheses after it.
var toolEntry = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`([^\s,()]+)(\([^)]*\)?)?`) })

// A listedTool is one entry of a list of tools.
type listedTool struct {
	name string
	// partial says that the entry covers only some uses of the tool, as Bash(git diff:*) does.
	partial bool
}

// toolList reads names with commas or blanks between them. It is nil if the key has no value.
func (d *Document) toolList(key string) []listedTool {
	items := d.list(key)
	if items == nil {
		return nil
	}
	tools := []listedTool{}
	for _, match := range toolEntry().FindAllStringSubmatch(strings.Join(items, ","), -1) {
		name := strings.Trim(match[1], "\"'`")
		switch {
		case name == "" || name == "and":
		case strings.ContainsAny(name[:1], "+-") || strings.ContainsAny(strings.TrimPrefix(name, "mcp:"), ";:[]{}=!"):
			d.fail(d.find(key), "has %q; list the names of tools, with commas between them", name)
		default:
			tools = append(tools, listedTool{name, match[2] != "" && match[2] != "(*)"})
		}
	}
	return tools
}

func meansAllTools(name string) bool { return name == "*" || strings.EqualFold(name, "all") }

// nearestBuiltin returns the tool of Pi that an unknown name is a slip for, or "".
func nearestBuiltin(name string) string {
	for _, tool := range teams.BuiltinTools() {
		if builtinsFor(name) == nil && textutil.Misspells(strings.ToLower(name), tool) {
			return tool
		}
	}
	return ""
}

// tools reads a list of tools that are allowed. It is nil for Pi's defaults.
func (d *Document) tools(key string) []string {
	listed := d.toolList(key)
	if listed == nil || len(listed) == 1 && meansInherit(listed[0].name) {
		return nil
	}
	var tools []string
	for i, tool := range listed {
		switch {
		case meansAllTools(tool.name) && i+1 < len(listed) && slices.Contains([]string{"except", "but", "without"}, strings.ToLower(listed[i+1].name)):
			d.fail(d.find(key), "cannot make exceptions; list them under disallowed_tools")
		case isOff(tool.name) || slices.Contains([]string{"no", "not", "except", "without"}, strings.ToLower(tool.name)):
			d.fail(d.find(key), "has %q; list only the tools that are allowed, and others under disallowed_tools", tool.name)
		case meansAllTools(tool.name):
			tools = append(append(tools, teams.BuiltinTools()...), "*")
		case tool.partial:
			d.warnOfPart(key, tool.name)
		default:
			tools = append(tools, piTools(tool.name)...)
			if near := nearestBuiltin(tool.name); near != "" {
				d.warn(d.Line(key), "Pi has no tool %q unless an extension adds it; did you mean %s?", tool.name, near)
			}
		}
	}
	return textutil.CleanList(tools)
}

func (d *Document) warnOfPart(key, tool string) {
	d.warn(d.Line(key), "%s allows %s only in part or after asking. pimux gives a tool whole or not at all, so this does not give it", d.find(key).key, tool)
}
