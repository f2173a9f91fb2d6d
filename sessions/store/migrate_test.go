package store

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"pimux/sessions"
	"pimux/sessions/places"
)

// testdata/in-checkout was written by the last release that kept sessions in the checkout, in a project at
// /gone/project, with Pi's system prompt left out. Its files never change.
const (
	interrupted = "d55a0da8"
	allMoved    = "d55a0da8 5c182062 b0adab35"
	noneTrusted = "d55a0da8? 5c182062? b0adab35"
)

// asLeft returns a project as that release left it: private files, each journal made as its session began,
// and a note in the home folder. Beside them is another tool's folder.
func asLeft(t *testing.T) (root string) {
	root = newRoot(t)
	fixture, stamp := os.DirFS("testdata/in-checkout"), regexp.MustCompile(`"(time|created)":"[^"]*"`)
	for _, id := range []string{sessions.Outside, "b0adab35", "5c182062", interrupted} {
		dir := filepath.Join(LinksDir(root), id)
		must(t, errors.Join(os.MkdirAll(LinksDir(root), 0o755), os.Mkdir(dir, 0o700), os.WriteFile(dir+"/.gitignore", []byte("*\n"), 0o600)))
		entries, err := fs.ReadDir(fixture, id)
		must(t, err)
		for _, entry := range entries {
			data, err := fs.ReadFile(fixture, id+"/"+entry.Name())
			must(t, err)
			path := filepath.Join(dir, entry.Name())
			must(t, os.WriteFile(path, nil, 0o600))
			if entry.Name() == journalName {
				data = stamp.ReplaceAll(data, []byte(`"$1":"`+time.Now().Format(time.RFC3339Nano)+`"`))
			} else if entry.Name() == ImportedView {
				data = stamp.ReplaceAll(data, []byte(`"$1":"2020-01-01T00:00:00Z"`))
			}
			must(t, os.WriteFile(path, bytes.ReplaceAll(data, []byte("/gone/project"), []byte(root)), 0o600))
		}
	}
	must(t, errors.Join(os.MkdirAll(EarlierDir(), 0o700), os.WriteFile(filepath.Join(EarlierDir(), places.PathKey(root)), []byte(root), 0o600)))
	return root
}

// contents returns every file of the fixture's sessions, from where the store finds them.
func contents(t *testing.T, root string) map[string]string {
	files := map[string]string{}
	for _, id := range append(strings.Fields(allMoved), sessions.Outside) {
		for _, path := range filesIn(New(root).Dir(id), func(string) bool { return true }) {
			data, err := os.ReadFile(path)
			must(t, err)
			files[id+"/"+filepath.Base(path)] = string(data)
		}
	}
	return files
}

// registerCrashing is cut short just before or after the nth step of renaming, and reports whether it was.
func registerCrashing(t *testing.T, root string, n int, acrossFileSystems bool) (crashed bool) {
	step := func() {
		n--
		if n < 0 {
			panic(t)
		}
	}
	rename = func(from, to string) error {
		if acrossFileSystems && filepath.Dir(from) != filepath.Dir(to) {
			return syscall.EXDEV
		}
		step()
		defer step()
		return os.Rename(from, to)
	}
	defer func() {
		rename = os.Rename
		cause := recover()
		crashed = cause != nil
		if crashed && cause != t {
			panic(cause)
		}
	}()
	_, err := Register(root)
	must(t, err)
	return false
}

func TestTheMigrationLosesNothingWhereverItIsCut(t *testing.T) {
	for _, across := range []bool{false, true} {
		for n, crashed := 0, true; crashed; n++ {
			root := asLeft(t)
			want := contents(t, root)
			crashed = registerCrashing(t, root, n, across)
			where := fmt.Sprintf("step %d, across file systems: %t", n, across)
			if !crashed && n < 8 {
				t.Fatalf("%s: there are too few steps for four sessions", where)
			}
			if !maps.Equal(contents(t, root), want) {
				t.Errorf("%s: a reader misses something", where)
			}
			wantListing(t, root, allMoved)
			if left := sh(t, root, "find project/.pi/teams/session -mindepth 1 -type d; rm -r project/.pi"); left != "" {
				t.Errorf("%s: the checkout still has %s", where, left)
			}
			if !maps.Equal(contents(t, root), want) {
				t.Errorf("%s: the data folder misses something", where)
			}
		}
	}
}

func TestOnlyTheUsersOwnSessionsMoveUnasked(t *testing.T) {
	for _, c := range []struct{ name, change, at, want string }{
		{"in place", "", "project", allMoved},
		{"renamed before the upgrade", "mv project new", "new", "d55a0da8 5c182062? b0adab35"}, // nothing says where the second ran
		{"a copy", "sleep 0.1; cp -a project copy", "copy", noneTrusted},
		{"an archive at the same path", "sleep 0.1; tar cf a.tar project; rm -r project; tar xpf a.tar", "project", noneTrusted},
		{"another home", `rm -r "$HOME/.local"`, "project", noneTrusted},
		{"tracked", makeRepository + "; git -C project add -f .pi/teams/session/d55a0da8", "project", "d55a0da8? 5c182062 b0adab35"},
	} {
		t.Run(c.name, func(t *testing.T) {
			root := asLeft(t)
			sh(t, root, c.change)
			root = filepath.Join(filepath.Dir(root), c.at)
			wantListing(t, root, c.want)
			must(t, Trust(root, New(root).Claims()))
			wantListing(t, root, allMoved)
			if st := New(root); !st.Owns(sessions.Outside) || len(st.Claims()) > 0 {
				t.Errorf("the outside session stayed behind, or %d sessions still ask for trust", len(st.Claims()))
			}
			if c.name == "tracked" && sh(t, root, "git -C project diff --name-only") != "" {
				t.Error("tracked files were removed")
			}
		})
	}
}

func TestASessionThatAnEarlierServerHoldsMovesAfterIt(t *testing.T) {
	root := asLeft(t)
	held, err := lockDir(filepath.Join(LinksDir(root), interrupted), 0)
	must(t, err)
	wantListing(t, root, allMoved)
	if New(root).Owns(interrupted) {
		t.Error("it was moved from under its server")
	}
	held.Close()
	wantListing(t, root, allMoved)
	if !New(root).Owns(interrupted) {
		t.Error("it was never moved")
	}
}

func TestTrustRefusesASessionThatWouldWriteThroughALink(t *testing.T) {
	root := asLeft(t)
	sh(t, root, `rm -r "$HOME/.local"; ln -sf "$HOME/.profile" project/.pi/teams/session/d55a0da8/checker.jsonl`)
	must(t, Trust(root, New(root).Claims()))
	wantListing(t, root, "d55a0da8? 5c182062 b0adab35")
}

func TestAConversationFollowsByteForByte(t *testing.T) {
	root := asLeft(t)
	sh(t, root, "mv project new")
	moved := filepath.Join(filepath.Dir(root), "new")
	st, err := Register(moved)
	must(t, err)
	_, journal, err := st.Hold(interrupted)
	must(t, err)
	defer journal.Close()
	_, before, _ := strings.Cut(contents(t, moved)[interrupted+"/writer.jsonl"], "\n")
	path, err := journal.PrepareTranscript("writer", moved)
	must(t, err)
	_, after, _ := strings.Cut(contents(t, moved)[interrupted+"/writer.jsonl"], "\n")
	if h := readHeader(path); h.Cwd != moved || h.ID == "" || after != before || after == "" {
		t.Errorf("the header is %+v, and %d of %d bytes follow", h, len(after), len(before))
	}
}
