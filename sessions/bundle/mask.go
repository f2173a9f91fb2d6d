package bundle

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"pimux/teams"
)

const (
	masked = "[masked]"
	// secretName is the end of the name of a variable, a key or a flag that holds a secret.
	secretName = `(?i:api[_-]?key|secret|token|passw(?:or)?d|passphrase|credentials?|(?:private|access|secret|signing|account)[_-]?key(?:[_-]?id|[_-]base)?)`
	// wordStart also accepts an escape such as \n or a colour code, whose last letter would hide the boundary.
	wordStart = `(?:\b|\\[nrt]|\[[0-9;]*m)`
	// minSecret keeps a value such as "true" from being masked wherever it occurs.
	minSecret = 8
	// maxNesting is how deep JSON inside JSON strings is decoded.
	maxNesting = 6
)

// A rule masks the last group of a pattern. Go's patterns are slow, so one runs only on the lines
// that hold one of its hints, in lower case.
type rule struct {
	hints   []string
	pattern *regexp.Regexp
}

// A Masker hides secrets and the home path. The nil Masker changes nothing.
type Masker struct {
	// Count is the number of secrets found so far.
	Count int

	pem, secretKey *regexp.Regexp
	rules          []rule
	values, homes  []string
}

// NewMasker returns a Masker that also knows the home folder and the secrets in an environment,
// and those that Pi has stored for it.
func NewMasker(env []string) *Masker {
	m := &Masker{
		pem:       regexp.MustCompile(`(-----BEGIN [A-Z0-9 ]+-----(?:(?:-{0,4}[^-])*-{5,}END [A-Z0-9 ]+-----|(?:[\sA-Za-z0-9+/=]|\\+[rn/])*))`),
		secretKey: regexp.MustCompile(`(?:` + secretName + `|(?i:authorization|cookie))$`),
	}
	names := "key secret token passw passphrase credential"
	for _, r := range [][2]string{
		{"authorization cookie", `(?i:authorization|cookie)(?:["']\s*[:=]\s*["']|\s*[:=]\s*["']?)([^"'\\\r\n]{6,})`},
		{"bearer", wordStart + `(?i:bearer) +([\w.~+/=-]{12,})`},
		{"://", `://[^\s/:@"'\\]*:([^\s/"'\\]+)@`},
		{"sk- k_live_ k_test_ whsec_ gsk_ xai- hf_ npm_ pypi-", wordStart + `((?:sk-|[sr]k_(?:live|test)_|whsec_|gsk_|xai-|pypi-)[\w-]{16,}|(?:hf|npm)_[A-Za-z0-9]{30,})`},
		{"ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- xox", `((?:gh[pousr]_|github_pat_|glpat-|xox[a-z]-)[\w-]{16,})`},
		{"akia asia aiza ya29.", wordStart + `(A[KS]IA[A-Z0-9]{16}\b|AIza[\w-]{30,}|ya29\.[\w.-]{20,})`},
		{"eyj", `(eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)`},
		{names, secretName + `["']?\s*(?::=|=>|[:=])\s*"((?:[^"\\\n]|\\.){4,})"`},
		{names, secretName + `["']?\s*(?::=|=>|[:=])\s*'([^'"\\\n]{4,})'`},
		{names, `(?:` + secretName + `[ \t]*[:=][ \t]*|--[\w-]*` + secretName + ` +)([^\s"'\\=(\[{<$-][^\s"'\\]{5,})`},
	} {
		m.rules = append(m.rules, rule{strings.Fields(r[0]), regexp.MustCompile(r[1])})
	}
	variables := map[string]string{}
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		variables[name] = value
		if name == "HOME" {
			resolved, _ := filepath.EvalSymlinks(value)
			for _, home := range []string{filepath.Clean(value), resolved} {
				if len(home) > 1 {
					m.homes = append(m.homes, home, strings.ReplaceAll(home, "/", `\/`))
				}
			}
		}
		m.learn(name, value)
	}
	m.learnPis(variables["HOME"], variables["PI_CODING_AGENT_DIR"])
	longestFirst := func(a, b string) int { return cmp.Compare(len(b), len(a)) }
	slices.SortFunc(m.values, longestFirst)
	slices.SortFunc(m.homes, longestFirst)
	return m
}

// learn has a value masked wherever it occurs, if its name is a secret's.
func (m *Masker) learn(name, value string) {
	if len(value) >= minSecret && (m.secretKey.MatchString(name) || strings.HasSuffix(name, "_KEY")) {
		m.values = append(m.values, value)
	}
}

// learnPis learns the keys of /login and of custom providers; see Pi's providers.md and models.md.
func (m *Masker) learnPis(home, dir string) {
	dir = cmp.Or(dir, "~/.pi/agent")
	if rest, ok := strings.CutPrefix(dir, "~/"); ok {
		dir = filepath.Join(home, rest)
	}
	for _, name := range []string{"auth.json", "models.json"} {
		data, _ := teams.ReadFile(name, filepath.Join(dir, name), maxState) // most users lack one of them
		rewriteStrings(string(data), func(key, value string) string {
			if slices.Contains([]string{"key", "access", "refresh"}, key) {
				key = "secret"
			}
			if !strings.HasPrefix(value, "!") && !strings.HasPrefix(value, "$") { // a command or a variable that gives it
				m.learn(key, strings.TrimPrefix(value, "Bearer "))
			}
			return value
		})
	}
}

// JSON masks the strings of a JSON text and leaves its other bytes alone. Anything else, such as a
// torn line, is masked as text.
func (m *Masker) JSON(data []byte) []byte {
	if m == nil {
		return data
	}
	if !json.Valid(data) {
		return []byte(m.Text(string(data)))
	}
	return []byte(rewriteStrings(string(data), func(key, value string) string {
		if key != "" && value != "" && value != masked && m.secretKey.MatchString(key) {
			m.Count++
			return masked
		}
		return m.Text(value)
	}))
}

// Text masks any text.
func (m *Masker) Text(text string) string {
	if m == nil {
		return text
	}
	return m.mask(text, maxNesting)
}

func (m *Masker) mask(text string, depth int) string {
	for _, value := range m.values {
		m.Count += strings.Count(text, value)
		text = strings.ReplaceAll(text, value, masked)
	}
	if strings.Contains(text, "-----BEGIN ") {
		text = m.replace(m.pem, text)
	}
	var out strings.Builder
	for line := range strings.Lines(text) {
		if depth > 0 && strings.Contains(line, `\`) {
			line = rewriteStrings(line, func(_, value string) string { return m.mask(value, depth-1) })
		}
		lower := strings.ToLower(line)
		for _, r := range m.rules {
			if slices.ContainsFunc(r.hints, func(hint string) bool { return strings.Contains(lower, hint) }) {
				line = m.replace(r.pattern, line)
			}
		}
		out.WriteString(line)
	}
	text = out.String()
	for _, home := range m.homes {
		text = shortenHome(text, home)
	}
	return text
}

func (m *Masker) replace(pattern *regexp.Regexp, text string) string {
	var out strings.Builder
	at := 0
	for _, match := range pattern.FindAllStringSubmatchIndex(text, -1) {
		if start, end := match[len(match)-2], match[len(match)-1]; text[start:end] != masked {
			m.Count++
			out.WriteString(text[at:start] + masked)
			at = end
		}
	}
	return out.String() + text[at:]
}

// shortenHome writes ~ for home. It leaves /home/al in /home/alice, and /root in src/root.
func shortenHome(text, home string) string {
	inName := func(b byte) bool {
		return b == '_' || b == '-' || '0' <= b && b <= '9' || 'a' <= b|0x20 && b|0x20 <= 'z'
	}
	parts := strings.Split(text, home)
	for i, after := range parts[min(1, len(parts)):] {
		before := parts[i]
		nested := strings.Count(home, "/") == 1 && before != "" && inName(before[len(before)-1]) && !strings.HasSuffix(before, `\n`)
		if nested || after != "" && inName(after[0]) {
			parts[i] += home
		} else {
			parts[i] += "~"
		}
	}
	return strings.Join(parts, "")
}
