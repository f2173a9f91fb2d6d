package store

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/gofrs/flock"
)

// A project's lock is beside its socket, so it keeps out no server that has another /tmp, as in a
// container, or that started after /tmp was cleared. A Journal therefore also locks its folder.

// readersLook is how long a lock is waited for, since a reader takes it too, to see whether it is free.
const readersLook = time.Second

func (st Store) lockOf(id string) *flock.Flock {
	return flock.New(st.Dir(id), flock.SetFlag(os.O_RDONLY))
}

// lock returns the Journal of a session, as yet unread, or refuses if another server has it.
func (st Store) lock(id string, patience time.Duration) (*Journal, error) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	lock := st.lockOf(id)
	ours, err := lock.TryLock()
	if !ours && err == nil {
		_, err = lock.TryLockContext(ctx, 5*time.Millisecond)
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, fmt.Errorf("session %s is held by another pimux server, which cannot be reached from here: it runs in another container, "+
			"or its socket was deleted. Use pimux there, or end that `pimux server run` with kill", id)
	}
	if err != nil && !errors.Is(err, errors.ErrUnsupported) { // as on some shares, where the project's lock must do
		return nil, err
	}
	return &Journal{store: st, id: id, lock: lock}, nil
}

func (st Store) locked(id string) bool {
	lock := st.lockOf(id)
	defer lock.Close()
	free, err := lock.TryRLock()
	return !free && err == nil
}
