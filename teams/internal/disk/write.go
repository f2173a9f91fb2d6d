package disk

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/google/renameio/v2"
)

// Write replaces a file at once, and makes its folder.
func Write(root, file, text string) error {
	// The user's own files are often links into their dotfiles. A project's links are not followed.
	if target, err := filepath.EvalSymlinks(file); err == nil && filepath.IsAbs(file) {
		file = target
	}
	if err := os.MkdirAll(filepath.Dir(Abs(root, file)), 0o755); err != nil {
		return err
	}
	return renameio.WriteFile(Abs(root, file), []byte(text), 0o644, renameio.WithTempDir(filepath.Dir(Abs(root, file))))
}

// BackupName is a free name in a folder beside file, where no tool looks for definitions.
func BackupName(root, file string, now time.Time) (string, error) {
	dir := filepath.Join(filepath.Dir(file), ".backup")
	if err := Write(root, filepath.Join(dir, ".gitignore"), "*\n"); err != nil {
		return "", err
	}
	for n := 1; ; n++ {
		name := filepath.Join(dir, fmt.Sprintf("%s.%s-%d", filepath.Base(file), now.Format("20060102-150405"), n))
		if _, err := os.Lstat(Abs(root, name)); errors.Is(err, fs.ErrNotExist) {
			return name, nil
		} else if err != nil {
			return "", err
		}
	}
}

// BackUp copies a file byte for byte.
func BackUp(root, file string, now time.Time) (string, error) {
	if info, err := os.Stat(Abs(root, file)); err == nil && !info.Mode().IsRegular() {
		return "", fmt.Errorf("%s is not a regular file", file)
	}
	data, err := os.ReadFile(Abs(root, file))
	if err != nil {
		return "", err
	}
	name, err := BackupName(root, file, now)
	if err != nil {
		return "", err
	}
	return name, Write(root, name, string(data))
}
