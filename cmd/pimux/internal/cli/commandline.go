package cli

import (
	"context"
	"os"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"pimux/sessions/api"
	"pimux/sessions/secret"
)

func versionString(version string) string {
	if info, ok := debug.ReadBuildInfo(); version == "" && ok {
		return strings.Trim(info.Main.Version, "()")
	}
	return version
}

// root builds the command line from the command table.
func (c *cli) root(version string) *cobra.Command {
	cobra.EnableCommandSorting = false
	root := &cobra.Command{
		Use:   "pimux [-- PI_ARGS]",
		Short: "A terminal multiplexer for teams of Pi coding agents",
		Long: "pimux runs teams of Pi coding agents, each in a pane of its own.\n\n" +
			"Without a command it attaches to this project, and starts the server and the lead if needed.\n" +
			"`pimux demo` shows it at work without an account.",
		Version:       versionString(version),
		SilenceErrors: true, SilenceUsage: true, SuggestionsMinimumDistance: 2,
		Args: noSubcommand,
		RunE: func(_ *cobra.Command, piArgs []string) error {
			return interruptible(func(ctx context.Context) error { return c.attach(ctx, piArgs) })
		},
	}
	root.PersistentFlags().BoolVar(&c.json, "json", false, "print the result as JSON")
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return api.Errorf(api.CodeInput, "%v; see `%s --help`", err, cmd.CommandPath())
	})
	for _, group := range []string{api.GroupTeams, api.GroupBoard, api.GroupSessions, api.GroupSetup} {
		root.AddGroup(&cobra.Group{ID: group, Title: group + ":"})
	}
	root.SetHelpCommandGroupID(api.GroupSetup)
	root.SetCompletionCommandGroupID(api.GroupSetup)

	routes, commands := c.routes(), api.Commands()
	// A command such as "config" must be there before "config get".
	slices.SortStableFunc(commands, func(a, b *api.Command) int { return strings.Count(a.Name, " ") - strings.Count(b.Name, " ") })
	for _, command := range commands {
		if command.Group == "" {
			continue
		}
		run := func(ctx context.Context, args any) error { return c.forward(ctx, command, args) }
		if i := slices.IndexFunc(routes, func(r route) bool { return r.command == command }); i >= 0 {
			run = routes[i].run
		}
		c.addCommand(root, command, run)
	}
	return root
}

func (c *cli) addCommand(root *cobra.Command, command *api.Command, run func(context.Context, any) error) {
	cmd, parent := &cobra.Command{Use: command.Usage(), Short: command.Summary, Example: strings.TrimRight("  "+command.Example, " "), GroupID: command.Group}, root
	if family, name, nested := strings.Cut(command.Name, " "); nested {
		if parent, _, _ = root.Find([]string{family}); parent == root {
			parent = &cobra.Command{
				Use: family, Short: strings.ToUpper(family[:1]) + family[1:] + " commands:", GroupID: command.Group, Args: noSubcommand,
				RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
			}
			root.AddCommand(parent)
		}
		if strings.Contains(parent.Short, " commands:") {
			parent.Short += " " + name
		}
		cmd.Use, cmd.GroupID = strings.TrimPrefix(cmd.Use, family+" "), ""
	}
	binding := command.Bind(cmd.Flags())
	cmd.Args = cobra.ArbitraryArgs
	cmd.ValidArgsFunction = func(_ *cobra.Command, words []string, _ string) ([]string, cobra.ShellCompDirective) {
		return c.complete(command, words)
	}
	cmd.RunE = func(_ *cobra.Command, words []string) error {
		if command.Who&api.Agent == 0 && caller() == api.Agent {
			return command.Refusal()
		}
		args, err := binding.Fill(words, os.Stdin)
		if err == nil {
			err = command.Check(args)
		}
		if err == nil {
			err = c.findProject()
		}
		if err != nil {
			return err
		}
		if caller() == api.Agent {
			keys := secret.NewKeys(c.project.Root, "")
			keys.Learn(os.Environ())
			keys.HideFields(args)
		}
		return interruptible(func(ctx context.Context) error { return run(ctx, args) })
	}
	parent.AddCommand(cmd)
}

// separateText keeps text that starts with a dash from being taken for a flag of its command.
func separateText(root *cobra.Command, args []string) []string {
	cmd, rest, err := root.Find(args)
	if err != nil || cmd == root {
		return args
	}
	return append(strings.Fields(cmd.CommandPath())[1:], api.SeparateText(cmd.Flags(), rest)...)
}

// commandHints answers the commands that people bring from tmux, git and docker.
var commandHints = map[string]string{
	"attach":      "`pimux` alone attaches",
	"ls":          "`pimux sessions` lists the sessions, and `pimux list` the teams",
	"ps":          "`pimux status` shows what runs",
	"log":         "`pimux feed` shows what happened, and `pimux show` a conversation",
	"logs":        "`pimux feed` shows what happened, and `pimux show` a conversation",
	"stop":        "`pimux cancel ID` stops a session, and `pimux server stop` everything",
	"kill":        "`pimux cancel ID` stops a session, and `pimux server stop` everything",
	"kill-server": "`pimux server stop` ends everything",
	"answer":      "`pimux respond` answers a question",
	"version":     "`pimux --version` prints it",
}

// noSubcommand refuses words before "--", which can only be a command that does not exist.
func noSubcommand(cmd *cobra.Command, words []string) error {
	if len(words) == 0 || cmd.ArgsLenAtDash() == 0 {
		return nil
	}
	hint := "see `" + cmd.CommandPath() + " --help`"
	if meant := commandHints[words[0]]; meant != "" && !cmd.HasParent() {
		hint = meant
	} else if near := cmd.SuggestionsFor(words[0]); len(near) > 0 {
		hint = "did you mean " + strings.Join(near, " or ") + "?"
	}
	return api.Errorf(api.CodeInput, "there is no command %q; %s", words[0], hint)
}
