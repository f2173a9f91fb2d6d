package store

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// A Journal locks its folder. That keeps out the servers of earlier releases too, and tells a reader
// whether the session's open tasks still have a server.

// readersLook is how long a lock is waited for, since a reader takes it too, to see whether it is free.
const readersLook = time.Second

func lockOf(dir string) *flock.Flock { return flock.New(dir, flock.SetFlag(os.O_RDONLY)) }

// lockDir returns the Journal of a session, as yet unread, or refuses if another server has it.
func lockDir(dir string, patience time.Duration) (*Journal, error) {
	lock := lockOf(dir)
	err := await(context.Background(), lock, patience)
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, fmt.Errorf("session %s is held by another pimux server, which cannot be reached from here: it runs in another container, "+
			"or is an earlier release. Use pimux there, or end that `pimux server run` with kill", filepath.Base(dir))
	}
	if err != nil {
		return nil, err
	}
	return &Journal{dir: dir, lock: lock}, nil
}

func await(ctx context.Context, lock *flock.Flock, patience time.Duration) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	ours, err := lock.TryLock()
	if !ours && err == nil {
		_, err = lock.TryLockContext(ctx, 5*time.Millisecond)
	}
	if errors.Is(err, errors.ErrUnsupported) { // as on some shares, where the lock beside the socket must do
		return nil
	}
	return err
}

func locked(dir string) bool {
	lock := lockOf(dir)
	defer lock.Close()
	free, err := lock.TryRLock()
	return !free && err == nil
}
