// Package pi finds Pi, checks its version, and builds the command lines that load the bridge.
package pi

import (
	"errors"
	"fmt"
	"os"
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
		argv = append(argv, "--tools", strings.Join(slices.Concat(m.Tools, ours), ","))
	}
	if m.Skills != nil && len(m.Skills) == 0 {
		argv = append(argv, "--no-skills")
	}
	if m.NoContextFiles {
		argv = append(argv, "--no-context-files")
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

func options(args []string) []string {
	if end := slices.Index(args, "--"); end >= 0 {
		return args[:end]
	}
	return args
}

// CheckArgs refuses a key among a lead's arguments.
func CheckArgs(args []string) error {
	if slices.ContainsFunc(options(args), func(arg string) bool { return strings.HasPrefix(arg, "--api-key") }) {
		return errors.New("every user of this machine could read --api-key in the list of processes, and members would not get it: " +
			"set the provider's variable in the environment, or use /login")
	}
	return nil
}

// ChoosesSession reports whether a lead's arguments say which session it opens.
func ChoosesSession(args []string) bool {
	return slices.ContainsFunc(options(args), func(arg string) bool {
		return slices.Contains([]string{"-c", "--continue", "-r", "--resume", "--session", "--session-id", "--fork", "--no-session"}, arg)
	})
}

// Inherited picks the lead's arguments that its members need too: extensions, which may provide
// the model, skills, and the user's word on trust and the network. Paths are resolved in dir, the
// lead's folder, since a member may start in a worktree.
func Inherited(args []string, dir string) []string {
	picked := pick(args, []string{"-e", "--extension", "--skill", "--agent-dir"}, nil)
	for i := 1; i < len(picked); i += 2 {
		// A value that names no file is a package's address.
		if _, err := os.Stat(filepath.Join(dir, picked[i])); err == nil && !filepath.IsAbs(picked[i]) {
			picked[i] = filepath.Join(dir, picked[i])
		}
	}
	return append(picked, pick(args, nil, []string{"--offline", "-a", "--approve", "-na", "--no-approve", "-ne", "--no-extensions", "--no-mcp"})...)
}

// Lasting picks the lead's arguments that still hold when it restarts. A first prompt does not.
func Lasting(args []string, dir string) []string {
	return append(Inherited(args, dir), pick(args,
		[]string{
			"--session-dir", "--tui-mode", "-t", "--tools", "-xt", "--exclude-tools", "--models", "--system-prompt", "--append-system-prompt",
			"--prompt-template", "--theme", "--use-theme",
		},
		[]string{
			"-nbt", "--no-builtin-tools", "-nt", "--no-tools", "-ns", "--no-skills", "-nc", "--no-context-files",
			"-np", "--no-prompt-templates", "--no-themes",
		})...)
}

func pick(args, withValue, alone []string) []string {
	var picked []string
	for args = options(args); len(args) > 0; args = args[1:] {
		if slices.Contains(withValue, args[0]) && len(args) > 1 {
			picked, args = append(picked, args[:2]...), args[1:]
		} else if slices.Contains(alone, args[0]) {
			picked = append(picked, args[0])
		}
	}
	return picked
}
