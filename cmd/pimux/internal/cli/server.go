package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"syscall"

	"pimux/cmd/pimux/internal/config"
	"pimux/sessions"
	"pimux/sessions/api"
	"pimux/sessions/client"
	"pimux/sessions/command"
	"pimux/sessions/seat"
	"pimux/sessions/server"
	"pimux/sessions/worktree"
)

func (c *cli) serverRun(ctx context.Context, _ api.None) error {
	logLeaksOnSignal()
	return command.Serve(ctx, c.project, func() server.Settings {
		cfg, problems := config.Load(c.project.Root)
		settings := serverSettings(cfg)
		for _, problem := range problems {
			slog.Warn("config", "problem", problem.Error())
			if problem.Untrusted {
				settings.Untrusted += "\nTell the user: " + problem.Error()
			}
			if problem.Guard {
				settings.Broken = errors.Join(settings.Broken, fmt.Errorf("no team starts until this is mended: %w", problem))
			}
		}
		return settings
	})
}

func serverSettings(cfg config.Config) server.Settings {
	team, budget := cfg.Team, cfg.Budget
	return server.Settings{
		Pi: cfg.Pi, RetireAfter: team.RetireAfter, SilentAfter: team.SilentAfter, Delegation: team.Delegation, Models: cfg.Models,
		Unattended: budget.Unattended,
		Trusted:    config.Trust().Trusted, TrustedPackages: config.Trust().Packages,
		Limits: sessions.Limits{
			Concurrency: team.Concurrency, Revisions: team.Revisions, Retries: team.Retries, FallbackModels: team.FallbackModels,
			WaitForLimits: team.WaitForLimits,
			Messages:      map[string]int{"none": 0, "minimal": 2, "moderate": 5, "chatty": 10}[team.Talk],
		},
		Rules: sessions.Rules{
			Verify: team.Verify, Review: team.Review, PlanPasses: team.PlanPasses, ApprovePlan: team.ApprovePlan, RiskLabels: team.RiskLabels,
			Budget:     sessions.Budget{Cost: budget.Cost, Tokens: int64(budget.Tokens), Seconds: budget.Time.Seconds()},
			TaskBudget: sessions.Budget{Cost: budget.TaskCost, Tokens: int64(budget.TaskTokens), Seconds: budget.TaskTime.Seconds()},
		},
		Hooks: server.Hooks{Finish: cfg.Hooks.Finish, NeedsYou: cfg.Hooks.NeedsYou, Timeout: cfg.Hooks.Timeout}, Metrics: cfg.MetricsAddress(),
		Worktree: worktree.Options{AllowDirty: cfg.Worktree.AllowDirty, Setup: cfg.Worktree.Setup, Seed: cfg.Worktree.Seed},
	}
}

func (c *cli) serverStatus(ctx context.Context, _ api.None) (err error) {
	if c.client, err = client.Dial(c.project); err != nil {
		return err
	}
	return c.forward(ctx, api.ServerStatus.Command, api.None{})
}

// stopServer returns once the project's server and everything that its agents started are gone.
func stopServer(ctx context.Context, project api.Project) (stopped bool, err error) {
	remote, err := client.Dial(project)
	if other, ok := errors.AsType[*api.VersionError](err); ok {
		err = syscall.Kill(other.PID, syscall.SIGTERM) // every version stops cleanly on it
	} else if err == nil {
		defer remote.Close()
		_, err = api.ServerStop.Call(ctx, remote, api.None{})
	}
	stopped = !errors.Is(err, api.ErrNoServer)
	if err != nil && stopped && !errors.Is(err, api.ErrServerGone) {
		return false, err
	}
	return stopped, seat.AwaitStop(ctx, project)
}

func (c *cli) serverStop(ctx context.Context, _ api.None) error {
	stopped, err := stopServer(ctx, c.project)
	if err != nil {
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
