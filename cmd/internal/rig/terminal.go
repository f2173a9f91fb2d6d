package rig

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

const tmuxConf = `set -g status off
set -g escape-time 0
set -g extended-keys on
set -g extended-keys-format csi-u
set -g default-terminal tmux-256color
set -g set-clipboard on
set -g remain-on-exit on
set -g remain-on-exit-format ''
`

// Terminal is one program in a real terminal: a tmux server of its own, on a socket in the project's folder.
type Terminal struct {
	p   *Project
	dir string
}

// Attach runs pimux in a terminal of 120 by 36 cells.
func (p *Project) Attach(args ...string) *Terminal {
	p.t.Helper()
	return p.Terminal(120, 36, append([]string{p.Bin()}, args...)...)
}

// Terminal runs any command in a terminal. The last screen stays when the command ends.
func (p *Project) Terminal(cols, rows int, command ...string) *Terminal {
	p.t.Helper()
	dir, err := os.MkdirTemp(p.Root, "tmux")
	p.must(err)
	term := &Terminal{p, dir}
	conf := filepath.Join(dir, "conf")
	p.Write(conf, tmuxConf)
	// With env in front, tmux never takes a lone word for a shell command.
	args := []string{"-f", conf, "new-session", "-d", "-x", strconv.Itoa(cols), "-y", strconv.Itoa(rows), "--", "env"}
	for _, arg := range command {
		if rest, ok := strings.CutSuffix(arg, ";"); ok { // it would end tmux's command
			arg = rest + `\;`
		}
		args = append(args, arg)
	}
	term.tmux("", append(args, ";", "pipe-pane", "cat > '"+filepath.Join(dir, "output")+"'")...)
	p.t.Cleanup(func() {
		if p.t.Failed() {
			p.t.Logf("last screen of %q:\n%s", command, term.Screen())
		}
		term.tmux("", "kill-server")
	})
	return term
}

func (term *Terminal) tmux(input string, args ...string) string {
	term.p.t.Helper()
	cmd := term.p.Command("tmux", append([]string{"-u", "-S", filepath.Join(term.dir, "socket")}, args...)...)
	cmd.Stdin = strings.NewReader(input)
	out, err := cmd.CombinedOutput()
	if err != nil {
		term.p.t.Fatalf("tmux %.200q: %v\n%s", strings.Join(args, " "), err, out)
	}
	return string(out)
}

// Keys presses keys by their tmux names: Enter, Escape, Down, C-b, S-Enter, j.
func (term *Terminal) Keys(keys ...string) {
	term.p.t.Helper()
	term.tmux("", append([]string{"send-keys", "--"}, keys...)...)
}

// Type sends exactly these bytes, be they text or escape sequences.
func (term *Terminal) Type(text string) {
	term.p.t.Helper()
	for chunk := range slices.Chunk([]byte(text), 500) {
		term.tmux("", append([]string{"send-keys", "-H"}, strings.Fields(fmt.Sprintf("% x", chunk))...)...)
	}
}

// Submit types a line and presses Enter.
func (term *Terminal) Submit(line string) {
	term.p.t.Helper()
	term.Type(line)
	term.Keys("Enter")
}

// Slash enters one of Pi's slash commands. It is pasted, since Enter right after typing can pick
// the first entry of a completion menu that has not caught up.
func (term *Terminal) Slash(command string) {
	term.p.t.Helper()
	term.Paste(command)
	term.Keys("Enter")
}

// Paste pastes as a terminal does: bracketed if the program asked for that, with line feeds as carriage returns.
func (term *Terminal) Paste(text string) {
	term.p.t.Helper()
	term.tmux(text, "load-buffer", "-", ";", "paste-buffer", "-p", "-d")
}

// Resize changes the terminal's size.
func (term *Terminal) Resize(cols, rows int) {
	term.p.t.Helper()
	term.tmux("", "resize-window", "-x", strconv.Itoa(cols), "-y", strconv.Itoa(rows))
}

// Screen returns the visible text.
func (term *Terminal) Screen() string {
	term.p.t.Helper()
	return term.tmux("", "capture-pane", "-p")
}

// Output returns every byte that the program has written so far.
func (term *Terminal) Output() string {
	term.p.t.Helper()
	return term.p.Read(filepath.Join(term.dir, "output"))
}

// Var returns a tmux format variable of the pane, such as pane_pid, alternate_on or cursor_x.
func (term *Terminal) Var(name string) string {
	term.p.t.Helper()
	return strings.TrimSpace(term.tmux("", "display-message", "-p", "#{"+name+"}"))
}

// WaitText waits until all the texts are on the screen at once, and returns that screen.
func (term *Terminal) WaitText(texts ...string) (screen string) {
	term.p.t.Helper()
	term.p.WaitFor(fmt.Sprintf("%q on the screen", texts), func() bool {
		screen = term.Screen()
		return containsAll(screen, texts)
	})
	return screen
}

// WaitGone waits until the text is not on the screen.
func (term *Terminal) WaitGone(text string) {
	term.p.t.Helper()
	term.p.WaitFor(fmt.Sprintf("%q to leave the screen", text), func() bool { return !strings.Contains(term.Screen(), text) })
}

// WaitExit waits for the program to end, and returns its exit code, or -1 after a signal.
func (term *Terminal) WaitExit() int {
	term.p.t.Helper()
	term.p.WaitFor("the program to end", func() bool { return term.Var("pane_dead_time") != "" })
	code, err := strconv.Atoi(term.Var("pane_dead_status"))
	if err != nil {
		return -1
	}
	return code
}
