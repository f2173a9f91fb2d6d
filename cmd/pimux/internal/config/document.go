package config

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
)

const (
	maxFileSize  = 128 << 10
	maxStatement = 64 // lines
)

// A statement is a table header or a key with its value. A file is parsed one statement at a time, which gives every
// key its line, lets a broken line cost only itself, and lets Set leave the rest alone.
type statement struct {
	line, end int      // its lines, counted from 0, end excluded
	table     []string // the table that it is in, or opens
	path      []string // the whole key; nil for a header
	value     any
	err       error
}

// readLines returns the lines of a file with their endings. A missing file is empty.
func readLines(path string) ([]string, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular() || info.Size() > maxFileSize:
		return nil, fmt.Errorf("not a plain file of at most %d KB", maxFileSize>>10)
	}
	text, err := os.ReadFile(path)
	if slices.Contains(text, 0) {
		return nil, errors.New("not UTF-8 text; save it as UTF-8")
	}
	return slices.Collect(strings.Lines(string(text))), err
}

// decode parses one statement, and returns its key as written and its value.
func decode(text string) (key []string, value any, err error) {
	meta, err := toml.Decode(text, &value)
	var syntax toml.ParseError
	if errors.As(err, &syntax) {
		return nil, nil, errors.New(syntax.Message)
	}
	if keys := meta.Keys(); len(keys) > 0 {
		key = slices.MinFunc(keys, func(a, b toml.Key) int { return len(a) - len(b) })
	}
	for _, part := range key {
		table, _ := value.(map[string]any)
		value = table[part]
	}
	return key, value, err
}

// cutKey returns a line's key and the offset after its equals sign, even if the value is broken.
func cutKey(line string) (key []string, at int) {
	for i, c := range line {
		if c == '=' {
			if key, _, err := decode(line[:i] + "= 0"); err == nil {
				return key, i + 1
			}
		}
	}
	return nil, 0
}

func parse(lines []string) (all []statement) {
	var table []string
	lost := false // in a table whose header is broken
	for i := 0; i < len(lines); i++ {
		text := strings.TrimLeft(lines[i], "\ufeff \t")
		header := strings.HasPrefix(text, "[")
		s := statement{line: i, end: i + 1}
		var key []string
		if key, s.value, s.err = decode(text); s.err != nil && !header {
			var at int
			key, at = cutKey(text)
			rest := strings.TrimSpace(text[at:])
			open := slices.ContainsFunc([]string{"[", "{", `"""`, "'''"}, func(mark string) bool { return strings.HasPrefix(rest, mark) })
			for j := i + 1; open && j < min(len(lines), i+maxStatement) && s.err != nil; j++ {
				text += lines[j]
				if _, value, err := decode(text); err == nil {
					s.value, s.err, s.end = value, nil, j+1
				}
			}
		}
		switch i = s.end - 1; {
		case header:
			if table, lost = key, s.err != nil; lost {
				s.err = fmt.Errorf("%w; this table is ignored", s.err)
			}
		case lost, key == nil && s.err == nil:
			continue
		case key != nil:
			s.path = slices.Concat(table, key)
		}
		s.table = table
		all = append(all, s)
	}
	return all
}

// leaves calls visit for a value, or for each value inside an inline table.
func leaves(path []string, value any, visit func(path []string, value any)) {
	table, ok := value.(map[string]any)
	if !ok {
		visit(path, value)
	}
	for _, key := range slices.Sorted(maps.Keys(table)) {
		leaves(append(slices.Clip(path), key), table[key], visit)
	}
}
