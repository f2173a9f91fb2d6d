package config

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/BurntSushi/toml"
)

func newHome(t *testing.T) (project string) {
	t.Setenv("XDG_CONFIG_HOME", filepath.Join(t.TempDir(), "config"))
	t.Setenv("COLORTERM", "truecolor")
	t.Setenv("NO_COLOR", "")
	return t.TempDir()
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func wantProblems(t *testing.T, got []Problem, want ...string) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("got the problems %q, want %q", got, want)
	}
	for i, p := range got {
		if !strings.Contains(p.Error(), want[i]) {
			t.Errorf("got %q, want %q", p, want[i])
		}
	}
}

func TestEveryMistakeCostsOnlyItsOwnLine(t *testing.T) {
	root := newHome(t)
	write(t, UserFile(), "\ufeff"+strings.ReplaceAll(`pi = "/opt/pi"
[Team]
concurency = 2
revisions = 1 2
retire_after = "1m"
retire_after = "2m"
concurrency = 300
[ui]
theme = "nope"
mouse = "perhaps"
notify = "Desktop"
sidebar_width = [
  1,
]
[keys]
prefix = "C-a"
pane = { "ctrl+a" = ":cancel", f5 = ":cancel" }
[keys.confirm]
j = "jump"
[keys.flet]
a = "b"
[ui
mouse = false
`, "\n", "\r\n"))
	c, problems := Load(root)
	wantProblems(t, problems,
		`config.toml:3: unknown setting "team.concurency"; did you mean team.concurrency?`, ":4: expected",
		":6: team.retire_after is already set on line 5", ":7: team.concurrency must be from 1 to 256",
		`:9: ui.theme: no theme named "nope"`, ":10: ui.mouse must be true or false", ":12: ui.sidebar_width takes one value",
		`:17: key "ctrl+a" clashes with the prefix`, `:19: unknown action "jump"`, `:21: unknown mode "flet"`, ":22: ")
	want := defaults()
	want.Pi, want.Team.RetireAfter, want.UI.Notify, want.Keys = "/opt/pi", time.Minute, "desktop", c.Keys
	if keys := c.Keymap(); !reflect.DeepEqual(c, want) || keys.Prefix() != "ctrl+a" || keys.Lookup("pane", "f5") != ":cancel" {
		t.Errorf("got %+v", c)
	}
}

func TestAProjectMayOnlyLowerLimitsAndChangeLooks(t *testing.T) {
	root := newHome(t)
	write(t, UserFile(), "team.concurrency = 20")
	write(t, projectFile(root), `pi = "./pi"
team = { concurrency = 12, revisions = 9 }
ui.theme = "paper"
keys.pane.enter = ":cancel"
keys.prefix = "enter"`)
	c, problems := Load(root)
	wantProblems(t, problems, `pimux.toml:1: pi = "./pi" is ignored until`, ":2: team.revisions = 9 is ignored", ":4: keys.pane.enter is ignored", ":5: keys.prefix is ignored")
	want := defaults()
	want.Team.Concurrency, want.UI.Theme = 12, "paper"
	if !reflect.DeepEqual(c, want) {
		t.Errorf("got %+v", c)
	}
}

func TestPrintedSettingsReadBackTheSame(t *testing.T) {
	root := newHome(t)
	text, err := toml.Marshal(defaults().Tree())
	if err != nil {
		t.Fatal(err)
	}
	write(t, UserFile(), string(text))
	c, problems := Load(root)
	wantProblems(t, problems)
	if !reflect.DeepEqual(c.Tree(), defaults().Tree()) {
		t.Errorf("got %v", c.Tree())
	}
}

func TestSetKeepsTheRestOfTheFile(t *testing.T) {
	for _, c := range []struct{ before, key, value, after string }{
		{"", "ui.theme", "dark", "[ui]\ntheme = \"dark\"\n"},
		{"# mine\npi  =  \"a#b\" # why\n", "pi", `c"d`, "# mine\npi  =  \"c\\\"d\" # why\n"},
		{"[ui]\r\nmouse = true\r\n\r\n# next\r\n[team]", "ui.sidebar_width", "30", "[ui]\r\nmouse = true\r\nsidebar_width = 30\r\n\r\n# next\r\n[team]\r\n"},
		{"ui.mouse = true", "ui.notify", "off", "ui.mouse = true\nui.notify = \"off\"\n"},
		{"\ufeffpi = \"\"\"\né]\\e\n\"\"\"\t# why\r\n", "pi", "x", "\ufeffpi = \"x\"\t# why\r\n"},
		{"  pi = 'é' # why", "pi", "x", "  pi = \"x\" # why"},
		{"pi = /opt/pi\r\n", "pi", "x", "pi = \"x\"\r\n"},
		{"pi = \"open\n", "pi", "x", "pi = \"x\"\n"},
		{"pi = bare", "pi", "x", "pi = \"x\""},
		{"pi = ''", "pi", "x", "pi = \"x\""},
		{"pi = \n", "pi", "x", "pi = \"x\"\n"},
		{"pi = [ # one\n  1,\n] # why\n", "pi", "x", "pi = \"x\" # why\n"},
		{"[ui]\n", "pi", "x", "pi = \"x\"\n[ui]\n"},
		{"[ui]\ntheme = dark\nbad = 1\n", "ui.theme", "light", "[ui]\ntheme = \"light\"\nbad = 1\n"},
		{"[keys.confirm]\nC-x = \"no\"\n", "keys.confirm.ctrl+x", "yes", "[keys.confirm]\nC-x = \"yes\"\n"},
		{"[keys]\nprefix = \"C-a\"\n", "keys.prefix..", ":cancel", "[keys]\nprefix = \"C-a\"\n\n[keys.after_prefix]\n\".\" = \":cancel\"\n"},
	} {
		root := newHome(t)
		target := filepath.Join(root, "dotfile")
		write(t, target, c.before)
		write(t, filepath.Join(themeDir(), "keep"), "")
		if err := os.Symlink(target, UserFile()); err != nil {
			t.Fatal(err)
		}
		err := Set(c.key, c.value)
		if got, _ := os.ReadFile(target); err != nil || string(got) != c.after {
			t.Errorf("setting %s gave %q, %v; want %q", c.key, got, err, c.after)
		}
		loaded, _ := Load(root)
		if got, err := loaded.Get(c.key); err != nil || got != c.value && got != 30 {
			t.Errorf("%s reads back as %v, %v", c.key, got, err)
		}
	}
}

func TestSetRefusesWhatLoadWouldReport(t *testing.T) {
	newHome(t)
	const text = "team = { revisions = 1 }\n[keys.pane]\nf5 = \":cancel\"\n"
	write(t, UserFile(), text)
	for setting, want := range map[string]string{
		"ui.theme nope": "no theme named", "ui.sidebar_width 2": "from 16 to 80", "ui.them x": "did you mean ui.theme",
		"keys.prefix f5": "clashes with the prefix", "keys.confirm.j jump": "unknown action", "keys.confirm.jj yes": "unknown key",
		"team.revisions 2": "inline table",
	} {
		key, value, _ := strings.Cut(setting, " ")
		err := Set(key, value)
		if got, _ := os.ReadFile(UserFile()); err == nil || !strings.Contains(err.Error(), want) || string(got) != text {
			t.Errorf("%s gave %v and left %q", setting, err, got)
		}
	}
}

func TestWatchFollowsFilesThatDoNotExistYet(t *testing.T) {
	root := newHome(t)
	seen := make(chan Config, 100)
	if err := Watch(t.Context(), root, func(c Config, _ []Problem) { seen <- c }); err != nil {
		t.Fatal(err)
	}
	change := func(path, text string, applied func(Config) bool) {
		t.Helper()
		write(t, path, text)
		for {
			select {
			case c := <-seen:
				if applied(c) {
					return
				}
			case <-time.After(20 * time.Second):
				t.Fatalf("the change to %s was not seen", path)
			}
		}
	}
	mine := filepath.Join(themeDir(), "mine.toml")
	change(UserFile(), "ui.theme = 'mine'\nui.mouse = false", func(c Config) bool { return !c.UI.Mouse })
	change(mine, "", func(c Config) bool { return c.UI.Theme == "mine" })
	change(mine, "roles.title = 'dim'", func(c Config) bool { return c.Theme().Title == c.Theme().Dim })
	change(projectFile(root), "team.revisions = 0", func(c Config) bool { return c.Team.Revisions == 0 })
}

func TestAMistakeInABudgetOrAnApprovalIsMarked(t *testing.T) {
	for text, want := range map[string]bool{
		"[budget]\ncost = $5": true, "[budget]\ntime = 30": true, "[budgt]\ncost = 5": true, "[budget\ncost = 5": true,
		"[team]\naprove_plan = true\napprove_plan = yes": true, "[ui]\nverify = 'make'": true, "\xff\xfe[\x00": true,
		strings.Repeat("?\n", maxBroken+1): true,
		"[ui]\npreview = true":             false, "[ui\nmouse = true": false, "[models]\nreviewer = ''": false, "no TOML": false,
	} {
		root := newHome(t)
		write(t, UserFile(), text)
		if _, problems := Load(root); len(problems) == 0 || problems[len(problems)-1].Guard != want {
			t.Errorf("%.40q has the problems %+v", text, problems)
		}
	}
}

func TestLongListsAreReadAndDeepKeysRefused(t *testing.T) {
	root := newHome(t)
	write(t, UserFile(), "worktree.seed = [\n"+strings.Repeat("'a.txt', # ]\n", 200)+"]\n"+strings.Repeat("a.", 50_000)+"a = 1")
	c, problems := Load(root)
	wantProblems(t, problems, ":203: one setting may have at most")
	if len(c.Worktree.Seed) != 200 {
		t.Errorf("got %d seeds", len(c.Worktree.Seed))
	}
}

func TestARelativeConfigFolderIsIgnored(t *testing.T) {
	t.Setenv("XDG_CONFIG_HOME", ".config")
	t.Setenv("HOME", "/home/al")
	if got := UserFile(); got != "/home/al/.config/pimux/config.toml" {
		t.Errorf("got %s", got)
	}
}
