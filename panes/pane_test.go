package panes

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

func TestExitComesAfterTheOutput(t *testing.T) {
	long := "Error: " + strings.Repeat("no such model ", 20) + "x"
	p, exits := shell(t, newHub(t), "a", `seq 20000; echo "$LONG"; exit 3`, "LONG="+long)
	if e := exited(t, exits); e != (Exit{Code: 3}) || e.String() != "exited with code 3" {
		t.Errorf("exit = %v", e)
	}
	if !strings.HasSuffix(p.Text(), "20000\n"+long) {
		t.Errorf("text = %q", p.Text())
	}
}

func TestExitWhileAGrandchildHoldsThePty(t *testing.T) {
	mark := "PANES_TEST=" + t.TempDir()
	t.Cleanup(func() { _ = Sweep(mark) })
	p, exits := shell(t, newHub(t), "a", `trap "" HUP; sleep 300 & echo last; kill -9 $$`, mark)
	if e := exited(t, exits); e != (Exit{-1, syscall.SIGKILL}) || p.Text() != "last" {
		t.Errorf("exit = %v, text = %q", e, p.Text())
	}
}

func TestStopKeepsTheScreen(t *testing.T) {
	h := newHub(t)
	v := attach(t, h, alone("a", Size{80, 24}))
	p, exits := shell(t, h, "a", `trap 'printf "\e[?1049lbye"; exit 0' HUP; printf '\e[?1049hwork'; while :; do sleep 0.05; done`)
	waitText(t, p.Text, "work")
	p.Stop()
	p.Stop()
	if e := exited(t, exits); e != (Exit{}) || p.Text() != "work" {
		t.Errorf("exit = %v, text = %q", e, p.Text())
	}
	eventually(t, "the last screen", func() bool { s := v.Screen("a"); return s != nil && s.Exited })
	if got := mirrored(v, "a")(); got != "work" {
		t.Errorf("the viewer shows %q", got)
	}
}

func TestStopKillsWhatIgnoresTheHangUp(t *testing.T) {
	t.Parallel()
	p, exits := shell(t, newHub(t), "a", `trap "" HUP; echo ready; exec sleep 300`)
	waitText(t, p.Text, "ready")
	p.Stop()
	if e := exited(t, exits); e.Signal != syscall.SIGKILL {
		t.Errorf("exit = %v", e)
	}
}

func TestCloseEndsPanesAndClients(t *testing.T) {
	h := newHub(t)
	v := attach(t, h, alone("a", Size{80, 24}))
	p, _ := shell(t, h, "a", "exec sleep 300")
	h.Close()
	if syscall.Kill(p.PID(), 0) == nil {
		t.Error("the process is still there")
	}
	<-v.Done()
	if _, err := h.Start(Spec{ID: "b", Argv: []string{"true"}}); err == nil {
		t.Error("a closed hub started a pane")
	}
}

func TestStartRefuses(t *testing.T) {
	h := newHub(t)
	shell(t, h, "taken", "exec sleep 300")
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "local"), []byte("#!/bin/sh\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Chdir(dir)
	for want, spec := range map[string]Spec{
		"still running":     {ID: "taken", Argv: []string{"sh"}},
		"needs a command":   {},
		`"sh": executable`:  {Argv: []string{"sh"}, Env: []string{"PATH=" + dir}},
		`"local": executab`: {Argv: []string{"local"}, Env: []string{"PATH=:.:./"}},
		"working directory": {Argv: []string{"sh"}, Dir: filepath.Join(dir, "gone")},
	} {
		if _, err := h.Start(spec); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if path, err := LookPath("./local", nil); err != nil || !filepath.IsAbs(path) {
		t.Errorf("./local is %q, %v", path, err)
	}
	start(t, h, Spec{ID: "found", Argv: []string{"local"}, Env: []string{"PATH=" + dir}})
}

func TestEnvironmentDescribesThePane(t *testing.T) {
	p, exits := shell(t, newHub(t), "a", `echo "$TERM $COLORTERM $TERM_PROGRAM $MINE $PI_CLIPBOARD_OSC52 [$TMUX$KITTY_WINDOW_ID]"; stty size`,
		"TERM=xterm-kitty", "TERM_PROGRAM=kitty", "TMUX=x", "KITTY_WINDOW_ID=1", "MINE=kept")
	exited(t, exits)
	if want := "xterm-256color truecolor pimux kept 1 []\n40 120"; p.Text() != want {
		t.Errorf("got %q, want %q", p.Text(), want)
	}
}

func TestSweep(t *testing.T) {
	t.Parallel()
	h, mark := newHub(t), "PANES_TEST="+t.TempDir()
	bystander, _ := shell(t, h, "other", "exec sleep 300", mark+"2/", "NOTE="+mark+"/")
	// Job control gives each its own group. The first ignores SIGTERM, the second has no mark, and
	// the third has neither a mark nor a parent.
	p, exits := shell(t, h, "a", `set -m
		(trap "" TERM HUP; exec sleep 300) & echo $!
		env -i /bin/sleep 300 & echo $!
		(env -i /bin/sleep 300 & echo $!)
		echo ready; wait`, mark+"/x")
	waitText(t, p.Text, "ready")
	pids := strings.Fields(p.Text())[:3]
	if err := Sweep(mark + "/"); err != nil {
		t.Fatal(err)
	}
	all, err := processes()
	if err != nil {
		t.Fatal(err)
	}
	alive := map[string]bool{}
	for _, q := range all {
		alive[strconv.Itoa(q.pid)] = true
	}
	if alive[pids[0]] || alive[pids[1]] || alive[pids[2]] || !alive[strconv.Itoa(bystander.PID())] {
		t.Errorf("of %v and the bystander %d, these are alive: %v", pids, bystander.PID(), alive)
	}
	exited(t, exits)
	if Sweep("") == nil {
		t.Error("an empty prefix was accepted")
	}
}
