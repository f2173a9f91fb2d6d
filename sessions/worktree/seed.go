package worktree

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
)

// piFiles are what Pi reads from its folder when it starts; see its security.md.
var piFiles = []string{
	"AGENTS.override.md", "AGENTS.md", "AGENTS.MD", "CLAUDE.md", "CLAUDE.MD", ".agents/skills",
	".pi/settings.json", ".pi/mcp.json", ".pi/SYSTEM.md", ".pi/APPEND_SYSTEM.md",
	".pi/extensions", ".pi/skills", ".pi/prompts", ".pi/themes",
}

// piReads reports whether a Pi that starts in the folder prefix reads the file name. Both are
// relative to the repository's top.
func piReads(prefix, name string) bool {
	for dir := path.Clean(prefix); ; dir = path.Dir(dir) {
		if slices.ContainsFunc(piFiles, func(file string) bool { return strings.HasPrefix(name+"/", path.Join(dir, file)+"/") }) {
			return true
		}
		if dir == "." {
			return false
		}
	}
}

// seed copies Pi's files and what the patterns match from the project to a worktree. It replaces
// nothing, and neither reads nor writes outside the two folders.
func seed(project, worktree string, patterns []string) error {
	if err := os.MkdirAll(worktree, 0o777); err != nil {
		return err
	}
	from, err := os.OpenRoot(project)
	if err != nil {
		return err
	}
	defer from.Close()
	to, err := os.OpenRoot(worktree)
	if err != nil {
		return err
	}
	defer to.Close()
	for _, pattern := range slices.Concat(piFiles, patterns) {
		names, err := fs.Glob(from.FS(), path.Clean(pattern))
		for _, name := range names {
			err = errors.Join(err, copyAll(from, to, name))
		}
		if err != nil {
			return fmt.Errorf("seed %s: %w", pattern, err)
		}
	}
	return nil
}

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
