package e2e

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"pimux/cmd/internal/rig"
	"pimux/cmd/internal/scripted"
)

// leadHears waits for the lead's nth request, and checks the prompt that it ends with.
func leadHears(t *testing.T, p *rig.Project, n int, want string) {
	t.Helper()
	if got := p.WaitRequest(scripted.Lead, n).Last().Text; got != want {
		t.Fatalf("prompt %d is %.300q, want %.300q", n, got, want)
	}
}

func numberedLines(n int) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, "- line %03d.\n", i+1)
	}
	return text.String()
}

func TestUIKeysReachPi(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	term := openUI(p)
	for i, c := range []struct{ typed, want string }{
		{"a\x1b[13;2ub\r", "a\nb"},    // kitty
		{"c\x1b[27;2;13~d\r", "c\nd"}, // modifyOtherKeys
		// Presses and releases of a shifted key, an AltGr character, Backspace and Enter.
		{"\x1b[97:65;2u\x1b[97:65;2:3u€xy\x1b[127u\x1b[127;1:3u\x1b[13u\x1b[13;1:3u", "A€x"},
	} {
		term.Type(c.typed)
		leadHears(t, p, i+1, c.want)
		p.WaitFor("the reply", func() bool { return strings.Count(term.Screen(), "Understood.") == i+1 })
		term.WaitText("lead · idle")
	}

	pasted := strings.Repeat("one\ttwo \x02d three\n", 200) + "end"
	term.Paste(pasted)
	term.WaitText("201 lines")
	if n := len(p.Model.Requests(scripted.Lead)); n != 3 {
		t.Fatalf("the paste was submitted: %d requests", n)
	}
	term.Keys("Enter")
	if got := p.WaitRequest(scripted.Lead, 4).Last().Text; strings.Count(got, "d three\n") != 200 {
		t.Errorf("Pi got %.200q", got)
	}
}

func TestUIAltEnterEscAndSuspendInPi(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	p.Model.On(scripted.Lead, scripted.Steps(scripted.Hang(), scripted.Say("Back again.")))
	term := openUI(p)
	term.Submit("go")
	p.WaitRequest(scripted.Lead, 1)
	term.Type("later\x1b\r")
	term.WaitText("Follow-up: later")
	term.Keys("Escape")
	term.WaitText("lead · idle")
	term.Keys("C-z")
	p.WaitFor("Pi to answer after ctrl+z", func() bool {
		term.Keys("Enter")
		return strings.Contains(term.Screen(), "Back again.")
	})
}

func TestUIReadsAKeySplitAtEachByte(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	term := openUI(p)
	// A lone ESC is a key once nothing follows it in time, so the first cut comes after two bytes.
	for _, part := range []string{"a", "\x1b[", "1", "3", ";", "2", "u", "\xe2\x82", "\xac", "\r"} {
		term.Type(part)
	}
	leadHears(t, p, 1, "a\n€")
}

func TestUISteeringTakesALargePaste(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	term := openUI(p)
	id, gate := heldTeam(p, "ada")
	term.WaitText("ada")
	term.Keys("C-b", "1", "Enter")
	pasted := strings.Repeat("a tab\there, the prefix \x02d there, and padding.\n", 2300) + "the end"
	term.Paste(pasted)
	term.WaitText(" STEER ", "the end")
	term.Keys("Enter")
	term.WaitText("○ queued")
	gate.Open()
	p.WaitSession(id, "completed")
	if n := p.WaitRequest("ada", 2).Count(pasted); n != 1 {
		t.Errorf("the %d bytes arrived intact %d times", len(pasted), n)
	}
}

func TestUILeavesArrowsToPisMenus(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	term := openUI(p)
	heldTeam(p, "ada")
	term.WaitText("↓ fleet")
	term.Slash("/model")
	term.WaitText(scripted.OtherID)
	term.Keys("Down", "Enter")
	term.WaitText("Model: " + scripted.OtherID)
	term.WaitText(" PANE ")
}

func TestUISurvivesATinyTerminal(t *testing.T) {
	for _, mode := range []string{"fullscreen", "regular"} {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			p := rig.New(t)
			reply := scripted.Say(numberedLines(100))
			reply.Pace = 5 * time.Millisecond
			p.Model.On(scripted.Lead, scripted.Steps(reply))
			term := openUI(p, "--tui-mode", mode)
			id, gate := heldTeam(p, "ada")
			term.Submit("count")
			term.WaitText("line 0")
			term.Resize(20, 5)
			term.WaitGone("pimux ·")
			term.Resize(120, 36)
			term.WaitText("line 100.", "lead · idle")
			gate.Open()
			p.WaitSession(id, "completed")
		})
	}
}

func TestUIResizesOnAZoomButNotOnASwitch(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	term := openUI(p)
	const report = `const say = what => console.log(what, process.stdout.getWindowSize().join("x"))
		say("started"); process.on("SIGWINCH", () => say("resized")); process.stdin.on("data", () => say("now"))`
	p.Run("pane", "new", "--", "node", "-e", report).OK()
	term.WaitText("started 90x32")
	term.Type(strings.Repeat("\x02n", 50) + "\r")
	term.WaitText("now 90x32")
	term.Keys("C-b", "z")
	term.WaitText("resized 120x35")
	term.Keys("Enter")
	if screen := term.WaitText("now 120x35"); strings.Count(screen, "resized") != 1 {
		t.Errorf("want one resize:\n%s", screen)
	}
	term.Resize(20, 5)
	term.WaitText("resized 40x10")
}

func TestUIScrollsAndCopiesALongConversation(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	p.Team("crew", "ada")
	first := scripted.Bash("true")
	first.Text = numberedLines(300)
	p.Model.On("ada", scripted.Steps(first, scripted.Hang()))
	term := openUI(p)
	p.Start("crew", rig.Assign("ada"))
	term.WaitText("ada")
	term.Keys("C-b", "1")
	term.WaitText("line 300.")
	p.WaitRequest("ada", 2)
	term.Keys("PPage")
	term.WaitGone("line 300.")
	term.Keys("End")
	term.WaitText("line 300.")

	term.Keys("[", "g")
	term.WaitText(" COPY ", "line 001.")
	term.Keys("/")
	term.Submit("line 001")
	term.Keys("v", "e", "e", "y")
	waitCopied(t, p, term, "line 001")
	term.WaitText(" WATCH ", "line 300.")
}

func TestUISelectsAcrossScreensWithTheMouse(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	p.Model.On(scripted.Lead, scripted.Steps(scripted.Say(numberedLines(300))))
	term := openUI(p)
	term.Submit("count")
	term.WaitText("line 300.", "lead · idle")
	x, y := cellOf(term, "line 300.")
	term.Type(fmt.Sprintf("\x1b[<0;%d;%dM\x1b[<32;%d;10M", x+8, y, x))
	p.WaitFor("the first line", func() bool {
		term.Type(strings.Repeat(fmt.Sprintf("\x1b[<64;%d;10M", x), 10))
		return strings.Contains(term.Screen(), "line 001.")
	})
	term.Type(strings.Repeat(fmt.Sprintf("\x1b[<64;%d;10M", x), 20) + fmt.Sprintf("\x1b[<32;%d;3M\x1b[<0;%[1]d;3m", x))
	p.WaitFor("a copy", func() bool { return len(copiedTexts(term)) > 0 })
	got := copiedTexts(term)
	if want := strings.Fields(numberedLines(300)); len(got) != 1 || !strings.HasSuffix(strings.Join(strings.Fields(got[0]), " "), strings.Join(want, " ")) {
		t.Errorf("copied %q", got)
	}
}

// numberedRows returns what each row of a screen has of numberedLines, whatever the sidebar and the scroll bar show.
func numberedRows(screen string) (lines []string) {
	numbered := regexp.MustCompile(`(line|later) \d+`)
	for row := range strings.Lines(screen) {
		lines = append(lines, numbered.FindString(row))
	}
	return lines
}

// waitInOrder returns the numberedRows of a screen that has the line and on which they count up without a gap. A frame
// that has only partly arrived does not.
func waitInOrder(p *rig.Project, term *rig.Terminal, line string) (rows []string) {
	word, _, _ := strings.Cut(line, " ")
	all := strings.Join(numberedRows(strings.ReplaceAll(numberedLines(999), "line", word)), "")
	p.WaitFor(line+" among lines in order", func() bool {
		rows = numberedRows(term.Screen())
		return slices.Contains(rows, line) && strings.Contains(all, strings.Join(rows, ""))
	})
	return rows
}

func TestUIHoldsAScrolledViewWhilePiStreams(t *testing.T) {
	for mode, keys := range map[string]struct{ top, end []string }{
		"fullscreen": {[]string{"C-Home"}, []string{"C-End"}},
		"regular":    {[]string{"C-b", "[", "g"}, []string{"q"}},
	} {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			p := rig.New(t)
			first, stream := scripted.Bash("true"), scripted.Say(strings.ReplaceAll(numberedLines(150), "line", "later"))
			first.Text, stream.Pace, stream.Gate = numberedLines(100), 4*time.Millisecond, scripted.NewGate()
			p.Model.On(scripted.Lead, scripted.Steps(first, stream))
			term := openUI(p, "--tui-mode", mode)
			term.Submit("count")
			p.WaitRequest(scripted.Lead, 2)
			term.WaitText("line 100.")
			term.Keys(keys.top...)
			before := waitInOrder(p, term, "line 001")

			stream.Gate.Open()
			p.WaitFor("the end of the stream", func() bool {
				screen := term.Screen()
				if now := numberedRows(screen); !slices.Equal(now, before) {
					t.Fatalf("new output turned %q into %q", before, now)
				}
				return strings.Contains(screen, "lead · idle")
			})
			term.Keys(keys.end...)
			waitInOrder(p, term, "later 150")
		})
	}
}

func TestUIShowsAStandInForAnImage(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	var picture bytes.Buffer
	if err := png.Encode(&picture, image.NewGray(image.Rect(0, 0, 8, 8))); err != nil {
		t.Fatal(err)
	}
	p.Write("dot.png", picture.String())
	p.Model.On(scripted.Lead, scripted.Steps(scripted.Call("read", scripted.Args{"path": "dot.png"}), scripted.Say("A grey square.")))
	term := p.Terminal(120, 36, "TERM=xterm-kitty", "KITTY_WINDOW_ID=1", "TERM_PROGRAM=ghostty", p.Bin(), "--", "look")
	term.WaitText("A grey square.")
	term.Keys("C-o")
	if screen := term.WaitText("image/png"); strings.Contains(screen, "iVBOR") || strings.Contains(term.Output(), "\x1b_G") {
		t.Errorf("image data reached the terminal:\n%s", screen)
	}
}

func TestUIPassesOnTheTerminalsColours(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	term := openUI(p)
	term.Type("\x1b]11;rgb:fafa/")
	term.Type("f0f0/e0e0\x1b\\")
	term.Submit("hello")
	leadHears(t, p, 1, "hello")
	p.Run("pane", "new", "--", "sh", "-c", `stty raw -echo; printf '\033]52;c;?\007\033]11;?\007'; exec cat -v`).OK()
	if screen := term.WaitText("rgb:fafa/f0f0/e0e0"); strings.Contains(screen, "^[]52") {
		t.Errorf("the pane could read the clipboard:\n%s", screen)
	}
}

func TestUIForwardsPisOwnCopy(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	p.Setenv("WAYLAND_DISPLAY", p.Path("no-desktop")) // on a desktop Pi would by itself use only that one's clipboard
	term := openUI(p)
	term.Submit("hello")
	x, y := cellOf(term, "Understood.")
	term.WaitText("lead · idle")
	dragMouse(term, x, y, x+9, y)
	waitCopied(t, p, term, "Understood")
}

func TestUIRestoresTheTerminal(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	kill := func(pid int, signal syscall.Signal) {
		if err := syscall.Kill(pid, signal); err != nil {
			t.Fatal(err)
		}
	}
	for _, end := range []struct {
		says string
		do   func(*rig.Terminal)
	}{
		{"", func(term *rig.Terminal) { term.Keys("C-b", "d") }},
		{"ended by a signal", func(term *rig.Terminal) {
			pid, err := strconv.Atoi(term.Var("pane_pid"))
			if err != nil {
				t.Fatal(err)
			}
			kill(pid, syscall.SIGTERM)
		}},
		{"server has stopped", func(*rig.Terminal) { kill(p.ServerPID(), syscall.SIGKILL) }},
	} {
		term := openUI(p)
		end.do(term)
		if code := term.WaitExit(); end.says == "server has stopped" && code != 1 {
			t.Errorf("exit code %d after the server's death", code)
		}
		if end.says == "server has stopped" {
			term.WaitText(end.says)
		}
		if modes := term.Var("alternate_on") + term.Var("mouse_any_flag") + term.Var("wrap_flag") + term.Var("pane_key_mode"); modes != "001VT10x" {
			t.Errorf("%q left the modes %s", end.says, modes)
		}
	}
}
