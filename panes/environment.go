package panes

import (
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// LookPath finds a program as Start does: on the PATH in env, or from the working directory.
func LookPath(name string, env []string) (string, error) { return lookPath(name, env, "") }

// lookPath is exec.LookPath for another environment. Like it, it does not trust relative PATH
// entries, through which a repository could supply the program.
func lookPath(name string, env []string, dir string) (string, error) {
	if strings.Contains(name, "/") {
		if !filepath.IsAbs(name) {
			name = filepath.Join(dir, name)
		}
		path, err := filepath.Abs(name)
		if err != nil {
			return "", err
		}
		return exec.LookPath(path)
	}
	path := "/usr/bin:/bin"
	for _, entry := range env {
		if value, ok := strings.CutPrefix(entry, "PATH="); ok {
			path = value
		}
	}
	for _, folder := range filepath.SplitList(path) {
		if found, err := exec.LookPath(filepath.Join(folder, name)); err == nil && filepath.IsAbs(folder) {
			return found, nil
		}
	}
	return "", &exec.Error{Name: name, Err: exec.ErrNotFound}
}

// outerTerminal holds the starts of environment entries by which programs recognise a terminal,
// and then use features that a pane does not have.
var outerTerminal = []string{
	"TERM_PROGRAM", "TERM_SESSION_ID=", "TERM_FEATURES=", "TERMINAL_EMULATOR=", "TERMCAP=", "LC_TERMINAL",
	"COLUMNS=", "LINES=", "WINDOWID=", "TMUX=", "TMUX_PANE=", "STY=", "ZELLIJ=", "ZELLIJ_PANE_ID=",
	"ZELLIJ_SESSION_NAME=", "KITTY_", "GHOSTTY_", "WEZTERM_", "ITERM_", "ALACRITTY_", "KONSOLE_",
	"WARP_SESSION_ID=", "WARP_TERMINAL_", "WT_SESSION=", "WT_PROFILE_ID=", "VTE_VERSION=", "XTERM_VERSION=",
	"ORCA_IMAGE_PROTOCOL=", "OSC7577_TOKEN=", "TILIX_ID=", "TERMINATOR_", "GNOME_TERMINAL_",
	// Through these, an extension or a hook would report to the outer multiplexer as if it ran in that one's pane.
	"HERDR_", "CMUX_", "BYOBU_", "WINDOW=", "DVTM", "ABDUCO_", "SHPOOL_SESSION_", "ZMX_SESSION=",
}

// environment returns env as it suits a pane. Of two entries with one name, exec keeps the later.
func environment(env []string, dir string) []string {
	// The person may attach from anywhere, so Pi's copies must also take the way through the terminal.
	env = slices.DeleteFunc(slices.Concat([]string{"PI_HYPERLINKS=1", "PI_CLIPBOARD_OSC52=1"}, env), func(entry string) bool {
		return slices.ContainsFunc(outerTerminal, func(start string) bool { return strings.HasPrefix(entry, start) })
	})
	return append(env, "TERM=xterm-256color", "COLORTERM=truecolor", "TERM_PROGRAM=pimux",
		"PI_IMAGE_PROTOCOL=none", "PWD="+dir)
}
