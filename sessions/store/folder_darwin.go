package store

import (
	"io/fs"
	"time"

	"golang.org/x/sys/unix"
)

func factsOf(path string) (facts, error) {
	var st unix.Stat_t
	if err := unix.Lstat(path, &st); err != nil {
		return facts{}, &fs.PathError{Op: "lstat", Path: path, Err: err}
	}
	return facts{
		Inode: st.Ino, Born: max(0, st.Btim.Nano()), device: uint64(st.Dev), changed: time.Unix(st.Ctim.Unix()),
		owner: int(st.Uid), private: st.Mode&0o077 == 0,
	}, nil
}
