package cli

import (
	"context"
	"fmt"
	"os"

	"pimux/sessions/api"
	"pimux/sessions/view"
	"pimux/teams/graph"
)

// launching is the route of a command that starts a session and then follows it.
func launching[A interface{ Detached() bool }](c *cli, m api.Method[A, api.Outcome]) route {
	return handle(m, func(ctx context.Context, args A) error {
		out, err := call(ctx, c, m, args)
		return c.follow(ctx, out, args.Detached(), err)
	})
}

func (c *cli) start(ctx context.Context, args api.StartArgs) error {
	out, err := call(ctx, c, api.Start, args)
	return c.follow(ctx, out, args.Background, err)
}

func (c *cli) extend(ctx context.Context, args api.ContinueArgs) error {
	out, err := call(ctx, c, api.Continue, args)
	return c.follow(ctx, out, args.Background, err)
}

// follow waits for the work that a command has started, unless it is to run in the background.
func (c *cli) follow(ctx context.Context, started api.Outcome, background bool, err error) error {
	if err != nil {
		return err
	}
	c.loadConfig() // names what this work goes without, such as an untrusted hook
	if background {
		return c.report(started, false)
	}
	for _, warning := range started.Warnings {
		fmt.Fprintln(os.Stderr, printable(warning))
	}
	stop := c.showProgress(ctx, started.Session)
	out, err := call(ctx, c, api.Result, api.ResultArgs{Session: started.ID, Wait: true})
	stop(out.Session)
	if ctx.Err() != nil {
		return fmt.Errorf("the team goes on: `pimux result %[1]s --wait` follows it, and `pimux cancel %[1]s` stops it", started.ID)
	} else if err != nil {
		return err
	}
	return c.report(out, true)
}

func (c *cli) result(ctx context.Context, args api.ResultArgs) error {
	if client, err := c.connect(); err == nil && (args.Wait || args.Timeout > 0) {
		ctx, stop := context.WithCancel(ctx)
		defer stop()
		go announceNeeds(ctx, client, args.Session)
	}
	out, err := call(ctx, c, api.Result, args)
	if err != nil {
		return err
	}
	waited := args.Wait || args.Timeout > 0
	if !waited && !c.json && caller() == api.Person { // a script that waits or reads JSON is nobody's eyes
		c.markSeen(ctx, out.Session)
	}
	return c.report(out, waited)
}

func (c *cli) markSeen(ctx context.Context, v view.Session) {
	for _, m := range v.Members {
		if m.Unseen && v.StaysInView() {
			_, _ = call(ctx, c, api.Seen, api.MemberArgs{Session: v.ID, Member: m.Name}) // it then stays in view
		}
	}
}

// report prints an outcome, and names on standard error why it is no success.
func (c *cli) report(out api.Outcome, waited bool) error {
	if err := c.print(out); err != nil {
		return err
	}
	if out.Status == graph.Completed || out.Status == graph.Running && !waited {
		return nil
	}
	for _, t := range out.Tasks {
		if t.Status == out.Status && t.Error != "" {
			return fmt.Errorf("session %s: %s: %s: %s", out.ID, t.ID, t.Status, oneLine(t.Error, 400))
		}
	}
	return fmt.Errorf("session %s is %s", out.ID, out.Status)
}

func (c *cli) status(ctx context.Context, args api.StatusArgs) error {
	listing, err := call(ctx, c, api.Status, args)
	if err != nil {
		return err
	}
	if args.Session == "" {
		c.printNeeds(ctx)
	}
	if c.json && args.Session != "" {
		return c.print(listing[0])
	}
	return c.print(listing)
}

// printNeeds names the leads and schedules that wait for the person. JSON has the standard output to itself.
func (c *cli) printNeeds(ctx context.Context) {
	out := os.Stdout
	if c.json {
		out = os.Stderr
	}
	fleet, _ := call(ctx, c, api.Watch, api.WatchArgs{}) // the server has just answered
	for _, need := range fleet.Needs {
		fmt.Fprintln(out, oneLine(need.String(), 1000))
	}
}

func (c *cli) closeSession(ctx context.Context, args api.CloseArgs) error {
	closing, err := call(ctx, c, api.Close, args)
	if api.CodeOf(err) == api.CodeConfirm {
		if err := confirm(ctx, err.Error()); err != nil {
			return err
		}
		args.Yes = true
		closing, err = call(ctx, c, api.Close, args)
	}
	if err != nil {
		return err
	}
	return c.print(closing)
}
