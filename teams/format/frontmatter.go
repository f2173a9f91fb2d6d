package format

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"pimux/teams/internal/limit"
	"pimux/teams/internal/textutil"
)

// A Document is a Markdown file with settings between two lines of dashes.
//
// People write the settings as YAML, but also in forms that YAML rejects, such as
// "description: Audits: schema". So each key is read by itself: as YAML if it is, else as written.
type Document struct {
	name   string
	fields []*field
	byKey  map[string]*field // under textutil.FoldKey
	body   string
	// bodyStart is the number of lines before the body: up to the closing dashes, or none.
	bodyStart int
	problems  []error
	// lenient follows pi-crew and pi-messenger, which pass over what they cannot read. Here that
	// earns a warning.
	lenient  bool
	warnings []string
}

type field struct {
	key  string
	line int
	raw  string // what follows the colon, with its continuation lines
	used bool
}

// ParseDocument splits a file into its settings and its body. If lenient, what cannot be read is a warning.
func ParseDocument(name string, data []byte, lenient bool) (*Document, error) {
	d := &Document{name: name, lenient: lenient}
	lines := strings.Split(string(data), "\n")
	start := slices.IndexFunc(lines, func(line string) bool { return strings.TrimSpace(line) != "" })
	if start < 0 || strings.TrimSpace(lines[start]) != "---" {
		d.body = strings.TrimSpace(string(data))
		return d, nil
	}
	margin := -1
	for i := start + 1; i < len(lines); i++ {
		line := strings.TrimRightFunc(textutil.PlainSpaces(lines[i]), unicode.IsSpace)
		text := strings.TrimLeftFunc(line, unicode.IsSpace)
		indent := len(line) - len(text)
		key, value, isPair := strings.Cut(text, ":")
		var last *field
		if len(d.fields) > 0 {
			last = d.fields[len(d.fields)-1]
		}
		continues := last != nil && (text == "" || indent > margin || strings.HasPrefix(text, "- ") || strings.HasPrefix(text, "* ") || text == "]")
		if continues && lenient && isPair && textutil.IsKey(key) {
			// To pi-crew an indented key is a key like any other.
			continues = last.holdsKeys()
		}
		switch {
		case text == "---" && (margin < 0 || indent <= margin):
			d.body = strings.TrimSpace(strings.Join(lines[i+1:], "\n"))
			d.bodyStart = i + 1
			return d, nil
		case i-start > limit.SettingLines:
			return nil, fmt.Errorf("%s:%d: the settings that start here have no closing --- within %d lines", name, start+1, limit.SettingLines)
		case continues:
			last.raw += "\n" + strings.Repeat(" ", max(1, indent-margin)) + text
		case text == "" || text[0] == '#':
		case !isPair && lenient && startsWithRestriction(text):
			d.problems = append(d.problems, textutil.ErrorAt(name, i+1, "%q is not `key: value`, so it would restrict nothing", text))
		case !isPair && lenient:
			d.warn(i+1, "%q is not `key: value`, so it has no effect", text)
		case !isPair:
			return nil, fmt.Errorf("%s:%d: expected `key: value` or the closing ---, found %q", name, i+1, text)
		default:
			key = strings.Trim(key, `"' `)
			if old := d.find(key); old != nil && !lenient {
				return nil, fmt.Errorf("%s:%d: %s is set on line %d too", name, i+1, key, old.line)
			}
			margin = indent
			d.add(&field{key: key, line: i + 1, raw: value})
		}
	}
	return nil, fmt.Errorf("%s:%d: the settings that start here have no closing ---", name, start+1)
}

// holdsKeys reports whether a key that is indented under the field is part of its value.
func (f *field) holdsKeys() bool {
	value := strings.TrimSpace(f.raw)
	if strings.IndexAny(value, "|>{") == 0 {
		return true
	}
	first, _, _ := strings.Cut(f.raw, "\n")
	if first = strings.TrimSpace(first); first != "" && first[0] != '#' {
		return false
	}
	return looksLikeRestriction(f.key) || slices.Contains([]string{"mcpservers", "hooks", "handoffs", "metadata"}, textutil.FoldKey(f.key))
}

func startsWithRestriction(line string) bool {
	word, _, _ := strings.Cut(line, " ")
	return restrictionIn(line) != "" || restrictionIn(word+":") != ""
}

func (d *Document) find(key string) *field {
	return d.byKey[textutil.FoldKey(key)]
}

// add lets the later of two settings with one key count.
func (d *Document) add(f *field) {
	if old := d.find(f.key); old != nil {
		if kindOfKey(f.key) != noRestriction && strings.TrimSpace(old.raw) != strings.TrimSpace(f.raw) {
			d.problems = append(d.problems, textutil.ErrorAt(d.name, f.line, "%s is set on line %d too", f.key, old.line))
		}
		d.warn(old.line, "%s has no effect, since line %d sets it again", old.key, f.line)
		d.fields = slices.DeleteFunc(d.fields, func(f *field) bool { return f == old })
	}
	if d.byKey == nil {
		d.byKey = map[string]*field{}
	}
	d.fields = append(d.fields, f)
	d.byKey[textutil.FoldKey(f.key)] = f
}

// FirstSet returns the first of a setting's names that the file uses.
func (d *Document) FirstSet(keys ...string) string {
	return keys[max(0, slices.IndexFunc(keys, func(key string) bool { return d.find(key) != nil }))]
}

// Line is where a key is set, or 1.
func (d *Document) Line(key string) int {
	if f := d.find(key); f != nil {
		return f.line
	}
	return 1
}

func (d *Document) warn(line int, format string, args ...any) {
	d.warnings = append(d.warnings, textutil.ErrorAt(d.name, line, format, args...).Error())
}

// fail reports a value that cannot be used. A restriction is never passed over.
func (d *Document) fail(f *field, format string, args ...any) {
	if d.lenient && kindOfKey(f.key) == noRestriction {
		d.warn(f.line, "%s %s (ignored)", f.key, fmt.Sprintf(format, args...))
	} else {
		d.problems = append(d.problems, textutil.ErrorAt(d.name, f.line, "%s %s", f.key, fmt.Sprintf(format, args...)))
	}
}

// allWarnings returns the warnings so far, and one for each key that nothing has read.
func (d *Document) allWarnings() []string {
	warnings := textutil.Unique(d.warnings)
	for _, f := range d.fields {
		if !f.used && !f.restricts() {
			warnings = append(warnings, fmt.Sprintf("%s:%d: %s has no effect in pimux", d.name, f.line, f.key))
		}
	}
	return warnings
}

// Has reports whether a key is set.
func (d *Document) Has(key string) bool { return d.find(key) != nil }
