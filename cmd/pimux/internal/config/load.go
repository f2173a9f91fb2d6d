package config

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"pimux/keymap"
	"pimux/themes"
)

// afterPrefix is what files call the mode "prefix": TOML cannot hold both the setting keys.prefix and such a table.
const afterPrefix = "after_prefix"

// Load returns the settings for a project, or without one if projectRoot is empty. They are always usable: whatever is
// wrong in a file is left out and reported.
func Load(projectRoot string) (Config, []Problem) {
	c := defaults()
	problems := c.load(UserFile(), user)
	if projectRoot != "" {
		problems = append(problems, c.load(projectFile(projectRoot), untrusted)...)
	}
	if rest, ok := strings.CutPrefix(c.Pi, "~/"); ok {
		home, _ := os.UserHomeDir()
		c.Pi = filepath.Join(home, rest)
	}
	return c, problems
}

func (c *Config) load(file string, from source) []Problem {
	lines, err := readLines(file)
	if err != nil {
		return []Problem{{File: file, Message: err.Error(), Guard: true}}
	}
	if from == untrusted && Trust().Trusted(file, []byte(strings.Join(lines, ""))) {
		from = trusted
	}
	return c.apply(file, lines, from)
}

// binding returns the mode and the key that a path under keys.<mode> names.
func binding(path []string) (mode, key string, ok bool) {
	if len(path) != 3 || !strings.EqualFold(path[0], "keys") {
		return "", "", false
	}
	mode = strings.ToLower(path[1])
	if mode == afterPrefix {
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

// guards reports whether a key is meant as a budget, an approval or a check, even in the wrong table.
func guards(path []string) bool {
	if len(path) == 0 || slices.Contains([]string{"keys", "models"}, strings.ToLower(path[0])) {
		return false
	}
	name := "." + strings.ReplaceAll(nameOf(path), "_", ".")
	return slices.ContainsFunc([]string{".budget", ".unattended", ".cost", ".tokens", ".approv", ".plan", ".risk", ".verify", ".review"}, func(start string) bool {
		return strings.Contains(name, start)
	})
}

func (c *Config) apply(file string, lines []string, from source) (problems []Problem) {
	report := func(line int, err error, paths ...[]string) {
		waits := errors.Is(err, errUntrusted)
		guard := errors.Is(err, errGivenUp) || !waits && slices.ContainsFunc(paths, guards)
		problems = append(problems, Problem{file, line + 1, err.Error(), waits, guard})
	}
	lineOf := map[string]int{}
	for _, s := range parse(lines) {
		if s.err != nil {
			report(s.line, s.err, append(s.lost, s.path)...)
		} else if s.path != nil {
			leaves(s.path, s.value, func(path []string, value any) {
				if first, again := lineOf[nameOf(path)]; again {
					report(s.line, fmt.Errorf("%s is already set on line %d", nameOf(path), first+1), path)
				} else if err := c.set(path, value, from); err != nil {
					report(s.line, err, path)
				} else {
					lineOf[nameOf(path)] = s.line
				}
			})
		}
	}
	if from == user && len(c.Keys.modes) > 0 {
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

func (c *Config) set(path []string, value any, from source) error {
	name := nameOf(path)
	text := fmt.Sprint(value)
	notHere := errors.New(name + " is ignored: a project cannot set it, only your own config.toml")
	if mode, key, ok := binding(path); ok {
		if from != user {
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
	_, list := value.([]any)
	if s.field.Kind() == reflect.Slice {
		if !list {
			value = []any{value}
		}
		literal, _ := toml.Marshal(value) // it was just decoded
		text = string(literal)
	} else if list {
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
	case from != user && rule == "":
		return notHere
	case err != nil:
		return err
	case from == untrusted && !s.harmless(checked):
		return fmt.Errorf("%s = %s %w", name, Literal(plain(checked)), errUntrusted)
	}
	s.field.Set(checked)
	c.Budget.unattendedSet = c.Budget.unattendedSet || name == "budget.unattended"
	c.followCost()
	if role, ok := strings.CutPrefix(name, modelsPrefix); ok {
		c.Models[role] = checked.String()
	}
	return nil
}
