// Package trust remembers which files of a project the user has allowed to run programs or to lift
// limits. Trust is for one content at one path: a changed or copied file does not have it.
package trust

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"

	"pimux/teams/internal/disk"
)

// A Store is a folder with one record for each trusted file.
//
// Its methods take the content from the caller, so that what was checked or shown is what gets used.
// Paths are absolute, and links in them are not followed: a link to a trusted file is another file.
type Store string

// OfUser returns the store that `pimux trust` writes.
func OfUser() Store { return Store(filepath.Join(disk.ConfigDir(), "trust")) }

// Trusted reports whether the user has trusted this content at this path.
func (s Store) Trusted(path string, content []byte) bool {
	stored, err := os.ReadFile(s.file(path))
	return err == nil && string(stored) == record(path, content)
}

// Grant trusts this content at this path, in place of any other.
func (s Store) Grant(path string, content []byte) error {
	return s.write(path, []byte(record(path, content)))
}

// Revoke leaves no content trusted at this path.
func (s Store) Revoke(path string) error {
	if err := os.Remove(s.file(path)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// Packages returns the SHA-256, by path, of each file of a package that a project's scripts may load.
// Whoever loads one compares it then, since there may be thousands and a script needs few.
func (s Store) Packages(root string) (sums map[string]string) {
	data, _ := os.ReadFile(s.file(root)) // without a record, none is trusted
	if json.Unmarshal(data, &sums) != nil {
		return nil
	}
	return sums
}

// GrantPackages trusts these files in place of any others, until the root is revoked.
func (s Store) GrantPackages(root string, sums map[string]string) error {
	data, err := json.Marshal(sums)
	if err != nil {
		return err
	}
	return s.write(root, data)
}

func (s Store) write(path string, record []byte) error {
	if err := os.MkdirAll(string(s), 0o700); err != nil {
		return err
	}
	return renameio.WriteFile(s.file(path), record, 0o600)
}

func (s Store) file(path string) string {
	return filepath.Join(string(s), fmt.Sprintf("%x", sha256.Sum256([]byte(path))))
}

// record is a line as sha256sum prints it.
func record(path string, content []byte) string {
	return fmt.Sprintf("%x  %s\n", sha256.Sum256(content), path)
}
