package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"pimux/sessions"
	"pimux/sessions/api"
	"pimux/sessions/client"
	"pimux/sessions/view"
)

// feed prints a page, and with --follow each entry as it comes: in JSON, one object a line.
func (c *cli) feed(ctx context.Context, args api.FeedArgs) error {
	for {
		page, err := call(ctx, c, api.Feed, args)
		switch {
		case ctx.Err() != nil:
			return nil //nolint:nilerr // Ctrl+C is how a person stops following
		case err != nil:
			return err
		case c.json && !args.Follow:
			return c.print(page.Entries)
		case c.json:
			err = printLines(page.Entries)
		default:
			err = c.print(page)
		}
		if err != nil || !args.Follow {
			return err
		}
		args.After = page.Cursor
	}
}

// serverPoll is how often a follower looks for a server. It starts none, so that `server stop` holds.
const serverPoll = 200 * time.Millisecond

// events prints from the server's feed while there is a server, and from the journal while there is
// none. Both number the entries alike, so the last number printed is all that it must remember.
func (c *cli) events(ctx context.Context, args api.EventsArgs) error {
	if args.After < 0 {
		return api.Errorf(api.CodeInput, "--after must be 0 or more, not %d", args.After)
	}
	v, err := c.view(ctx, args.Session)
	if err != nil {
		return err
	}
	args.Follow = args.Follow && !v.Foreign // nothing more will happen in it
	reader := feedReader{cli: c, view: v}
	for {
		entries, err := reader.next(ctx, args.After, args.Follow)
		if len(entries) > 0 {
			args.After = entries[len(entries)-1].Seq
		}
		if ctx.Err() != nil {
			return nil //nolint:nilerr // Ctrl+C is how a person stops following
		}
		if err = errors.Join(c.printEntries(entries, args.Follow), err); err != nil || !args.Follow {
			return err
		}
	}
}

func (c *cli) printEntries(entries []sessions.Entry, stream bool) error {
	if c.json && stream {
		return printLines(entries)
	} else if c.json {
		return c.print(append([]sessions.Entry{}, entries...))
	}
	out := bufio.NewWriter(os.Stdout)
	for _, e := range entries {
		fmt.Fprintf(out, "%4d  %s\n", e.Seq, printable(api.FeedPage{Entries: []sessions.Entry{e}}.String()))
	}
	return out.Flush()
}

// A feedReader reads one session's feed, from wherever it is.
type feedReader struct {
	*cli
	view *view.Session
	size int64 // of the journal when it was last read
}

// next returns the entries after a number. With wait it takes its time, and may still return none.
func (r *feedReader) next(ctx context.Context, after int, wait bool) (entries []sessions.Entry, err error) {
	id := r.view.ID
	if r.view.Foreign {
		return r.store().Feed(id, after)
	}
	if r.client == nil {
		r.client, err = client.Dial(r.project)
	}
	if err == nil {
		var page api.FeedPage
		if page, err = api.Feed.Call(ctx, r.client, api.FeedArgs{Session: id, After: map[string]int{id: after}, Follow: wait}); err == nil {
			return page.Entries, nil
		}
		r.close()
		r.client = nil
	}
	// The journal has the answer whatever went wrong with the server, which may be half stopped.
	if r.view.Dir == "" {
		return nil, err
	}
	switch size := r.store().JournalSize(id); {
	case size < 0:
		return nil, fmt.Errorf("session %s has been deleted", id)
	case size != r.size || !wait:
		r.size = size
		return r.store().Feed(id, after)
	}
	select {
	case <-ctx.Done():
	case <-time.After(serverPoll):
	}
	return nil, nil
}
