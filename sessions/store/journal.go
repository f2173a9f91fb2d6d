package store

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"

	"pimux/sessions"
	"pimux/sessions/view"
)

// A Journal appends to a session's journal.ndjson and keeps its state.json. Until it is closed,
// no other can be had for that session.
type Journal struct {
	dir  string
	lock *flock.Flock
	size int64 // of the whole records
	lost error // why Load failed
}

// Dir is the session's folder.
func (j *Journal) Dir() string { return j.dir }

// Close lets go of the session. The nil Journal has nothing to let go of.
func (j *Journal) Close() {
	if j != nil {
		_ = j.lock.Close() // nothing is written through it
	}
}

// Load returns the state that is on disk. After an error no record is taken, since the caller's
// state may have run ahead of it.
func (j *Journal) Load() (s *sessions.State, err error) {
	s, j.size, j.lost = replay(j.dir)
	return s, j.lost
}

// PrepareTranscript returns the path of a member's conversation, and creates the file, empty, if
// there is none. Pi writes to a file that exists from the first message on, while it keeps a new
// one in memory until the model has answered. Pi also goes back to the folder in which a
// conversation began, so one whose project has moved is tied to dir.
func (j *Journal) PrepareTranscript(member, dir string) (string, error) {
	path := filepath.Join(j.Dir(), member+sessions.TranscriptExt)
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return "", err
	}
	if err := file.Close(); err != nil {
		return "", err
	}
	cwd := readHeader(Conversation(path)).Cwd
	if cwd == "" || cwd == dir { // Pi judges a file without a header
		return path, nil
	}
	if err := retie(Conversation(path), Conversation(path), dir); err != nil {
		return "", fmt.Errorf("the conversation of %s cannot follow the project from %s: %w", member, cwd, err)
	}
	return path, nil
}

// SaveArtifact writes a task's result under the session's artifacts.
func (j *Journal) SaveArtifact(name, text string) error {
	if !filepath.IsLocal(name) {
		return fmt.Errorf("%q is not a path inside the artifacts", name)
	}
	path := filepath.Join(j.Dir(), sessions.ArtifactsDir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return renameio.WriteFile(path, []byte(strings.TrimRight(text, "\n")+"\n"), 0o600, renameio.WithTempDir(j.Dir()))
}

// Append returns once the record is on disk. After an error the journal is as it was before.
// The file is opened each time, so a folder that was removed or turned read-only is noticed.
func (j *Journal) Append(r sessions.Record) error {
	if j.lost != nil {
		return fmt.Errorf("%w (once that is mended, run `pimux server stop`)", j.lost)
	}
	line, err := json.Marshal(r)
	if err != nil {
		return err
	}
	line = append(line, '\n')
	if len(line) > sessions.MaxRecord {
		return sessions.ErrLongRecord
	}
	file, err := os.OpenFile(filepath.Join(j.Dir(), journalName), os.O_RDWR, 0)
	if err != nil {
		return err
	}
	if err := j.dropTornLine(file); err != nil {
		return errors.Join(err, file.Close())
	}
	if _, err = file.WriteAt(line, j.size); err == nil {
		err = file.Sync()
	}
	if err != nil {
		return errors.Join(err, file.Truncate(j.size), file.Close())
	}
	j.size += int64(len(line))
	return file.Close()
}

// dropTornLine cuts what a crash left of a last line. Any other change to the file is somebody's, and stays.
func (j *Journal) dropTornLine(file *os.File) error {
	info, err := file.Stat()
	if err != nil || info.Size() == j.size {
		return err
	}
	rest, err := io.ReadAll(io.NewSectionReader(file, j.size, sessions.MaxRecord+1))
	if err != nil || info.Size() < j.size || len(rest) > sessions.MaxRecord || bytes.Contains(rest, []byte("\n")) {
		return cmp.Or(err, fmt.Errorf("another program has changed %s", file.Name()))
	}
	return file.Truncate(j.size)
}

// A snapshot is the content of state.json. It is only a summary for listings, and counts as long
// as the journal has the size that it names.
type snapshot struct {
	Format      int   `json:"format"`
	JournalSize int64 `json:"journal_size"`
	// Reminders says that the writer knew of unmerged work and unseen failures. The first release did not.
	Reminders bool `json:"reminders"`
	view.Session
}

// Snapshot writes state.json.
func (j *Journal) Snapshot(s *sessions.State) error {
	data, err := json.Marshal(snapshot{sessions.Format, j.size, true, view.Of(s, view.Brief)})
	if err != nil {
		return err
	}
	return renameio.WriteFile(filepath.Join(j.Dir(), snapshotName), append(data, '\n'), 0o600, renameio.WithTempDir(j.Dir()))
}

// Sync makes a file or a folder durable.
func Sync(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}
