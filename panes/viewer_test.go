package panes

import (
	"bytes"
	"encoding/gob"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pimux/panes/vt"
)

func (p *Pane) currentSize() Size {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.size
}

func TestViewerFollowsAPaneThroughItsLife(t *testing.T) {
	h := newHub(t)
	v := attach(t, h, alone("a", Size{80, 24}))
	_, exits := shell(t, h, "a", `printf '\e]2;name\a\e[?2004h'; stty size; read -r line; echo "got $line"`)
	waitText(t, mirrored(v, "a"), "24 80")
	if s := v.Screen("a"); s.Title != "name" || !s.Modes.BracketedPaste || s.Exited || s.Cols != 80 || len(s.Rows) != 24 {
		t.Errorf("screen = %+v", s)
	}
	v.Write("a", []byte("x本\x7fy\r"))
	waitText(t, mirrored(v, "a"), "got xy")
	exited(t, exits)
	eventually(t, "the exit to show", func() bool { return v.Screen("a").Exited })

	shell(t, h, "a", "echo second; exec sleep 300")
	eventually(t, "the new pane", func() bool { return mirrored(v, "a")() == "second" && !v.Screen("a").Exited })
	h.Remove("a")
	eventually(t, "the removal", func() bool { return v.Screen("a") == nil })
}

func TestOnlyChangedRowsOfShownPanesAreSent(t *testing.T) {
	h := newHub(t)
	p, _ := shell(t, h, "a", "seq 5; exec cat")
	hidden, _ := shell(t, h, "hidden", "echo hidden; exec cat")
	waitText(t, p.Text, "5")
	waitText(t, hidden.Text, "hidden")
	conn := connect(t, h)
	enc, dec := gob.NewEncoder(conn), gob.NewDecoder(conn)
	var first, second update
	if enc.Encode(request{View: new(alone("a", Size{80, 24}))}) != nil || dec.Decode(&first) != nil ||
		enc.Encode(request{Pane: "a", Input: []byte("x")}) != nil || dec.Decode(&second) != nil {
		t.Fatal("the stream broke")
	}
	if len(first.Changes) != 1 || !slices.Equal(second.Changes[0].At, []int{5}) {
		t.Errorf("got %+v, then %+v", first, second)
	}
}

func TestSwitchingResizesNothingAndZoomingOnePane(t *testing.T) {
	h, normal, zoomed := newHub(t), Size{80, 24}, Size{110, 25}
	v := attach(t, h, alone("a", normal))
	const script = `trap 'stty size' WINCH; echo ready
		while read -r line; do echo "got $line"; done </dev/tty &
		while :; do sleep 0.02; done`
	a, _ := shell(t, h, "a", script)
	b, _ := shell(t, h, "b", script)
	waitText(t, a.Text, "ready")
	waitText(t, b.Text, "ready")
	for range 25 {
		v.SetView(alone("b", normal))
		v.SetView(alone("a", normal))
	}
	v.SetView(View{normal, map[string]Size{"a": zoomed}, "a"})
	waitText(t, a.Text, "25 110")
	v.Write("b", []byte("x\r"))
	waitText(t, b.Text, "got x")
	if a.Text() != "ready\n25 110" || b.Text() != "ready\nx\ngot x" {
		t.Errorf("a shows %q and b %q", a.Text(), b.Text())
	}

	v.SetView(alone("a", Size{20, 5}))
	waitText(t, b.Text, fmt.Sprint(MinRows, MinCols))
}

func TestTheClientThatLastTypedOrResizedDecides(t *testing.T) {
	h, small, large := newHub(t), Size{80, 24}, Size{100, 30}
	p, _ := shell(t, h, "a", "exec cat")
	is := func(size Size) {
		t.Helper()
		eventually(t, fmt.Sprint(size), func() bool { return p.currentSize() == size })
	}
	one := attach(t, h, alone("a", small))
	two := attach(t, h, alone("a", large))
	is(large)
	one.Write("a", []byte("x"))
	is(small)
	two.Write("a", []byte(focusLost))
	settle(t, two)
	if p.currentSize() != small {
		t.Error("a client that lost the focus took over")
	}
	two.SetView(alone("a", Size{90, 30}))
	is(Size{90, 30})
	two.Close()
	is(small)
}

func TestPanesHaveTheColoursOfTheClientLastUsed(t *testing.T) {
	h := newHub(t)
	dark, light := attach(t, h, alone("a", Size{80, 24})), attach(t, h, alone("a", Size{80, 24}))
	dark.SetColors(vt.Colors{Bg: vt.RGB(0, 0, 0)})
	light.SetColors(vt.Colors{Bg: vt.RGB(255, 255, 255)})
	settle(t, dark)
	settle(t, light)
	p, _ := shell(t, h, "a", `stty raw -echo; printf '\e[?2031h\e[?996n'; exec cat -v`)
	const isDark, isLight = "^[[?997;1n", "^[[?997;2n"
	waitText(t, p.Text, isLight)
	dark.Claim()
	waitText(t, p.Text, isLight+isDark)
	light.Write("a", []byte("x"))
	waitText(t, p.Text, isLight+isDark+isLight+"x")
	light.Close()
	waitText(t, p.Text, "x"+isDark)
}

func TestAnEndedPaneIsWrappedForEachNewSize(t *testing.T) {
	h, wide := newHub(t), Size{80, 10}
	v := attach(t, h, alone("a", wide))
	line, rule := strings.Repeat("x", 70)+" end", strings.Repeat("─", 80)
	_, exits := shell(t, h, "a", `printf '\e[?1049hfirst\n\n\n\n\n\n\n%s\n%s\nlast' "$L" "$R"`, "L="+line, "R="+rule)
	exited(t, exits)
	waitText(t, mirrored(v, "a"), "last")
	before := v.Screen("a").Rows

	v.SetView(alone("a", Size{40, 10}))
	want := line + "\n" + rule[:len(rule)/2] + "\nlast"
	waitText(t, mirrored(v, "a"), want)
	s, err := v.Snapshot(t.Context(), "a")
	if err != nil || s.Cols != 40 || s.History != 1 || s.Rows[0] != "first" || !slices.Equal(s.Rows[1:], v.Screen("a").Rows) {
		t.Errorf("got %+v, %v", s, err)
	}

	v.SetView(alone("a", wide))
	eventually(t, "the first layout", func() bool { return slices.Equal(v.Screen("a").Rows, before) })
}

func TestInputPastTheQueuesLimitIsDroppedWhole(t *testing.T) {
	p, _ := shell(t, newHub(t), "a", "stty raw -echo; echo ready; exec sleep 300")
	waitText(t, p.Text, "ready")
	paste := make([]byte, maxInput/2+1<<20)
	p.write(paste)
	p.write(paste)
	p.mu.Lock()
	defer p.mu.Unlock()
	if n := len(p.input); n == 0 || n > len(paste) {
		t.Errorf("%d bytes wait, of two pastes of %d", n, len(paste))
	}
}

func TestALargePasteArrivesWholeAndBlocksNobody(t *testing.T) {
	h, dir := newHub(t), t.TempDir()
	var paste []byte
	for i := 0; len(paste) < 2<<20; i++ {
		paste = fmt.Appendf(paste, "%d\t\x02本\n", i)
	}
	v := attach(t, h, alone("a", Size{80, 24}))
	p, exits := shell(t, h, "a", `stty raw -echo; echo ready; until [ -e "$D/go" ]; do sleep 0.02; done; head -c $N >"$D/got"`,
		"D="+dir, "N="+strconv.Itoa(len(paste)+3))
	other, _ := shell(t, h, "b", "exec cat")
	waitText(t, p.Text, "ready")
	v.Write("a", paste)
	v.Write("a", []byte("end"))
	v.Write("b", []byte("still here"))
	waitText(t, other.Text, "still here")
	v.SetView(alone("b", Size{80, 24}))
	if err := os.WriteFile(filepath.Join(dir, "go"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	exited(t, exits)
	if got, _ := os.ReadFile(filepath.Join(dir, "got")); !bytes.Equal(got, append(paste, "end"...)) {
		t.Errorf("got %d bytes that differ from the %d sent", len(got), len(paste)+3)
	}
}

func TestAStoppedClientHoldsNothingUp(t *testing.T) {
	h := newHub(t)
	resume := make(chan struct{})
	stopped := NewViewer(connect(t, h), func() { <-resume })
	stopped.SetView(alone("a", Size{500, 200}))
	live := attach(t, h, alone("a", Size{500, 200}))
	_, exits := shell(t, h, "a", "head -c 15000000 /dev/urandom | base64 | tr -d '\n'; echo; echo the end")
	exited(t, exits)
	waitText(t, mirrored(live, "a"), "the end")
	close(resume)
	waitText(t, mirrored(stopped, "a"), "the end")
}

func TestEventsGoOnceToOneClient(t *testing.T) {
	h := newHub(t)
	typist, other := attach(t, h, alone("a", Size{80, 24})), attach(t, h, alone("a", Size{80, 24}))
	shell(t, h, "a", `read -r; printf '\a\e]52;c;5pys\a'; read -r; printf '\e]52;c;ZW5k\a'; exec cat`)
	var got []Event
	for _, n := range []int{2, 3} {
		typist.Write("a", []byte("\r"))
		eventually(t, "events", func() bool { got = append(got, typist.Events()...); return len(got) >= n })
	}
	settle(t, other)
	want := []Event{{Pane: "a", Bell: true}, {Pane: "a", Clipboard: "本"}, {Pane: "a", Clipboard: "end"}}
	if stray := other.Events(); !slices.Equal(got, want) || stray != nil {
		t.Errorf("the typist got %v and the other client %v", got, stray)
	}
}

func TestNoHalfDrawnFrameIsSeen(t *testing.T) {
	h := newHub(t)
	v := attach(t, h, alone("a", Size{80, 24}))
	// Each write ends one frame and begins the next, so the pane is never at rest between frames.
	shell(t, h, "a", `printf '\e[?2026h0'; for ((i = 1; ; i++)); do printf ' %d\e[?2026l\e[?2026h\r\e[K%d' $((i - 1)) $i; done`)
	seen := map[string]bool{}
	eventually(t, "ten frames", func() bool {
		s, err := v.Snapshot(t.Context(), "a")
		if err != nil {
			t.Fatal(err)
		}
		for _, text := range []string{mirrored(v, "a")(), vt.Text(s.Rows)} {
			if left, right, _ := strings.Cut(text, " "); left != right {
				t.Fatalf("saw %q", text)
			}
		}
		seen[mirrored(v, "a")()] = true
		return len(seen) > 10
	})
}

func TestAFrameThatNeverEndsIsShown(t *testing.T) {
	t.Parallel()
	h := newHub(t)
	v := attach(t, h, alone("a", Size{80, 24}))
	shell(t, h, "a", `printf '\e[?2026hstuck'; exec cat`)
	waitText(t, mirrored(v, "a"), "stuck")
}

func TestSnapshotsAreConsistentDuringOutputAndAfterIt(t *testing.T) {
	h := newHub(t)
	v := attach(t, h, View{})
	p, _ := shell(t, h, "a", "exec seq 100000000")
	check := func() *Screen {
		s, err := v.Snapshot(t.Context(), "a")
		if err != nil {
			t.Fatal(err)
		}
		first, _ := strconv.Atoi(s.Rows[0].Text())
		for i, r := range s.Rows[:s.History+s.Cursor.Y] {
			if r.Text() != strconv.Itoa(first+i) {
				t.Fatalf("row %d after %d is %q", i, first, r)
			}
		}
		return s
	}
	eventually(t, "full scrollback", func() bool { return check().History == vt.MaxHistory })
	p.Stop()
	if s := check(); !s.Exited || s.History != vt.MaxHistory {
		t.Errorf("exited: %v, history: %d", s.Exited, s.History)
	}
}
