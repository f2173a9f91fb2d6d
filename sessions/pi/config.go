package pi

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// A Config is the folder of the user's settings and logins.
type Config string

// ConfigOf returns the folder that a Pi uses with these arguments and this environment, in dir.
func ConfigOf(args, env []string, dir string) Config {
	path := cmp.Or(getenv(env, "PI_CODING_AGENT_DIR"), "~/.pi/agent")
	for _, o := range options(args) {
		if o.name == "--agent-dir" {
			path = o.value
		}
	}
	if rest, ok := strings.CutPrefix(path+"/", "~/"); ok { // Pi expands it too
		return Config(filepath.Join(getenv(env, "HOME"), rest))
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	return Config(path)
}

func getenv(env []string, name string) string {
	for _, entry := range slices.Backward(env) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}

// SavingLogin reports whether a Pi holds the lock of the logins. It does so from before it spends a
// refresh token, which is good only once, until it has saved the next.
func (c Config) SavingLogin() bool {
	return slices.ContainsFunc([]string{"auth.json", "mcp-auth.json"}, func(name string) bool {
		file, err := filepath.EvalSymlinks(filepath.Join(string(c), name))
		return err == nil && exists(file+".lock")
	})
}

// trust returns the option that stands for the user's saved answer about a folder, or "" if Pi would ask.
func (c Config) trust(dir string) string {
	saved := readJSON(filepath.Join(string(c), "trust.json")).Map()
	for ; ; dir = filepath.Dir(dir) {
		if saved[dir].IsBool() {
			return trustOption(saved[dir].Bool())
		}
		if dir == filepath.Dir(dir) {
			break
		}
	}
	if always := readJSON(filepath.Join(string(c), "settings.json")).Get("defaultProjectTrust").Str; always == "always" || always == "never" {
		return trustOption(always == "always")
	}
	return ""
}

func trustOption(trusted bool) string {
	if trusted {
		return "--approve"
	}
	return "--no-approve"
}

// InWorktree adds what a Pi in a worktree needs to behave as it would in the project, since Pi takes the
// worktree for another project: the user's trust, and the extensions that the project's settings name by a
// path that leads nowhere from there.
func InWorktree(args, env []string, project, worktree string) []string {
	if project == worktree {
		return args
	}
	trust := ConfigOf(args, env, project).trust(project)
	for _, o := range options(args) {
		if slices.Contains([]string{"-a", "--approve", "-na", "--no-approve"}, o.name) {
			trust = trustOption(o.name == "-a" || o.name == "--approve")
		}
	}
	if trust == "" {
		return args
	}
	args = append(slices.Clip(args), trust)
	if trust != "--approve" || hasOption(args, "-ne", "--no-extensions") {
		return args
	}
	settings := readJSON(filepath.Join(project, ".pi", "settings.json"))
	for _, entry := range slices.Concat(settings.Get("packages").Array(), settings.Get("extensions").Array()) {
		if filter := entry.Get("extensions"); filter.IsArray() && len(filter.Array()) == 0 {
			continue // the user has switched the package's extensions off
		}
		source := cmp.Or(entry.Get("source").Str, entry.Str)
		path := filepath.Join(project, ".pi", source)
		if exists(path) && !exists(filepath.Join(worktree, ".pi", source)) {
			args = append(args, "-e", path)
		}
	}
	return args
}

func readJSON(path string) gjson.Result {
	data, _ := os.ReadFile(path) // Pi reports a file that it cannot read
	return gjson.Parse(strings.TrimPrefix(string(data), "\ufeff"))
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
