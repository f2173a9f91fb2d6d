package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"

	"pimux/sessions/api"
)

// search prints the hits it has even when a transcript could not be read. Like grep, it fails without any.
func (c *cli) search(ctx context.Context, args api.SearchArgs) error {
	scope, err := c.scope(ctx, args.Session)
	if err != nil {
		return err
	}
	found, err := call(ctx, c, api.SessionsSearch, api.SessionsSearchArgs{Scope: scope, Text: args.Text, Limit: int(args.Limit)})
	if err != nil {
		return err
	}
	hits := found.Hits
	if found.More {
		defer fmt.Fprintf(os.Stderr, "pimux: these are the first %d hits; --limit gives more\n", len(hits))
	}
	if found.Problem != "" {
		err = errors.New(found.Problem)
	} else if len(hits) == 0 {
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
