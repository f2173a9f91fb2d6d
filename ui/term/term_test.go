package term

import (
	"bufio"
	"bytes"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"
	"github.com/gdamore/tcell/v2"
	"github.com/rivo/tview"
	"golang.org/x/term"

	"pimux/panes/input"
	"pimux/panes/vt"
)

func TestMain(m *testing.M) {
	if os.Getenv("TERM_TEST_APP") == "" {
		_ = flag.Set("rapid.seed", "1")
		os.Exit(m.Run())
	}
	leaveWait = time.Minute // the test is the terminal, and may be slow to answer
	t, err := Open()
	if err == nil {
		a := &app{Box: tview.NewBox(), t: t}
		err = t.Run(tview.NewApplication().SetRoot(a, true), a.handle)
	}
	fmt.Println("returned", err)
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); { // as the shell would
		fmt.Printf("the shell read %q\n", lines.Text())
	}
}

// app shows the events that it gets.
type app struct {
	*tview.Box
	t                *Terminal
	size, background string
	keys             []string
}

func (a *app) Draw(s tcell.Screen) {
	s.PutStr(0, 0, "╭ "+a.size+" "+a.background)
	s.PutStr(0, 1, "keys: "+strings.Join(a.keys, " ")+".")
}

func (a *app) handle(ev input.Event) {
	switch ev := ev.(type) {
	case Resize:
		a.size = fmt.Sprint(ev)
		a.t.SetMouse(vt.MouseDrag)
		a.t.SetKeypad(true)
		a.t.SetTitle("a\x1b\\title")
	case input.Color:
		if ev.Index == input.Background {
			a.background = fmt.Sprintf("#%02x%02x%02x", ev.R, ev.G, ev.B)
		}
	case input.Key:
		switch ev.Name() {
		case "q":
			a.t.Copy("é\n")
			a.t.Stop()
		case "p":
			panic("in the handler")
		case "g":
			a.t.Go(func() { panic("in a goroutine") })
		case "t":
			a.t.SetBase(tcell.StyleDefault.Foreground(tcell.NewHexColor(0xeeeeee)).Background(tcell.NewHexColor(0x112233)))
		default:
			a.t.Post(func() { a.t.Post(func() { a.keys = append(a.keys, ev.Name()) }) })
		}
	}
}

// outer is a terminal that runs app.
type outer struct {
	*vt.Terminal
	t       *testing.T
	cmd     *exec.Cmd
	pty     *os.File
	before  term.State
	chunks  chan []byte
	written []byte
	copied  []string
	silent  bool // it keeps its answers to itself
}

func start(t *testing.T, env ...string) *outer {
	master, slave, err := pty.Open()
	if err != nil {
		t.Fatal(err)
	}
	o := &outer{Terminal: vt.New(80, 24), t: t, cmd: exec.Command(os.Args[0]), pty: master, chunks: make(chan []byte, 1024)}
	o.resize(80, 24)
	o.before = o.state()
	o.cmd.Env = append([]string{"TERM_TEST_APP=1"}, env...)
	o.cmd.Stdin, o.cmd.Stdout, o.cmd.Stderr = slave, slave, slave
	o.cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	if err := o.cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = o.cmd.Process.Kill()
		_ = o.cmd.Wait()
		slave.Close()
		master.Close()
	})
	go func() {
		buf := make([]byte, 4096)
		for n, err := master.Read(buf); err == nil; n, err = master.Read(buf) {
			o.chunks <- bytes.Clone(buf[:n])
		}
	}()
	o.see("╭ {80 24}")
	o.until("repeats to be asked for", func() bool { return o.Modes().KittyFlags == 7 })
	return o
}

func (o *outer) state() term.State {
	state, err := term.GetState(int(o.pty.Fd()))
	if err != nil {
		o.t.Fatal(err)
	}
	return *state
}

func (o *outer) resize(w, h uint16) {
	o.Resize(int(w), int(h))
	if err := pty.Setsize(o.pty, &pty.Winsize{Cols: w, Rows: h}); err != nil {
		o.t.Fatal(err)
	}
}

func (o *outer) send(raw string) {
	for i := range len(raw) {
		if _, err := o.pty.Write([]byte{raw[i]}); err != nil {
			o.t.Fatal(err)
		}
	}
}

func (o *outer) see(text string) {
	o.t.Helper()
	o.until(text, func() bool { return !o.InFrame() && strings.Contains(vt.Text(o.Screen().Rows), text) })
}

func (o *outer) until(what string, done func() bool) {
	o.t.Helper()
	for !done() {
		select {
		case chunk := <-o.chunks:
			o.Write(chunk)
			o.written = append(o.written, chunk...)
			if !o.silent {
				out := o.TakeOutput()
				o.copied = append(o.copied, out.Clipboard...)
				o.send(string(out.Reply))
			}
		case <-time.After(20 * time.Second):
			o.t.Fatalf("gave up waiting for %s after %q", what, o.written)
		}
	}
}

func TestAnyTerminalGetsAWorkingScreen(t *testing.T) {
	for _, env := range [][]string{nil, {"TERM=no-such-terminal", "LANG=C"}, {"TERM=screen-256color"}} {
		o := start(t, env...)
		want := vt.Modes{AppKeypad: true, BracketedPaste: true, Focus: true, AltScreen: true, MouseSGR: true, Mouse: vt.MouseDrag, KittyFlags: 7, ModifyOtherKeys: 2}
		if o.Modes() != want || o.Screen().Title != "atitle" || !bytes.Contains(o.written, []byte(beginFrame)) {
			t.Errorf("%v: the modes are %+v and the title is %q", env, o.Modes(), o.Screen().Title)
		}
		o.send("\x03\x1b[27;1:2u\x1b[13;2u\x1b[13;2:3u\x1b")
		o.see("keys: ctrl+c shift+enter esc.")
		o.resize(40, 5)
		o.see("╭ {40 5}")
	}
}

func TestOnlySoundTerminalsAreAskedForReleases(t *testing.T) {
	for version, want := range map[input.Version]uint8{
		"": 5, "kitty(0.26.5)": 5, "kitty(0.32.2)": 5, "foot(1.16.2)": 5, "kitty(0.33.0)": 7, "foot(1.20.0)": 7, "ghostty 1.1.3": 7,
	} {
		ours, theirs := Terminal{handle: func(input.Event) {}}, vt.New(80, 24)
		if version != "" {
			ours.dispatch([]input.Event{version})
		}
		theirs.Write(append([]byte(enterModes), ours.pending...))
		if theirs.Modes().KittyFlags != want {
			t.Errorf("%q has the flags %d, want %d", version, theirs.Modes().KittyFlags, want)
		}
	}
}

func TestColourRepliesAreEventsAndNeverKeys(t *testing.T) {
	o := start(t)
	o.SetColors(vt.Colors{Bg: vt.RGB(0xfa, 0xfb, 0xfc)})
	o.TakeOutput()
	o.silent = true
	o.send("a\x1b[?997;2nb")
	o.see("keys: a b.")
	o.send(string(o.TakeOutput().Reply) + "c")
	o.see("keys: a b c.")
	o.see("#fafbfc")
	o.send("t")
	o.see("#112233")
}

func TestReportsOnTheirWayDoNotReachTheShell(t *testing.T) {
	o := start(t)
	o.silent = true
	o.send("q")
	o.until("the modes to be reset", func() bool { return !o.Modes().AltScreen })
	o.send("\x1b[113;1:3u\x1b[<35;1;1M")
	o.silent = false
	o.send(string(o.TakeOutput().Reply))
	o.see("returned")
	o.send("ls\r")
	o.see(`the shell read "ls"`)
}

func TestTheTerminalIsRestoredHoweverRunEnds(t *testing.T) {
	for last, end := range map[string]func(*outer){
		"returned <nil>":        func(o *outer) { o.send("q") },
		"signal: terminated":    func(o *outer) { _ = o.cmd.Process.Signal(syscall.SIGTERM) },
		"signal: hangup":        func(o *outer) { _ = o.cmd.Process.Signal(syscall.SIGHUP) },
		"panic: in the handler": func(o *outer) { o.send("p") },
		"panic: in a goroutine": func(o *outer) { o.send("g") },
	} {
		o := start(t)
		o.Resize(80, 200) // room for a trace
		end(o)
		o.see(last)
		if o.Modes() != (vt.Modes{}) || !o.Screen().Cursor.Visible || o.state() != o.before {
			t.Errorf("%s: the modes are %+v and the settings %+v", last, o.Modes(), o.state())
		}
		if copied := o.copied; last == "returned <nil>" && (len(copied) != 1 || copied[0] != "é\n") {
			t.Errorf("copied %q", copied)
		}
	}
}
