package format

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"pimux/teams"
	"pimux/teams/internal/textutil"
)

// A toolRule says how much of a tool, or of those that a pattern matches, an agent may use.
type toolRule struct {
	tool   string
	effect effect
}

type effect int

const (
	allowed effect = iota
	// partly is for some commands or files, or after asking.
	partly
	denied
)

func (d *Document) effectOf(f *field, node *yaml.Node) effect {
	if node.Kind == yaml.MappingNode { // a rule for each pattern of commands or paths
		effects := map[effect]bool{}
		for i := 1; i < len(node.Content); i += 2 {
			effects[d.effectOf(f, node.Content[i])] = true
		}
		switch {
		case !effects[partly] && !effects[denied]:
			return allowed
		case effects[partly] || effects[allowed]:
			return partly
		}
		return denied
	}
	switch strings.ToLower(node.Value) {
	case "allow", "true", "yes", "on":
		return allowed
	case "ask":
		return partly
	case "deny", "false", "no", "off":
	default:
		d.fail(f, "has %q on line %d; give each tool allow or deny, or true or false", node.Value, f.line+node.Line-1)
	}
	return denied
}

// mapRules reads OpenCode's `write: false` and `edit: deny`. There, one permission covers both of
// the tools that change files, so each follows the other unless it has a rule of its own.
func (d *Document) mapRules(f *field, node *yaml.Node) []toolRule {
	var rules []toolRule
	for pair := range slices.Chunk(node.Content, 2) {
		rules = append(rules, toolRule{pair[0].Value, d.effectOf(f, pair[1])})
	}
	return pairEditAndWrite(rules)
}

func pairEditAndWrite(rules []toolRule) []toolRule {
	has := func(tool string) bool {
		return slices.ContainsFunc(rules, func(r toolRule) bool { return strings.EqualFold(r.tool, tool) })
	}
	var paired []toolRule
	for _, r := range rules {
		paired = append(paired, r)
		if other := map[string]string{"edit": "write", "write": "edit"}[strings.ToLower(r.tool)]; other != "" && !has(other) {
			paired = append(paired, toolRule{other, r.effect})
		}
	}
	return paired
}

// permissionRules reads OpenCode's permissions: one word for all tools, a map by tool, or a list of rules.
func (d *Document) permissionRules(key string) []toolRule {
	f := d.find(key)
	f.used = true
	node := f.tree()
	switch {
	case node == nil:
		d.fail(f, "is not valid YAML")
		return nil
	case node.Kind == yaml.MappingNode:
		return d.mapRules(f, node)
	case node.Kind == yaml.ScalarNode:
		return []toolRule{{"*", d.effectOf(f, node)}}
	}
	var rules []toolRule
	for _, item := range node.Content {
		var rule struct {
			Action, Resource string
			Effect           yaml.Node
		}
		if item.Decode(&rule) != nil || rule.Action == "" {
			d.fail(f, "needs an action, a resource and an effect on line %d", f.line+item.Line-1)
			continue
		}
		switch e := d.effectOf(f, &rule.Effect); {
		case strings.Trim(rule.Resource, "*/") == "":
			rules = append(rules, toolRule{rule.Action, e})
		case e != allowed:
			rules = append(rules, toolRule{rule.Action, partly})
		case slices.ContainsFunc(rules, func(r toolRule) bool { return r.effect != allowed && (r.tool == "*" || r.tool == rule.Action) }):
			d.warnOfPart(key, rule.Action)
		}
	}
	return pairEditAndWrite(rules)
}

// applyRules narrows a member's tools. As in OpenCode, the last rule that matches a tool counts.
func (d *Document) applyRules(m *teams.Member, key string, rules []toolRule) {
	var kept []string
	var taken []toolRule
	onlyKept := false
	for _, r := range rules {
		tools := piTools(r.tool)
		taken = slices.DeleteFunc(taken, func(old toolRule) bool { return r.tool == "*" || slices.Equal(piTools(old.tool), tools) })
		switch name := textutil.FoldKey(r.tool); {
		case name == "doomloop": // OpenCode's question about repeated calls
		case name == "externaldirectory":
			if r.effect != allowed {
				d.fail(d.find(key), "limits %s, but pimux cannot keep an agent inside the project; remove the rule if that is acceptable", r.tool)
			}
		case r.tool == "*":
			kept = nil
			onlyKept = r.effect != allowed
			if r.effect == partly {
				d.warnOfPart(key, "every tool")
			}
		case r.effect == allowed:
			kept = append(kept, tools...)
		default:
			taken = append(taken, r)
		}
	}
	// A map that only switches tools on reads as a list of them to everyone but OpenCode.
	if onlyKept || kindOfKey(key) == allowedTools && len(taken) == 0 && !slices.Contains(rules, toolRule{"*", allowed}) {
		m.KeepOnly(kept)
	}
	for _, r := range taken {
		if r.effect == partly {
			d.warnOfPart(key, r.tool)
		}
		d.deny(m, key, r.tool)
		if r.tool == "read" && r.effect == partly {
			m.Deny("grep") // it would show the same files
		}
	}
}
