package format

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"pimux/teams/internal/textutil"
)

// splitDocument returns a Markdown file's settings with their dashes, as lines, and what follows.
func splitDocument(file, text string) (doc *Document, head []string, body string, err error) {
	if doc, err = ParseDocument(file, []byte(text), true); err != nil {
		return nil, nil, "", err
	}
	if doc.bodyStart == 0 {
		return doc, []string{"---", "---"}, text, nil
	}
	lines := strings.Split(text, "\n")
	return doc, lines[:doc.bodyStart], strings.Join(lines[doc.bodyStart:], "\n"), nil
}

// SetKey gives a setting a value, or removes it if that is empty. Other lines stay as they are.
func SetKey(file, text, key, value string) (string, error) {
	if !textutil.IsKey(key) || strings.ContainsAny(value, "\r\n") {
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

// SetBody replaces what follows a file's settings.
func SetBody(file, text, body string) (string, error) {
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
		b.WriteString(text[at:found.Index] + textutil.QuoteJSON(value))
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
		return fmt.Sprintf("{\n  %q: %s\n}\n", key, textutil.QuoteJSON(value)), nil
	}
	return fmt.Sprintf("%s{\n  %q: %s,%s", before, key, textutil.QuoteJSON(value), after), nil
}

// RenameInAssignments changes a member's name wherever a team.json refers to it.
func RenameInAssignments(text, old, name string) string {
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

// RenameInRoles points the roles that an agent plays at its new name. The roles keep their own
// names, so workflows need no change.
func RenameInRoles(team *Definition, old, name string) string {
	option := regexp.MustCompile(`(?i)\bagent\s*=\s*("[^"]*"|[^\s,;]+)`)
	lines := strings.Split(team.Content, "\n")
	for _, r := range team.Roles {
		line := &lines[r.Line-1]
		if strings.EqualFold(r.Agent, old) {
			*line = option.ReplaceAllLiteralString(*line, "agent="+name)
		} else if r.Agent == "" && strings.EqualFold(r.Name, old) {
			role, rest, _ := strings.Cut(*line, ":")
			*line = strings.TrimRight(role, " ") + ": agent=" + name + rest
		}
	}
	return strings.Join(lines, "\n")
}
