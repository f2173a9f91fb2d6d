package command

import (
	"context"
	"fmt"

	"pimux/sessions/api"
)

// Local stands in for an api.Client, and runs handlers in this process.
type Local map[string]func(ctx context.Context, args, result any) error

// Handle gives a command its handler.
func (l Local) Handle[A, R any](m api.Method[A, R], run func(context.Context, A) (R, error)) {
	l[m.Name] = func(ctx context.Context, args, result any) (err error) {
		*result.(*R), err = run(ctx, args.(A))
		return err
	}
}

// Call runs a command by name. args is a value of its Args, and result a pointer to its Result.
func (l Local) Call(ctx context.Context, name string, args, result any) error {
	if l[name] == nil {
		return fmt.Errorf("`%s` needs a server", name)
	}
	return l[name](ctx, args, result)
}
