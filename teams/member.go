package teams

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"
)

// BuiltinTools are the tools that Pi has without extensions.
func BuiltinTools() []string { return []string{"read", "bash", "edit", "write", "grep", "find", "ls"} }

func parseMember(name string, data []byte) (Member, []string, error) {
	d, err := parseDocument(name, data, false)
	if err != nil {
		return Member{}, nil, err
	}
	m := Member{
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
		m.Memory = Read
	default:
		m.Memory = ReadWrite
	}
	if err := CheckName("member", m.Name); err != nil {
		d.problems = append(d.problems, problem(name, d.line("name"), "%v", err))
	}
	return m, d.unused(), errors.Join(d.problems...)
}

func parseFolderMember(d *definition) {
	var m Member
	m, d.Warnings, d.err = parseMember(d.file, []byte(d.text))
	if m.Name != "" {
		d.Name, d.Description = m.Name, m.Description
	}
	d.agent.Member = m
}

// tools reads a list of tools. Names other than Pi's own are kept as they are, for extensions.
func (d *document) tools(key string) []string {
	listed := d.list(key)
	if listed == nil {
		return nil
	}
	tools := []string{}
	for tool := range strings.FieldsSeq(strings.Join(listed, " ")) {
		switch lower := strings.ToLower(tool); {
		case lower == "*" || lower == "all":
			tools = append(tools, BuiltinTools()...)
		case slices.Contains(BuiltinTools(), lower):
			tools = append(tools, lower)
		case strings.ContainsAny(tool[:1], "+-[") || strings.ContainsAny(tool, ";:"):
			d.fail(d.find(key), "has %q; list the names of tools, with commas between them", tool)
		default:
			tools = append(tools, tool)
			if i := slices.IndexFunc(BuiltinTools(), func(name string) bool { return misspells(lower, name) }); i >= 0 {
				d.warn(d.line(key), "Pi has no tool %q unless an extension adds it; did you mean %s?", tool, BuiltinTools()[i])
			}
		}
	}
	return tools
}

// misspells reports whether word is name with one letter added, left out or changed, or two swapped.
// A very short name has too many honest neighbours, as ls has lsp.
func misspells(word, name string) bool {
	if len(name) < 4 {
		return false
	}
	for word != "" && name != "" && word[0] == name[0] {
		word, name = word[1:], name[1:]
	}
	for word != "" && name != "" && word[len(word)-1] == name[len(name)-1] {
		word = word[:len(word)-1]
		name = name[:len(name)-1]
	}
	return max(len(word), len(name)) == 1 || len(word) == 2 && name == word[1:]+word[:1]
}
