package api

import (
	"fmt"
	"os"
	"path/filepath"
	"syscall"

	"pimux/sessions/places"
)

// A Project is a folder with one server of its own.
type Project struct {
	// Root is absolute and free of symbolic links.
	Root string
}

// Key is a short name for the project that is safe in a path.
func (p Project) Key() string { return places.PathKey(p.Root) }

// RuntimeDir holds sockets, locks and logs. It does not follow TMPDIR or XDG_RUNTIME_DIR: those
// differ between a user's terminals, SSH sessions and services, which must all find one server.
func RuntimeDir() string { return fmt.Sprintf("/tmp/pimux-%d", os.Getuid()) }

// Socket is the path of the server's socket.
func (p Project) Socket() string { return filepath.Join(RuntimeDir(), p.Key()+".sock") }

// Log is the path of the server's log.
func (p Project) Log() string { return filepath.Join(RuntimeDir(), p.Key()+".log") }

// SchedulesFile is the path of the schedules of the project with this id.
func SchedulesFile(id string) string { return filepath.Join(StateDir(), "schedules", id+".json") }

// StateDir holds the schedules.
func StateDir() string {
	state := os.Getenv("XDG_STATE_HOME")
	if !filepath.IsAbs(state) { // a relative path would let a repository bring schedules
		state = filepath.Join("/", os.Getenv("HOME"), ".local", "state")
	}
	return filepath.Join(state, "pimux")
}

// MakeRuntimeDir creates RuntimeDir, and refuses one that anybody else could enter.
func MakeRuntimeDir() error {
	dir := RuntimeDir()
	if err := os.Mkdir(dir, 0o700); err != nil && !os.IsExist(err) {
		return err
	}
	info, err := os.Lstat(dir)
	if err != nil {
		return err
	}
	stat, ok := info.Sys().(*syscall.Stat_t)
	if !ok || !info.IsDir() || int(stat.Uid) != os.Getuid() || info.Mode().Perm()&0o077 != 0 {
		return fmt.Errorf("%s must be a folder that only you can enter: remove it, or run chmod 700 on it", dir)
	}
	return nil
}

// KeyHistory is the file with the digests of the keys that servers have seen; see package secret.
func KeyHistory() string { return filepath.Join(places.FixedDir(), "key-digests") }
