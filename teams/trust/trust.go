// Package trust remembers which files of a project the user has allowed to run programs or to lift
// limits. Trust is for one content at one path: a changed or copied file does not have it.
package trust

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
)

// A Store is a folder with one record for each trusted file.
//
// Its methods take the content from the caller, so that what was checked or shown is what gets used.
// Paths are absolute, and links in them are not followed: a link to a trusted file is another file.
type Store string

// Trusted reports whether the user has trusted this content at this path.
func (s Store) Trusted(path string, content []byte) bool {
	stored, err := os.ReadFile(s.file(path))
	return err == nil && string(stored) == record(path, content)
}

// Grant trusts this content at this path, in place of any other.
func (s Store) Grant(path string, content []byte) error {
	if err := os.MkdirAll(string(s), 0o700); err != nil {
		return err
	}
	return renameio.WriteFile(s.file(path), []byte(record(path, content)), 0o600)
}

// Revoke leaves no content trusted at this path.
func (s Store) Revoke(path string) error {
	if err := os.Remove(s.file(path)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func (s Store) file(path string) string {
	return filepath.Join(string(s), fmt.Sprintf("%x", sha256.Sum256([]byte(path))))
}

// record is a line as sha256sum prints it.
func record(path string, content []byte) string {
	return fmt.Sprintf("%x  %s\n", sha256.Sum256(content), path)
}
