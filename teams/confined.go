package teams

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

func projectFiles(root, dir string) fs.FS {
	dir = filepath.Join(root, dir)
	return confined{os.DirFS(dir), root, dir}
}

// Stat refuses a file that lies in neither the folder nor the project. readFile calls it first.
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
