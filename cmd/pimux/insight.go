package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/gdamore/tcell/v2"
	"golang.org/x/term"

	"pimux/sessions"
	"pimux/sessions/api"
	"pimux/sessions/health"
	"pimux/ui/cells"
	"pimux/ui/diagram"
)

// view returns the session whose id starts with prefix, in full. It starts no server for a person.
func (c *cli) view(ctx context.Context, prefix string) (*sessions.View, error) {
	client, err := api.Dial(c.project)
	var views []sessions.View
	if err == nil {
		defer client.Close()
		views, err = api.Status.Call(ctx, client, api.StatusArgs{Session: cmp.Or(prefix, " ")})
	} else if errors.Is(err, api.ErrNoServer) {
		views, err = c.sessionsOrOne(ctx, cmp.Or(prefix, " "))
	}
	if err != nil {
		return nil, err
	}
	return &views[0], nil
}

func readView[R any](ctx context.Context, c *cli, args api.OnView[R]) (result R, err error) {
	view, err := c.view(ctx, args.Named())
	if err != nil {
		return result, err
	}
	return args.Read(view)
}

// onView runs a command that needs only a session's view.
func onView[A api.OnView[R], R any](c *cli, m api.Method[A, R]) route {
	return handle(m, func(ctx context.Context, args A) error {
		result, err := readView(ctx, c, args)
		if err != nil {
			return err
		}
		return c.print(result)
	})
}

func (c *cli) graph(ctx context.Context, args api.GraphArgs) error {
	d, err := readView(ctx, c, args)
	if err != nil {
		return err
	}
	if c.json || args.Mermaid {
		return c.print(d)
	}
	width, _, _ := term.GetSize(int(os.Stdout.Fd())) // zero in a pipe
	nodes := make([]diagram.Node, len(d.Tasks))
	for i, t := range d.Tasks {
		state := cells.Glyph(string(t.Status)) + " " + cells.Word(string(t.Status))
		nodes[i] = diagram.Node{
			ID: t.ID, After: t.DependsOn, Title: cells.Line{cells.S(t.ID, tcell.StyleDefault)}, Detail: cells.Line{cells.S(state, tcell.StyleDefault)},
		}
	}
	text := d.Headline()
	for _, line := range diagram.Draw(nodes, cmp.Or(width, 100), tcell.StyleDefault) {
		text += "\n" + line.String()
	}
	_, err = fmt.Println(printable(text))
	return err
}

// health starts no server for a person, since a new one would clean up what a crash has left.
func (c *cli) health(ctx context.Context, args api.None) (err error) {
	var found api.Findings
	if c.client, err = api.Dial(c.project); errors.Is(err, api.ErrNoServer) && caller() == api.Person {
		found, err = health.Check(ctx, c.project, nil, func(sessions.View) bool { return true })
	} else {
		found, err = call(ctx, c, api.Health, args)
	}
	if err == nil {
		err = c.print(found)
	}
	if err == nil && len(found) > 0 {
		return exitStatus(api.CodeRefused)
	}
	return err
}

// serverPoll is how often a follower looks for a server. It starts none, so that `server stop` holds.
const serverPoll = 200 * time.Millisecond

// events prints from the server's feed while there is a server, and from the journal while there is
// none. Both number the entries alike, so the last number printed is all that it must remember.
func (c *cli) events(ctx context.Context, args api.EventsArgs) error {
	if args.After < 0 {
		return api.Errorf(api.CodeInput, "--after must be 0 or more, not %d", args.After)
	}
	view, err := c.view(ctx, args.Session)
	if err != nil {
		return err
	}
	args.Follow = args.Follow && !view.Foreign // nothing more will happen in it
	reader := feedReader{cli: c, view: view}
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
	for _, e := range entries {
		if _, err := fmt.Printf("%4d  %s\n", e.Seq, printable(api.FeedPage{Entries: []sessions.Entry{e}}.String())); err != nil {
			return err
		}
	}
	return nil
}

// A feedReader reads one session's feed, from wherever it is.
type feedReader struct {
	*cli
	view *sessions.View
	size int64 // of the journal when it was last read
}

// next returns the entries after a number. With wait it takes its time, and may still return none.
func (r *feedReader) next(ctx context.Context, after int, wait bool) (entries []sessions.Entry, err error) {
	id := r.view.ID
	if r.view.Foreign {
		return r.store().Feed(id, after)
	}
	if r.client == nil {
		r.client, err = api.Dial(r.project)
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
