package api

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// KnownDir has a file for each project that has had a server, so that all of them can be found.
// Like RuntimeDir, it does not follow variables that differ between a user's terminals.
func KnownDir() string {
	return filepath.Join("/", os.Getenv("HOME"), ".local", "share", "pimux", "projects")
}

// KeyHistory is the file with the digests of the keys that servers have seen; see package secret.
func KeyHistory() string { return filepath.Join(filepath.Dir(KnownDir()), "key-digests") }

// Remember adds the project to KnownDir.
func (p Project) Remember() error {
	if err := os.MkdirAll(KnownDir(), 0o700); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(KnownDir(), p.Key()), []byte(p.Root), 0o600)
}

// KnownProjects returns the projects in KnownDir.
func KnownProjects() (all []Project, err error) {
	entries, err := os.ReadDir(KnownDir())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		root, readErr := os.ReadFile(filepath.Join(KnownDir(), entry.Name()))
		if p := (Project{string(root)}); p.Key() == entry.Name() {
			all = append(all, p)
		}
		err = errors.Join(err, readErr)
	}
	return all, err
}
