package worktree

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const (
	// odd makes files whose names git quotes, or could take for options, patterns or revisions.
	odd       = `for f in 'né w' 'a"b\c' ./-f ':(top)x' '*' HEAD "$(printf 'two\nlines')" "$(printf 'tab\t')"; do echo "$text" >"$f"; done`
	submodule = `git init -q ../lib; git -C ../lib -c user.name=T -c user.email=t@example.com commit -q --allow-empty -m lib
		git -c protocol.file.allow=always submodule add -q ../lib; git commit -qm lib`
)

func TestWorkIsMergedInRepositoriesAsPeopleHaveThem(t *testing.T) {
	for name, c := range map[string]struct{ sub, script string }{
		"conversions": {"", `git config core.autocrlf true; echo '* filter=f' >.git/info/attributes; git config filter.f.clean 'tr X Y'
			git config filter.f.smudge 'tr Y X'; git config rerere.enabled true; git config merge.conflictStyle zdiff3; git config core.splitIndex true`},
		"sparse":          {"", submodule + "; git config submodule.recurse true; git sparse-checkout set --sparse-index near"},
		"shallow":         {"../clone", `git clone -q --depth 1 "file://$PWD" ../clone`},
		"linked worktree": {"../linked", "git clone -q --bare . ../bare; git -C ../bare worktree add -q ../linked"},
		"in a submodule":  {"../outer/m", `top=$PWD; git init -q ../outer; cd ../outer; git -c protocol.file.allow=always submodule add -q "$top" m`},
	} {
		t.Run(name, func(t *testing.T) {
			f := beginIn(t, c.sub, "mkdir far; echo old >far/x; git add .; git commit -qm far\n"+c.script, Options{})
			env := strings.Fields("GIT_INDEX_FILE=/nowhere GIT_OBJECT_DIRECTORY=/nowhere GIT_WORK_TREE=/nowhere LANGUAGE=de LC_ALL=C.UTF-8")
			f.Set = Open(f.root, f.id, f.base, Options{Env: append(os.Environ(), env...)})
			a := f.task("a", "text=a; "+odd+"; mkdir -p far; echo a >far/x; echo a >far/new")
			b := f.task("b", "text=b; "+odd+"; rm a.txt; mkdir a.txt; echo b >a.txt/b")
			equal(t, len(f.start("c", a, b).Conflicts), 8)
			f.in("c", "text=both; "+odd)
			f.finish("c")
			equal(t, len(f.merged().Files), 12)
			equal(t, f.user("git show HEAD:far/x HEAD:far/new HEAD:a.txt/b HEAD:-f; git status --porcelain"), "a\na\nb\nboth")
			equal(t, fmt.Sprint(f.clean(false)), "[]")
		})
	}
}

func TestAnOldGitIsRefusedByName(t *testing.T) {
	for _, version := range []string{"1.8.3.1", "2.37.1 (Apple Git-137.1)"} {
		bin := t.TempDir()
		check(t, os.WriteFile(filepath.Join(bin, "git"), []byte("#!/bin/sh\necho 'git version "+version+"'\n"), 0o755))
		t.Setenv("PATH", bin)
		_, err := Begin(t.Context(), bin, Options{})
		fails(t, err, "2.38 or later", version)
	}
}

func TestHooksThatGitDoesNotTrackStillRun(t *testing.T) {
	f := begin(t, `hook pre-commit 'echo found a secret; exit 1'; mkdir .husky; mv .git/hooks .husky/_
		echo '*' >.husky/_/.gitignore; git config core.hooksPath .husky/_`, Options{})
	f.start("a")
	f.in("a", "echo a >a.txt")
	_, err := f.Commit(t.Context(), "a", "Work")
	fails(t, err, "found a secret")
}

func TestADriversMarkersAreNotAccepted(t *testing.T) {
	f := begin(t, `echo '* merge=own' >.git/info/attributes; git config merge.own.driver 'git merge-file %A %O %B'`, Options{})
	f.start("c", f.task("a", "echo a >a.txt"), f.task("b", "echo b >a.txt"))
	f.in("c", "rm -f "+unmarkedFile)
	_, err := f.Commit(t.Context(), "c", "Nothing was resolved")
	fails(t, err, "conflict markers remain in a.txt")
}

func TestAFileMayQuoteMarkers(t *testing.T) {
	f := begin(t, "echo '<<<<<<< yours' >>a.txt; git commit -qam quote", Options{})
	f.start("c", f.task("a", "echo a >>a.txt"), f.task("b", "echo b >>a.txt"))
	f.in("c", "git checkout -q --ours a.txt")
	f.finish("c")
}

func TestEarlierWorkReplacesNoIgnoredFile(t *testing.T) {
	for mine, theirs := range map[string]string{"out": "out", "out/notes": "out", "./out": "out/x"} {
		f := begin(t, "echo out >.git/info/exclude", Options{})
		work := f.task("a", fmt.Sprintf("mkdir -p $(dirname %s); echo theirs >%[1]s; git add -f out", theirs))
		f.task("b", fmt.Sprintf("mkdir -p $(dirname %s); echo mine >%[1]s; echo b >b.txt", mine))
		f.in("b", "touch unfinished")
		_, err := f.Prepare(t.Context(), "b", "next", []string{work})
		equal(t, f.in("b", "git status --porcelain; cat "+mine), "A  unfinished\nmine")
		fails(t, err, "would overwrite", "out")
	}
}

func TestFilesInAnEmptySubmoduleAreKept(t *testing.T) {
	f := begin(t, submodule, Options{})
	f.start("a")
	f.in("a", "echo work >lib/new")
	_, err := f.Commit(t.Context(), "a", "Work")
	fails(t, err, "no commit can hold the files in lib,")
	equal(t, strings.Contains(fmt.Sprint(f.clean(false)), "uncommitted lib/"), true)
	equal(t, f.in("a", "cat lib/new"), "work")
}

func TestWorkIsFoundWithoutItsSession(t *testing.T) {
	f := begin(t, "", Options{})
	f.task("a", "echo a >a.txt")
	states, err := Open(f.root, f.id, "", Options{}).States(t.Context())
	check(t, err)
	equal(t, states[0].Error+fmt.Sprint(states[0].Commits), "1")
}

func TestIgnoreStatHidesNoWork(t *testing.T) {
	f := begin(t, "echo old >old.txt; git add .; git commit -qm old; git config core.ignoreStat true", Options{})
	f.start("a")
	f.in("a", "for f in a.txt old.txt new.txt; do echo first >$f; done; git add .; echo second >a.txt; echo second >new.txt; rm old.txt")
	diff, err := f.Diff(t.Context())
	check(t, err)
	equal(t, strings.Count(diff.Patch, "+second"), 2)
	f.finish("a")
	f.merged()
	equal(t, f.user("ls; cat *"), "a.txt\nnew.txt\nsecond\nsecond")

	f.user("git update-index --really-refresh")
	before, err := Fingerprint(t.Context(), f.root)
	check(t, err)
	f.user("echo mine >a.txt")
	after, err := Fingerprint(t.Context(), f.root)
	check(t, err)
	equal(t, after == before, false)
	_, err = Begin(t.Context(), f.root, Options{})
	fails(t, err, "your changes to a.txt")
	equal(t, f.user("git ls-files -v a.txt"), "h a.txt")
}

func TestAFileHiddenOnPurposeIsNotCommitted(t *testing.T) {
	f := begin(t, "", Options{Setup: "git update-index --assume-unchanged a.txt; echo secret >a.txt"})
	equal(t, f.user("git show "+f.task("a", "echo b >b.txt")+":a.txt"), "base")
}

func TestAnIgnoredSubmoduleStillMoves(t *testing.T) {
	f := begin(t, submodule+"; git config -f .gitmodules submodule.lib.ignore all; git commit -qam ignore", Options{})
	f.start("a")
	moved := f.in("a", `git -c protocol.file.allow=always submodule -q update --init; cd lib
		git -c user.name=T -c user.email=t@example.com commit -q --allow-empty -m more; git rev-parse HEAD; git -C .. add -f lib`)
	equal(t, f.finish("a").Changed, true)
	diff, err := f.Diff(t.Context())
	check(t, err)
	equal(t, strings.Contains(diff.Patch, "+Subproject commit "+moved), true)
	equal(t, fmt.Sprint(f.merged().Files), "[lib]")
}

func TestASquashIsSeenBesideAFileNamedHEAD(t *testing.T) {
	f := begin(t, "", Options{})
	f.user("git merge -q --squash " + f.task("a", "echo a >HEAD") + "; git commit -qm squashed")
	equal(t, fmt.Sprint(f.clean(false)), "[]")
}

func TestConfiguredHooksRunOnlyForATasksCommit(t *testing.T) {
	f := begin(t, `for event in pre-commit post-commit pre-merge-commit prepare-commit-msg commit-msg post-merge post-checkout post-index-change reference-transaction
		do git config hook.on-$event.command "echo $event >>$HOME/ran #"; git config hook.on-$event.event $event; done`, Options{})
	if f.user(`for on in true false; do git -c hook.pre-commit.enabled=$on hook run --ignore-missing pre-commit; done
		touch ~/ran; cat ~/ran; : >~/ran`) != "pre-commit" {
		t.Skip("this needs git 2.55")
	}
	a, b := f.task("a", "echo a >a.txt"), f.task("b", "echo b >b.txt")
	equal(t, strings.Contains(f.user("cat ~/ran; : >~/ran"), "pre-commit"), true)
	f.start("c")
	f.in("c", "touch unfinished")
	f.start("c", a, b)
	f.merged()
	equal(t, f.user("cat ~/ran"), "")
}
