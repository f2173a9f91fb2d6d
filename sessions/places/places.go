// Package places has the names on disk that clients, servers and the store must agree on.
package places

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
)

// FixedDir has what every server of the user must find. It does not follow XDG_DATA_HOME, which may differ between a user's terminals.
func FixedDir() string { return filepath.Join("/", os.Getenv("HOME"), ".local", "share", "pimux") }

// PathKey is a short name for a project's path.
func PathKey(root string) string { return fmt.Sprintf("%.8x", sha256.Sum256([]byte(root))) }
