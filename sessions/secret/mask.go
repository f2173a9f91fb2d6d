package secret

import (
	"cmp"
	"encoding/json/jsontext"
	"path/filepath"
	"slices"
	"strings"
)

// A Masker takes out of an export whatever may be a key, and the home path. The nil Masker changes nothing.
type Masker struct {
	// Count is the number of keys masked so far.
	Count int

	finder finder
	homes  []string
}

// NewMasker returns a Masker that knows the keys of an environment, those in Pi's files, and those
// that NewKeys has recorded in history.
func NewMasker(entries []string, project, history string) *Masker {
	env := parseEnvironment(entries)
	found := env.keys()
	for _, path := range env.piFiles(project) {
		file := piFile{settings: readSettings(path), env: env}
		found = append(found, file.keys()...)
	}
	known := readHistory(history)
	for _, k := range found {
		known.add(key{value: k.value})
	}
	m := &Masker{finder: finder{known: newTable(known), forms: true}}
	resolved, _ := filepath.EvalSymlinks(env["HOME"]) // a home that is gone has only its name
	for _, home := range []string{filepath.Clean(env["HOME"]), resolved} {
		if len(home) > 1 {
			m.homes = append(m.homes, home, strings.ReplaceAll(home, "/", `\/`))
		}
	}
	slices.SortFunc(m.homes, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	m.homes = slices.Compact(m.homes)
	return m
}

// Text masks any text.
func (m *Masker) Text(text string) string {
	if m == nil {
		return text
	}
	return m.mask(text, nil)
}

// ErrorText masks a provider's error.
func (m *Masker) ErrorText(message string) string {
	if m == nil {
		return message
	}
	return m.mask(message, findRefused(message))
}

func (m *Masker) mask(text string, found []span) string {
	text, count := replace(text, append(found, m.finder.find(text, maxNesting)...))
	m.Count += count
	for _, home := range m.homes {
		text = shortenHome(text, home)
	}
	return text
}

// JSON masks the strings of a JSON text and leaves its other bytes alone. Anything else, such as a
// torn line, is masked as text.
func (m *Masker) JSON(data []byte) []byte {
	if m == nil {
		return data
	}
	if !jsontext.Value(data).IsValid(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true)) {
		return []byte(m.Text(string(data)))
	}
	return rewriteStrings(data, func(field, value string) string {
		switch {
		case field == "errorMessage" || field == "error":
			return m.ErrorText(value)
		case value != "" && value != Masked && isKeyField(field, value):
			m.Count++
			return Masked
		}
		return m.Text(value)
	})
}

func isKeyField(field, value string) bool {
	lower := strings.ToLower(field)
	return strings.HasSuffix(lower, "authorization") || strings.HasSuffix(lower, "cookie") || isNamedKey(rateName(field), value)
}

// shortenHome writes ~ for home. It leaves /home/al in /home/alice, and /root in src/root.
func shortenHome(text, home string) string {
	if !strings.Contains(text, home) {
		return text
	}
	parts := strings.Split(text, home)
	for i, after := range parts[1:] {
		before := parts[i]
		nested := strings.Count(home, "/") == 1 && before != "" && isWord(before[len(before)-1]) && !strings.HasSuffix(before, `\n`)
		if nested || after != "" && isWord(after[0]) {
			parts[i] += home
		} else {
			parts[i] += "~"
		}
	}
	return strings.Join(parts, "")
}
