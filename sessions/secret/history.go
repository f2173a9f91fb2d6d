package secret

import (
	"encoding/binary"
	"errors"
	"io"
	"os"
	"path/filepath"
)

// A history file holds the digests of the keys that a server has seen, so that an export still
// masks a token that has since been renewed, or a variable that only another shell has.

// maxHistory is how many of the newest digests are read.
const maxHistory = 50_000

// slotSize divides a disk's block, so that a full disk or a crash tears no record.
const slotSize = 32

func readHistory(path string) digests {
	all := digests{}
	file, size, err := openRegular(path)
	if err != nil {
		return all // there is none before the first key
	}
	defer file.Close()
	from := max(0, size/slotSize-maxHistory) * slotSize
	data, _ := io.ReadAll(io.NewSectionReader(file, from, size-from)) // what was read serves
	for ; len(data) >= slotSize; data = data[slotSize:] {
		var d digest
		if _, err := binary.Decode(data, binary.LittleEndian, &d); err == nil && d.Head < 1<<headBits && d.Size >= headSize {
			all[d] = ""
		}
	}
	return all
}

// appendHistory makes one write, so that several servers can share the file.
func appendHistory(path string, added []digest) error {
	data := make([]byte, len(added)*slotSize)
	for i, d := range added {
		if _, err := binary.Encode(data[i*slotSize:], binary.LittleEndian, d); err != nil {
			return err
		}
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return errors.Join(err, file.Close())
}

// openRegular looks before it opens, because opening a named pipe blocks.
func openRegular(path string) (file *os.File, size int64, err error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, 0, err
	}
	if !info.Mode().IsRegular() {
		return nil, 0, errors.New("not a regular file")
	}
	file, err = os.Open(path)
	return file, info.Size(), err
}
