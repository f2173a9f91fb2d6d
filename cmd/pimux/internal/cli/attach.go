package cli

import (
	"context"
	"os"
	"strings"

	"pimux/sessions/api"
)

// attach opens the UI, with the server and the lead started if need be.
func (c *cli) attach(ctx context.Context, piArgs []string) error {
	if err := c.findProject(); err != nil {
		return err
	}
	if c.inOwnPane() {
		return api.Errorf(api.CodeRefused, "this shell is already a pane of this project's pimux")
	}
	if !hasTerminal() {
		return api.Errorf(api.CodeInput, "the UI needs a terminal; scripts can use `pimux run GOAL`, and `pimux --help` lists the rest")
	}
	args := api.LeadArgs{Args: piArgs}
	if err := api.StartLead.Check(&args); err != nil {
		return err
	}
	if _, err := call(ctx, c, api.StartLead, args); err != nil {
		return err
	}
	return runUI(ctx, c.client)
}

// open gives a session to the lead. Without a terminal of its own, it leaves the UI to other clients.
func (c *cli) open(ctx context.Context, args api.SessionArgs) error {
	view, err := call(ctx, c, api.Open, args)
	if err != nil {
		return err
	}
	if c.json || c.inOwnPane() || !hasTerminal() {
		return c.print(view)
	}
	return runUI(ctx, c.client)
}

func (c *cli) inOwnPane() bool { return strings.HasPrefix(os.Getenv(api.EnvPane), c.project.Key()+"/") }
