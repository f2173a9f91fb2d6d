package server

import (
	"context"
	"fmt"
	"path/filepath"
	"reflect"

	"pimux/sessions/api"
	"pimux/sessions/secret"
	"pimux/teams/format"
)

// A Caller is who runs a command.
type Caller struct {
	Who api.Who
	// Owner is the id of the calling Pi session. It is empty for a person at the CLI or the UI.
	Owner string
	// Dir and Env are those of the calling process.
	Dir string
	Env []string
	// Tool is set for a model's call of a tool.
	Tool *ToolCall
	// Wake says that the request came through the lead, which then hears how the work ends.
	Wake bool
	// Conn is nil for a call that the server makes itself.
	Conn *Conn
}

// MayUse refuses a session that belongs to another Pi session than the caller's.
func (from Caller) MayUse(id, owner string) error {
	if from.Who == api.Person || from.Owner == owner {
		return nil
	}
	return fmt.Errorf("ownership error: session %s belongs to the Pi session %s, not to this one; "+
		"the user can /resume the owner, or hand it over with `pimux adopt %s`", id, owner, id)
}

// InPerson reports whether a command is a person's word. One that a Pi has run is not, even an
// extension's, which may otherwise do what a person may.
func (from Caller) InPerson() bool {
	return from.Who == api.Person && api.Getenv(from.Env, api.EnvMark) == "" && api.Getenv(from.Env, api.EnvParent) == ""
}

// Path resolves a path as the caller means it.
func (from Caller) Path(name string) string {
	if name == "" || filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(from.Dir, name)
}

// Routes give the rows of the command table their handlers.
type Routes struct {
	loop     *Loop
	keys     *secret.Keys
	handlers map[string]handler
}

// A handler runs a command. args is a value of the command's Args.
type handler struct {
	*api.Command
	run func(ctx context.Context, from Caller, args any) (any, error)
}

// NewRoutes returns Routes without a server, for handlers that need no transaction.
func NewRoutes() *Routes { return &Routes{handlers: map[string]handler{}} }

// Has reports whether a command has a handler.
func (r *Routes) Has(name string) bool { return r.handlers[name].run != nil }

// Run runs a command whose caller and arguments have been checked. args is a value of its Args, or points to one.
func (r *Routes) Run(ctx context.Context, from Caller, name string, args any) (any, error) {
	if !r.Has(name) {
		return nil, fmt.Errorf("`%s` needs a server", name)
	}
	return r.handlers[name].run(ctx, from, reflect.Indirect(reflect.ValueOf(args)).Interface())
}

// Handle gives a command a handler that may wait.
func (r *Routes) Handle[A, R any](m api.Method[A, R], run func(context.Context, Caller, A) (R, error)) {
	r.handlers[m.Name] = handler{m.Command, func(ctx context.Context, from Caller, args any) (any, error) {
		return run(ctx, from, args.(A))
	}}
}

// Transact gives a command a handler that is one transaction.
func (r *Routes) Transact[A, R any](m api.Method[A, R], run func(*Tx, Caller, A) (R, error)) {
	r.Handle(m, func(_ context.Context, from Caller, args A) (R, error) {
		return r.loop.Get(func(tx *Tx) (R, error) { return run(tx, from, args) })
	})
}

// Plain gives a command a handler that does not care who calls.
func (r *Routes) Plain[A, R any](m api.Method[A, R], run func(context.Context, A) (R, error)) {
	r.Handle(m, func(ctx context.Context, _ Caller, args A) (R, error) { return run(ctx, args) })
}

// Invoke checks the caller and the arguments, which are JSON, and runs a command.
func (r *Routes) Invoke(ctx context.Context, from Caller, name string, params []byte) (any, error) {
	h := r.handlers[name]
	if h.Who&from.Who == 0 {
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
	// The CLI hides the keys in an agent's words itself.
	if from.Who != api.Person && from.Conn != nil && from.Conn.stream == api.StreamBridge {
		r.keys.Refresh() // Pi renews its tokens as it runs
		r.keys.HideFields(args)
	}
	return r.Run(ctx, from, name, args)
}
