package pi

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
)

// ownMark tells the extension that pimux wrote from a user's file of the same name.
const ownMark = "// `pimux pi install` puts this file"

// ExtensionPath is where a plain Pi finds pimux.
func ExtensionPath() (string, error) {
	if _, err := os.UserHomeDir(); err != nil && os.Getenv("PI_CODING_AGENT_DIR") == "" {
		return "", err
	}
	path := filepath.Join(string(ConfigOf(nil, os.Environ(), "")), "extensions", "pimux.ts")
	if old, err := os.ReadFile(path); err == nil && !bytes.HasPrefix(old, []byte(ownMark)) {
		return path, fmt.Errorf("%s was not written by pimux, so it stays as it is", path)
	}
	return path, nil
}

// Install writes the extension at path, for the pimux program at self.
func Install(path, self string) error {
	loader, err := fs.ReadFile(bridge, "bridge/installed.ts")
	if err != nil {
		return err
	}
	quoted, err := json.Marshal(self)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return renameio.WriteFile(path, bytes.Replace(loader, []byte(`PIMUX = "pimux"`), append([]byte("PIMUX = "), quoted...), 1), 0o644)
}

// Uninstall removes the extension at path, and reports whether it was there.
func Uninstall(path string) (bool, error) {
	err := os.Remove(path)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return err == nil, err
}
