package worktree

import (
	"fmt"
	"strings"
	"testing"
)

const checkoutState = "git rev-parse HEAD; git status --porcelain -uall; git stash list; cat *.txt"

func TestMergeLeavesTheCheckoutAloneWhenItStops(t *testing.T) {
	for script, words := range map[string]string{
		"echo mine >a.txt": "uncommitted changes to a.txt",
		"echo mine >b.txt": "uncommitted changes to b.txt",
		"echo mine >b.txt; echo b.txt >.git/info/exclude": "b.txt",
		"git switch -q --detach":                          "no branch",
		"git rev-parse HEAD >.git/MERGE_HEAD":             "middle of a merge",
		"touch .git/refs/heads/main.lock":                 "main.lock",
		"git commit -q --allow-empty -m on; git config commit.gpgSign true; git config gpg.program /bin/false": "sign",
	} {
		f := begin(t, "", Options{})
		f.task("a", "echo a >a.txt; echo b >b.txt")
		f.user(script)
		before := f.user(checkoutState)
		err := f.tryMerge()
		fails(t, err, words)
		equal(t, f.user(checkoutState), before)
	}
}

func TestMergeConflictGoesToAMember(t *testing.T) {
	f := begin(t, "", Options{})
	f.task("a", "echo a >a.txt")
	f.task("b", "echo b >b.txt")
	f.user("echo user >a.txt; git commit -qam user; echo staged >staged.txt; git add staged.txt; echo draft >draft.txt")
	before := f.user(checkoutState)
	m := f.change()
	equal(t, fmt.Sprint(m.Clashes), "[a.txt]")
	fails(t, f.tryMerge(), "conflicts in a.txt")
	equal(t, f.user(checkoutState), before)

	f.task("a", "echo both >a.txt", m.Sides()...)
	equal(t, fmt.Sprint(f.merged().Files), "[a.txt b.txt]")
	equal(t, f.user("cat *.txt; git status --porcelain"), "both\nb\ndraft\nstaged\nA  staged.txt\n?? draft.txt")
	equal(t, len(f.merged().Files), 0)
}

func TestCleanKeepsWorkUntilForced(t *testing.T) {
	for script, words := range map[string]string{
		"echo a >a.txt":                  "uncommitted a.txt",
		"git worktree lock .; touch new": "uncommitted new",
		"rm a.txt":                       "uncommitted a.txt",
		"touch new":                      "uncommitted new",
		"mkdir out; touch out/report":    "uncommitted out/",
		"git init -q nested":             "uncommitted nested/",
		"echo a >a.txt; git add .; echo base >a.txt":                    "uncommitted a.txt",
		"git update-index --assume-unchanged a.txt; echo a >a.txt":      "uncommitted a.txt",
		"git update-index --skip-worktree a.txt; echo a >a.txt":         "uncommitted a.txt",
		"echo a >a.txt; git commit -qam a":                              "1 unmerged commit",
		"git switch -q --detach; echo a >a.txt; git commit -qam a":      "1 unmerged commit",
		"echo a >a.txt; git commit -qam a; git revert --no-edit HEAD":   "2 unmerged commits",
		"echo a >a.txt; git commit -qam a; git branch pimux/other/copy": "1 unmerged commit",
	} {
		f := begin(t, "git config status.showUntrackedFiles no; echo out/ >.git/info/exclude", Options{})
		f.start("a")
		f.in("a", script)
		if kept := fmt.Sprint(f.clean(false)); !strings.Contains(kept, words) || gone(f.Dir("a")) {
			t.Errorf("after %q, kept %s, want %q", script, kept, words)
		}
		equal(t, len(f.clean(true)), 0)
		check(t, f.Forget(t.Context()))
		equal(t, gone(f.dir), true)
		equal(t, f.user("git branch --list 'pimux/s1/*'"), "")
	}
}

func TestCleanRemovesSquashedWorkAndCaches(t *testing.T) {
	f := begin(t, `printf 'node_modules\ntarget\n' >.git/info/exclude`, Options{})
	f.task("a", "echo a >a.txt; mkdir node_modules target; touch node_modules/x target/CACHEDIR.TAG")
	f.user("git merge -q --squash " + f.Branch("a") + "; git commit -qm squashed")
	equal(t, fmt.Sprint(f.clean(false)), "[]")
	equal(t, gone(f.Dir("a")), true)
}

func TestDiffShowsUncommittedWorkAndOutlivesCleanup(t *testing.T) {
	f := begin(t, "", Options{})
	f.start("b", f.task("a", "echo a >a.txt"))
	f.in("b", "echo b >b.txt")
	for _, cleaned := range []bool{false, true} {
		all, err := f.Diff(t.Context())
		check(t, err)
		equal(t, strings.Contains(all.Patch, "\n+a\n") && strings.Contains(all.Patch, "\n+b\n"), true)
		own, err := f.MemberDiff(t.Context(), "b")
		check(t, err)
		equal(t, !strings.Contains(own.Patch, "\n+a\n") && strings.Contains(own.Patch, "\n+b\n"), true)
		if !cleaned {
			equal(t, f.in("b", "git status --porcelain"), "?? b.txt")
			f.finish("b")
			f.merged()
			equal(t, len(f.clean(false)), 0)
		}
	}
	f.task("c", "echo c >a.txt")
	all, err := f.Diff(t.Context())
	check(t, err)
	equal(t, fmt.Sprint(all.Conflicts), "[a.txt]")
}

// The filter fails for every version of m.dat, after git has written the files that sort before it.
const (
	filtered     = "echo '*.dat filter=f' >.gitattributes; mkdir dir; for f in m.dat gone dir/x file z; do echo old >$f; done; git add .; git commit -qm more"
	reshape      = "rm -r gone dir file; mkdir -p file b/c; for f in a.txt m.dat dir file/x b/c/new z; do echo new >$f; done"
	breakFilter  = "git config filter.f.clean cat; git config filter.f.smudge false; git config filter.f.required true"
	everything   = "git rev-parse HEAD; git status --porcelain -uall; find . -name .git -prune -o -print | sort; cat a.txt m.dat gone dir/x file z"
	repairFilter = "git config filter.f.smudge cat"
)

func TestAMergeThatFailsMidwayIsUndone(t *testing.T) {
	f := begin(t, filtered, Options{})
	work := f.task("a", reshape)
	f.task("b", "echo b >b.txt")
	f.user(breakFilter + "; echo staged >staged; git add staged")
	before, beforeB := f.user(everything), f.in("b", everything)

	_, err := f.Prepare(t.Context(), "b", "next", []string{work})
	fails(t, err, "filter")
	equal(t, f.in("b", everything), beforeB)
	err = f.tryMerge()
	fails(t, err, "filter")
	equal(t, f.user(everything), before)

	f.user(repairFilter)
	equal(t, len(f.start("b", work).Conflicts), 0)
	f.merged()
	equal(t, f.user("cat m.dat file/x b.txt; git status --porcelain"), "new\nnew\nb\nA  staged")
}

func TestAConflictWithoutMarkersNeedsADecision(t *testing.T) {
	for _, sides := range [][2]string{
		{`printf 'a\0' >a.txt`, `printf 'b\0' >a.txt`},
		{"echo a >a.txt", "rm a.txt"},
		{"mv a.txt b.txt", "mv a.txt c.txt"},
		{"ln -s a link", "ln -s b link"},
	} {
		f := begin(t, "", Options{})
		commits := []string{f.task("a", sides[0]), f.task("b", sides[1]), f.task("c", "touch c")}
		equal(t, strings.Contains(f.start("d", commits...).Note(), unmarkedFile), true)
		_, err := f.Commit(t.Context(), "d", "Nothing was decided")
		fails(t, err, "conflict markers remain in "+unmarkedFile)
		f.in("d", ": >"+unmarkedFile)
		f.finish("d")
		f.merged()
		equal(t, f.user("git ls-files c "+unmarkedFile), "c")
	}
}

func TestAListIsSeenOnceUntilItChanges(t *testing.T) {
	f := begin(t, "", Options{})
	seen := func(files ...string) bool {
		before, err := f.Shown([]State{{Member: "a", Files: files}})
		check(t, err)
		return before
	}
	equal(t, fmt.Sprint(seen("x"), seen("x"), seen("x", "y"), seen("x", "y")), "false true false true")
	f.clean(true)
	equal(t, seen("x", "y"), false)
}

func TestALongPatchAndALoudSetUpAreNotHeldWhole(t *testing.T) {
	f := begin(t, "", Options{Setup: `yes | head -c 1000000; echo last words; test -e "$PIMUX_PROJECT_DIR/ready"`})
	err := f.Ensure(t.Context(), "a")
	fails(t, err, "y\nlast words")
	equal(t, len(err.Error()), min(len(err.Error()), 2*maxWords))
	f.user("touch ready")
	f.task("a", "yes "+strings.Repeat("x", 999)+" | head -c 20000000 >long")
	diff, err := f.Diff(t.Context())
	check(t, err)
	equal(t, len(diff.Patch)>>20, MaxPatch>>20)
}
