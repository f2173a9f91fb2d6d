// Package config reads, changes and watches the user's config.toml and a project's .pi/pimux.toml.
package config

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"pimux/keymap"
	"pimux/sessions/api"
	"pimux/themes"
)

// Config is the effective settings. A field is a setting, described by its tags:
//
//	toml      its name
//	default   its value when no file sets it
//	min, max  the range of a number or a duration
//	oneof     the words that it may be
//	project   "any" if a project's file may set it, "lower" if only to a smaller value
type Config struct {
	Pi   string `toml:"pi" default:"pi"`
	Team struct {
		Concurrency int           `toml:"concurrency" default:"8" min:"1" max:"256" project:"lower"`
		Revisions   int           `toml:"revisions" default:"3" min:"0" max:"100" project:"lower"`
		RetireAfter time.Duration `toml:"retire_after" default:"10s" min:"0s" max:"168h" project:"lower"`
	} `toml:"team"`
	UI struct {
		Theme        string `toml:"theme" default:"default" project:"any"`
		SidebarWidth int    `toml:"sidebar_width" default:"28" min:"16" max:"80" project:"any"`
		Mouse        bool   `toml:"mouse" default:"true" project:"any"`
		Notify       string `toml:"notify" default:"bell" oneof:"bell desktop both off"`
	} `toml:"ui"`
	Keys struct {
		Prefix string `toml:"prefix" default:"ctrl+b"`

		modes map[string]map[string]string
	} `toml:"keys"`
}

// Problem is something in a file that was ignored.
type Problem struct {
	File    string `json:"file"`
	Line    int    `json:"line,omitempty"`
	Message string `json:"message"`
}

func (p Problem) Error() string {
	if p.Line == 0 {
		return p.File + ": " + p.Message
	}
	return fmt.Sprintf("%s:%d: %s", p.File, p.Line, p.Message)
}

// UserFile returns the path of the user's config.toml.
func UserFile() string {
	home, _ := os.UserHomeDir()
	return filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "pimux", "config.toml")
}

func projectFile(root string) string { return filepath.Join(root, ".pi", "pimux.toml") }

func themeDir() string { return filepath.Join(filepath.Dir(UserFile()), "themes") }

// Theme returns the chosen theme, or the default one if it cannot be loaded.
func (c Config) Theme() *themes.Theme {
	theme, _ := themes.Load(c.UI.Theme, themeDir()) // Load has reported the error
	return theme
}

// Keymap returns the bindings with the user's sound changes.
func (c Config) Keymap() *keymap.Map {
	m, _ := c.keymap() // Load has reported the problems
	return m
}

func (c Config) keymap() (*keymap.Map, []keymap.Problem) {
	var commands []string
	for _, command := range api.Commands() {
		if command.Group != "" {
			commands = append(commands, command.Name)
		}
	}
	return keymap.New(keymap.Overrides{Prefix: c.Keys.Prefix, Modes: c.Keys.modes}, commands)
}
