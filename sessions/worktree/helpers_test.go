package worktree

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// A fixture is a repository with one commit, a home folder of its own, and a session.
type fixture struct {
	*Set
	t *testing.T
}

func begin(t *testing.T, script string, o Options) fixture { return beginIn(t, "", script, o) }

func beginIn(t *testing.T, sub, script string, o Options) fixture {
	t.Helper()
	root := filepath.Join(repository(t, script), sub)
	base, err := Begin(t.Context(), root, o)
	check(t, err)
	return fixture{Open(root, "s1", base, o), t}
}

// repository makes one in which a.txt is committed, then runs the script in it.
func repository(t *testing.T, script string) string {
	t.Helper()
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CONFIG_HOME", "")
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	dir, err := filepath.EvalSymlinks(t.TempDir())
	check(t, err)
	sh(t, dir, `git init -q -b main; git config user.name Test; git config user.email test@example.com
		echo base >a.txt; git add .; git commit -qm base; mkdir -p .git/hooks
		hook() { printf '#!/bin/sh\n%s\n' "$2" >.git/hooks/$1; chmod +x .git/hooks/$1; }
		`+script)
	return dir
}

func sh(t *testing.T, dir, script string) string {
	t.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return strings.TrimSpace(string(out))
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func fails(t *testing.T, err error, words ...string) {
	t.Helper()
	if err == nil || slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(err.Error(), word) }) {
		t.Fatalf("got error %v, want one with %q", err, words)
	}
}

func equal[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("got %v, want %v", got, want)
	}
}

func (f fixture) user(script string) string { f.t.Helper(); return sh(f.t, f.root, script) }
func (f fixture) in(member, script string) string {
	f.t.Helper()
	return sh(f.t, f.Dir(member), "export PATH="+quote(f.binDir())+":$PATH GIT_EXEC_PATH="+quote(f.commandsDir())+"\n"+script)
}

func (f fixture) start(member string, after ...string) Prepared {
	f.t.Helper()
	p, err := f.Prepare(f.t.Context(), member, strings.Join(after, "+")+member, after)
	check(f.t, err)
	return p
}

func (f fixture) finish(member string) Committed {
	f.t.Helper()
	done, err := f.Commit(f.t.Context(), member, "Work of "+member)
	check(f.t, err)
	return done
}

// task has a member run the script after the commits, and returns its commit.
func (f fixture) task(member, script string, after ...string) string {
	f.t.Helper()
	f.start(member, after...)
	f.in(member, script)
	return f.finish(member).Commit
}

// work accepts the latest commit of every task, except those of the tasks that are withheld.
func (f fixture) work(withheld ...string) (work []Work) {
	members, err := f.Members(f.t.Context())
	check(f.t, err)
	for _, member := range members {
		r, err := f.load(member)
		check(f.t, err)
		for _, c := range append(r.Commits, taskCommit{Task: r.Task}) {
			if i := slices.IndexFunc(work, func(w Work) bool { return w.Task == c.Task }); i < 0 {
				work = append(work, Work{Task: c.Task, Member: member, Commit: c.Commit})
			} else if c.Commit != "" {
				work[i].Commit = c.Commit
			}
		}
	}
	for i, w := range work {
		if w.Commit == "" || slices.Contains(withheld, w.Task) {
			work[i].Withheld = "it failed"
		}
	}
	return work
}

func (f fixture) change(withheld ...string) Change {
	f.t.Helper()
	c, err := f.Change(f.t.Context(), f.work(withheld...))
	check(f.t, err)
	return c
}

func (f fixture) tryMerge() error {
	_, err := f.Land(f.t.Context(), f.change(), "Merge the team")
	return err
}

// merged lands the change, and checks that the branch got exactly its patch.
func (f fixture) merged(withheld ...string) Change {
	f.t.Helper()
	c := f.change(withheld...)
	_, err := f.Land(f.t.Context(), c, "Merge the team")
	check(f.t, err)
	patch, err := f.repo.patch(f.t.Context(), c.Head, "HEAD")
	check(f.t, err)
	equal(f.t, patch, c.Patch)
	return c
}

func (f fixture) clean(force bool) []State {
	f.t.Helper()
	kept, _ := f.Clean(f.t.Context(), force)
	return kept
}

func gone(name string) bool {
	_, err := os.Stat(name)
	return os.IsNotExist(err)
}
