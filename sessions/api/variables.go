package api

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
)

// The variables that pimux sets in panes.
const (
	EnvParent = "PIMUX_PARENT" // set by the bridge: the agent to which a Pi in its shell is counted
	EnvSocket = "PIMUX_SOCKET" // for the bridge
	EnvToken  = "PIMUX_TOKEN"  // tells the server which Pi the bridge is in
	EnvMark   = "PIMUX_MARK"   // marks a Pi and all that it starts, so that they can be found and ended
	EnvPane   = "PIMUX_PANE"   // PROJECT/PANE, in every pane
)

// CleanEnv returns env without the variables that tie a process to one pane or one Pi session,
// and with an AbsolutePath.
func CleanEnv(env []string) []string {
	tied := []string{EnvParent, EnvSocket, EnvToken, EnvMark, EnvPane, "PI_SESSION_ID", "PI_SESSION_FILE", "PI_PROVIDER", "PI_MODEL", "PI_REASONING_LEVEL"}
	clean := make([]string, 0, len(env))
	for _, entry := range env {
		if name, value, _ := strings.Cut(entry, "="); name == "PATH" {
			clean = append(clean, "PATH="+AbsolutePath(value))
		} else if !slices.Contains(tied, name) {
			clean = append(clean, entry)
		}
	}
	return clean
}

// AbsolutePath returns a PATH without its relative and empty entries. Through those a repository
// could supply the node that Pi's first line asks for, or any program that Pi runs as it starts.
// It also leaves out the bridge's folder, whose `pi` is only for an agent's shell.
func AbsolutePath(path string) string {
	folders := slices.DeleteFunc(filepath.SplitList(path), func(folder string) bool {
		return !filepath.IsAbs(folder) || filepath.Dir(folder) == RuntimeDir()
	})
	return cmp.Or(strings.Join(folders, ":"), "/usr/bin:/bin") // an empty PATH means the working folder
}

// Mark is the start of the environment entry of every process that belongs to the project, or to
// the session and the member given.
func (p Project) Mark(scope ...string) string {
	return EnvMark + "=" + strings.Join(append([]string{p.Key()}, scope...), "/") + "/"
}

// PaneEntry is the environment entry that tells a program which pane it runs in.
func (p Project) PaneEntry(pane string) string { return EnvPane + "=" + p.Key() + "/" + pane }

// Getenv returns the value of a variable in env, or "".
func Getenv(env []string, name string) string {
	for _, entry := range env {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}
