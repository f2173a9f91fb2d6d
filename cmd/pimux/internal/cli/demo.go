package cli

import (
	"context"

	"pimux/cmd/pimux/internal/demo"
	"pimux/sessions/api"
)

func (c *cli) demo(ctx context.Context, _ api.None) (err error) {
	var code int
	if hasTerminal() && !c.json {
		code, err = demo.Watch(ctx)
	} else {
		code, err = demo.Print(ctx, c.json)
	}
	if err == nil && code != 0 {
		return exitStatus(code)
	}
	return err
}
