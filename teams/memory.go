package teams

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
)

// Limits of a team's memory.
const (
	MaxNote      = 4 << 10  // one note
	PromptMemory = 16 << 10 // what a member's prompt holds
)

const notesFile = "MEMORY.md"

// Memory is a team's durable notes: the Markdown and text files in its memory folder. Links that
// leave the folder are refused, so a cloned repository cannot have other files read or written.
type Memory struct{ root, dir string }

// MemoryOf returns the memory of a team in the project at root. Without a team it is the memory
// of the whole project, whose charter and typed notes reach every team.
func MemoryOf(root, team string) Memory { return Memory{root, path.Join(teamsDir, slug(team))} }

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
		text, err := readInside(dir, name)
		if err != nil {
			return "", fmt.Errorf("%s/%w", m.dir, err)
		}
		if others.Len()+notes.Len()+len(text) > maxMemory {
			return "", fmt.Errorf("%s/memory has more than the limit of %d MiB; a person must shorten it", m.dir, maxMemory>>20)
		}
		to := &others
		if entry.Name() == notesFile {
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
	name := path.Join("memory", notesFile)
	text := "\n" + n.String() + "\n"
	if kind != "" {
		if !slices.Contains(NoteKinds(), n.Kind) {
			return fmt.Errorf("the kind of note is %q; use one of %s", kind, strings.Join(NoteKinds(), ", "))
		}
		line, _ := json.Marshal(n) // strings always encode
		name = typedFile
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
	if err != nil || info.Size()+int64(len(text)) >= maxFile {
		return errors.Join(fmt.Errorf("%s is full (%d KiB); a person must shorten it", file.Name(), maxFile>>10), file.Close())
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
func (m Memory) NotesFile() string { return path.Join(m.dir, typedFile) }
