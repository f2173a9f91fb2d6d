package panes

import (
	"bytes"
	"encoding/binary"
	"os"

	"golang.org/x/sys/unix"
)

const getTermios, setTermios = unix.TIOCGETA, unix.TIOCSETA

// processes lists this user's processes, without zombies.
func processes() ([]process, error) {
	infos, err := unix.SysctlKinfoProcSlice("kern.proc.uid", os.Geteuid())
	if err != nil {
		return nil, err
	}
	const zombie = 5 // SZOMB in sys/proc.h
	var all []process
	for _, info := range infos {
		if info.Proc.P_stat != zombie {
			p := process{pid: int(info.Proc.P_pid), parent: int(info.Eproc.Ppid), started: uint64(info.Proc.P_starttime.Nano())}
			p.session, _ = unix.Getsid(p.pid)
			all = append(all, p)
		}
	}
	return all, nil
}

// environ returns the environment that a process started with, each entry ended by a zero byte.
// The kernel gives argc, the program's path, padding and the arguments before it.
func environ(pid int) []byte {
	b, err := unix.SysctlRaw("kern.procargs2", pid)
	if err != nil || len(b) < 4 {
		return nil
	}
	_, rest, _ := bytes.Cut(b[4:], []byte{0})
	rest = bytes.TrimLeft(rest, "\x00")
	for range binary.NativeEndian.Uint32(b) {
		_, rest, _ = bytes.Cut(rest, []byte{0})
	}
	return rest
}
