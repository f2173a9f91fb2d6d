package config

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pimux/keymap"
	"pimux/themes"
)

// afterPrefix is what files call the mode "prefix": TOML cannot hold both the setting keys.prefix and such a table.
const afterPrefix = "after_prefix"

// Load returns the settings for a project, or without one if projectRoot is empty. They are always usable: whatever is
// wrong in a file is left out and reported.
func Load(projectRoot string) (Config, []Problem) {
	c := defaults()
	problems := c.load(UserFile(), false)
	if projectRoot != "" {
		problems = append(problems, c.load(projectFile(projectRoot), true)...)
	}
	if rest, ok := strings.CutPrefix(c.Pi, "~/"); ok {
		home, _ := os.UserHomeDir()
		c.Pi = filepath.Join(home, rest)
	}
	return c, problems
}

func (c *Config) load(file string, project bool) []Problem {
	lines, err := readLines(file)
	if err != nil {
		return []Problem{{File: file, Message: err.Error()}}
	}
	return c.apply(file, lines, project)
}

// binding returns the mode and the key that a path under keys.<mode> names.
func binding(path []string) (mode, key string, ok bool) {
	if len(path) != 3 || !strings.EqualFold(path[0], "keys") {
		return "", "", false
	}
	if mode = strings.ToLower(path[1]); mode == afterPrefix {
		mode = "prefix"
	}
	return mode, path[2], true
}

// nameOf returns the dotted name of a path. Letter case counts only in the key of a binding.
func nameOf(path []string) string {
	if mode, key, ok := binding(path); ok {
		return "keys." + mode + "." + key
	}
	return strings.ToLower(strings.Join(path, "."))
}

func (c *Config) apply(file string, lines []string, project bool) (problems []Problem) {
	report := func(line int, err error) { problems = append(problems, Problem{file, line + 1, err.Error()}) }
	lineOf := map[string]int{}
	for _, s := range parse(lines) {
		if s.err != nil {
			report(s.line, s.err)
		} else if s.path != nil {
			leaves(s.path, s.value, func(path []string, value any) {
				if first, again := lineOf[nameOf(path)]; again {
					report(s.line, fmt.Errorf("%s is already set on line %d", nameOf(path), first+1))
				} else if err := c.set(path, value, project); err != nil {
					report(s.line, err)
				} else {
					lineOf[nameOf(path)] = s.line
				}
			})
		}
	}
	if !project && len(c.Keys.modes) > 0 {
		_, bad := c.keymap()
		for _, p := range bad {
			line := len(lines)
			for key := range c.Keys.modes[p.Mode] {
				if p.Key == key || p.Key == "" {
					line = min(line, lineOf["keys."+p.Mode+"."+key])
				}
			}
			report(line, p.Err)
		}
	}
	slices.SortStableFunc(problems, func(a, b Problem) int { return a.Line - b.Line })
	return problems
}

func (c *Config) set(path []string, value any, project bool) error {
	name, text := nameOf(path), fmt.Sprint(value)
	notHere := errors.New(name + " is ignored: a project cannot set it, only your own config.toml")
	if mode, key, ok := binding(path); ok {
		if project {
			return notHere
		}
		if c.Keys.modes == nil {
			c.Keys.modes = map[string]map[string]string{}
		}
		if c.Keys.modes[mode] == nil {
			c.Keys.modes[mode] = map[string]string{}
		}
		c.Keys.modes[mode][key] = text
		return nil
	}
	s, err := c.find(name)
	if err != nil {
		return err
	}
	if _, list := value.([]any); list {
		return errors.New(name + " takes one value, not a list")
	}
	switch name {
	case "ui.theme":
		_, err = themes.Load(text, themeDir())
	case "keys.prefix":
		text, err = keymap.Canonical(text)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	checked, err := s.check(text)
	switch rule := s.tag.Get("project"); {
	case project && rule == "":
		return notHere
	case err != nil:
		return err
	case project && rule == "lower" && checked.Int() > s.field.Int():
		return fmt.Errorf("%s is ignored: a project may lower it from %v but not raise it", name, plain(s.field))
	}
	s.field.Set(checked)
	return nil
}
