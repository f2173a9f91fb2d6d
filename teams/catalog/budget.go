package catalog

import (
	"fmt"
	"io/fs"
	"path"

	"pimux/teams/internal/limit"
)

var errTooMuch = fmt.Errorf("the project has more than the limit of %d definitions or %d MiB of them", limit.Files, limit.TotalSize>>20)

// A readBudget adds up the files that are read. Through links, a small repository can hold any amount.
type readBudget struct {
	seen  map[string]bool
	bytes int64
}

// budgetedFS is the folder dir, whose files count once each when their size is asked for.
type budgetedFS struct {
	fs.FS
	*readBudget
	dir string
}

func (m budgetedFS) ReadDir(name string) ([]fs.DirEntry, error) { return fs.ReadDir(m.FS, name) }

func (m budgetedFS) Stat(name string) (fs.FileInfo, error) {
	info, err := fs.Stat(m.FS, name)
	file := path.Join(m.dir, name)
	if err != nil || m.seen[file] || !info.Mode().IsRegular() || info.Size() > limit.FileSize {
		return info, err
	}
	if len(m.seen) == limit.Files || m.bytes+info.Size() > limit.TotalSize {
		return nil, &fs.PathError{Op: "stat", Path: name, Err: errTooMuch}
	}
	m.seen[file] = true
	m.bytes += info.Size()
	return info, nil
}
