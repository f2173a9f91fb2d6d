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
	return nil
}
