package format

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"

	"pimux/teams"
	"pimux/teams/internal/textutil"
)

// ParseMember reads a file of a team's folder, and returns the warnings about it too.
func ParseMember(name string, data []byte) (teams.Member, []string, error) {
	d, err := ParseDocument(name, data, false)
	if err != nil {
		return teams.Member{}, nil, err
	}
	m := teams.Member{
		Name:                cmp.Or(d.word("name"), strings.TrimSuffix(path.Base(name), path.Ext(name))),
		DisplayName:         d.prose("display_name"),
		Role:                d.prose("role"),
		Description:         d.prose("description"),
		Tools:               d.tools("tools"),
		Skills:              d.list("skills"),
		Model:               d.model("model"),
		FallbackModels:      d.models("fallback_models"),
		Thinking:            d.thinking("thinking"),
		MaxTurns:            d.count("max_turns"),
		CanRequestRevisions: d.flag("can_request_revisions"),
		Prompt:              d.body,
	}
	switch d.word("memory", "none", "false", "no", "off", "read", "read-only", "readonly",
		"true", "yes", "on", "write", "read-write", "readwrite", "project", "shared") {
	case "", "none", "false", "no", "off":
	case "read", "read-only", "readonly":
		m.Memory = teams.Read
	default:
		m.Memory = teams.ReadWrite
	}
	if err := teams.CheckName("member", m.Name); err != nil {
		d.problems = append(d.problems, textutil.ErrorAt(name, d.Line("name"), "%v", err))
	}
	return m, d.allWarnings(), errors.Join(d.problems...)
}

func parseFolderMember(d *Definition) {
	var m teams.Member
	m, d.Warnings, d.Err = ParseMember(d.Path, []byte(d.Content))
	if m.Name != "" {
		d.Name, d.Description = m.Name, m.Description
	}
	d.Agent.Member = m
}

// tools reads a list of tools. Names other than Pi's own are kept as they are, for extensions.
func (d *Document) tools(key string) []string {
	listed := d.list(key)
	if listed == nil {
		return nil
	}
	tools := []string{}
	for tool := range strings.FieldsSeq(strings.Join(listed, " ")) {
		switch lower := strings.ToLower(tool); {
		case lower == "*" || lower == "all":
			tools = append(tools, teams.BuiltinTools()...)
		case slices.Contains(teams.BuiltinTools(), lower):
			tools = append(tools, lower)
		case strings.ContainsAny(tool[:1], "+-[") || strings.ContainsAny(tool, ";:"):
			d.fail(d.find(key), "has %q; list the names of tools, with commas between them", tool)
		default:
			tools = append(tools, tool)
			if i := slices.IndexFunc(teams.BuiltinTools(), func(name string) bool { return textutil.Misspells(lower, name) }); i >= 0 {
				d.warn(d.Line(key), "Pi has no tool %q unless an extension adds it; did you mean %s?", tool, teams.BuiltinTools()[i])
			}
		}
	}
	return tools
}
