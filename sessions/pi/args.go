package pi

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A reach says which Pis get an option that the user gave to the lead.
type reach int

const (
	once     reach = iota // only the Pi that it was given to
	restarts              // that lead, also when it starts again
	everyone              // its members too
)

// ownOptions are Pi's options, from its cli.md. Any other long one is an extension's flag.
var ownOptions = []struct {
	names      string
	takesValue bool
	reach      reach
}{
	{"-e --extension --skill --agent-dir", true, everyone},
	{"--offline -a --approve -na --no-approve -ne --no-extensions --no-mcp", false, everyone},
	{"--session-dir --tui-mode -t --tools -xt --exclude-tools --models --system-prompt --append-system-prompt --prompt-template --theme --use-theme", true, restarts},
	{"-nbt --no-builtin-tools -nt --no-tools -ns --no-skills -nc --no-context-files -np --no-prompt-templates --no-themes", false, restarts},
	{"--mode --provider --model --api-key -n --name --session --session-id --fork --thinking --export", true, once},
	{"-h --help -v --version -c --continue -r --resume --no-session -p --print --list-models --verbose", false, once},
}

// An option is one of Pi's options or an extension's flag, as Pi reads it.
type option struct {
	name, value     string
	hasValue, owned bool
	reach           reach
}

// options leaves out the prompts and files among a Pi's arguments.
func options(args []string) []option {
	var found []option
	for ; len(args) > 0 && args[0] != "--"; args = args[1:] {
		o, takesNext := describe(args[0])
		switch {
		case o.owned:
			takesNext = takesNext && len(args) > 1
		case strings.HasPrefix(o.name, "--"):
			o.name, o.value, o.hasValue = strings.Cut(o.name, "=")
			takesNext = !o.hasValue && len(args) > 1 && !strings.HasPrefix(args[1], "-") && !strings.HasPrefix(args[1], "@")
		default:
			continue
		}
		if takesNext {
			args = args[1:]
			o.value, o.hasValue = args[0], true
		}
		found = append(found, o)
	}
	return found
}

func describe(name string) (o option, takesValue bool) {
	for _, group := range ownOptions {
		if slices.Contains(strings.Fields(group.names), name) {
			return option{name: name, owned: true, reach: group.reach}, group.takesValue
		}
	}
	return option{name: name, reach: everyone}, false
}

// words returns the option for a Pi that may start in another folder than dir, the lead's.
func (o option) words(dir string) []string {
	if !o.hasValue {
		return []string{o.name}
	}
	// An extension's path inside the project means the member's own copy. A value that names no file is no path.
	value := o.value
	if _, err := os.Stat(filepath.Join(dir, value)); err == nil && !filepath.IsAbs(value) && (o.owned && o.reach == everyone || strings.HasPrefix(value, "../")) {
		value = filepath.Join(dir, value)
	}
	if o.owned {
		return []string{o.name, value}
	}
	return []string{o.name + "=" + value}
}

func hasOption(args []string, names ...string) bool {
	return slices.ContainsFunc(options(args), func(o option) bool { return slices.Contains(names, o.name) })
}

// CheckArgs refuses a key among a lead's arguments.
func CheckArgs(args []string) error {
	if hasOption(args, "--api-key") {
		return errors.New("every user of this machine could read --api-key in the list of processes, and members would not get it: " +
			"set the provider's variable in the environment, or use /login")
	}
	return nil
}

// ChoosesSession reports whether a lead's arguments say which session it opens.
func ChoosesSession(args []string) bool {
	return hasOption(args, "-c", "--continue", "-r", "--resume", "--session", "--session-id", "--fork", "--no-session")
}

// Inherited picks the lead's arguments that its members need too: extensions, which may provide the
// model or guard the tools, their flags, skills, and the user's word on trust and the network.
func Inherited(args []string, dir string) []string { return pick(args, dir, everyone) }

// Lasting picks the lead's arguments that still hold when it restarts. A first prompt does not.
func Lasting(args []string, dir string) []string { return pick(args, dir, restarts) }

func pick(args []string, dir string, least reach) []string {
	var picked []string
	for _, o := range options(args) {
		if o.reach >= least && o.name != "--api-key" {
			picked = append(picked, o.words(dir)...)
		}
	}
	return picked
}
