package store

import (
	"errors"
	"io/fs"
	"time"

	"golang.org/x/sys/unix"
)

func factsOf(path string) (facts, error) {
	var st unix.Stat_t
	if err := unix.Lstat(path, &st); err != nil {
		return facts{}, &fs.PathError{Op: "lstat", Path: path, Err: err}
	}
	f := facts{Inode: st.Ino, device: st.Dev, changed: time.Unix(st.Ctim.Unix()), owner: int(st.Uid), private: st.Mode&0o077 == 0}
	var more unix.Statx_t
	err := unix.Statx(unix.AT_FDCWD, path, unix.AT_SYMLINK_NOFOLLOW, unix.STATX_BTIME, &more)
	if err == nil && more.Mask&unix.STATX_BTIME != 0 {
		f.Born = time.Unix(more.Btime.Sec, int64(more.Btime.Nsec)).UnixNano()
	}
	if errors.Is(err, unix.ENOSYS) || errors.Is(err, unix.EPERM) { // as in some sandboxes
		err = nil
	}
	return f, err
}
