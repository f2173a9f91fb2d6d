package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"syscall"

	"pimux/cmd/pimux/internal/config"
	"pimux/sessions"
	"pimux/sessions/api"
	"pimux/sessions/server"
	"pimux/sessions/worktree"
)

func (c *cli) serverRun(ctx context.Context, _ api.None) error {
	return server.Run(ctx, c.project, func() server.Settings {
		cfg, problems := config.Load(c.project.Root)
		for _, problem := range problems {
			slog.Warn("config", "problem", problem.Error())
		}
		return server.Settings{
			Pi: cfg.Pi, RetireAfter: cfg.Team.RetireAfter,
			Worktree: worktree.Options{AllowDirty: cfg.Worktree.AllowDirty, Setup: cfg.Worktree.Setup, Seed: cfg.Worktree.Seed},
			Limits:   sessions.Limits{Concurrency: cfg.Team.Concurrency, Revisions: cfg.Team.Revisions},
		}
	})
}

func (c *cli) serverStatus(ctx context.Context, _ api.None) (err error) {
	if c.client, err = api.Dial(c.project); err != nil {
		return err
	}
	return c.forward(ctx, api.ServerStatus.Command, api.None{})
}

// serverStop returns once the server and everything that its agents started are gone.
func (c *cli) serverStop(ctx context.Context, _ api.None) (err error) {
	c.client, err = api.Dial(c.project)
	if other, ok := errors.AsType[*api.VersionError](err); ok {
		err = syscall.Kill(other.PID, syscall.SIGTERM) // every version stops cleanly on it
	} else if err == nil {
		_, err = api.ServerStop.Call(ctx, c.client, api.None{})
	}
	stopped := !errors.Is(err, api.ErrNoServer)
	if err != nil && stopped && !errors.Is(err, api.ErrServerGone) {
		return err
	}
	if err := server.AwaitStop(ctx, c.project); err != nil {
		return err
	}
	if c.json {
		return c.print(map[string]bool{"stopped": stopped})
	}
	if stopped {
		fmt.Println("The server has stopped.")
	} else {
		fmt.Println("No server was running.")
	}
	return nil
}
