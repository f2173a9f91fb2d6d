package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"pimux/sessions/api"
	"pimux/sessions/history"
	"pimux/sessions/transcript"
)

// search prints the hits it has even when a transcript could not be read. Like grep, it fails without any.
func (c *cli) search(ctx context.Context, args api.SearchArgs) error {
	if strings.TrimSpace(args.Text) == "" {
		return api.Errorf(api.CodeInput, "TEXT is empty; give the words to look for")
	}
	views, err := c.sessionsOrOne(ctx, args.Session)
	if err != nil {
		return err
	}
	hits, more, err := history.Search(ctx, views, args.Text, cmp.Or(int(args.Limit), history.MaxHits))
	if errors.Is(err, transcript.ErrLongQuery) {
		return api.BadInput(err)
	} else if more {
		defer fmt.Fprintf(os.Stderr, "pimux: these are the first %d hits; --limit gives more\n", len(hits))
	} else if len(hits) == 0 && err == nil {
		err = fmt.Errorf("no conversation has %q", args.Text)
	}
	if c.json {
		return errors.Join(err, c.print(hits))
	}
	out := bufio.NewWriter(os.Stdout)
	for _, hit := range hits {
		fmt.Fprintln(out, printable(fmt.Sprintf("%s %s [%s] %s", hit.Session, hit.Member, hit.Title, hit.Text)))
	}
	return errors.Join(err, out.Flush())
}
