package cli

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"pimux/keymap"
	"pimux/sessions/api"
)

var update = flag.Bool("update", false, "write the generated pages")

func TestReference(t *testing.T) {
	for path, want := range map[string]string{"../../../../docs/commands.md": commandsPage(), "../../../../docs/keys.md": keysPage(), "../../../../docs/migrating.md": migratingPage()} {
		if *update {
			if err := os.WriteFile(path, []byte(want), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		if got, _ := os.ReadFile(path); string(got) != want {
			t.Errorf("%s is out of date: run `make reference`", path)
		}
	}
}

func flagLines(command *api.Command) (lines []string) {
	flags := pflag.NewFlagSet(command.Name, pflag.ContinueOnError)
	flags.SortFlags = false
	command.Bind(flags)
	flags.VisitAll(func(f *pflag.Flag) {
		kind, usage := pflag.UnquoteUsage(f)
		if f.NoOptDefVal != "" {
			kind = ""
		}
		lines = append(lines, fmt.Sprintf("- `%s`: %s\n", strings.TrimSpace("--"+f.Name+" "+strings.TrimSuffix(kind, "Array")), usage))
	})
	return lines
}

func commandsPage() string {
	var b strings.Builder
	b.WriteString("# Commands\n\n" +
		"`pimux [-- PI_ARGS]` attaches to the project, and starts the server and the lead if needed.\n\n" +
		"Every command takes `--json`. Results go to standard output and errors to standard error. The exit status is 0 for success,\n" +
		"1 if the work did not succeed or was refused, and 2 for bad usage or input. A unique prefix of an id is enough, and `-` stands\n" +
		"for standard input.\n\n## Options of a new session\n\nCommands marked with *options* take these.\n\n")
	shared := strings.Join(flagLines(api.Orchestrate.Command), "")
	b.WriteString(shared)
	for _, group := range []string{api.GroupTeams, api.GroupBoard, api.GroupSessions, api.GroupSetup} {
		fmt.Fprintf(&b, "\n## %s\n", group)
		for _, c := range api.Commands() {
			if c.Group != group {
				continue
			}
			flags, notes := strings.Join(flagLines(c), ""), ""
			if strings.Contains(flags, shared) {
				flags, notes = strings.Replace(flags, shared, "", 1), " Takes the *options*."
			}
			switch {
			case c.Who&api.Agent == 0:
				notes += " Not for agents."
			case c.Action() != "":
				notes += fmt.Sprintf(" The lead's `team` action `%s`.", c.Action())
			case c.Tool != "":
				notes += fmt.Sprintf(" The tool `%s`.", c.Tool)
			}
			fmt.Fprintf(&b, "\n### `pimux %s`\n\n%s.%s\n", c.Usage(), c.Summary, notes)
			if flags != "" {
				b.WriteString("\n" + flags)
			}
		}
	}
	return b.String()
}

func keysPage() string {
	keys, _ := keymap.New(keymap.Overrides{}, nil)
	var b strings.Builder
	fmt.Fprintf(&b, "# Keys\n\nThese are the default bindings; the prefix is `%s`. [configuration.md](configuration.md) says how to change them.\n", keys.Prefix())
	for _, mode := range keys.Modes() {
		fmt.Fprintf(&b, "\n## %s: `%s`\n\n| Keys | Action | |\n|---|---|---|\n", keys.Title(mode), mode)
		for _, bind := range keys.Bindings(mode) {
			var names []string
			for _, key := range bind.Keys {
				names = append(names, "`"+strings.ReplaceAll(key, "|", `\|`)+"`")
			}
			fmt.Fprintf(&b, "| %s | `%s` | %s |\n", strings.Join(names, " "), bind.Action, bind.Help)
		}
	}
	return b.String()
}
