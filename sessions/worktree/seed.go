package worktree

import (
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// piFiles are what Pi reads from its folder when it starts; see its security.md.
var piFiles = []string{
	"AGENTS.override.md", "AGENTS.md", "AGENTS.MD", "CLAUDE.md", "CLAUDE.MD", ".agents/skills",
	".pi/settings.json", ".pi/mcp.json", ".pi/SYSTEM.md", ".pi/APPEND_SYSTEM.md",
	".pi/extensions", ".pi/skills", ".pi/prompts", ".pi/themes",
}

// piPackages are the folders in which Pi installs a project's packages.
var piPackages = []string{".pi/npm", ".pi/git"}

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

// seeds lists Pi's files and what the patterns match in the project.
func seeds(project string, patterns []string) (names []string, err error) {
	for _, pattern := range slices.Concat(piFiles, patterns) {
		found, err := doublestar.Glob(os.DirFS(project), path.Clean(pattern), doublestar.WithNoFollow())
		if err != nil {
			return nil, fmt.Errorf("seed %s: %w", pattern, err)
		}
		names = append(names, found...)
	}
	return union(names), nil
}

// seed copies the seeds to a worktree. It replaces nothing, and copies neither from nor to a place
// outside the two folders.
func seed(project, worktree string, patterns []string) error {
	names, err := seeds(project, patterns)
	if err != nil {
		return err
	}
	from, to, closeBoth, err := openRoots(project, worktree)
	if err != nil {
		return err
	}
	defer closeBoth()
	for _, name := range names {
		if _, err := from.Lstat(name); err != nil {
			continue // it lies behind a link that leads out of the project
		}
		if err := copyAll(from, to, name); err != nil {
			return fmt.Errorf("seed %s: %w", name, err)
		}
	}
	return linkPackages(from, to)
}

// linkPackages gives a worktree the project's packages, which Pi would install again, or do without if it
// cannot. They may be large and hold links to folders elsewhere, so their folders are linked and not copied.
func linkPackages(from, to *os.Root) error {
	for _, folder := range piPackages {
		entries, _ := os.ReadDir(path.Join(from.Name(), folder)) // most projects have none
		for _, entry := range entries {
			name := path.Join(folder, entry.Name())
			if _, err := to.Lstat(name); err == nil {
				continue
			}
			err := to.MkdirAll(folder, 0o777)
			source := path.Join(from.Name(), name)
			if err == nil && entry.Type().IsRegular() { // git reads no .gitignore through a link
				err = copyOut(source, to, name)
			} else if err == nil {
				err = to.Symlink(source, name)
			}
			if err != nil {
				return fmt.Errorf("seed %s: %w", name, err)
			}
		}
	}
	return nil
}

func copyOut(source string, to *os.Root, name string) error {
	data, err := os.ReadFile(source)
	if err != nil {
		return err
	}
	return to.WriteFile(name, data, 0o666)
}
