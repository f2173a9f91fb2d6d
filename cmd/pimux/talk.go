package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"

	"pimux/sessions"
	"pimux/sessions/api"
	"pimux/sessions/pi"
	"pimux/sessions/server"
	"pimux/teams/graph"
)

func (c *cli) steer(ctx context.Context, args api.SteerArgs) error {
	receipt, err := call(ctx, c, api.Steer, args)
	if err == nil {
		err = c.print(receipt)
	}
	if err != nil || !args.Wait || strings.EqualFold(strings.TrimPrefix(args.Member, "@"), sessions.All) {
		return err
	}
	if m := receipt.Messages[0]; m.State != sessions.Delivered {
		return fmt.Errorf("the task of %s ended before the message arrived; it is %s", m.To, m.State)
	}
	return nil
}

// announceNeeds tells somebody who waits for a session, on standard error, when it waits for them.
func announceNeeds(ctx context.Context, client *api.Client, prefix string) {
	told := map[string]string{}
	for version := uint64(0); ; {
		fleet, err := api.Watch.Call(ctx, client, api.WatchArgs{After: version})
		if err != nil {
			return // the wait reports it
		}
		version = fleet.Version
		for _, v := range fleet.Sessions {
			for _, t := range v.Tasks {
				if strings.HasPrefix(v.ID, prefix) && t.Status == graph.NeedsInput && told[t.ID] != t.Reason {
					told[t.ID] = t.Reason
					fmt.Fprintf(os.Stderr, "pimux: %s needs you: %s\n", t.ID, oneLine(t.Reason, 400))
				}
			}
		}
	}
}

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

func (c *cli) piInstall(context.Context, api.None) error {
	path, err := pi.ExtensionPath()
	if err != nil {
		return err
	}
	self, err := os.Executable()
	// A package manager's link on the PATH outlasts the version that it points to.
	if link, lookErr := exec.LookPath("pimux"); lookErr == nil && sameFile(link, self) {
		self = link
	}
	if err == nil {
		err = pi.Install(path, self)
	}
	if err != nil {
		return err
	}
	return c.print(api.Written{Path: path, Note: "Wrote " + path + ". A Pi that is running picks it up on /reload."})
}

func sameFile(a, b string) bool {
	one, errOne := os.Stat(a)
	other, errOther := os.Stat(b)
	return errOne == nil && errOther == nil && os.SameFile(one, other)
}

func (c *cli) piUninstall(context.Context, api.None) error {
	path, err := pi.ExtensionPath()
	if err != nil {
		return err
	}
	removed, err := pi.Uninstall(path)
	if err != nil {
		return err
	}
	if !removed {
		return c.print(api.Written{Path: path, Note: "pimux is not among Pi's extensions."})
	}
	return c.print(api.Written{Path: path, Note: "Removed " + path + "."})
}

func (c *cli) piBridge(context.Context, api.None) (err error) {
	kit := api.GuestKit{Socket: c.project.Socket()}
	if err := api.MakeRuntimeDir(); err != nil {
		return err
	}
	if kit.Bridge, err = pi.WriteBridge(api.RuntimeDir()); err != nil {
		return err
	}
	if kit.Setup, err = server.GuestSetup(); err != nil {
		return err
	}
	c.json = true
	return c.print(kit)
}
