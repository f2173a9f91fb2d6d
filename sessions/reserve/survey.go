package reserve

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// maxWalk bounds the entries that one Survey looks at.
const maxWalk = 20_000

// A Survey is the state of the files under a pattern at one moment. It is nil if they were too many.
type Survey map[string]stamp

type stamp struct {
	id             fileID
	size, modified int64
}

// A fileID is the same for all the names of a file.
type fileID struct{ device, inode uint64 }

func identify(info fs.FileInfo) (id fileID, linked bool) {
	stat := info.Sys().(*syscall.Stat_t)
	return fileID{uint64(stat.Dev), stat.Ino}, stat.Nlink > 1 //nolint:unconvert // Dev is an int32 on macOS
}

// hardLinked reports whether the pattern is a file that has other names too.
func (a Pattern) hardLinked() (fileID, bool) {
	info, err := os.Lstat(a.Path)
	if err != nil || !info.Mode().IsRegular() {
		return fileID{}, false
	}
	return identify(info)
}

// Survey reads the disk. It does not enter .git, .pi or node_modules unless the pattern starts there.
func (a Pattern) Survey() Survey {
	survey, seen := Survey{}, 0
	_ = filepath.WalkDir(a.Path, func(path string, entry fs.DirEntry, err error) error { // the function returns no error
		seen++
		if seen > maxWalk {
			survey = nil
			return fs.SkipAll
		}
		if err != nil || entry.IsDir() && path != a.Path && slices.Contains([]string{".git", ".pi", "node_modules"}, entry.Name()) {
			return fs.SkipDir
		}
		if entry.IsDir() || !a.Overlaps(Pattern{key: slices.Concat(a.key, split(strings.TrimPrefix(path, a.Path)))}) {
			return nil
		}
		if info, err := entry.Info(); err == nil {
			id, _ := identify(info)
			survey[path] = stamp{id, info.Size(), info.ModTime().UnixNano()}
		}
		return nil
	})
	return survey
}

// Changed returns the files that were written, made or removed between two surveys, sorted.
func (before Survey) Changed(after Survey) (paths []string) {
	if before == nil || after == nil {
		return nil
	}
	for path, is := range after {
		if was, existed := before[path]; !existed || was != is {
			paths = append(paths, path)
		}
	}
	for path := range before {
		if _, exists := after[path]; !exists {
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	return paths
}
