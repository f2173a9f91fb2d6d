package cli

import (
	"context"
	"reflect"

	"pimux/sessions/api"
)

// routes lists the commands that the CLI does not simply pass to their handlers and print.
func (c *cli) routes() []route {
	return []route{
		launching(c, api.Run),
		launching(c, api.Parallel),
		launching(c, api.Orchestrate),
		launching(c, api.Work),
		launching(c, api.Goal),
		handle(api.Start, c.start),
		handle(api.Continue, c.extend),
		handle(api.Status, c.status),
		handle(api.Result, c.result),
		handle(api.Steer, c.steer),
		handle(api.Feed, c.feed),
		handle(api.PiInstall, c.piInstall),
		handle(api.PiUninstall, c.piUninstall),
		handle(api.PiBridge, c.piBridge),
		handle(api.Close, c.closeSession),
		handle(api.Diff, c.diff),
		handle(api.Merge, c.merge),
		handle(api.Open, c.open),
		handle(api.Sessions, c.sessions),
		handle(api.Show, c.show),
		handle(api.Search, c.search),
		handle(api.Stats, c.stats),
		handle(api.Graph, c.graph),
		handle(api.Events, c.events),
		handle(api.Health, c.health),
		handle(api.Export, c.export),
		handle(api.Import, c.importBundle),
		handle(api.Prune, c.prune),
		handle(api.Uninstall, c.uninstall),
		handle(api.Validate, c.validate),
		handle(api.Init, c.initProject),
		handle(api.Create, c.create),
		handle(api.Update, c.update),
		handle(api.Delete, c.delete),
		handle(api.Demo, c.demo),
		handle(api.Doctor, c.doctor),
		handle(api.Config, c.configShow),
		handle(api.ConfigGet, c.configGet),
		handle(api.ConfigSet, c.configSet),
		handle(api.Trust, c.trust),
		handle(api.ServerRun, c.serverRun),
		handle(api.ServerStatus, c.serverStatus),
		handle(api.ServerStop, c.serverStop),
	}
}

// forward runs a command's handler and prints its result.
func (c *cli) forward(ctx context.Context, command *api.Command, args any) error {
	result := reflect.New(command.Result)
	if err := c.Call(ctx, command.Name, args, result.Interface()); err != nil {
		return err
	}
	return c.print(result.Elem().Interface())
}

// A route is a command's handler in the CLI. args points to a value of the command's Args.
type route struct {
	command *api.Command
	run     func(ctx context.Context, args any) error
}

// handle pairs a command with a function of its arguments, which prints with cli.print.
func handle[A, R any](m api.Method[A, R], run func(context.Context, A) error) route {
	return route{m.Command, func(ctx context.Context, args any) error {
		typed, _ := args.(*A) // Binding.Fill makes it from the same Command
		return run(ctx, *typed)
	}}
}
