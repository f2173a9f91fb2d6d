package seat

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/gofrs/flock"

	"pimux/panes"
	"pimux/sessions/api"
	"pimux/sessions/client"
)

// acquire takes the project's lock. It waits for a server that is on its way out, and returns no
// lock if one answers.
func acquire(ctx context.Context, project api.Project) (*flock.Flock, error) {
	if err := api.MakeRuntimeDir(); err != nil {
		return nil, err
	}
	lock := flock.New(project.Socket() + ".lock")
	for {
		if ours, err := lock.TryLock(); err != nil {
			return nil, err
		} else if ours {
			return lock, nil
		}
		remote, err := client.DialSocket(project)
		if err == nil {
			remote.Close()
		}
		if _, other := errors.AsType[*api.VersionError](err); !other && !errors.Is(err, api.ErrNoServer) {
			return nil, err
		}
		select {
		case <-ctx.Done():
			return nil, fmt.Errorf("waiting for %s: %w", lock.Path(), ctx.Err())
		case <-time.After(5 * time.Millisecond):
		}
	}
}

// AwaitStop waits until a server that was told to stop has gone, and ends what a server that was
// killed has left running.
func AwaitStop(ctx context.Context, project api.Project) error {
	lock, err := acquire(ctx, project)
	if lock == nil {
		return err // another server has started since, and it cleans up for itself
	}
	return errors.Join(panes.Sweep(project.Mark()), lock.Close())
}
