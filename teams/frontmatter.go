package teams

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"
)

// A document is a Markdown file with settings between two lines of dashes.
//
// People write the settings as YAML, but also in forms that YAML rejects, such as
// "description: Audits: schema". So each key is read by itself: as YAML if it is, else as written.
type document struct {
	name     string
	fields   []*field
	body     string
	problems []error
}

type field struct {
	key  string
	line int
	raw  string // what follows the colon, with its continuation lines
	used bool
}

// foldKey makes max_turns, max-turns and MaxTurns one key.
func foldKey(key string) string {
	return strings.ToLower(strings.NewReplacer("_", "", "-", "", " ", "").Replace(key))
}

func parseDocument(name string, data []byte) (*document, error) {
	d := &document{name: name}
	lines := strings.Split(string(data), "\n")
	start := slices.IndexFunc(lines, func(line string) bool { return strings.TrimSpace(line) != "" })
	if start < 0 || strings.TrimSpace(lines[start]) != "---" {
		d.body = strings.TrimSpace(string(data))
		return d, nil
	}
	margin := -1
	for i := start + 1; i < len(lines); i++ {
		line := strings.TrimRightFunc(lines[i], unicode.IsSpace)
		text := strings.TrimLeftFunc(line, unicode.IsSpace)
		indent := len(line) - len(text)
		key, value, isPair := strings.Cut(text, ":")
		switch {
		case text == "---" && (margin < 0 || indent <= margin):
			d.body = strings.TrimSpace(strings.Join(lines[i+1:], "\n"))
			return d, nil
		case len(d.fields) > 0 && (text == "" || indent > margin || strings.HasPrefix(text, "- ") || strings.HasPrefix(text, "* ") || text == "]"):
			d.fields[len(d.fields)-1].raw += "\n" + strings.Repeat(" ", max(1, indent-margin)) + text
		case text == "" || text[0] == '#':
		case !isPair:
			return nil, fmt.Errorf("%s:%d: expected `key: value` or the closing ---, found %q", name, i+1, text)
		default:
			key = strings.Trim(key, `"' `)
			if old := d.find(key); old != nil {
				return nil, fmt.Errorf("%s:%d: %s is set on line %d too", name, i+1, key, old.line)
			}
			margin, d.fields = indent, append(d.fields, &field{key: key, line: i + 1, raw: value})
		}
	}
	return nil, fmt.Errorf("%s:%d: the settings that start here have no closing ---", name, start+1)
}

func (d *document) find(key string) *field {
	for _, f := range d.fields {
		if foldKey(f.key) == foldKey(key) {
			return f
		}
	}
	return nil
}

func (d *document) fail(f *field, format string, args ...any) {
	d.problems = append(d.problems, fmt.Errorf("%s:%d: %s %s", d.name, f.line, f.key, fmt.Sprintf(format, args...)))
}

// value returns a key's field and its value as a YAML scalar or sequence, or nils if it is not set.
func (d *document) value(key string) (*field, *yaml.Node) {
	f := d.find(key)
	if f == nil {
		return nil, nil
	}
	f.used = true
	var root yaml.Node
	if yaml.Unmarshal([]byte("key: "+strings.ReplaceAll(f.raw, " * ", " - ")), &root) == nil {
		switch node := root.Content[0].Content[1]; {
		case node.Tag == "!!null":
			return nil, nil
		case node.Kind == yaml.ScalarNode || node.Kind == yaml.SequenceNode:
			return f, node
		}
	}
	// An indented key would vanish into this value, and with it perhaps a limit.
	for i, line := range strings.Split(f.raw, "\n")[1:] {
		if word, _, isPair := strings.Cut(strings.TrimSpace(line), ": "); isPair && !strings.Contains(word, " ") {
			d.problems = append(d.problems, fmt.Errorf("%s:%d: %s is indented under %s; start it at the margin", d.name, f.line+i+1, word, f.key))
		}
	}
	return f, &yaml.Node{Kind: yaml.ScalarNode, Value: strings.Join(strings.Fields(f.raw), " ")}
}

// prose reads free text, in which "#" starts no comment.
func (d *document) prose(key string) string {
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
func (d *document) word(key string, choices ...string) string {
	f, node := d.value(key)
	if f == nil {
		return ""
	}
	word := strings.TrimSpace(node.Value)
	if node.Kind != yaml.ScalarNode {
		d.fail(f, "takes one value, not a list")
	} else if len(choices) > 0 {
		if word = strings.ToLower(word); !slices.Contains(choices, word) {
			d.fail(f, "is %q; use one of %s", node.Value, strings.Join(choices, ", "))
		}
	}
	return word
}

func (d *document) flag(key string) bool {
	return slices.Contains([]string{"true", "yes", "on"}, d.word(key, "true", "false", "yes", "no", "on", "off"))
}

func (d *document) count(key string) int {
	word := d.word(key)
	n, err := strconv.Atoi(word)
	if word != "" && (err != nil || n < 1) {
		d.fail(d.find(key), "is %q; use a whole number of 1 or more", word)
	}
	return n
}

// list reads either style of YAML list, or items between commas. It is nil if the key is not set,
// and empty for "none".
func (d *document) list(key string) []string {
	f, node := d.value(key)
	if f == nil {
		return nil
	}
	words := strings.Split(node.Value, ",")
	for _, item := range node.Content {
		if item.Kind != yaml.ScalarNode {
			d.fail(f, "must be a list of names")
		}
		words = append(words, item.Value)
	}
	items := []string{}
	for _, word := range words {
		if word = strings.Trim(word, `"' `); word != "" && !slices.Contains(items, word) {
			items = append(items, word)
		}
	}
	if len(items) == 1 && (strings.EqualFold(items[0], "none") || strings.EqualFold(items[0], "false")) {
		return []string{}
	}
	return items
}

// unused names the keys that nothing has read.
func (d *document) unused() []string {
	var warnings []string
	for _, f := range d.fields {
		if !f.used {
			warnings = append(warnings, fmt.Sprintf("%s:%d: %s has no effect in pimux", d.name, f.line, f.key))
		}
	}
	return warnings
}
