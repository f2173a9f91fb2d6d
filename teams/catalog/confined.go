package catalog

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

var errLeaves = errors.New("it is a link that leads out of the project")

// confined is a folder of the project's definitions. Their text goes to a model and into the
// journal, so a cloned repository must not pass off another file as one. The folder itself may be
// a link, as to a team that several projects share.
type confined struct {
	fs.FS
	root, dir string
}

func (c *catalog) projectFiles(dir string) fs.FS {
	return budgetedFS{confined{os.DirFS(c.abs(dir)), c.root, c.abs(dir)}, &c.meter, dir}
}

// ReadDir keeps package fs from opening the folder as a file, which waits forever if it is a named pipe.
func (c confined) ReadDir(name string) ([]fs.DirEntry, error) { return fs.ReadDir(c.FS, name) }

// Stat refuses a file that lies in neither the folder nor the project. format.ReadDefinition calls it first.
func (c confined) Stat(name string) (fs.FileInfo, error) {
	if path, err := filepath.EvalSymlinks(filepath.Join(c.dir, name)); err == nil && !below(path, c.root) && !below(path, c.dir) {
		return nil, &fs.PathError{Op: "stat", Path: name, Err: errLeaves}
	}
	return fs.Stat(c.FS, name)
}

func below(path, dir string) bool {
	dir, err := filepath.EvalSymlinks(dir)
	return err == nil && strings.HasPrefix(path+"/", dir+"/")
}
