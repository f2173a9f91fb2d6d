package panes

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pimux/panes/vt"
)

// startPi shows a real Pi with no account, and returns once it takes input.
func startPi(t *testing.T, args ...string) (*Viewer, *Pane, chan Exit) {
	t.Helper()
	home := t.TempDir()
	// Without a model Pi would open on a warning. This one is never called.
	models := `{"providers": {"none": {"baseUrl": "http://127.0.0.1:1", "api": "openai-completions", "apiKey": "x", "models": [{"id": "unused"}]}}}`
	if err := os.WriteFile(filepath.Join(home, "models.json"), []byte(models), 0o600); err != nil {
		t.Fatal(err)
	}
	h := newHub(t)
	v := attach(t, h, alone("pi", Size{80, 24}))
	p, exits := start(t, h, Spec{
		ID: "pi", Dir: home, Argv: append([]string{"pi", "--no-session", "--model", "none/unused"}, args...),
		Env: []string{"HOME=" + home, "PI_CODING_AGENT_DIR=" + home, "PI_OFFLINE=1"},
	})
	waitText(t, mirrored(v, "pi"), "unused")
	v.Write("pi", []byte("draft"))
	waitText(t, mirrored(v, "pi"), "draft")
	return v, p, exits
}

func TestPiSurvivesCtrlZAndATinyWindow(t *testing.T) {
	for _, mode := range []string{"fullscreen", "regular"} {
		t.Run(mode, func(t *testing.T) {
			v, p, exits := startPi(t, "--tui-mode", mode)
			text := mirrored(v, "pi")
			for range 3 {
				// Pi draws everything anew when it resumes, and nothing else takes this text away.
				p.mu.Lock()
				p.interpret([]byte("\x1b7\x1b[Hleft over\x1b8"))
				p.mu.Unlock()
				waitText(t, text, "left over")
				v.Write("pi", []byte("\x1b[122;5u"))
				eventually(t, "Pi to come back", func() bool {
					return !strings.Contains(text(), "left over") && v.Screen("pi").Modes.KittyFlags == 7
				})
			}
			const typed = "draft!"
			v.Write("pi", []byte("!"))
			waitText(t, text, typed)
			for _, c := range []struct{ window, pty Size }{{Size{20, 5}, Size{MinCols, MinRows}}, {Size{90, 30}, Size{90, 30}}} {
				v.SetView(alone("pi", c.window))
				waitText(t, text, "\n"+strings.Repeat("─", c.pty.Cols)+"\n"+typed)
			}
			before := p.Text()
			p.Stop()
			if e := exited(t, exits); e.Signal != 0 || p.Text() != before {
				t.Errorf("after %v the screen is\n%s\nand it was\n%s", e, p.Text(), before)
			}
		})
	}
}

func TestPiTakesUpColorsThatArriveLate(t *testing.T) {
	v, _, _ := startPi(t)
	border := func() (c vt.Color) {
		for _, row := range v.Screen("pi").Rows {
			for _, cell := range row.Cells() {
				if cell.Text == "─" {
					c = cell.Style.Fg
				}
			}
		}
		return c
	}
	for _, colors := range []vt.Colors{{Fg: vt.RGB(0, 0, 0), Bg: vt.RGB(255, 255, 255)}, {Fg: vt.RGB(255, 255, 255), Bg: vt.RGB(0, 0, 0)}} {
		before := border()
		v.SetColors(colors)
		eventually(t, "another true colour", func() bool {
			_, _, _, rgb := border().RGB()
			return rgb && border() != before
		})
	}
	if text := mirrored(v, "pi")(); !strings.Contains(text, "\ndraft\n") {
		t.Errorf("a reply was typed into the editor:\n%s", text)
	}
}
