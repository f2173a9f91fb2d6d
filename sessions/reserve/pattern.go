// Package reserve keeps track of who has reserved which files, folders and globs.
package reserve

import (
	"cmp"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"pimux/sessions/reserve/syntax"
)

// A Place is where an agent works. Paths mean the same file however they are spelt there.
type Place struct {
	Dir, Home string
	// Root, if set, is the folder that people read paths from, in place of Dir.
	Root string
	// Alias, if set, stands for Dir in comparisons. It lets the worktrees of one session share
	// their reservations.
	Alias string
}

// A Pattern is a file, a folder with all below it, or a glob.
type Pattern struct {
	// Text is the pattern as people read it, relative to its place if it lies there.
	Text string
	// Path is the real path of the part before any wildcard.
	Path string
	key  []string // Path in the form that is compared
	// globs are the alternatives below Path, or nil for a file.
	globs [][]segment
}

// File resolves the path of one file as Pi's tools do, and then its symbolic links.
func (p Place) File(path string) Pattern {
	if u, err := url.Parse(path); err == nil && strings.HasPrefix(path, "file://") {
		path = u.Path
	}
	if path == "~" || strings.HasPrefix(path, "~/") {
		path = p.Home + path[1:]
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(p.Dir, path)
	}
	if path = filepath.Clean(path); len(path) <= syntax.MaxPath { // no system opens a longer one
		path = realPath(path, 40)
	}
	pattern, key := Pattern{Text: path, Path: path}, path
	if rel, err := filepath.Rel(realPath(cmp.Or(p.Root, p.Dir), 40), path); err == nil && filepath.IsLocal(rel) {
		pattern.Text = rel
		if p.Alias != "" {
			key = filepath.Join(p.Alias, rel)
		}
	}
	pattern.key = split(key)
	return pattern
}

// realPath resolves the links in a path whose end may not exist yet, a dangling link included.
func realPath(path string, hops int) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil || path == filepath.Dir(path) {
		return resolved
	}
	dir := realPath(filepath.Dir(path), hops)
	path = filepath.Join(dir, filepath.Base(path))
	target, err := os.Readlink(path)
	if err != nil || hops == 0 {
		return path
	}
	if !filepath.IsAbs(target) {
		target = filepath.Join(dir, target)
	}
	return realPath(target, hops-1)
}

func split(path string) []string {
	return strings.FieldsFunc(fold(path), func(r rune) bool { return r == '/' })
}

// fold gives one form to the spellings under which Pi's edit finds a file: accents composed or not,
// curly apostrophes and wide spaces. The default file system of macOS also ignores letter case.
func fold(path string) string {
	if runtime.GOOS == "darwin" {
		path = strings.ToLower(path)
	}
	return strings.Map(func(r rune) rune {
		switch {
		case r == '’':
			return '\''
		case unicode.Is(unicode.Zs, r):
			return ' '
		}
		return r
	}, norm.NFC.String(path))
}

// Parse reads what an agent asks to reserve. A name that exists is never a glob: app/[id] is a folder.
func (p Place) Parse(text string) (Pattern, error) {
	text = strings.TrimSpace(text)
	if err := syntax.Check(text); err != nil {
		return Pattern{}, err
	}
	parts := strings.Split(text, "/")
	for i, part := range parts {
		if !strings.ContainsAny(part, syntax.Wildcards) {
			continue
		}
		if _, err := os.Lstat(p.File(strings.Join(parts[:i+1], "/")).Path); err == nil {
			continue
		}
		glob := strings.Join(parts[i:], "/")
		if strings.HasSuffix(glob, "/") {
			glob += deep
		}
		pattern := p.File(strings.Join(append(parts[:i:i], "."), "/"))
		pattern.Text, pattern.globs = filepath.Join(pattern.Text, glob), compile(fold(glob))
		return pattern, nil
	}
	pattern := p.File(text)
	if info, err := os.Stat(pattern.Path); strings.HasSuffix(text, "/") || err == nil && info.IsDir() {
		pattern.Text, pattern.globs = pattern.Text+"/", compile(deep)
	}
	return pattern, nil
}

// ParseAll is Parse for several texts.
func (p Place) ParseAll(texts []string) (patterns []Pattern, err error) {
	patterns = make([]Pattern, len(texts))
	for i, text := range texts {
		if patterns[i], err = p.Parse(text); err != nil {
			return nil, err
		}
	}
	return patterns, nil
}
