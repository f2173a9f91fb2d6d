package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"pimux/sessions/api"
	"pimux/sessions/client"
	"pimux/sessions/health"
	"pimux/sessions/view"
)

// prune deletes no more than the person has been shown, however long the answer takes.
func (c *cli) prune(ctx context.Context, args api.PruneArgs) error {
	preview := args
	preview.DryRun = args.DryRun || !args.Yes
	result, err := call(ctx, c, api.Prune, preview)
	if err == nil && preview.DryRun && !args.DryRun && len(result.Deleted) > 0 {
		if err := confirm(ctx, result.Question()); err != nil {
			return err
		}
		for _, p := range result.Deleted {
			args.Only = append(args.Only, p.ID)
		}
		args.Yes = true
		result, err = call(ctx, c, api.Prune, args)
	}
	if err == nil {
		err = c.print(result)
	}
	if i := slices.IndexFunc(result.Spared, func(p api.Pruned) bool { return p.Failed }); err == nil && i >= 0 {
		return fmt.Errorf("session %s could not be deleted: %s", result.Spared[i].ID, result.Spared[i].Reason)
	}
	return err
}

// health starts no server for a person, since a new one would clean up what a crash has left.
func (c *cli) health(ctx context.Context, args api.None) (err error) {
	var found api.Findings
	if c.client, err = client.Dial(c.project); errors.Is(err, api.ErrNoServer) && caller() == api.Person {
		found, err = health.Check(ctx, c.project, nil, func(view.Session) bool { return true })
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
