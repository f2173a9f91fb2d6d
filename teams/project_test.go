package teams

import (
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

type files = map[string]string

// project makes a project and a home folder with files. A path that starts with ~/ is the user's.
func project(t testing.TB, content files) string {
	t.Helper()
	root := t.TempDir()
	t.Setenv("HOME", t.TempDir())
	for _, name := range []string{"PI_CREW_HOME", "PI_CODING_AGENT_DIR", "PI_MESSENGER_DIR", "PI_MESSENGER_TEAM_PROFILE_DIR"} {
		t.Setenv(name, "")
	}
	for name, text := range content {
		ok(t, os.MkdirAll(filepath.Dir(locate(root, name)), 0o755))
		ok(t, os.WriteFile(locate(root, name), []byte(text), 0o644))
	}
	return root
}

func locate(root, name string) string {
	if rest, isUsers := strings.CutPrefix(name, "~/"); isUsers {
		return filepath.Join(home(), rest)
	}
	return newCatalog(root).abs(name)
}

func ok(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t testing.TB, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		g, _ := json.Marshal(got)
		w, _ := json.Marshal(want)
		t.Errorf("\n got %s\nwant %s", g, w)
	}
}

func has(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%s", part, text)
		}
	}
}

func lacks(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("%q is in:\n%s", part, text)
		}
	}
}

func refused(t testing.TB, err error, parts ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("no error; want one with %q", parts)
	}
	has(t, err.Error(), parts...)
}

func resolve(t testing.TB, root string, r Request) *Plan {
	t.Helper()
	plan, err := Resolve(root, r)
	ok(t, err)
	return plan
}

// outline writes steps as "id(role)<dep,dep".
func outline(steps []Step) string {
	var words []string
	for _, s := range steps {
		words = append(words, strings.TrimSuffix(s.ID+"("+s.Role+")<"+strings.Join(s.DependsOn, ","), "<"))
	}
	return strings.Join(words, " ")
}
