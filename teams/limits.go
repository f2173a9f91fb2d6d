package teams

import (
	"fmt"
	"io/fs"
	"path"
)

// The limits of what users define.
const (
	maxFile         = 1 << 20 // bytes of one file
	maxFiles        = 4000    // files of a project's definitions
	maxTotal        = 16 << 20
	maxMemory       = 4 << 20 // bytes of a team's memory folder
	maxMembers      = 256     // of one team
	maxSettingLines = 2000
	maxItems        = 1000 // of a list in a setting, unless it names steps
	maxRoleOptions  = 32
	// MaxSteps bounds a workflow, and what one plan adds.
	MaxSteps = 10_000
)

var errTooMuch = fmt.Errorf("the project has more than the limit of %d definitions or %d MiB of them", maxFiles, maxTotal>>20)

// A meter adds up the files that are read. Through links, a small repository can hold any amount.
type meter struct {
	seen  map[string]bool
	bytes int64
}

// metered is the folder dir, whose files count once each when readFile asks for their size.
type metered struct {
	fs.FS
	*meter
	dir string
}

func (m metered) ReadDir(name string) ([]fs.DirEntry, error) { return fs.ReadDir(m.FS, name) }

func (m metered) Stat(name string) (fs.FileInfo, error) {
	info, err := fs.Stat(m.FS, name)
	file := path.Join(m.dir, name)
	if err != nil || m.seen[file] || !info.Mode().IsRegular() || info.Size() > maxFile {
		return info, err
	}
	if len(m.seen) == maxFiles || m.bytes+info.Size() > maxTotal {
		return nil, &fs.PathError{Op: "stat", Path: name, Err: errTooMuch}
	}
	m.seen[file] = true
	m.bytes = m.bytes + info.Size()
	return info, nil
}
