package keymap

import (
	"strings"
	"testing"
)

func TestCanonical(t *testing.T) {
	for key, want := range map[string]string{
		"G": "G", "shift+g": "G", "Ctrl+B": "ctrl+b", "C-a": "ctrl+a", "M-X": "alt+X", "shift+ctrl+P": "ctrl+shift+p",
		"Alt+Return": "alt+enter", "PageUp": "pgup", "F12": "f12", "+": "+", "ctrl++": "ctrl++", "ctrl+-": "ctrl+-", "é": "é",
		"": "", "hyper+a": "", "ctrl+": "", "f0": "", "gg": "", "shift+1": "", "\x02": "",
	} {
		if got, err := Canonical(key); got != want || (err != nil) != (want == "") {
			t.Errorf("Canonical(%q) = %q, %v; want %q", key, got, err, want)
		}
	}
}

func TestDefaultsAreCanonicalDescribedAndFreeOfClashes(t *testing.T) {
	m := Default()
	for _, mode := range m.Modes() {
		for _, b := range m.Bindings(mode) {
			if b.Action == "" || b.Label == "" || b.Help == "" || m.Title(mode) == "" {
				t.Errorf("%s: %+v lacks a text", mode, b)
			}
			for _, key := range b.Keys {
				if got, _ := Canonical(key); got != key {
					t.Errorf("%s: %q should be written %q", mode, key, got)
				}
				if got := m.Lookup(mode, key); got != b.Action {
					t.Errorf("%s: %q is bound to both %s and %s", mode, key, got, b.Action)
				}
			}
		}
	}
}

func TestOverrides(t *testing.T) {
	m, problems := New(Overrides{Prefix: "C-a", Modes: map[string]map[string]string{
		"confirm": {"J": "yes", "n": "yes", "q": "none", "x": ":server stop --yes"},
	}}, []string{"server stop"})
	if len(problems) > 0 {
		t.Fatal(problems)
	}
	for _, c := range [][2]string{
		{m.Lookup("pane", "ctrl+a"), Default().Lookup("pane", "ctrl+b")},
		{m.Lookup("prefix", "ctrl+a"), Default().Lookup("prefix", "ctrl+b")},
		{m.Lookup("pane", "ctrl+b"), ""},
		{m.Lookup("confirm", "J") + m.Lookup("confirm", "n") + m.Lookup("confirm", "y"), "yesyesyes"},
		{m.Lookup("confirm", "q"), ""},
		{m.Key("confirm", "yes"), "n"},
		{m.Key("confirm", ":server stop --yes"), "x"},
		{Display("alt+down"), "alt+↓"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}

func TestBadOverridesAreReportedAndLeaveTheDefault(t *testing.T) {
	for want, modes := range map[string]map[string]map[string]string{
		`unknown mode "flet"`:          {"flet": {"a": "b"}},
		`unknown key "entr"`:           {"confirm": {"entr": "yes"}},
		`unknown action "yess"`:        {"confirm": {"y": "yess"}},
		`unknown command "cancelled"`:  {"confirm": {"y": ":cancelled"}},
		`clashes with the prefix`:      {"pane": {"C-b": ":cancel"}},
		`"ctrl+x" clashes with "C-x",`: {"confirm": {"C-x": "yes", "ctrl+x": "no"}},
	} {
		m, problems := New(Overrides{Modes: modes}, []string{"cancel"})
		if len(problems) != 1 || !strings.Contains(problems[0].Err.Error(), want) || m.Lookup("confirm", "y") != "yes" {
			t.Errorf("%v gave %v, want %s", modes, problems, want)
		}
	}
}
