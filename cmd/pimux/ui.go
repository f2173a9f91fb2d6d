package main

import (
	"context"
	"errors"

	"pimux/sessions/api"
)

func runUI(context.Context, *api.Client) error { return errors.New("this build has no UI") }
