package server

import (
	"context"

	"pimux/sessions"
	"pimux/sessions/api"
)

// plain makes the handler of a command that needs neither the loop nor its caller.
func plain[A, R any](m api.Method[A, R], run func(context.Context, A) (R, error)) handler {
	return blocking(m, func(ctx context.Context, _ caller, args A) (R, error) { return run(ctx, args) })
}

// liveViews may be called from any goroutine but the loop's.
func (s *Server) liveViews() (views []sessions.View, err error) {
	err = s.do(func() error {
		views = s.views(sessions.Brief)
		return nil
	})
	return views, err
}
