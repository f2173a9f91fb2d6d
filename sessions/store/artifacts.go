package store

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"pimux/sessions"
	"pimux/sessions/view"
)

// A File is something that a session has produced.
type File struct {
	// Name is relative to the session's folder, and has forward slashes.
	Name string `json:"name"`
	Path string `json:"path"`
	Size int64  `json:"size"`
}

// Files lists the session's artifacts, then its transcripts. It follows no link, since a member can
// make one to any file of the user's.
func Files(v *view.Session) ([]File, error) {
	files := []File{}
	if v.Dir == "" {
		return files, nil
	}
	add := func(path string) {
		if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() {
			files = append(files, File{path[len(v.Dir)+1:], path, info.Size()})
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
