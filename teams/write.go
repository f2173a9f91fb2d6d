package teams

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/google/renameio/v2"
)

// A Change says which files a command wrote. Paths in the project are relative to it.
type Change struct {
	// Done is "Created", "Updated" or "Deleted".
	Done string `json:"done"`
	Path string `json:"path"`
	// Backup holds what was replaced or deleted.
	Backup string `json:"backup,omitempty"`
	// Updated lists the other files whose references were renamed.
	Updated  []string `json:"updated,omitempty"`
	Warnings []string `json:"warnings,omitempty"`
}

func (c Change) String() string {
	lines := []string{c.Done + " " + c.Path}
	for _, file := range c.Updated {
		lines = append(lines, "Renamed it in "+file)
	}
	if c.Backup != "" {
		lines = append(lines, "The backup is "+c.Backup)
	}
	for _, warning := range c.Warnings {
		lines = append(lines, "warning: "+warning)
	}
	return strings.Join(lines, "\n")
}

func (c *catalog) write(file, text string) error {
	// The user's own files are often links into their dotfiles. A project's links are not followed.
	if target, err := filepath.EvalSymlinks(file); err == nil && filepath.IsAbs(file) {
		file = target
	}
	if err := os.MkdirAll(filepath.Dir(c.abs(file)), 0o755); err != nil {
		return err
	}
	return renameio.WriteFile(c.abs(file), []byte(text), 0o644, renameio.WithTempDir(filepath.Dir(c.abs(file))))
}

// backupName is a free name in a folder beside file, where no tool looks for definitions.
func (c *catalog) backupName(file string, now time.Time) (string, error) {
	dir := filepath.Join(filepath.Dir(file), ".backup")
	if err := c.write(filepath.Join(dir, ".gitignore"), "*\n"); err != nil {
		return "", err
	}
	for n := 1; ; n++ {
		name := filepath.Join(dir, fmt.Sprintf("%s.%s-%d", filepath.Base(file), now.Format("20060102-150405"), n))
		if _, err := os.Lstat(c.abs(name)); errors.Is(err, fs.ErrNotExist) {
			return name, nil
		} else if err != nil {
			return "", err
		}
	}
}

// backUp copies a file byte for byte.
func (c *catalog) backUp(file string, now time.Time) (string, error) {
	if info, err := os.Stat(c.abs(file)); err == nil && !info.Mode().IsRegular() {
		return "", fmt.Errorf("%s is not a regular file", file)
	}
	data, err := os.ReadFile(c.abs(file))
	if err != nil {
		return "", err
	}
	name, err := c.backupName(file, now)
	if err != nil {
		return "", err
	}
	return name, c.write(name, string(data))
}
