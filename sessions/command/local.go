package command

import (
	"context"
	"reflect"
	"sync"

	"pimux/sessions/api"
	"pimux/sessions/server"
	"pimux/sessions/store"
	"pimux/sessions/view"
)

// Sessions is how a handler that needs no server learns what a server may hold.
type Sessions struct {
	// Live returns the sessions that a server holds, which are newer than their files or have none.
	Live func(context.Context) ([]view.Session, error)
	// Read returns in full the session whose id starts with prefix, if the caller may read it.
	Read func(ctx context.Context, from server.Caller, prefix string) (view.Session, error)
}

func sessionsOf(registry *server.Registry) Sessions {
	return Sessions{
		Live: func(context.Context) ([]view.Session, error) { return registry.Live() },
		Read: func(_ context.Context, from server.Caller, prefix string) (view.Session, error) {
			v, _, err := registry.Read(from, prefix)
			return v, err
		},
	}
}

// routeLocal adds the topics that need no server. The server has them too, for its screens and the agents' tools.
func routeLocal(r *server.Routes, root string, stored func() store.Store, held Sessions) {
	catalogFiles{root}.route(r)
	readings{held}.route(r)
	(&pastSessions{store: stored, live: held.Live}).route(r)
	new(transcripts).route(r)
}

// Local runs the commands that need no server in the caller's own process. It stands in for a connection.
type Local struct {
	*server.Routes
	from server.Caller
}

// NewLocal returns a Local for the project at root. It reads nothing until a command does.
func NewLocal(root string, who api.Who, held Sessions) Local {
	l := Local{server.NewRoutes(), server.Caller{Who: who}}
	routeLocal(l.Routes, root, sync.OnceValue(func() store.Store { return store.New(root) }), held)
	return l
}

// Call implements api.Conn.
func (l Local) Call(ctx context.Context, name string, args, result any) error {
	answer, err := l.Run(ctx, l.from, name, args)
	if err == nil {
		reflect.ValueOf(result).Elem().Set(reflect.ValueOf(answer))
	}
	return err
}
