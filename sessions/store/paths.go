package store

import (
	"bytes"
	"os"
	"syscall"
)

const (
	snapshotName = "state.json"
	journalName  = "journal.ndjson"
)

// openPlain opens a file of a session to read it. It refuses a link, which could lead to a device
// that never ends, or to a file that appending would damage. It does not wait for a named pipe.
func openPlain(path string) (*os.File, error) {
	return os.OpenFile(path, os.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0)
}

func readPlain(path string) ([]byte, error) {
	file, err := openPlain(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data := bytes.NewBuffer(make([]byte, 0, 4<<10)) // most take one read
	_, err = data.ReadFrom(file)
	return data.Bytes(), err
}
