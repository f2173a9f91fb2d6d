package store

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/gofrs/flock"
)

// A Lease makes a server the project's only one. The lock beside its socket cannot: that goes by the
// project's path, and lies in /tmp, which is cleared.
type Lease struct {
	lock *flock.Flock
	// signal is a named pipe, through which a client that finds no socket reaches the server.
	signal *os.File
}

// ErrLeased means that the project has a server which does not answer at its socket.
var ErrLeased = errors.New("another pimux server has this project, and cannot be reached from here: it runs in another container, " +
	"or is suspended. Use pimux there, or end that `pimux server run` with kill")

// leaseWait covers a server at the project's former path that is still ending its panes.
const leaseWait = 20 * time.Second

func (st Store) leaseFile(ending string) string { return filepath.Join(RegistryDir(), st.ID()+ending) }

// Lease takes the lease of a registered project. signalled is called for each Signal, until Close.
func (st Store) Lease(ctx context.Context, signalled func()) (*Lease, error) {
	lease := &Lease{lock: flock.New(st.leaseFile(".lock"))}
	st.Signal()
	if err := await(ctx, lease.lock, leaseWait); errors.Is(err, context.DeadlineExceeded) {
		return nil, ErrLeased
	} else if err != nil {
		return nil, err
	}
	path := st.leaseFile(".pipe")
	err := syscall.Mkfifo(path, 0o600)
	if err == nil || errors.Is(err, fs.ErrExist) {
		lease.signal, err = os.OpenFile(path, os.O_RDWR, 0)
	}
	if err != nil {
		return lease, nil //nolint:nilerr // some file systems have no named pipes, and the lock still holds
	}
	go func() {
		for buffer := make([]byte, 4<<10); ; signalled() {
			if _, err := lease.signal.Read(buffer); err != nil {
				return
			}
		}
	}()
	return lease, nil
}

// Close gives the lease up.
func (l *Lease) Close() {
	if l.signal != nil {
		_ = os.Remove(l.signal.Name()) // one that stays has no reader, which means no server
		_ = l.signal.Close()
	}
	_ = l.lock.Close() // nothing is written through it
}

// Signal asks the server that has the lease to look at its socket and its folder, and reports whether there is one.
func (st Store) Signal() bool {
	if st.project == nil {
		return false
	}
	fd, err := syscall.Open(st.leaseFile(".pipe"), syscall.O_WRONLY|syscall.O_NONBLOCK|syscall.O_CLOEXEC, 0)
	if err != nil {
		return false
	}
	defer syscall.Close(fd)
	_, _ = syscall.Write(fd, []byte{0}) // a full pipe has signals enough
	return true
}
