package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"pimux/sessions/api"
)

// complete offers the values of the next positional argument.
func (c *cli) complete(command *api.Command, words []string) ([]string, cobra.ShellCompDirective) {
	names := strings.Fields(strings.TrimPrefix(command.Usage(), command.Name))
	if len(words) >= len(names) || c.findProject() != nil {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	var values []string
	switch name := names[len(words)]; {
	case strings.Contains(name, "FILE"), strings.Contains(name, "CMD"), strings.Contains(name, "PATH"):
		return nil, cobra.ShellCompDirectiveDefault
	case strings.Contains(name, "ID"):
		heads, _ := c.store().Heads(nil) // completion has nowhere to show an error
		for _, v := range heads {
			values = append(values, v.ID+"\t"+oneLine(v.Goal, 60))
		}
	case len(words) > 0 && strings.Contains(name, "TASK"):
		view, _ := c.store().Find(words[0], nil)
		for _, t := range view.Tasks {
			values = append(values, t.ID)
		}
	case len(words) > 0 && strings.Contains(name, "MEMBER"):
		view, _ := c.store().Find(words[0], nil)
		for _, m := range view.Members {
			values = append(values, m.Name)
		}
	}
	return values, cobra.ShellCompDirectiveNoFileComp
}
