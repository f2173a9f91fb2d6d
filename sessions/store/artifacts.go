package store

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"pimux/sessions"
	"pimux/sessions/view"
)

// Files lists the session's artifacts, then its transcripts. It follows no link, since a member can
// make one to any file of the user's.
func Files(v *view.Session) ([]view.File, error) {
	files := []view.File{}
	if v.Dir == "" {
		return files, nil
	}
	add := func(path string) {
		if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() {
			files = append(files, view.File{Name: path[len(v.Dir)+1:], Path: path, Size: info.Size()})
		}
	}
	err := filepath.WalkDir(filepath.Join(v.Dir, sessions.ArtifactsDir), func(path string, _ fs.DirEntry, err error) error {
		add(path)
		return err
	})
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	for _, m := range v.Members {
		add(v.Transcript(m.Name))
	}
	return files, err
}
