package vt

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// TestRecordingsLookAsInTmux replays what real programs wrote to an 80x24 pty, and compares the
// scrollback, screen and cursor with tmux's at several points.
func TestRecordingsLookAsInTmux(t *testing.T) {
	dir, err := os.MkdirTemp("", "vt") // t.TempDir can be too long for a socket
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	tmux := func(args ...string) string {
		t.Helper()
		out, err := exec.Command("tmux", append([]string{"-u", "-f", os.DevNull, "-S", filepath.Join(dir, "s")}, args...)...).CombinedOutput()
		if err != nil {
			t.Fatalf("tmux %v: %v: %s", args, err, out)
		}
		return strings.TrimSuffix(string(out), "\n")
	}
	// Clearing the screen would otherwise move it into tmux's scrollback.
	tmux("start", ";", "set", "-g", "exit-empty", "off", ";", "set", "-g", "scroll-on-clear", "off")
	t.Cleanup(func() { tmux("kill-server") })

	const points = 5
	for _, program := range []string{"pi-fullscreen", "pi-regular", "bash", "vim", "less", "git", "htop"} {
		recording, err := os.ReadFile("testdata/" + program + ".out")
		if err != nil {
			t.Fatal(err)
		}
		for i := 1; i <= points; i++ {
			name, input := fmt.Sprint(program, i), recording
			if i < points {
				input = input[:bytes.LastIndexByte(input[:len(input)*i/points], esc)]
			}
			file := filepath.Join(dir, name)
			if err := os.WriteFile(file, input, 0o600); err != nil {
				t.Fatal(err)
			}
			tmux("new", "-d", "-s", name, "-x", "80", "-y", "24", "sh", "-c", `stty raw -echo; cat "$0"; printf '\033]2;done\007'; exec sleep 60`, file)
			for deadline := time.Now().Add(time.Minute); tmux("display", "-pt", name, "#{pane_title}") != "done"; {
				if time.Now().After(deadline) {
					t.Fatalf("tmux did not finish %s", name)
				}
			}
			term := New(80, 24)
			term.Write(input)
			got := term.Snapshot()
			state := fmt.Sprint(got.Cursor.X, got.Cursor.Y, got.History)
			if want := tmux("display", "-pt", name, "#{?#{==:#{cursor_x},80},79,#{cursor_x}} #{cursor_y} #{history_size}"); state != want {
				t.Fatalf("%s: cursor and history are %s, in tmux %s", name, state, want)
			}
			// tmux gives its cells as lines of text with SGR and OSC 8, which takes no more to read.
			capture := tmux("capture-pane", "-epN", "-S", "-", "-t", name)
			theirs := New(80, len(got.Rows))
			theirs.Write([]byte(strings.ReplaceAll(capture, "\n", "\r\n")))
			for y, want := range theirs.Screen().Rows {
				if !slices.Equal(columns(got.Rows[y]), columns(want)) {
					t.Fatalf("%s, row %d:\n here %q\n tmux %q", name, y, got.Rows[y], want)
				}
			}
		}
	}
}

func columns(r Row) []Cell {
	cells := slices.Repeat([]Cell{{Text: " ", Width: 1}}, 80)
	for x, c := range r.Cells() {
		cells[x] = c
	}
	return cells
}
