// Package command has the handlers of the command table, by topic. A topic is a small type that is given
// what it needs, and names its commands in its route method.
package command

import (
	"context"

	"pimux/sessions/api"
	"pimux/sessions/observe"
	"pimux/sessions/script"
	"pimux/sessions/server"
	"pimux/sessions/store"
)

// Serve runs a project's server with every handler, until it is idle, it is told to stop, or ctx ends.
// It returns nil at once if another server has the project.
func Serve(ctx context.Context, project api.Project, settings func() server.Settings) error {
	s, err := server.Open(ctx, project, settings)
	if s == nil {
		return err
	}
	hooks := observe.NewHooks(s.Keys, settings)
	metrics := observe.NewMetrics(s.Loop)
	merges := &handMerges{sessions: s.Sessions, root: project.Root}
	results := &results{loop: s.Loop, sessions: s.Sessions, merges: merges}
	control := &control{results: results, findPi: s.FindPi}
	starter := &starter{control: control, root: project.Root, settings: settings, models: &modelCheck{loop: s.Loop}}
	schedules := newSchedules(starter, hooks, s.InPlace)
	trees := &worktrees{control: control, root: project.Root, settings: settings}
	closer := &closer{trees}
	for _, topic := range []interface{ route(*server.Routes) }{
		results, control, starter, schedules, trees, closer,
		&board{control, trees, starter.models},
		&steering{control},
		&talk{s.Loop, s.Sessions},
		&feed{results},
		&leads{control},
		&members{s.Loop, project.Root},
		&bridge{loop: s.Loop, sessions: s.Sessions, routes: s.Routes, settings: settings, guard: newGuard(s.Loop)},
		&fleet{control: control, stop: s.Stop, shells: &shells{loop: s.Loop, hub: s.Hub, project: project}},
		&upkeep{closer, project, metrics},
	} {
		topic.route(s.Routes)
	}
	routeLocal(s.Routes, project.Root, func() store.Store { return s.Sessions.Store }, sessionsOf(s.Sessions))
	script.Route(s.Routes, s.Loop)
	s.Observe(hooks.Observe)
	s.Observe(metrics.Observe)
	s.Observe(schedules.observe)
	return s.Run(merges.record, func() {
		s.Loop.Post(metrics.Listen)
		_, _ = schedules.runner() // its commands give the error
	}, func() {
		metrics.Close()
		hooks.Finish()
	})
}
