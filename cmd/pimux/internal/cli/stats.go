package cli

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"strings"

	"golang.org/x/term"

	"pimux/sessions/api"
	"pimux/themes"
	"pimux/ui/browser"
)

func (c *cli) stats(ctx context.Context, args api.StatusArgs) error {
	scope, err := c.scope(ctx, args.Session)
	if err != nil {
		return err
	}
	stats, err := call(ctx, c, api.SessionsStats, scope)
	if err != nil {
		return err
	}
	if c.json {
		return c.print(stats)
	}
	width := 100
	if w, _, err := term.GetSize(int(os.Stdout.Fd())); err == nil {
		width = max(w, 80)
	}
	out := bufio.NewWriter(os.Stdout)
	for _, line := range browser.StatsLines(&stats, themes.Default(), width) {
		fmt.Fprintln(out, strings.TrimRight(line.String(), " "))
	}
	if estimated := stats.Estimated(); len(estimated) > 0 {
		fmt.Fprintf(out, "\nThe figures of %s are estimated, because a model reported no usage.\n", printable(strings.Join(estimated, ", ")))
	}
	return out.Flush()
}
