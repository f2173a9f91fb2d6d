package server

import (
	"context"

	"pimux/sessions/api"
)

// onFiles is the handler of a command that needs only the project's files.
func onFiles[A api.OnFiles[R], R any](s *Server, m api.Method[A, R]) handler {
	return blocking(m, func(_ context.Context, from caller, args A) (R, error) { return args.Run(s.project.Root, from.who) })
}
