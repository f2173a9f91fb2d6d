// Package config reads, changes and watches the user's config.toml and a project's .pi/pimux.toml.
package config

import (
	"fmt"
	"os"
	"path/filepath"
	"time"

	"pimux/keymap"
	"pimux/sessions/api"
	"pimux/teams/trust"
	"pimux/themes"
)

// Config is the effective settings. A field is a setting, described by its tags:
//
//	toml      its name
//	default   its value when no file sets it
//	min, max  the range of a number or a duration
//	oneof     the words that it may be
//	project   what a project's file may do with it; see the rules in project.go
type Config struct {
	Pi   string `toml:"pi" default:"pi" project:"trusted"`
	Team struct {
		Concurrency    int           `toml:"concurrency" default:"8" min:"1" max:"256" project:"lower"`
		Revisions      int           `toml:"revisions" default:"3" min:"0" max:"100" project:"lower"`
		RetireAfter    time.Duration `toml:"retire_after" default:"10s" min:"0s" max:"168h" project:"lower"`
		Talk           string        `toml:"talk" default:"moderate" oneof:"none minimal moderate chatty" project:"lower"`
		SilentAfter    time.Duration `toml:"silent_after" default:"15m" min:"1s" max:"168h" project:"lower"`
		Delegation     string        `toml:"delegation" default:"suggested" oneof:"manual suggested assisted aggressive" project:"lower"`
		Retries        int           `toml:"retries" default:"2" min:"0" max:"100" project:"lower"`
		FallbackModels []string      `toml:"fallback_models" project:"any"`
		WaitForLimits  time.Duration `toml:"wait_for_limits" default:"12h" min:"0s" max:"744h" project:"lower"`
		Review         bool          `toml:"review" default:"false" project:"raise"`
		PlanPasses     int           `toml:"plan_passes" default:"0" min:"0" max:"10" project:"lower"`
		ApprovePlan    bool          `toml:"approve_plan" default:"false" project:"raise"`
		RiskLabels     []string      `toml:"risk_labels" default:"['security', 'database', 'api-contract', 'destructive', 'migration', 'auth', 'payment']" project:"raise"`
		Verify         []string      `toml:"verify" project:"trusted"`
	} `toml:"team"`
	// Models maps a role, in lower case, to its model.
	Models map[string]string `toml:"models" project:"any"`
	// In Budget, zero means no limit.
	Budget struct {
		Cost   float64       `toml:"cost" default:"20" min:"0" max:"1000000" project:"cap"`
		Tokens int           `toml:"tokens" default:"0" min:"0" max:"1000000000000" project:"cap"`
		Time   time.Duration `toml:"time" default:"0s" min:"0s" max:"8760h" project:"cap"`
		// Unattended follows Cost until a file sets it.
		Unattended float64       `toml:"unattended" default:"50" min:"0" max:"1000000" project:"cap"`
		TaskCost   float64       `toml:"task_cost" default:"0" min:"0" max:"1000000" project:"cap"`
		TaskTokens int           `toml:"task_tokens" default:"0" min:"0" max:"1000000000000" project:"cap"`
		TaskTime   time.Duration `toml:"task_time" default:"0s" min:"0s" max:"8760h" project:"cap"`

		unattendedSet bool
	} `toml:"budget"`
	Worktree struct {
		AllowDirty bool     `toml:"allow_dirty" default:"false" project:"lower"`
		Setup      string   `toml:"setup" project:"trusted"`
		Seed       []string `toml:"seed" project:"any"`
	} `toml:"worktree"`
	Hooks struct {
		Finish   string        `toml:"finish" project:"trusted"`
		NeedsYou string        `toml:"needs_you" project:"trusted"`
		Timeout  time.Duration `toml:"timeout" default:"30s" min:"1s" max:"1h" project:"trusted"`
	} `toml:"hooks"`
	Metrics struct {
		Listen string `toml:"listen" project:"trusted"`
	} `toml:"metrics"`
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

// followCost gives budget.unattended its default, which leaves room for one session's whole budget.
func (c *Config) followCost() {
	switch b := &c.Budget; {
	case b.unattendedSet:
	case b.Cost == 0:
		b.Unattended = 0
	default:
		b.Unattended = max(defaults().Budget.Unattended, b.Cost)
	}
}

// Problem is something in a file that was ignored.
type Problem struct {
	File    string `json:"file"`
	Line    int    `json:"line,omitempty"`
	Message string `json:"message"`
	// Untrusted marks a project's setting that is sound, and lacks only the user's trust.
	Untrusted bool `json:"untrusted,omitempty"`
	// Guard marks a mistake that may have cost a budget, an approval or a check. No team should start without those.
	Guard bool `json:"guard,omitempty"`
}

func (p Problem) Error() string {
	if p.Line == 0 {
		return p.File + ": " + p.Message
	}
	return fmt.Sprintf("%s:%d: %s", p.File, p.Line, p.Message)
}

// UserFile returns the path of the user's config.toml.
func UserFile() string {
	dir := os.Getenv("XDG_CONFIG_HOME")
	if !filepath.IsAbs(dir) { // the XDG specification ignores such a value, and a repository could supply the file
		dir = filepath.Join("/", os.Getenv("HOME"), ".config")
	}
	return filepath.Join(dir, "pimux", "config.toml")
}

func projectFile(root string) string { return filepath.Join(root, ".pi", "pimux.toml") }

// Trust returns the record of the project files that the user has trusted.
func Trust() trust.Store { return trust.OfUser() }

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
