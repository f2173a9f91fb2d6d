package teams

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"
)

// Limits of a team's memory.
const (
	MaxNote      = 4 << 10  // one note
	PromptMemory = 16 << 10 // what a member's prompt holds
)

const notesFile = "MEMORY.md"

// Memory is a team's durable notes: the Markdown and text files in its memory folder. Links that
// leave the folder are refused, so a cloned repository cannot have other files read or written.
type Memory struct{ dir string }

// MemoryOf returns the memory of a team in the project at root.
func MemoryOf(root, team string) Memory { return Memory{filepath.Join(root, teamsDir, team)} }

// Read returns all notes, each file under its name, with the members' own notes last.
func (m Memory) Read() (string, error) {
	root, err := os.OpenRoot(m.dir)
	var entries []fs.DirEntry
	if err == nil {
		defer root.Close()
		entries, err = fs.ReadDir(root.FS(), "memory")
	}
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	var others, notes strings.Builder
	for _, entry := range entries {
		name := path.Join("memory", entry.Name())
		if ext := strings.ToLower(path.Ext(name)); ext != ".md" && ext != ".txt" {
			continue
		}
		data, err := readFile(root.FS(), name, filepath.Join(m.dir, name))
		if err != nil {
			return "", err
		}
		to := &others
		if entry.Name() == notesFile {
			to = &notes
		}
		fmt.Fprintf(to, "### %s\n\n%s\n\n", entry.Name(), strings.TrimSpace(string(data)))
	}
	return strings.TrimSpace(others.String() + notes.String()), nil
}

// Add appends a note with one write, so notes of concurrent writers never mix, and syncs it.
func (m Memory) Add(author, note string, now time.Time) error {
	if note = strings.TrimSpace(note); note == "" || len(note) > MaxNote {
		return fmt.Errorf("a note has 1 to %d bytes, and this one has %d", MaxNote, len(note))
	}
	if err := os.MkdirAll(filepath.Join(m.dir, "memory"), 0o755); err != nil {
		return err
	}
	root, err := os.OpenRoot(m.dir)
	if err != nil {
		return err
	}
	defer root.Close()
	file, err := root.OpenFile(path.Join("memory", notesFile), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	if err != nil {
		return err
	}
	if info, err := file.Stat(); err != nil || info.Size() > maxFile-2*MaxNote {
		return errors.Join(fmt.Errorf("%s is full (%d KiB); a person must shorten it", file.Name(), maxFile>>10), file.Close())
	}
	_, err = fmt.Fprintf(file, "\n- %s, %s: %s\n", now.Format(time.DateOnly), author, strings.ReplaceAll(note, "\n", "\n  "))
	return errors.Join(err, file.Sync(), file.Close())
}
