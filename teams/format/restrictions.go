package format

import (
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v4"

	"pimux/teams"
	"pimux/teams/internal/textutil"
)

// restrict reads the settings that limit a member, in the spellings of the common agent formats.
// Where they differ, the narrowest counts.
func (d *Document) restrict(m *teams.Member) {
	d.allowTools(m)
	for _, key := range d.keysOf(deniedTools) {
		for _, tool := range d.toolList(key) {
			if tool.partial {
				d.warnOfPart(key, tool.name)
			}
			d.deny(m, key, tool.name)
		}
	}
	for _, key := range d.keysOf(permissions) {
		d.applyRules(m, key, d.permissionRules(key))
	}
	for _, key := range d.keysOf(otherAgents) {
		d.find(key).used = true
		d.deny(m, key, "subagent") // the tool cannot be limited to some agents
	}
	d.readExtensions(m)
	if d.readOnly() {
		if d.namesTool("bash") {
			d.warn(d.Line("tools"), "a read-only agent does not get bash, which can change files; to keep it, write `disallowed_tools: edit, write` instead")
		}
		m.Withhold("edit", "write", "bash", "powershell")
	}
	if m.Tools == nil && slices.Contains(m.DeniedTools, "bash") {
		m.Withhold("bash") // Pi's default tools search only through the shell
	}
	d.readLimits(m)
	m.Worktree = d.word("isolation", "worktree", "none", "off", "false") == "worktree" || d.word("worktree") == "true"
}

func (d *Document) namesTool(name string) bool {
	return d.Has("tools") && strings.Contains(strings.ToLower(d.find("tools").raw), name)
}

func (d *Document) allowTools(m *teams.Member) {
	for _, key := range d.keysOf(allowedTools) {
		f := d.find(key)
		if node := f.tree(); node != nil && node.Kind == yaml.MappingNode {
			f.used = true
			d.applyRules(m, key, d.mapRules(f, node))
			continue
		}
		tools := d.tools(key)
		if d.isBlank(key) {
			d.warn(f.line, "%s is empty, so the agent has no tools; remove the line for Pi's defaults", f.key)
			tools = []string{}
		}
		if tools != nil && d.word("loadMode", "essential", "lean") == "lean" {
			tools = textutil.CleanList(append(tools, d.tools("defaultTools")...))
		}
		if tools != nil {
			m.KeepOnly(tools)
		}
	}
}

// isBlank reports whether a key is there with nothing after it.
func (d *Document) isBlank(key string) bool {
	f, _ := d.value(key)
	return f == nil && d.Has(key) && d.find(key).tree().Value == ""
}

func (d *Document) deny(m *teams.Member, key, name string) {
	switch near := nearestBuiltin(name); {
	case meansAllTools(name):
		m.Tools = []string{}
	case near != "":
		d.fail(d.find(key), "has %q, which would leave %s allowed; did you mean that?", name, near)
	case teams.Grants(name, "team_finish"):
		d.fail(d.find(key), "has %q, but no task can end without team_finish", name)
	case strings.EqualFold(name, "skill"):
		m.Skills = []string{}
	default:
		m.Deny(toolsToDeny(name)...)
	}
}

// readOnly reports whether any setting says that the agent changes nothing.
func (d *Document) readOnly() bool {
	readOnly := d.flag("readonly")
	for _, key := range d.keysOf(modes) {
		switch word := d.word(key); textutil.FoldKey(word) {
		case "readonly", "read", "plan", "ask":
			readOnly = true
		case "dontask": // Claude Code then refuses whatever it would have asked about
			readOnly = readOnly || len(d.keysOf(allowedTools)) == 0
		case "", "default", "inherit", "auto", "acceptedits", "autoedit", "bypasspermissions", "yolo", "full", "write", "readwrite", "dangerfullaccess":
		default:
			d.fail(d.find(key), "is %q, which pimux cannot enforce; write read-only or default", word)
		}
	}
	// OpenCode's mode is no restriction, and Copilot's may be.
	if f := d.find("mode"); f != nil && slices.Contains([]string{"readonly", "plan", "ask"}, textutil.FoldKey(strings.Trim(f.raw, ` "'`))) {
		f.used = true
		readOnly = true
	}
	return readOnly
}

// readExtensions reads the extensions to add, and the settings that keep the user's own away. Those
// still load, since they may provide the model or guard the tools, but their tools are left out.
func (d *Document) readExtensions(m *teams.Member) {
	listed := d.list("extensions")
	without := d.flag("isolated") || d.flag("noExtensions") || len(d.list("excludeExtensions")) > 0 || d.isBlank("extensions") || listed != nil && len(listed) == 0
	if len(listed) == 1 && meansEverything(listed[0]) {
		listed = nil
	}
	m.Extensions = textutil.Unique(slices.Concat(listed, d.list("subagentOnlyExtensions")))
	if without && (m.Tools == nil || slices.Contains(m.Tools, "*") || d.flag("isolated")) {
		m.KeepOnly(teams.BuiltinTools())
	}
}

func (d *Document) readLimits(m *teams.Member) {
	for _, key := range d.keysOf(turnLimits) {
		m.MaxTurns = lowest(m.MaxTurns, d.count(key))
	}
	for key, unit := range timeUnits() {
		m.MaxSeconds = lowest(m.MaxSeconds, float64(d.count(key))*unit.Seconds())
	}
}

func timeUnits() map[string]time.Duration {
	return map[string]time.Duration{
		"timeoutms": time.Millisecond, "maxruntimems": time.Millisecond, "timeoutseconds": time.Second, "timeoutmins": time.Minute, "timeoutminutes": time.Minute,
	}
}

// lowest returns the lower of two limits, where zero is none.
func lowest[T int | float64](a, b T) T {
	if a == 0 || b == 0 {
		return a + b
	}
	return min(a, b)
}
