package format

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"pimux/teams"
	"pimux/teams/internal/limit"
	"pimux/teams/internal/textutil"
)

// value returns a key's field and its value as a YAML scalar or sequence, or nils if it is not set.
func (d *Document) value(key string) (*field, *yaml.Node) {
	f := d.find(key)
	if f == nil {
		return nil, nil
	}
	f.used = true
	if word := strings.TrimSpace(f.raw); textutil.IsKey(strings.Map(dropSeparator, word)) && word[0] != ',' && !strings.EqualFold(word, "null") {
		return f, &yaml.Node{Kind: yaml.ScalarNode, Value: word} // most values, at a fraction of the cost
	}
	switch node := f.tree(); {
	case node == nil:
	case node.Tag == "!!null":
		return nil, nil
	case node.Kind == yaml.ScalarNode || node.Kind == yaml.SequenceNode:
		return f, node
	}
	// An indented key would vanish into this value, and with it perhaps a limit.
	for i, line := range strings.Split(f.raw, "\n")[1:] {
		if word, _, isPair := strings.Cut(strings.TrimSpace(line), ": "); isPair && !strings.Contains(word, " ") {
			d.problems = append(d.problems, fmt.Errorf("%s:%d: %s is indented under %s; start it at the margin", d.name, f.line+i+1, word, f.key))
		}
	}
	return f, &yaml.Node{Kind: yaml.ScalarNode, Value: strings.Join(strings.Fields(f.raw), " ")}
}

// tree returns the value as YAML, or nil if it is none.
func (f *field) tree() *yaml.Node {
	var root yaml.Node
	if yaml.Unmarshal([]byte("key: "+starsToDashes(f.raw)), &root) != nil {
		return nil
	}
	return root.Content[0].Content[1]
}

// starsToDashes turns a list with Markdown's stars for bullets into one of YAML's.
func starsToDashes(raw string) string {
	lines := strings.Split(raw, "\n")
	for i, line := range lines {
		if lines[0] == "" && strings.HasPrefix(strings.TrimSpace(line), "* ") {
			lines[i] = strings.Replace(line, "*", "-", 1)
		}
	}
	return strings.Join(lines, "\n")
}

func dropSeparator(r rune) rune {
	if r == ' ' || r == ',' {
		return -1
	}
	return r
}

// prose reads free text, in which "#" starts no comment.
func (d *Document) prose(key string) string {
	f, node := d.value(key)
	if f == nil {
		return ""
	}
	if node.Kind == yaml.ScalarNode && node.Style != 0 {
		return strings.TrimSpace(node.Value)
	}
	return strings.Join(strings.Fields(f.raw), " ")
}

// word reads one value. With choices, it must be one of them, in any letter case.
func (d *Document) word(key string, choices ...string) string {
	f, node := d.value(key)
	if f == nil {
		return ""
	}
	word := strings.TrimSpace(node.Value)
	if node.Kind != yaml.ScalarNode {
		d.fail(f, "takes one value, not a list")
	} else if len(choices) > 0 {
		word = strings.ToLower(word)
		if !slices.Contains(choices, word) {
			d.fail(f, "is %q; use one of %s", node.Value, strings.Join(choices, ", "))
			return ""
		}
	}
	return word
}

func (d *Document) flag(key string) bool {
	return slices.Contains([]string{"true", "yes", "on", "1"}, d.word(key, "true", "false", "yes", "no", "on", "off", "1", "0"))
}

func (d *Document) count(key string) int {
	word := d.word(key)
	if d.lenient {
		word, _, _ = strings.Cut(word, " ") // "7 turns"
	}
	n, err := strconv.Atoi(word)
	if word == "0" && d.lenient {
		d.warn(d.Line(key), "%s is 0, so there is no limit", d.find(key).key)
	} else if word != "" && (err != nil || n < 1) {
		d.fail(d.find(key), "is %q; use a whole number of 1 or more", word)
		return 0
	}
	return n
}

// list reads either style of YAML list, or items between commas. It is nil if the key is not set,
// and empty for "none".
func (d *Document) list(key string) []string {
	f, node := d.value(key)
	if f == nil {
		return nil
	}
	words := strings.Split(node.Value, ",")
	for _, item := range node.Content {
		if item.Kind == yaml.ScalarNode {
			words = append(words, item.Value)
		}
	}
	if slices.ContainsFunc(node.Content, func(item *yaml.Node) bool { return item.Kind != yaml.ScalarNode }) {
		d.fail(f, "must be a list of names")
	}
	items := d.limitList(f, textutil.CleanList(words))
	if len(items) == 1 && isOff(items[0]) {
		return []string{}
	}
	return items
}

// phrases reads a list of free texts, in which double quotes keep a comma.
func (d *Document) phrases(key string) []string {
	f, node := d.value(key)
	if f == nil {
		return nil
	}
	var items []string
	for _, item := range node.Content {
		items = append(items, item.Value)
	}
	if node.Kind == yaml.ScalarNode {
		quoted := false
		items = strings.FieldsFunc(f.raw, func(r rune) bool {
			quoted = quoted != (r == '"')
			return r == ',' && !quoted
		})
	}
	return d.limitList(f, textutil.CleanList(items))
}

// limitList refuses a list that is too long.
func (d *Document) limitList(f *field, items []string) []string {
	most := limit.Items
	if key := textutil.FoldKey(f.key); key == "dependson" || key == "reads" {
		most = teams.MaxSteps
	}
	if len(items) > most {
		d.problems = append(d.problems, textutil.ErrorAt(d.name, f.line, "%s has %d items; the limit is %d", f.key, len(items), most))
	}
	return items[:min(len(items), most)]
}

// isOff recognises the words that switch a setting off.
func isOff(word string) bool {
	return strings.EqualFold(word, "false") || strings.EqualFold(word, "none")
}

func meansInherit(word string) bool { return strings.EqualFold(word, "inherit") }

// meansEverything recognises the words that ask for all that the lead has.
func meansEverything(word string) bool {
	return meansInherit(word) || meansAllTools(word) || strings.EqualFold(word, "true")
}

// skills reads a list of skills. It is nil for all.
func (d *Document) skills(key string) []string {
	names := d.list(key)
	if len(names) == 1 && meansEverything(names[0]) {
		return nil
	}
	return names
}

// ownModel reads the model of a definition that has no other to fall back on than the lead's.
func (d *Document) ownModel(key string) string {
	model := d.model(key)
	if strings.EqualFold(model, "fast") {
		d.warn(d.Line(key), "fast is a word of Cursor's and names no model, so the lead's is used")
		return ""
	}
	if teams.InheritsModel(model) {
		return ""
	}
	return model
}

func (d *Document) thinking(key string) string {
	if word := d.word(key); isOff(word) || meansInherit(word) {
		return ""
	}
	return d.word(key, teams.ThinkingLevels()...)
}

func (d *Document) model(key string) string {
	model := d.word(key)
	if strings.HasPrefix(model, "-") {
		d.fail(d.find(key), "is %q, which is not a model", model)
	} else if !isOff(model) {
		return model
	}
	return ""
}

func (d *Document) models(key string) []string {
	return slices.DeleteFunc(d.list(key), func(model string) bool {
		if model[0] == '-' {
			d.fail(d.find(key), "has %q, which is not a model", model)
		}
		return model[0] == '-' || teams.InheritsModel(model)
	})
}
