package server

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

// A place is a server's hold on its project: the folder, the lease, the socket and its lock. A server
// that has lost the folder stops, and one that has lost the socket makes it again. Neither takes a timer:
// the folder is looked at before each operation, and a client that finds no socket signals through the lease.
type place struct {
	project api.Project
	store   store.Store
	lease   *store.Lease
	folder  os.FileInfo
	// lost ends when the server must stop.
	lost  context.Context
	leave context.CancelCauseFunc

	mutex    sync.Mutex
	lock     *flock.Flock
	listener *net.UnixListener
	socket   os.FileInfo
	closed   bool
}

var errFolderGone = errors.New("the project's folder was moved or deleted")

// occupy returns no place, and no error, if another server answers.
func occupy(ctx context.Context, project api.Project) (*place, error) {
	lock, err := acquire(ctx, project)
	if lock == nil {
		return nil, err
	}
	p := &place{project: project, lock: lock}
	p.lost, p.leave = context.WithCancelCause(ctx)
	p.mutex.Lock()
	err = p.open()
	p.mutex.Unlock()
	if err != nil {
		p.release()
		return nil, err
	}
	return p, nil
}

func (p *place) open() (err error) {
	if p.folder, err = os.Lstat(p.project.Root); err != nil {
		return err
	}
	if p.store, err = store.Register(p.project.Root); err != nil {
		return err
	}
	if p.lease, err = p.store.Lease(p.lost, p.signalled); err != nil {
		return err
	}
	if err := store.Follow(p.lost, p.project.Root); err != nil {
		slog.Error("follow the project", "error", err)
	}
	return p.listen()
}

func (p *place) listen() error {
	path := p.project.Socket()
	_ = os.Remove(path) // left by a server that was killed
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: path, Net: "unix"})
	if err != nil {
		return err
	}
	listener.SetUnlinkOnClose(false) // by then the path may be another server's
	if p.listener != nil {
		_ = p.listener.Close() // nobody can reach it
	}
	p.listener = listener
	p.socket, err = os.Lstat(path)
	return err
}

func stillThere(was os.FileInfo, path string) bool {
	now, err := os.Lstat(path)
	if err != nil {
		return !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) // a share that stumbles has not moved
	}
	return os.SameFile(was, now)
}

// hasFolder is quick, and stops the server if the folder is gone.
func (p *place) hasFolder() bool {
	if !stillThere(p.folder, p.project.Root) {
		p.leave(errFolderGone)
	}
	return !errors.Is(context.Cause(p.lost), errFolderGone)
}

// hasProject also finds a folder that is reached through a link now, or that holds another project.
func (p *place) hasProject() bool {
	root, err := filepath.EvalSymlinks(p.project.Root)
	if err == nil && (root != p.project.Root || p.store.Replaced()) {
		p.leave(errFolderGone)
	}
	return p.hasFolder()
}

func (p *place) signalled() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.closed || !p.hasProject() || stillThere(p.socket, p.project.Socket()) {
		return
	}
	if err := p.reopen(); err != nil {
		p.leave(err)
	}
}

func (p *place) reopen() error {
	slog.Warn("the socket is gone, and is made again")
	if err := api.MakeRuntimeDir(); err != nil {
		return err
	}
	_ = p.lock.Close() // its file may be gone too
	ours, err := p.lock.TryLock()
	if !ours {
		return errors.Join(errors.New("the socket is gone, and another server has its lock"), err)
	}
	return p.listen()
}

// Accept hangs up on those who come for another project at the same path, so that they start its server.
func (p *place) Accept() (net.Conn, error) {
	for {
		listener := p.current()
		conn, err := listener.Accept()
		switch {
		case err != nil && listener != p.current():
		case err != nil:
			return nil, err
		case p.hasProject():
			return conn, nil
		default:
			_ = conn.Close()
		}
	}
}

func (p *place) current() *net.UnixListener {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return p.listener
}

// Addr implements net.Listener.
func (p *place) Addr() net.Addr { return p.current().Addr() }

// Close takes no more connections.
func (p *place) Close() error {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.closed || p.socket == nil {
		p.closed = true
		return nil
	}
	p.closed = true
	if stillThere(p.socket, p.project.Socket()) {
		_ = os.Remove(p.project.Socket()) // the next server removes one that stays
	}
	return p.listener.Close()
}

// release lets the next server in.
func (p *place) release() {
	if cause := context.Cause(p.lost); cause != nil {
		slog.Info("stopped", "why", cause)
	}
	p.leave(nil)
	_ = p.Close() // Run has reported its error
	if p.lease != nil {
		p.lease.Close()
	}
	_ = p.lock.Close() // nothing is written through it
}
