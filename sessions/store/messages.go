package store

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

const messagesDir = "messages"

// SaveMessage writes the text of a message into a session's folder, and returns the file's path.
func SaveMessage(dir, id, text string) (string, error) {
	root, err := os.OpenRoot(dir) // a member can put a link here
	if err != nil {
		return "", err
	}
	defer root.Close()
	if err := root.MkdirAll(messagesDir, 0o700); err != nil {
		return "", fmt.Errorf("cannot save a long message: %w", err)
	}
	name := filepath.Join(messagesDir, strings.ReplaceAll(id, ":", "-")+".md")
	if err := root.WriteFile(name, []byte(text), 0o600); err != nil {
		return "", fmt.Errorf("cannot save a long message: %w", err)
	}
	return filepath.Join(dir, name), nil
}
