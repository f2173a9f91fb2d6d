package themes

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/gdamore/tcell/v2"
)

func terminal(t *testing.T, term, colorTerm, noColor string) {
	t.Setenv("TERM", term)
	t.Setenv("COLORTERM", colorTerm)
	t.Setenv("NO_COLOR", noColor)
}

func eachRole(t *testing.T, check func(th *Theme, role string, style tcell.Style)) {
	for _, name := range Names("") {
		th, err := Load(name, "")
		if err != nil {
			t.Fatal(err)
		}
		for field, value := range reflect.ValueOf(th).Elem().Fields() {
			if style, ok := value.Interface().(tcell.Style); ok {
				check(th, field.Name, style)
			}
		}
	}
}

func TestBuiltInThemesAreReadable(t *testing.T) {
	terminal(t, "xterm", "truecolor", "")
	eachRole(t, func(th *Theme, role string, style tcell.Style) {
		fg, bg, _ := Over(th.Base, style).Decompose()
		if th.Name == "default" {
			if fg.IsRGB() || bg != tcell.ColorReset {
				t.Errorf("default %s does not follow the terminal", role)
			}
		} else if ratio := contrast(fg, bg); ratio < minContrast {
			t.Errorf("%s %s has a contrast of %.1f", th.Name, role, ratio)
		}
	})
}

func TestFewColoursKeepSelectionAndAttentionVisible(t *testing.T) {
	for _, noColor := range []string{"", "1"} {
		terminal(t, "linux", "", noColor)
		eachRole(t, func(th *Theme, role string, style tcell.Style) {
			fg, bg, attrs := style.Decompose()
			if fg.IsRGB() || bg.Valid() || noColor != "" && fg.Valid() {
				t.Errorf("NO_COLOR=%s: %s %s has the colours %v on %v", noColor, th.Name, role, fg, bg)
			}
			if role == "Selection" && attrs&tcell.AttrReverse == 0 || role == "Attention" && attrs&tcell.AttrBold == 0 {
				t.Errorf("NO_COLOR=%s: %s %s does not stand out", noColor, th.Name, role)
			}
		})
	}
}

func TestUsersOwnTheme(t *testing.T) {
	terminal(t, "xterm-256color", "", "")
	dir := t.TempDir()
	load := func(text string) (*Theme, error) {
		if err := os.WriteFile(filepath.Join(dir, "Mine.toml"), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		return Load("mine", dir)
	}
	th, err := load("\ufeffextends = \"dark\"\r\n[palette]\r\naccent = \"#FF0000\"\r\n[roles]\r\nneeds_input = \"bold 9 on accent\"\r\n")
	red := tcell.NewHexColor(0xff0000)
	want := tcell.StyleDefault.Bold(true).Foreground(tcell.PaletteColor(9)).Background(red)
	dark, _ := Load("dark", dir)
	if err != nil || th.Status("needs_input") != want || th.Running != tcell.StyleDefault.Foreground(red) || th.Base != dark.Base {
		t.Errorf("got %+v, %v", th, err)
	}
	for text, want := range map[string]string{
		"[roles]\nacent = \"red\"":         "Mine.toml:2: acent: no such role",
		"\n[palette]\nred = \"#12\"":       `Mine.toml:3: red: "#12" is not a colour`,
		"[roles]\ndim = \"blinking\"":      `Mine.toml:2: dim: "blinking" is not a colour`,
		"extends = \"nope\"":               `no built-in theme named "nope"`,
		"[colors]\na = 1":                  "unknown key colors",
		strings.Repeat("#", maxFile+1):     "at most 64 KiB",
		strings.Repeat("a.", maxNesting+1): "at most 1000 dots",
		"\n[roles":                         "line 2",
	} {
		if th, err := load(text); err == nil || !strings.Contains(err.Error(), want) || th.Name != "default" {
			t.Errorf("%.80q gave the theme %s and %v, want %q", text, th.Name, err, want)
		}
	}
	if _, err := Load("../Mine", dir); err == nil || !strings.Contains(err.Error(), "Mine, contrast, dark") {
		t.Errorf("an unknown name gave %v", err)
	}
}

func TestTheDefaultFitsDarkAndLightTerminals(t *testing.T) {
	terminal(t, "xterm-256color", "", "")
	var palette [16]tcell.Color
	for i := range palette {
		palette[i] = tcell.PaletteColor(i).TrueColor()
	}
	for _, background := range []tcell.Color{tcell.NewHexColor(0x101010), tcell.NewHexColor(0xfafafa)} {
		th := Default().Fit(background, palette)
		for _, style := range th.roles() {
			if fg, _, _ := style.Decompose(); fg.Valid() && contrast(fg, background) < minContrast {
				t.Errorf("%v is hard to read on %v", fg, background)
			}
		}
		if _, tint, _ := th.Selection.Decompose(); !tint.IsRGB() || contrast(tint, background) < 1.3 {
			t.Errorf("the selection is %v on %v", tint, background)
		}
	}
	if *Default().Fit(tcell.ColorDefault, palette) != *Default() {
		t.Error("the theme changed though the background is unknown")
	}
	t.Setenv("NO_COLOR", "1")
	if *Default().Fit(tcell.NewHexColor(0), palette) != *Default() {
		t.Error("the theme changed in spite of NO_COLOR")
	}
}
