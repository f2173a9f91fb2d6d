package server

import (
	"context"
	"reflect"

	"github.com/creachadair/jrpc2"

	"pimux/sessions/api"
	"pimux/teams/format"
)

// A handler runs a command. args points to a value of the command's Args.
type handler struct {
	*api.Command
	run func(ctx context.Context, from caller, args any) (any, error)
}

// blocking makes the handler of a command that runs beside the loop.
func blocking[A, R any](m api.Method[A, R], run func(context.Context, caller, A) (R, error)) handler {
	return handler{m.Command, func(ctx context.Context, from caller, args any) (any, error) {
		typed, _ := args.(*A) // invoke makes it from the same Command
		return run(ctx, from, *typed)
	}}
}

// onLoop makes the handler of a command that runs on the loop.
func onLoop[A, R any](s *Server, m api.Method[A, R], run func(caller, A) (R, error)) handler {
	return blocking(m, func(_ context.Context, from caller, args A) (result R, err error) {
		err = s.do(func() (err error) {
			result, err = run(from, args)
			return err
		})
		return result, err
	})
}

func (h handler) invoke(ctx context.Context, from caller, params []byte) (any, error) {
	if h.Who&from.who == 0 {
		return nil, h.Refusal()
	}
	args := reflect.New(h.Args).Interface()
	if len(params) > 0 {
		if err := format.DecodeJSON("the arguments", params, args, true); err != nil {
			return nil, api.BadInput(err)
		}
	}
	if err := h.Check(args); err != nil {
		return nil, err
	}
	if from.keys != nil && from.who != api.Person {
		from.keys.Refresh() // Pi renews its tokens as it runs
		from.keys.HideFields(args)
	}
	return h.run(ctx, from, args)
}

type assigner struct {
	server *Server
	from   caller
}

func (a assigner) Assign(_ context.Context, method string) jrpc2.Handler {
	h, ok := a.server.handlers[method]
	if !ok {
		return nil
	}
	return func(ctx context.Context, req *jrpc2.Request) (any, error) {
		result, err := h.invoke(ctx, a.from, []byte(req.ParamString()))
		if err != nil {
			return nil, &jrpc2.Error{Code: api.CodeOf(err), Message: err.Error()}
		}
		return result, nil
	}
}

// onFiles is the handler of a command that needs only the project's files.
func onFiles[A api.OnFiles[R], R any](s *Server, m api.Method[A, R]) handler {
	return blocking(m, func(_ context.Context, from caller, args A) (R, error) { return args.Run(s.project.Root, from.who) })
}

// onView is the handler of a command that needs only a session's view.
func onView[A api.OnView[R], R any](s *Server, m api.Method[A, R]) handler {
	return blocking(m, func(_ context.Context, from caller, args A) (result R, err error) {
		view, _, err := s.read(from, args.Named())
		if err != nil {
			return result, err
		}
		return args.Read(&view)
	})
}
