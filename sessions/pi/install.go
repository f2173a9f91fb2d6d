package pi

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"
)

// ownMark tells the extension that pimux wrote from a user's file of the same name.
const ownMark = "// `pimux pi install` puts this file"

// ExtensionPath is where a plain Pi finds pimux.
func ExtensionPath() (string, error) {
	dir := cmp.Or(os.Getenv("PI_CODING_AGENT_DIR"), "~/.pi/agent")
	if rest, ok := strings.CutPrefix(dir+"/", "~/"); ok { // Pi expands it too
		home, err := os.UserHomeDir()
		if err != nil {
			return "", err
		}
		dir = filepath.Join(home, rest)
	}
	path := filepath.Join(dir, "extensions", "pimux.ts")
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
