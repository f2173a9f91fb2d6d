package pi

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func write(t *testing.T, path, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestWhatMembersInherit(t *testing.T) {
	top := t.TempDir()
	dir := filepath.Join(top, "project")
	write(t, filepath.Join(dir, "guard.ts"), "")
	write(t, filepath.Join(top, "policy.json"), "")
	for args, want := range map[string]string{
		"--protect guard.ts hello":                "--protect=guard.ts",
		"--protect=-x --strict --offline":         "--protect=-x --strict --offline",
		"--strict @notes.md":                      "--strict",
		"--policy ../policy.json":                 "--policy=" + top + "/policy.json",
		"-e guard.ts -e npm:guard":                "-e " + dir + "/guard.ts -e npm:guard",
		"--model m --verbose hello -c --name n":   "",
		"--system-prompt --approve --tools read":  "",
		"--api-key=secret --api-key secret":       "",
		"--no-mcp -- --protect is a word of mine": "--no-mcp",
	} {
		if got := strings.Join(Inherited(strings.Fields(args), dir), " "); got != want {
			t.Errorf("%s: got %q, want %q", args, got, want)
		}
	}
	once := Lasting(strings.Fields("--strict -t read --protect x hello"), dir)
	if twice := Lasting(once, dir); !slices.Equal(twice, []string{"--strict", "-t", "read", "--protect=x"}) {
		t.Errorf("after two restarts the lead has %q", twice)
	}
}

func TestAWorktreeHasTheTrustOfItsProject(t *testing.T) {
	home := t.TempDir()
	project, tree := filepath.Join(home, "project"), filepath.Join(home, "tree")
	write(t, filepath.Join(project, ".pi/settings.json"), `{"extensions": ["../ignored.ts", "../tracked.ts"]}`)
	for _, file := range []string{"project/ignored.ts", "project/tracked.ts", "tree/tracked.ts"} {
		write(t, filepath.Join(home, file), "")
	}
	for _, c := range []struct{ saved, args, want string }{
		{`{}`, "", ""},
		{`{"~": true, "~/project": null}`, "", "--approve -e ~/project/ignored.ts"},
		{`{"~": true, "~/project": false}`, "", "--no-approve"},
		{`{"~/project": true}`, "-na", "-na --no-approve"},
		{`{"~/project": true}`, "-ne", "-ne --approve"},
		{`{"~/project": true}`, "--agent-dir ~/other", "--agent-dir ~/other"},
	} {
		expand := strings.NewReplacer("~", home).Replace
		write(t, filepath.Join(home, ".pi/agent/trust.json"), expand(c.saved))
		got := InWorktree(strings.Fields(expand(c.args)), []string{"HOME=" + home}, project, tree)
		if strings.Join(got, " ") != expand(c.want) {
			t.Errorf("%s with %q: got %q, want %q", c.saved, c.args, got, c.want)
		}
	}
}

func TestTheBridgeComesBackWithoutItsTests(t *testing.T) {
	cache := filepath.Join(t.TempDir(), "runtime")
	path, err := WriteBridge(cache)
	if err != nil {
		t.Fatal(err)
	}
	if err := os.RemoveAll(cache); err != nil {
		t.Fatal(err)
	}
	if err := (Launcher{bridge: path}).RestoreBridge(); err != nil || !exists(path) {
		t.Errorf("%s is not back: %v", path, err)
	}
	if tests, _ := filepath.Glob(filepath.Join(filepath.Dir(path), "*test*")); len(tests) > 0 {
		t.Errorf("the binary holds %s", tests)
	}
}
