package main

import (
	"context"
	"fmt"
	"os"
	"strconv"
	"strings"

	"pimux/panes"
	"pimux/sessions/api"
	"pimux/sessions/client"
)

// multiplexers has pimux first and tmux second.
var multiplexers = [...]multiplexer{
	{"pimux", attachPimux, pimuxLines},
	{"tmux", attachTmux, tmuxLines},
	{"zellij", attachZellij, zellijLines},
}

func attachPimux(h *host) {
	const sidebar, frame, hints = 28, 2, 2
	first := 0
	if h.shown > 1 {
		// Only the lead can be shown beside a shell, so the first pane's script takes Pi's place.
		first = 1
		h.p.Write(h.file("lead"), fmt.Sprintf("#!/bin/sh\n[ \"$1\" = --version ] && exec pi --version\nexec %s\n", strings.Join(h.command(0), " ")))
		h.r.must(os.Chmod(h.file("lead"), 0o700))
		h.p.Run("config", "set", "pi", h.file("lead")).OK()
	}
	h.display = newDisplay(h.r, h.p.Command(h.p.Bin()), sidebar+h.shown*(paneCols+frame), paneRows+frame+hints)
	h.until("lead", func() {})
	if first == 0 {
		h.p.WaitIdle(api.LeadPane)
	}
	for i := first; i < len(h.orders); i++ {
		args := []string{"pane", "new", fmt.Sprint("--hidden=", i >= h.shown), "--"}
		h.p.Run(append(args, h.command(i)...)...).OK()
	}
	if first > 0 {
		h.show(1, "SHOWN")
		h.press("\x02v\x02p") // beside the lead, and back to the lead
	}
}

func pimuxLines(h *host) int {
	remote, err := client.Dial(h.p.Project())
	h.r.must(err)
	defer remote.Close()
	conn, err := remote.Screen()
	h.r.must(err)
	viewer := panes.NewViewer(conn, func() {})
	defer viewer.Close()
	screen, err := viewer.Snapshot(context.Background(), "1")
	h.r.must(err)
	return len(screen.Rows)
}

// Without a status line tmux has no clock to redraw, and without automatic-rename it never looks up a pane's process.
const tmuxConf = `set -g status off
set -g automatic-rename off
set -g escape-time 0
set -g history-limit %d
set -as terminal-features ',xterm-256color:RGB'
`

func tmux(h *host, args ...string) []string {
	return append([]string{"tmux", "-u", "-S", h.file("socket")}, args...)
}

func attachTmux(h *host) {
	h.p.Write(h.file("conf"), fmt.Sprintf(tmuxConf, historyLines))
	cols := h.shown*(paneCols+1) - 1
	h.cli(tmux(h, append([]string{"-f", h.file("conf"), "new-session", "-d", "-x", strconv.Itoa(cols), "-y", strconv.Itoa(paneRows)}, h.command(0)...)...))
	for i := 1; i < len(h.orders); i++ {
		add := []string{"new-window", "-d"}
		if i < h.shown {
			add = []string{"split-window", "-d", "-h"}
		}
		h.cli(tmux(h, append(add, h.command(i)...)...))
	}
	words := tmux(h, "attach")
	h.display = newDisplay(h.r, h.p.Command(words[0], words[1:]...), cols, paneRows)
}

func tmuxLines(h *host) int {
	return strings.Count(h.cli(tmux(h, "capture-pane", "-p", "-S", "-")), "\n")
}

// zellij runs without frames, plugins or saved sessions, each of which would only add to its cost.
const zellijConf = `pane_frames false
default_mode "locked"
show_startup_tips false
show_release_notes false
session_serialization false
disable_session_metadata true
scroll_buffer_size %d
`

func attachZellij(h *host) {
	pane := func(i int) string {
		words := h.command(i)
		return fmt.Sprintf("pane command=%q borderless=true focus=%t { args %q %q; }\n", words[0], i == 0, words[1], words[2])
	}
	var layout strings.Builder
	layout.WriteString("layout {\ntab focus=true split_direction=\"vertical\" {\n")
	for i := range h.orders {
		if i >= h.shown {
			layout.WriteString("}\ntab {\n")
		}
		layout.WriteString(pane(i))
	}
	h.p.Write(h.file("layout.kdl"), layout.String()+"}\n}\n")
	h.p.Write(h.file("config.kdl"), fmt.Sprintf(zellijConf, historyLines))
	h.p.Setenv("TMPDIR", h.p.Root) // for its log
	h.p.Setenv("ZELLIJ_CONFIG_FILE", h.file("config.kdl"))
	cmd := h.p.Command("zellij", "--session", "bench", "--new-session-with-layout", h.file("layout.kdl"))
	h.display = newDisplay(h.r, cmd, h.shown*(paneCols+1)-1, paneRows)
}

func zellijLines(h *host) int {
	h.cli([]string{"zellij", "--session", "bench", "action", "dump-screen", "--full", h.file("dump")})
	var dump []byte
	h.p.WaitFor("zellij's dump", func() bool {
		dump, _ = os.ReadFile(h.file("dump"))
		return len(dump) > 0
	})
	return strings.Count(string(dump), "\n")
}

// cli runs a command, which must succeed, and returns its output.
func (h *host) cli(words []string) string {
	return h.p.Spawn(h.p.Command(words[0], words[1:]...))().OK().Stdout
}
