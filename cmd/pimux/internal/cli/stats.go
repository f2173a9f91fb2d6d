package cli

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"golang.org/x/term"

	"pimux/sessions/api"
	"pimux/sessions/history"
	"pimux/themes"
	"pimux/ui/browser"
)

func (c *cli) stats(ctx context.Context, args api.StatusArgs) error {
	views, err := c.sessionsOrOne(ctx, args.Session)
	if err != nil {
		return err
	}
	stats := history.Count(views, time.Now())
	if args.Session == "" {
		stats.AddLeads(c.store().LeadCharges())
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
