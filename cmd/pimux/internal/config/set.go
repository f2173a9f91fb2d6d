package config

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"

	"pimux/keymap"
)

// Set writes one dotted key to the user's file and leaves its other lines and comments as they are.
// It refuses a value that Load would report.
func Set(dotted, text string) error { return set(realPath(UserFile()), dotted, text, true) }

// Add is like Set, but refuses a key that the file has. It writes to the project's file, or to the
// user's if projectRoot is empty.
func Add(projectRoot, dotted, text string) error {
	if projectRoot == "" {
		return set(realPath(UserFile()), dotted, text, false)
	}
	file := projectFile(projectRoot)
	if _, err := os.Readlink(file); err == nil {
		return fmt.Errorf("%s is a link, and what it leads to may not be the project's", file)
	}
	return set(file, dotted, text, false)
}

func set(file, dotted, text string, replace bool) error {
	path, err := split(dotted)
	if err != nil {
		return err
	}
	literal, err := literalOf(path, text)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		return err
	}
	lock := flock.New(filepath.Dir(file), flock.SetFlag(os.O_RDONLY))
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()

	lines, err := readLines(file)
	if err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	for _, s := range parse(lines) {
		if !replace && s.path != nil && sameKey(s.path, path) {
			return fmt.Errorf("%s is set already, at %s:%d", dotted, file, s.line+1)
		}
	}
	before := defaults()
	after := defaults()
	known := before.apply(file, lines, user)
	edited, line, err := edit(lines, path, literal)
	if err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	for _, p := range after.apply(file, slices.Collect(strings.Lines(edited)), user) {
		if p.Line == line+1 || !slices.ContainsFunc(known, func(old Problem) bool { return old.Message == p.Message }) {
			return errors.New(p.Message)
		}
	}
	return renameio.WriteFile(file, []byte(edited), 0o600)
}

// realPath follows a link, such as one into a repository of dotfiles.
func realPath(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}

// literalOf returns text as a TOML value of the setting's type.
func literalOf(path []string, text string) (string, error) {
	var value any = text
	if _, _, ok := binding(path); !ok {
		s, err := new(Config).find(nameOf(path))
		if err != nil {
			return "", err
		}
		checked, err := s.check(text)
		if err != nil {
			return "", err
		}
		value = plain(checked)
	}
	return Literal(value), nil
}

// Literal writes a setting's value as TOML does.
func Literal(value any) string {
	literal, _ := toml.Marshal(value) // every type of setting can be encoded
	return string(literal)
}

// sameKey reports whether a path in a file is a spelling of want.
func sameKey(path, want []string) bool {
	if mode, key, ok := binding(path); ok {
		key, _ = keymap.Canonical(key)
		path = bindingPath(mode, key)
	}
	return nameOf(path) == nameOf(want)
}

// edit returns the text with the key set, and the line that it is on.
func edit(lines, path []string, literal string) (text string, line int, err error) {
	eol := "\n"
	if len(lines) > 0 && strings.HasSuffix(lines[0], "\r\n") {
		eol = "\r\n"
	}
	parent := nameOf(path[:len(path)-1])
	line, depth := -1, 0
	for _, s := range parse(lines) {
		switch _, inline := s.value.(map[string]any); {
		case s.path != nil && sameKey(s.path, path):
			old := strings.Join(lines[s.line:s.end], "")
			_, start, end := locate(old)
			changed := old[:start] + literal + old[end:]
			return strings.Join(slices.Concat(lines[:s.line], []string{changed}, lines[s.end:]), ""), s.line, nil
		case inline && s.path != nil && strings.HasPrefix(nameOf(path), nameOf(s.path)+"."):
			return "", 0, fmt.Errorf("line %d sets %s as an inline table; edit it there", s.line+1, nameOf(s.path))
		case s.err != nil:
		case nameOf(s.table) == parent, s.path != nil && nameOf(s.path[:len(s.path)-1]) == parent:
			line = s.end
			depth = len(s.table)
		}
	}
	lines = slices.Clone(lines)
	if n := len(lines); n > 0 && !strings.HasSuffix(lines[n-1], "\n") {
		lines[n-1] += eol
	}
	switch {
	case line >= 0:
	case len(path) == 1: // it must come before every table
		line = 0
		if len(lines) > 0 {
			lines[0] = strings.TrimPrefix(lines[0], "\ufeff")
		}
	default:
		if len(lines) > 0 && strings.TrimSpace(lines[len(lines)-1]) != "" {
			lines = append(lines, eol)
		}
		lines = append(lines, "["+toml.Key(path[:len(path)-1]).String()+"]"+eol)
		line = len(lines)
		depth = len(path) - 1
	}
	return strings.Join(slices.Insert(lines, line, toml.Key(path[depth:]).String()+" = "+literal+eol), ""), line, nil
}
