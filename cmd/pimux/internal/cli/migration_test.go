package cli

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pimux/cmd/pimux/internal/config"
	"pimux/sessions/api"
)

func migratingPage() string {
	var b strings.Builder
	b.WriteString("# Migrating\n\n" +
		"pimux reads the [definitions](definitions.md) of pi-teams, pi-crew and pi-messenger where they are, and `pimux init --import`\n" +
		"takes over settings. This table says what replaces their tools, actions and slash commands. An *action* in the last column is\n" +
		"one of the lead's `team` tool, which answers an action that it lacks with its line from here. [Commands](commands.md) has\n" +
		"the arguments.\n\n| From | Kind | Names | In pimux |\n|---|---|---|---|\n")
	for _, m := range api.Migrations() {
		fmt.Fprintf(&b, "| %s | %s | `%s` | %s |\n", m.From, m.Kind, strings.Join(m.Names, "`, `"), m.Answer)
	}
	return b.String()
}

func TestMigrationsNameWhatExists(t *testing.T) {
	root := (&cli{}).root("")
	root.InitDefaultHelpFlag()
	settings, _ := config.Load("")
	isTool := func(name string) bool {
		return slices.ContainsFunc(api.Commands(), func(c *api.Command) bool { return c.Tool == name })
	}
	mention := regexp.MustCompile("(?:(tool|action|setting)s? )?`([^`]+)`")
	for _, m := range api.Migrations() {
		for _, match := range mention.FindAllStringSubmatch(m.Answer, -1) {
			exists, name := true, match[2]
			switch words := strings.Fields(name); {
			case words[0] == "pimux":
				cmd, rest, err := root.Find(words[1:])
				exists = err == nil && (cmd != root || rest[0] == "--help") && !slices.ContainsFunc(rest, func(word string) bool {
					flag, is := strings.CutPrefix(word, "--")
					return is && cmd.Flags().Lookup(flag) == nil
				})
			case match[1] == "tool":
				exists = isTool(name)
			case match[1] == "action":
				exists = isTool("team:"+name) || strings.HasPrefix(m.Answer, "See ")
			case match[1] == "setting":
				_, err := settings.Get(name)
				exists = err == nil
			}
			if !exists {
				t.Errorf("the line for %s names %q, which does not exist", m.Names[0], name)
			}
		}
		for _, name := range m.Names {
			if m.Kind == "action" && strings.HasPrefix(m.Answer, "The action") && strings.Contains(m.Answer, "same name") && !isTool("team:"+name) {
				t.Errorf("there is no action %q", name)
			}
		}
	}
}
