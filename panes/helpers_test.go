package panes

import (
	"net"
	"os"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"pimux/panes/vt"
)

func newHub(t testing.TB) *Hub {
	t.Helper()
	h, err := NewHub()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(h.Close)
	return h
}

// connect returns the client's end of a socket that h serves.
func connect(t testing.TB, h *Hub) net.Conn {
	t.Helper()
	fds, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM, 0)
	if err != nil {
		t.Fatal(err)
	}
	var conns [2]net.Conn
	for i, fd := range fds {
		f := os.NewFile(uintptr(fd), "socket")
		if conns[i], err = net.FileConn(f); err != nil {
			t.Fatal(err)
		}
		_ = f.Close()
	}
	go h.Serve(conns[0])
	t.Cleanup(func() { _ = conns[1].Close() })
	return conns[1]
}

func alone(id string, size Size) View {
	return View{Default: size, Shown: map[string]Size{id: size}, Focus: id}
}

// attach returns a viewer whose view the hub has taken in.
func attach(t testing.TB, h *Hub, view View) *Viewer {
	t.Helper()
	v := NewViewer(connect(t, h), func() {})
	v.SetView(view)
	settle(t, v)
	return v
}

// settle returns once the hub has handled all that v has sent.
func settle(t testing.TB, v *Viewer) {
	t.Helper()
	if _, err := v.Snapshot(t.Context(), "none"); err == nil || !strings.Contains(err.Error(), "no pane") {
		t.Fatalf("a snapshot of no pane gave %v", err)
	}
}

func start(t testing.TB, h *Hub, spec Spec) (*Pane, chan Exit) {
	t.Helper()
	exits := make(chan Exit, 2)
	spec.OnExit = func(e Exit) { exits <- e }
	spec.Env = append([]string{"PATH=" + os.Getenv("PATH")}, spec.Env...)
	p, err := h.Start(spec)
	if err != nil {
		t.Fatal(err)
	}
	return p, exits
}

func shell(t testing.TB, h *Hub, id, script string, env ...string) (*Pane, chan Exit) {
	t.Helper()
	return start(t, h, Spec{ID: id, Argv: []string{"bash", "-c", script}, Env: env})
}

const patience = 60 * time.Second

func eventually(t testing.TB, what string, ok func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !ok(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

func exited(t testing.TB, exits chan Exit) Exit {
	t.Helper()
	eventually(t, "the exit", func() bool { return len(exits) > 0 })
	return <-exits
}

func waitText(t testing.TB, text func() string, want string) {
	t.Helper()
	defer func() {
		if t.Failed() {
			t.Logf("the screen:\n%s", text())
		}
	}()
	eventually(t, want, func() bool { return strings.Contains(text(), want) })
}

// mirrored returns a function that reads a pane's text from a viewer.
func mirrored(v *Viewer, id string) func() string {
	return func() string {
		if s := v.Screen(id); s != nil {
			return vt.Text(s.Rows)
		}
		return ""
	}
}
