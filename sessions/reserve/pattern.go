// Package reserve keeps track of who has reserved which files, folders and globs.
package reserve

import (
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"
)

// A Place is where an agent works. Paths mean the same file however they are spelt there.
type Place struct {
	Dir, Home string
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
	glob string   // below Path; empty for a file
}

const wildcards = "*?[{"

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
	path = realPath(filepath.Clean(path), 40)
	pattern, key := Pattern{Text: path, Path: path}, path
	if rel, err := filepath.Rel(realPath(p.Dir, 40), path); err == nil && filepath.IsLocal(rel) {
		if pattern.Text = rel; p.Alias != "" {
			key = filepath.Join(p.Alias, rel)
		}
	}
	pattern.key = strings.FieldsFunc(fold(key), func(r rune) bool { return r == '/' })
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

// fold follows the default file system of macOS, which ignores letter case.
func fold(path string) string {
	if runtime.GOOS == "darwin" {
		return strings.ToLower(path)
	}
	return path
}

// Parse reads what an agent asks to reserve. A name that exists is never a glob: app/[id] is a folder.
func (p Place) Parse(text string) (Pattern, error) {
	if text = strings.TrimSpace(text); text == "" {
		return Pattern{}, errors.New("a path to reserve is empty")
	}
	parts := strings.Split(text, "/")
	for i, part := range parts {
		if !strings.ContainsAny(part, wildcards) {
			continue
		}
		if _, err := os.Lstat(p.File(strings.Join(parts[:i+1], "/")).Path); err == nil {
			continue
		}
		glob := strings.Join(parts[i:], "/")
		if strings.HasSuffix(glob, "/") {
			glob += "**"
		}
		if !doublestar.ValidatePattern(glob) {
			return Pattern{}, fmt.Errorf("%q is not a valid glob", text)
		}
		pattern := p.File(strings.Join(append(parts[:i:i], "."), "/"))
		pattern.Text, pattern.glob = filepath.Join(pattern.Text, glob), fold(glob)
		return pattern, nil
	}
	pattern := p.File(text)
	if info, err := os.Stat(pattern.Path); strings.HasSuffix(text, "/") || err == nil && info.IsDir() {
		pattern.Text, pattern.glob = pattern.Text+"/", "**"
	}
	return pattern, nil
}

// Overlaps reports whether some file could fall under both patterns. Between two globs it errs
// toward yes.
func (a Pattern) Overlaps(b Pattern) bool {
	if len(a.key) > len(b.key) {
		a, b = b, a
	}
	for i, name := range a.key {
		if b.key[i] != name {
			return false
		}
	}
	rest := b.key[len(a.key):]
	switch {
	case a.glob == "": // it may yet become a folder
		return len(rest) > 0 || b.glob == "" || b.glob == "**"
	case b.glob == "":
		path := strings.Join(rest, "/")
		return path == a.glob || doublestar.MatchUnvalidated(a.glob, path)
	}
	theirs := make([]segment, len(rest))
	for i, name := range rest {
		theirs[i] = segment{name, false}
	}
	return meet(segments(a.glob), append(theirs, segments(b.glob)...), map[[2]int]bool{})
}

type segment struct {
	text string
	wild bool
}

func segments(glob string) []segment {
	var all []segment
	for part := range strings.SplitSeq(glob, "/") {
		if strings.Count(part, "{") > strings.Count(part, "}") { // the alternatives span folders
			return append(all, segment{"**", true})
		}
		all = append(all, segment{part, strings.ContainsAny(part, wildcards+`\`)})
	}
	return all
}

// meet reports whether two lists of segments can match one path. tried keeps it from backtracking
// into the same pair twice.
func meet(a, b []segment, tried map[[2]int]bool) bool {
	at := [2]int{len(a), len(b)}
	if tried[at] {
		return false
	}
	tried[at] = true
	deep := segment{"**", true}
	switch {
	case len(a) > 0 && a[0] == deep:
		return meet(a[1:], b, tried) || len(b) > 0 && meet(a, b[1:], tried)
	case len(b) > 0 && b[0] == deep:
		return meet(a, b[1:], tried) || len(a) > 0 && meet(a[1:], b, tried)
	case len(a) == 0 || len(b) == 0:
		return len(a) == len(b)
	}
	return a[0].meets(b[0]) && meet(a[1:], b[1:], tried)
}

func (a segment) meets(b segment) bool {
	switch {
	case !a.wild && !b.wild:
		return a.text == b.text
	case !b.wild:
		return doublestar.MatchUnvalidated(a.text, b.text)
	case !a.wild:
		return b.meets(a)
	}
	head := func(s string) string { return s[:strings.IndexAny(s, wildcards+`\`)] }
	tail := func(s string) string { return s[strings.LastIndexAny(s, `*?]}\`)+1:] }
	return (strings.HasPrefix(head(a.text), head(b.text)) || strings.HasPrefix(head(b.text), head(a.text))) &&
		(strings.HasSuffix(tail(a.text), tail(b.text)) || strings.HasSuffix(tail(b.text), tail(a.text)))
}

// maxWalk bounds the entries that Modified looks at.
const maxWalk = 50_000

// Modified returns the path of a file under the pattern that was written between two times, or "".
func (a Pattern) Modified(since, until time.Time) (found string) {
	seen := 0
	_ = filepath.WalkDir(a.Path, func(path string, entry fs.DirEntry, err error) error { // the function returns no error
		if seen++; seen > maxWalk {
			return fs.SkipAll
		}
		if err != nil || entry.IsDir() && path != a.Path && (entry.Name() == ".git" || entry.Name() == ".pi" || entry.Name() == "node_modules") {
			return fs.SkipDir
		}
		if entry.IsDir() || a.glob != "" && !doublestar.MatchUnvalidated(a.glob, fold(strings.TrimPrefix(path, a.Path+"/"))) {
			return nil
		}
		if info, err := entry.Info(); err == nil && info.ModTime().After(since) && !info.ModTime().After(until) {
			found = path
			return fs.SkipAll
		}
		return nil
	})
	return found
}
