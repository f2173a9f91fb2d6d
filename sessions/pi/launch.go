// Package pi finds Pi, checks its version, and builds the command lines that load the bridge.
package pi

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"pimux/teams"
)

// A Launcher is a Pi that is known to work, with the bridge beside it.
type Launcher struct {
	Path, Version string
	bridge        string
}

// Lead returns the command line of a lead. session is a Pi session's file or id, and may be empty.
func (l Launcher) Lead(file, id string, args []string) []string {
	argv := []string{l.Path, "-e", l.bridge}
	switch {
	case file != "":
		argv = append(argv, "--session", file)
	case id != "":
		argv = append(argv, "--session-id", id)
	}
	return append(argv, args...)
}

// Member returns the command line of a member. Without a transcript nothing is saved. ours names
// pimux's tools, which --tools would hide too. The role prompt goes through the bridge, so it is in
// no file and no process list.
func (l Launcher) Member(m teams.Member, transcript string, ours, inherited []string) []string {
	argv := []string{l.Path, "-e", l.bridge, "--no-session"}
	if transcript != "" {
		argv = []string{l.Path, "-e", l.bridge, "--session", transcript}
	}
	if m.Model != "" {
		argv = append(argv, "--model", m.Model)
	}
	if m.Thinking != "" {
		argv = append(argv, "--thinking", m.Thinking)
	}
	if m.Tools != nil {
		argv = append(argv, "--tools", strings.Join(slices.Concat(m.PiTools(), ours), ","))
	}
	if len(m.DeniedTools) > 0 {
		argv = append(argv, "--exclude-tools", strings.Join(m.DeniedTools, ","))
	}
	if !m.ReachesMCP() {
		argv = append(argv, "--no-mcp")
	}
	if m.Skills != nil && len(m.Skills) == 0 {
		argv = append(argv, "--no-skills")
	}
	if m.NoContextFiles {
		argv = append(argv, "--no-context-files")
	}
	for _, extension := range m.Extensions {
		argv = append(argv, "-e", extension)
	}
	return append(argv, inherited...)
}

// Script returns the command line that runs a session's script, in a bounded heap.
func (l Launcher) Script() []string {
	return []string{"node", "--no-warnings", "--max-old-space-size=1024", filepath.Join(filepath.Dir(l.bridge), "script.ts"), l.Path}
}

// ScriptTypes returns the declarations that give scripts their types in an editor.
func ScriptTypes() ([]byte, error) {
	types, err := bridge.ReadFile("bridge/script-types.ts")
	return fmt.Appendf(nil, "declare module \"pi-crew/workflow\" {\n%s}\n", types), err
}
