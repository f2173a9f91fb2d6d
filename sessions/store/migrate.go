package store

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"pimux/sessions"
)

// This file moves sessions from the checkout, where earlier releases kept them, to the data folder. At
// every moment a session is whole in at least one of the two, and the one in the data folder counts.

// Names under which a session is on its way in or out.
const (
	arriving = ".pimux-arriving"
	leaving  = ".pimux-leaving"
)

// strays returns the folders in the checkout that pimux may have written.
func (st Store) strays() []string { return sessionDirs(LinksDir(st.root)) }

func sessionDirs(parent string) (dirs []string) {
	entries, _ := os.ReadDir(parent) // a listing reports what cannot be read
	for _, entry := range entries {
		dir := filepath.Join(parent, entry.Name())
		if entry.IsDir() && isSession(entry.Name()) && (exists(filepath.Join(dir, journalName)) || isImported(dir)) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

func (st Store) migrate() error {
	err := os.RemoveAll(filepath.Join(LinksDir(st.root), leaving))
	for _, dir := range st.strays() {
		if st.isOwn(dir) {
			err = errors.Join(err, st.take(dir, false))
		}
	}
	return err
}

// take moves a session into the data folder, or with keep copies it. It needs the registry's lock.
func (st Store) take(dir string, keep bool) error {
	id := filepath.Base(dir)
	lock, err := lockDir(dir, 0)
	if err != nil {
		return err
	}
	defer lock.Close()
	if err := st.noteOrigin(dir); err != nil {
		return err
	}
	if err := st.makeSessionsDir(); err != nil {
		return err
	}
	to := st.own(id)
	switch {
	case exists(to) && continues(to, dir): // a crash came between the copy and the removal
	case exists(to) && id == sessions.Outside: // it is set aside, as a long one is
		for _, journal := range journals(dir) {
			if err := copyFile(journal, filepath.Join(to, fmt.Sprintf("%s.%d", journalName, time.Now().UnixNano()))); err != nil {
				return err
			}
		}
	case exists(to):
		return fmt.Errorf("%s and %s have gone different ways; pimux uses the second, so move the first away", dir, to)
	case !keep && rename(dir, to) == nil:
		return errors.Join(os.Chmod(to, 0o700), Sync(st.project.Sessions), Sync(filepath.Dir(dir)))
	default:
		if err := copyWhole(dir, to); err != nil {
			return fmt.Errorf("session %s stays in %s: %w", id, filepath.Dir(dir), err)
		}
	}
	if keep {
		return nil
	}
	gone := filepath.Join(filepath.Dir(dir), leaving)
	return errors.Join(os.RemoveAll(gone), rename(dir, gone), os.RemoveAll(gone))
}

// rename is replaced by tests, to cross file systems and to crash.
var rename = os.Rename

// noteOrigin has Follow look at a session that ran in a folder which is gone.
func (st Store) noteOrigin(dir string) error {
	from := origin(dir)
	if from == "" || exists(from) || slices.Contains(st.project.Former, from) && st.project.Moved {
		return nil
	}
	st.project.addFormer(from)
	st.project.Moved = true
	return st.project.save()
}

// continues reports whether the session in newer has all the history of that in older.
func continues(newer, older string) bool {
	name := journalName
	if isImported(older) {
		name = ImportedView
	}
	info, err := os.Lstat(filepath.Join(older, name))
	if err != nil {
		return false
	}
	sum := func(dir string) []byte {
		file, err := openPlain(filepath.Join(dir, name))
		if err != nil {
			return []byte(dir)
		}
		defer file.Close()
		hash := sha256.New()
		if _, err := io.CopyN(hash, file, info.Size()); err != nil {
			return []byte(dir)
		}
		return hash.Sum(nil)
	}
	return bytes.Equal(sum(newer), sum(older))
}

// copyWhole gives the copy its name once all of it is on disk.
func copyWhole(from, to string) error {
	temp := filepath.Join(filepath.Dir(to), arriving)
	if err := os.RemoveAll(temp); err != nil {
		return err
	}
	defer os.RemoveAll(temp)
	var dirs []string
	err := filepath.WalkDir(from, func(path string, entry fs.DirEntry, err error) error {
		target := temp + path[len(from):]
		switch {
		case err != nil:
			return err
		case entry.IsDir():
			dirs = append(dirs, target)
			return os.Mkdir(target, 0o700)
		case entry.Type() == fs.ModeSymlink:
			text, err := os.Readlink(path)
			return cmp.Or(err, os.Symlink(text, target))
		case entry.Type().IsRegular():
			return copyFile(path, target)
		}
		return nil // a pipe or a socket holds nothing
	})
	for _, dir := range dirs {
		err = cmp.Or(err, Sync(dir))
	}
	if err != nil {
		return err
	}
	return errors.Join(rename(temp, to), Sync(filepath.Dir(to)))
}

func copyFile(from, to string) error {
	in, err := openPlain(from)
	if err != nil {
		return err
	}
	defer in.Close()
	info, err := in.Stat()
	if err != nil {
		return err
	}
	out, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm()&0o700|0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	return errors.Join(err, os.Chtimes(to, time.Time{}, info.ModTime()), out.Sync(), out.Close())
}
