package teams

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"
)

// splitDocument returns a Markdown file's settings with their dashes, as lines, and what follows.
func splitDocument(file, text string) (doc *document, head []string, body string, err error) {
	if doc, err = parseDocument(file, []byte(text), true); err != nil {
		return nil, nil, "", err
	}
	if doc.bodyStart == 0 {
		return doc, []string{"---", "---"}, text, nil
	}
	lines := strings.Split(text, "\n")
	return doc, lines[:doc.bodyStart], strings.Join(lines[doc.bodyStart:], "\n"), nil
}

// setKey gives a setting a value, or removes it if that is empty. Other lines stay as they are.
func setKey(file, text, key, value string) (string, error) {
	if !isKey(key) || strings.ContainsAny(value, "\r\n") {
		return "", fmt.Errorf("a setting is KEY=VALUE on one line, not %q", key+"="+value)
	}
	if strings.HasSuffix(file, ".json") {
		return setJSON(file, text, key, value)
	}
	doc, head, body, err := splitDocument(file, text)
	if err != nil {
		return "", err
	}
	from := len(head) - 1
	to := len(head) - 1
	if f := doc.find(key); f != nil {
		key = f.key
		from = f.line - 1
		to = f.line + strings.Count(f.raw, "\n")
	}
	var lines []string
	if value != "" {
		margin := strings.TrimSuffix(head[from], strings.TrimLeftFunc(head[from], unicode.IsSpace))
		lines = []string{margin + key + ": " + value}
	}
	return strings.Join(slices.Replace(head, from, to, lines...), "\n") + "\n" + body, nil
}

func setBody(file, text, body string) (string, error) {
	if strings.HasSuffix(file, ".json") {
		return "", fmt.Errorf("%s is JSON and has no text of its own; give the whole file with --from", file)
	}
	_, head, _, err := splitDocument(file, text)
	return strings.Join(head, "\n") + "\n" + strings.TrimSpace(body) + "\n", err
}

// splice puts a string in place of each of the values, which are in the order of the text.
func splice(text, value string, old ...gjson.Result) string {
	var b strings.Builder
	at := 0
	for _, found := range old {
		b.WriteString(text[at:found.Index] + quote(value))
		at = found.Index + len(found.Raw)
	}
	return b.String() + text[at:]
}

func setJSON(file, text, key, value string) (string, error) {
	var object map[string]json.RawMessage
	if err := DecodeJSON(file, []byte(text), &object, false); err != nil {
		return "", err
	}
	before, after, _ := strings.Cut(text, "{")
	switch old := gjson.Get(text, key); {
	case key != "description" && key != "name":
		return "", fmt.Errorf("in %s only the description can be set; give the whole file with --from", file)
	case old.Exists():
		return splice(text, value, old), nil
	case len(object) == 0:
		return fmt.Sprintf("{\n  %q: %s\n}\n", key, quote(value)), nil
	}
	return fmt.Sprintf("%s{\n  %q: %s,%s", before, key, quote(value), after), nil
}

// renameInAssignments changes a member's name wherever a team.json refers to it.
func renameInAssignments(text, old, name string) string {
	var found []gjson.Result
	for _, assignment := range gjson.Get(text, "assignments").ForEach {
		for key, value := range assignment.ForEach {
			for _, item := range value.ForEach { // of a string, itself
				if (key.Str == "member" || key.Str == "depends_on") && strings.EqualFold(strings.TrimSpace(item.Str), old) {
					found = append(found, item)
				}
			}
		}
	}
	return splice(text, name, found...)
}

// renameInRoles points the roles that an agent plays at its new name. The roles keep their own
// names, so workflows need no change.
func renameInRoles(team *definition, old, name string) string {
	option := regexp.MustCompile(`(?i)\bagent\s*=\s*("[^"]*"|[^\s,;]+)`)
	lines := strings.Split(team.text, "\n")
	for _, r := range team.roles {
		line := &lines[r.line-1]
		if strings.EqualFold(r.agent, old) {
			*line = option.ReplaceAllLiteralString(*line, "agent="+name)
		} else if r.agent == "" && strings.EqualFold(r.name, old) {
			role, rest, _ := strings.Cut(*line, ":")
			*line = strings.TrimRight(role, " ") + ": agent=" + name + rest
		}
	}
	return strings.Join(lines, "\n")
}

// references returns the new text of each file that must change when d gets another name.
func (c *catalog) references(d *definition, team, name string) map[string]string {
	changed := map[string]string{}
	for _, t := range c.all(KindTeam) {
		text := t.content()
		switch {
		case d.ShadowedBy != "" || t.Layer == BuiltIn:
		case d.Kind == KindMember && t.folder != nil && strings.EqualFold(t.Name, team):
			text = renameInAssignments(text, d.Name, name)
		case t.doc == nil:
		case d.Kind == KindAgent:
			text = renameInRoles(t, d.Name, name)
		case d.Kind == KindWorkflow && strings.EqualFold(t.team.Workflow, d.Name):
			text, _ = setKey(t.file, text, t.doc.either("defaultWorkflow", "workflow"), name) // the file was parsed, and the name checked
		}
		if text != t.content() {
			changed[t.file] = text
		}
	}
	return changed
}
