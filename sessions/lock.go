package sessions

import (
	"errors"
	"fmt"
	"os"
	"syscall"
	"time"
)

// A project's lock is beside its socket, so it keeps out no server that has another /tmp, as in a
// container, or that started after /tmp was cleared. A server therefore also locks the folder of each
// session that it holds.

// Lock makes the caller a session's only writer, until it closes the file or ends.
func (st Store) Lock(id string) (*os.File, error) {
	for range 20 { // a reader's look takes the lock too, for an instant
		if dir, err := st.flock(id, syscall.LOCK_EX); !errors.Is(err, syscall.EWOULDBLOCK) {
			return dir, err
		}
		time.Sleep(5 * time.Millisecond)
	}
	return nil, fmt.Errorf("session %s is held by another pimux server, which cannot be reached from here: it runs in another container, "+
		"or its socket was deleted. Use pimux there, or end that `pimux server run` with kill", id)
}

func (st Store) locked(id string) bool {
	dir, err := st.flock(id, syscall.LOCK_SH)
	if err == nil {
		_ = dir.Close() // nothing was written
	}
	return errors.Is(err, syscall.EWOULDBLOCK)
}

// flock succeeds on a file system that cannot lock a folder. The project's lock still holds there.
func (st Store) flock(id string, how int) (*os.File, error) {
	dir, err := os.Open(st.Dir(id))
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(dir.Fd()), how|syscall.LOCK_NB); errors.Is(err, syscall.EWOULDBLOCK) {
		return nil, errors.Join(err, dir.Close())
	}
	return dir, nil
}
