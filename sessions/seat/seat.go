// Package seat makes a process the one server of its project, for as long as the project is there.
package seat

import (
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"sync"
	"syscall"

	"github.com/gofrs/flock"

	"pimux/sessions/api"
	"pimux/sessions/store"
)

// A Seat is a server's hold on its project: the folder, the lease, the socket and its lock. A server
// that has lost the folder stops, and one that has lost the socket makes it again. Neither takes a timer:
// the folder is looked at before each operation, and a client that finds no socket signals through the lease.
type Seat struct {
	project api.Project
	Store   store.Store
	lease   *store.Lease
	folder  os.FileInfo
	// Held ends when the server must stop.
	Held context.Context
	// Lose ends Held.
	Lose context.CancelCauseFunc

	mutex    sync.Mutex
	lock     *flock.Flock
	listener *net.UnixListener
	socket   os.FileInfo
	closed   bool
}

var errFolderGone = errors.New("the project's folder was moved or deleted")

// Take returns no seat, and no error, if another server answers.
func Take(ctx context.Context, project api.Project) (*Seat, error) {
	lock, err := acquire(ctx, project)
	if lock == nil {
		return nil, err
	}
	s := &Seat{project: project, lock: lock}
	s.Held, s.Lose = context.WithCancelCause(ctx)
	s.mutex.Lock()
	err = s.open()
	s.mutex.Unlock()
	if err != nil {
		s.Leave()
		return nil, err
	}
	return s, nil
}

func (s *Seat) open() (err error) {
	if s.folder, err = os.Lstat(s.project.Root); err != nil {
		return err
	}
	if s.Store, err = store.Register(s.project.Root); err != nil {
		return err
	}
	if s.lease, err = s.Store.Lease(s.Held, s.Repair); err != nil {
		return err
	}
	if err := store.Follow(s.Held, s.project.Root); err != nil {
		slog.Error("follow the project", "error", err)
	}
	return s.listen()
}

func (s *Seat) listen() error {
	path := s.project.Socket()
	_ = os.Remove(path) // left by a server that was killed
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: path, Net: "unix"})
	if err != nil {
		return err
	}
	listener.SetUnlinkOnClose(false) // by then the path may be another server's
	if s.listener != nil {
		_ = s.listener.Close() // nobody can reach it
	}
	s.listener = listener
	s.socket, err = os.Lstat(path)
	return err
}

func stillThere(was os.FileInfo, path string) bool {
	now, err := os.Lstat(path)
	if err != nil {
		return !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) // a share that stumbles has not moved
	}
	return os.SameFile(was, now)
}

// CheckFolder is quick, and stops the server if the folder is gone.
func (s *Seat) CheckFolder() error {
	if !stillThere(s.folder, s.project.Root) {
		s.Lose(errFolderGone)
	}
	if errors.Is(context.Cause(s.Held), errFolderGone) {
		return errFolderGone
	}
	return nil
}

// HasProject also finds a folder that is reached through a link now, or that holds another project.
func (s *Seat) HasProject() bool {
	root, err := filepath.EvalSymlinks(s.project.Root)
	if err == nil && (root != s.project.Root || s.Store.Replaced()) {
		s.Lose(errFolderGone)
	}
	return s.CheckFolder() == nil
}

// Repair makes the socket again if it has been removed.
func (s *Seat) Repair() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.closed || !s.HasProject() || stillThere(s.socket, s.project.Socket()) {
		return
	}
	if err := s.reopen(); err != nil {
		s.Lose(err)
	}
}

func (s *Seat) reopen() error {
	slog.Warn("the socket is gone, and is made again")
	if err := api.MakeRuntimeDir(); err != nil {
		return err
	}
	_ = s.lock.Close() // its file may be gone too
	ours, err := s.lock.TryLock()
	if !ours {
		return errors.Join(errors.New("the socket is gone, and another server has its lock"), err)
	}
	return s.listen()
}

// Accept hangs up on those who come for another project at the same path, so that they start its server.
func (s *Seat) Accept() (net.Conn, error) {
	for {
		listener := s.current()
		conn, err := listener.Accept()
		switch {
		case err != nil && listener != s.current():
		case err != nil:
			return nil, err
		case s.HasProject():
			return conn, nil
		default:
			_ = conn.Close()
		}
	}
}

func (s *Seat) current() *net.UnixListener {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.listener
}

// Close takes no more connections.
func (s *Seat) Close() error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.closed || s.socket == nil {
		s.closed = true
		return nil
	}
	s.closed = true
	if stillThere(s.socket, s.project.Socket()) {
		_ = os.Remove(s.project.Socket()) // the next server removes one that stays
	}
	return s.listener.Close()
}

// Leave lets the next server in.
func (s *Seat) Leave() {
	if cause := context.Cause(s.Held); cause != nil {
		slog.Info("stopped", "why", cause)
	}
	s.Lose(nil)
	_ = s.Close() // Run has reported its error
	if s.lease != nil {
		s.lease.Close()
	}
	_ = s.lock.Close() // nothing is written through it
}
