package diff

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
)

// A file is one file's part of a patch.
type file struct {
	// from is the path before a rename.
	path, from string
	// note says what happened besides the lines, such as "new" or "renamed from a.txt".
	note           string
	added, removed int
	// first is the index of its heading among the lines.
	first int
}

// A line is a line of a patch that is worth showing.
type line struct {
	// kind is the line's first character in the patch, or heading or gap.
	kind   byte
	number int // in the old file for a removed line, else in the new one
	text   string
	file   int
}

const (
	heading = 'd'
	gap     = 0
)

// parse reads a patch as git writes it.
func parse(patch string) (files []file, lines []line) {
	var before, after int
	lines = make([]line, 0, strings.Count(patch, "\n"))
	inHunk := false
	for text := range strings.Lines(patch) {
		text = cmp.Or(strings.TrimSuffix(text, "\n"), " ") // diff.suppressBlankEmpty leaves out the space
		if names, ok := strings.CutPrefix(text, "diff --git "); ok {
			if len(files) > 0 {
				lines = append(lines, line{kind: gap, file: len(files) - 1})
			}
			// Both names are the same, unless a later line tells of a rename.
			path := strings.TrimPrefix(unquote(names[min(len(names), len(names)/2+1):]), "b/")
			files = append(files, file{path: path, first: len(lines)})
			inHunk = false
			lines = append(lines, line{kind: heading, file: len(files) - 1})
			continue
		}
		if len(files) == 0 {
			continue
		}
		f, l := &files[len(files)-1], line{kind: text[0], text: text[1:], file: len(files) - 1}
		switch {
		case l.kind == '@':
			ranges, place, _ := strings.Cut(strings.TrimPrefix(text, "@@ "), " @@")
			old, now, _ := strings.Cut(ranges, " ")
			_, _ = fmt.Sscanf(old, "-%d", &before)
			_, _ = fmt.Sscanf(now, "+%d", &after)
			l.text = place
			inHunk = true
			if max(before, after) <= 1 {
				continue
			}
		case !inHunk:
			f.read(text)
			continue
		case l.kind == '-':
			l.number = before
			before++
			f.removed++
		case l.kind == '+':
			l.number = after
			after++
			f.added++
		case l.kind == ' ':
			l.number = after
			before++
			after++
			l.text = strings.TrimSuffix(l.text, "\r") // on a changed line it may be the change
		}
		lines = append(lines, l)
	}
	return files, lines
}

// Paths returns the files that a patch changes, a renamed one under both of its names.
func Paths(patch string) map[string]bool {
	files, _ := parse(patch)
	paths := map[string]bool{}
	for _, f := range files {
		paths[f.path], paths[cmp.Or(f.from, f.path)] = true, true
	}
	return paths
}

// read takes in a line of the file's header.
func (f *file) read(text string) {
	words := append(strings.SplitN(text, " ", 3), "", "")
	note := func(text string) { f.note = strings.Trim(f.note+", "+text, ", ") }
	switch words[0] + " " + words[1] {
	case "new file":
		note("new")
		note(kinds[strings.TrimPrefix(words[2], "mode ")])
	case "deleted file":
		note("deleted")
	case "new mode":
		note("now " + cmp.Or(kinds[words[2]], "not executable"))
	case "rename from":
		f.from = unquote(words[2])
		note("renamed from " + f.from)
	case "rename to":
		f.path = unquote(words[2])
	case "Binary files":
		note("binary")
	}
}

// kinds names git's modes, but for that of a plain file.
var kinds = map[string]string{"100755": "executable", "120000": "symbolic link", "160000": "submodule"}

func unquote(name string) string {
	if plain, err := strconv.Unquote(name); err == nil && name[0] == '"' {
		return plain
	}
	return name
}
