package server

import (
	"time"

	"pimux/sessions"
	"pimux/sessions/agent"
	"pimux/sessions/worktree"
)

// Settings are what the user can configure.
type Settings struct {
	agent.Settings
	Pi string
	// Unattended is the dollars that a lead and its sessions may spend after a person's last word. Zero is no limit.
	Unattended float64
	// Delegation says when the lead should start a team.
	Delegation string
	// Rules are what a session starts with, before its own options.
	Rules sessions.Rules
	// Trusted reports whether the user has trusted this content of a project's file.
	Trusted func(path string, content []byte) bool
	// TrustedPackages returns the SHA-256, by path, of the files of packages that the project's scripts may load.
	TrustedPackages func(root string) map[string]string
	// Models maps a role, in lower case, to its model.
	Models   map[string]string
	Worktree worktree.Options
	// Untrusted tells a lead, a line each, which of the project's settings wait for the user's trust.
	Untrusted string
	// Broken is a mistake in a setting that guards the work, such as a budget. No session starts with one.
	Broken error
	Hooks  Hooks
	// Metrics is the address at which they are served, or empty.
	Metrics string
}

// Hooks are the user's shell commands for events.
type Hooks struct {
	Finish, NeedsYou string
	Timeout          time.Duration
}
