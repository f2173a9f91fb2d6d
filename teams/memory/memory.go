// Package memory keeps what outlasts a team's sessions: its charter and its notes.
package memory

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"pimux/teams"
	"pimux/teams/format"
	"pimux/teams/internal/disk"
	"pimux/teams/internal/limit"
)

// Limits of a team's memory.
const (
	MaxNote     = 4 << 10  // one note
	MaxInPrompt = 16 << 10 // what a member's prompt holds
)

// PlainNotesFile holds the notes that have no kind.
const PlainNotesFile = "MEMORY.md"

// Memory is a team's durable notes: the Markdown and text files in its memory folder. Links that
// leave the folder are refused, so a cloned repository cannot have other files read or written.
type Memory struct{ root, dir string }

// Of returns the memory of a team in the project at root. Without a team it is the memory
// of the whole project, whose charter and typed notes reach every team.
func Of(root, team string) Memory { return Memory{root, path.Join(disk.TeamsDir, teams.Slug(team))} }

// Read returns the notes without a kind, each file under its name, with the members' own notes last.
func (m Memory) Read() (string, error) {
	dir := filepath.Join(m.root, m.dir)
	entries, err := os.ReadDir(filepath.Join(dir, "memory"))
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
		text, err := format.ReadInside(dir, name)
		if err != nil {
			return "", fmt.Errorf("%s/%w", m.dir, err)
		}
		if others.Len()+notes.Len()+len(text) > limit.MemorySize {
			return "", fmt.Errorf("%s/memory has more than the limit of %d MiB; a person must shorten it", m.dir, limit.MemorySize>>20)
		}
		to := &others
		if entry.Name() == PlainNotesFile {
			to = &notes
		}
		fmt.Fprintf(to, "### %s\n\n%s\n\n", entry.Name(), text)
	}
	return strings.TrimSpace(others.String() + notes.String()), nil
}

// Add appends a note. One with a kind reaches every member, and one without only those who may read
// the memory. It takes one write, so notes of concurrent writers never mix, and is synced.
func (m Memory) Add(author, kind, note string, now time.Time) error {
	note = strings.TrimSpace(note)
	if note == "" || len(note) > MaxNote {
		return fmt.Errorf("a note has 1 to %d bytes, and this one has %d", MaxNote, len(note))
	}
	n := Note{now.UTC().Format(time.RFC3339), author, strings.ToLower(kind), note}
	name := path.Join("memory", PlainNotesFile)
	text := "\n" + n.String() + "\n"
	if kind != "" {
		if !slices.Contains(NoteKinds(), n.Kind) {
			return fmt.Errorf("the kind of note is %q; use one of %s", kind, strings.Join(NoteKinds(), ", "))
		}
		line, _ := json.Marshal(n) // strings always encode
		name = typedNotesFile
		text = string(line) + "\n"
	}
	dir := filepath.Join(m.root, m.dir)
	if err := os.MkdirAll(filepath.Join(dir, path.Dir(name)), 0o755); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	file, err := root.OpenFile(name, os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o644)
	if err != nil {
		return err
	}
	info, err := file.Stat()
	if err != nil || info.Size()+int64(len(text)) >= limit.FileSize {
		return errors.Join(fmt.Errorf("%s is full (%d KiB); a person must shorten it", file.Name(), limit.FileSize>>10), file.Close())
	}
	last := []byte{'\n'}
	_, _ = file.ReadAt(last, info.Size()-1)
	if last[0] != '\n' { // an editor may have dropped it
		text = "\n" + text
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Sync(), file.Close())
}

// NotesFile is where Add puts typed notes, relative to the project.
func (m Memory) NotesFile() string { return path.Join(m.dir, typedNotesFile) }

// MoveTo lets a team that has no folder of its own keep its charter and notes under a new name.
func (m Memory) MoveTo(team string) error {
	from := disk.Abs(m.root, m.dir)
	to := disk.Abs(m.root, Of(m.root, team).dir)
	var err error
	for _, file := range []string{charterFile, typedNotesFile, "memory"} {
		_, source := os.Lstat(path.Join(from, file))
		if _, target := os.Lstat(path.Join(to, file)); source == nil && target != nil {
			err = errors.Join(err, os.MkdirAll(to, 0o755), os.Rename(path.Join(from, file), path.Join(to, file)))
		}
	}
	return err
}
