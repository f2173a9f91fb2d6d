package store

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"syscall"

	"pimux/sessions"
)

const (
	snapshotName = "state.json"
	journalName  = "journal.ndjson"
)

// maxWhole bounds the files that are read whole: state.json, and those of an imported session.
const maxWhole = 64 << 20

// isSession tells the name of a session's folder from those of pimux's temporary ones.
func isSession(name string) bool { return name == sessions.Outside || !strings.HasPrefix(name, ".") }

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// openPlain opens a file of a session to read it. It refuses a link, which could lead to a device
// that never ends, or to a file that appending would damage. It does not wait for a named pipe.
func openPlain(path string) (*os.File, error) {
	return os.OpenFile(path, os.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0)
}

// readPlain refuses a file of more than limit bytes without reading it.
func readPlain(path string, limit int64) ([]byte, error) {
	file, err := openPlain(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if info.Size() > limit {
		return nil, fmt.Errorf("it is larger than the limit of %d MiB", limit>>20)
	}
	data := make([]byte, info.Size())
	_, err = io.ReadFull(file, data)
	return data, err
}

func appendLine(path, line string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND|syscall.O_NOFOLLOW, 0o644)
	if err != nil {
		return err
	}
	_, err = file.WriteString(line + "\n")
	return errors.Join(err, file.Close())
}
