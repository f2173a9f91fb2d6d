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
	maxFileSize = 128 << 10
	// maxMarks bounds the dots and opening brackets of one statement. The decoder needs time and
	// memory by the square of their depth.
	maxMarks = 500
	// maxBroken is the number of statements that are not TOML after which a file is given up.
	maxBroken = 50
)

var errGivenUp = errors.New("the file has too many mistakes, and is ignored from here on")

// A statement is a table header or a key with its value. A file is parsed one statement at a time, which gives every
// key its line, lets a broken line cost only itself, and lets Set leave the rest alone.
type statement struct {
	line, end int      // its lines, counted from 0, end excluded
	table     []string // the table that it is in, or opens
	path      []string // the whole key; nil for a header
	value     any
	lost      [][]string // the keys under a header that is broken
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
	if strings.Count(text, ".")+strings.Count(text, "[")+strings.Count(text, "{") > maxMarks {
		return nil, nil, fmt.Errorf("one setting may have at most %d dots and brackets", maxMarks)
	}
	meta, err := toml.Decode(text, &value)
	if syntax, ok := errors.AsType[toml.ParseError](err); ok {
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

// readOn takes in the lines after a statement's first, if its value ends in one of them. rest is the
// text of the file from the statement on.
func (s *statement) readOn(lines []string, rest string) {
	_, _, valueEnd := locate(rest)
	end := s.line + 1 + strings.Count(rest[:valueEnd], "\n")
	if _, value, err := decode(strings.Join(lines[s.line:end], "")); err == nil {
		s.value, s.err = value, nil
		s.end = end
	}
}

func parse(lines []string) (all []statement) {
	whole := strings.Join(lines, "")
	offsets := make([]int, len(lines)+1)
	for i, line := range lines {
		offsets[i+1] = offsets[i] + len(line)
	}
	var table []string
	lost := false // in a table whose header is broken
	for i, broken := 0, 0; i < len(lines); i++ {
		if broken == maxBroken {
			return append(all, statement{line: i, end: len(lines), err: errGivenUp})
		}
		text := strings.TrimLeft(lines[i], "\ufeff \t")
		header := strings.HasPrefix(text, "[")
		s := statement{line: i, end: i + 1}
		var key []string
		key, s.value, s.err = decode(text)
		if s.err != nil && !header {
			key, _, _ = locate(text)
			s.readOn(lines, whole[offsets[i]:])
		}
		if s.err != nil {
			broken++
		}
		i = s.end - 1
		switch {
		case header:
			table, lost = key, s.err != nil
			if lost {
				s.err = fmt.Errorf("%w; this table is ignored", s.err)
			}
		case key == nil && s.err == nil:
			continue
		case lost:
			all[len(all)-1].lost = append(all[len(all)-1].lost, key)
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
