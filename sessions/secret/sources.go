package secret

import (
	"cmp"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// An environment maps the names of variables to their values.
type environment map[string]string

func parseEnvironment(entries []string) environment {
	env := environment{}
	for _, entry := range entries {
		name, value, _ := strings.Cut(entry, "=")
		env[name] = value
	}
	// This one only tells a server which of its panes calls. It is new for each, and dies with it.
	delete(env, "PIMUX_TOKEN")
	return env
}

func (env environment) keys() (keys []key) {
	for name, value := range env {
		keys = append(keys, keysIn(rateName(name), value, name)...)
	}
	slices.SortFunc(keys, func(a, b key) int { return cmp.Compare(a.variable, b.variable) }) // two may hold one value
	return keys
}

// keysIn returns a value if it may be a key, and the keys within it, such as a URL's password.
func keysIn(name rating, value, variable string) (keys []key) {
	value = strings.TrimSpace(value)
	if len(value) < headSize || len(value) > maxKey {
		return nil
	}
	rated := rateValue(name, value)
	for _, s := range append(findForms(value), findPEM(value)...) {
		part := value[s.start:s.end]
		if strings.HasPrefix(value[s.end:], "@") && len(value) >= minPhrase { // a URL with a password
			rated = certain
		}
		if part == value {
			rated = max(rated, rateValue(possible, part))
			continue
		}
		unescaped, shifts := escaping{sign: '%', unescape: unescapePercent}.decode(part)
		if len(shifts) > 0 {
			keys = append(keys, key{unescaped, "", rateValue(certain, unescaped)})
		}
		keys = append(keys, key{part, "", rateValue(certain, part)})
		if first, _, more := strings.Cut(strings.ReplaceAll(part, ";", "&"), "&"); more { // the next parameter
			keys = append(keys, key{first, "", rateValue(certain, first)})
		}
	}
	if scheme, rest, _ := strings.Cut(value, " "); name != harmless && slices.Contains([]string{"basic", "token", "apikey"}, strings.ToLower(scheme)) {
		keys = append(keys, key{rest, "", rateValue(certain, rest)})
	}
	keys = append(keys, key{value, variable, rated})
	return slices.DeleteFunc(keys, func(k key) bool { return k.rating == harmless })
}

// piFiles lists the files in which Pi keeps credentials; see configuration.md and mcp.md in its docs.
func (env environment) piFiles(project string) []string {
	dir := cmp.Or(env["PI_CODING_AGENT_DIR"], "~/.pi/agent")
	if dir == "~" || strings.HasPrefix(dir, "~/") {
		dir = env["HOME"] + dir[1:]
	}
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(project, dir)
	}
	files := []string{filepath.Join(project, ".pi", "mcp.json")}
	for _, name := range []string{"auth.json", "models.json", "mcp.json", "mcp-auth.json", "settings.json"} {
		files = append(files, filepath.Join(dir, name))
	}
	return files
}

// A setting is a string in one of Pi's files, with the rating of its place.
type setting struct {
	value string
	name  rating
}

const (
	maxPiFile  = 8 << 20
	maxPiDepth = 12
)

var (
	// piKeyFields hold a key, or a token of a login, in auth.json and mcp-auth.json.
	piKeyFields     = []string{"key", "access", "refresh", "codeVerifier", "Authorization", "authorization"}
	stringOrComment = lazy(`"(?:\\.|[^"\\\n])*"|//.*`)
	// reference is Pi's syntax for a variable within a value, and for a literal $ or !.
	reference = lazy(`\$(?:[$!]|[A-Za-z_]\w*|\{[A-Za-z_]\w*\})`)
)

// readSettings takes comments and trailing commas, as Pi does in models.json, and what it can of a broken file.
func readSettings(path string) (settings []setting) {
	file, _, err := openRegular(path)
	if err != nil {
		return nil // most users lack some of the files
	}
	defer file.Close()
	data, _ := io.ReadAll(io.LimitReader(file, maxPiFile)) // what was read serves
	text := stringOrComment().ReplaceAllStringFunc(strings.TrimPrefix(string(data), "\ufeff"), func(match string) string {
		if match[0] == '/' {
			return ""
		}
		return match
	})
	var walk func(parent string, object gjson.Result, depth int)
	walk = func(parent string, object gjson.Result, depth int) {
		flag := ""
		for field, value := range object.ForEach {
			if value.Type == gjson.JSON && depth < maxPiDepth {
				walk(field.Str, value, depth+1)
			} else if value.Type == gjson.String {
				settings = append(settings, setting{value.Str, rateField(parent, cmp.Or(field.Str, flag))})
			}
			flag = ""
			if strings.HasPrefix(value.Str, "--") && !strings.Contains(value.Str, "=") { // it names the next argument of an MCP server
				flag = value.Str
			}
		}
	}
	walk("", gjson.Parse(text), 0)
	return settings
}

func rateField(parent, field string) rating {
	switch {
	case slices.Contains(piKeyFields, field):
		return certain
	case parent == "headers":
		return max(possible, rateName(field))
	}
	return rateName(field)
}

// keys returns the keys that a setting gives in an environment. A "!command" is never run.
func (s setting) keys(env environment) (keys []key) {
	if strings.HasPrefix(s.value, "!") {
		return nil
	}
	resolved, complete := s.value, true
	if strings.Contains(s.value, "$") {
		resolved = reference().ReplaceAllStringFunc(s.value, func(match string) string {
			if match == "$$" || match == "$!" {
				return match[1:]
			}
			name := strings.Trim(match, "${}")
			keys = append(keys, keysIn(s.name, env[name], name)...)
			complete = complete && env[name] != ""
			return env[name]
		})
	}
	switch {
	case complete:
		return append(keys, keysIn(s.name, resolved, "")...)
	case !strings.HasPrefix(s.value, "$") && !strings.Contains(s.value, " "): // a token of a login is taken as it is
		return append(keys, keysIn(s.name, s.value, "")...)
	}
	return keys
}
