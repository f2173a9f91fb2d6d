package worktree

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"syscall"
)

func exists(name string) bool {
	_, err := os.Lstat(name)
	return !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR)
}

func isFile(name string) bool {
	info, err := os.Lstat(name)
	return err == nil && info.Mode().IsRegular()
}

// readPlain follows no link, which might lead to a device or a pipe.
func readPlain(name string) ([]byte, error) {
	if !isFile(name) {
		return nil, fmt.Errorf("%s is not a file", name)
	}
	return os.ReadFile(name)
}

// openRoots opens two folders for copyAll, and makes the second if it is missing.
func openRoots(source, target string) (from, to *os.Root, closeBoth func(), err error) {
	if err := os.MkdirAll(target, 0o700); err != nil {
		return nil, nil, nil, err
	}
	if from, err = os.OpenRoot(source); err != nil {
		return nil, nil, nil, err
	}
	if to, err = os.OpenRoot(target); err != nil {
		return nil, nil, nil, errors.Join(err, from.Close())
	}
	return from, to, func() { _, _ = from.Close(), to.Close() }, nil
}

// copyAll copies a file, a link or a folder with all in it. It replaces nothing.
func copyAll(from, to *os.Root, name string) error {
	info, err := from.Lstat(name)
	if err != nil {
		return err
	}
	if there, err := to.Lstat(name); err == nil && (!there.IsDir() || !info.IsDir()) {
		return nil
	}
	if err := to.MkdirAll(path.Dir(name), 0o777); err != nil {
		return err
	}
	switch {
	case info.IsDir():
		entries, err := fs.ReadDir(from.FS(), name)
		for _, entry := range entries {
			err = errors.Join(err, copyAll(from, to, path.Join(name, entry.Name())))
		}
		return err
	case info.Mode()&fs.ModeSymlink != 0:
		target, err := from.Readlink(name)
		if err != nil {
			return err
		}
		return to.Symlink(target, name)
	case info.Mode().IsRegular():
		return copyFile(from, to, name, info.Mode().Perm())
	}
	return nil
}

func copyFile(from, to *os.Root, name string, mode fs.FileMode) error {
	source, err := from.Open(name)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := to.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	if err = errors.Join(err, target.Close()); err != nil {
		return errors.Join(err, to.Remove(name))
	}
	return nil
}
