package worktree

import (
	"errors"
	"fmt"
	"strings"
	"testing"
)

func TestWhatAMemberGetsWrongInGitIsSentBack(t *testing.T) {
	const sides = `git switch -qc side; echo side >$f; git add .; git commit -qm side; git switch -q -; echo own >$f; git add .; git commit -qm own; `
	for script, words := range map[string]string{
		"f=new; " + sides + "git cherry-pick side || git add -A":                                                                          "markers remain in new",
		"f=new; " + sides + "git merge side || git commit -qam merged; git branch -D side":                                                "markers remain in new",
		"f=a.txt; " + sides + "git rebase side || git add -A; GIT_EDITOR=true git rebase --continue":                                      "markers remain in a.txt",
		"f=a.txt; " + sides + "git rebase side || true":                                                                                   "rebase is under way",
		"git init -q lib; cd lib; git -c user.name=T -c user.email=t@e commit -qm x --allow-empty; cd ..; git add -A; git commit -qm lib": "files in lib,",
		`printf '<<<<<<< HEAD\n=======\n>>>>>>> feature\n' >guide.md`:                                                                     "",
		`printf '<<<<<<< HEAD\n' >>a.txt; echo 'a.txt conflict-marker-size=32' >.gitattributes`:                                           "",
	} {
		f := begin(t, "", Options{})
		f.named("t", "a", script)
		_, err := f.Commit(t.Context(), "a", "Work")
		if words == "" {
			check(t, err)
			continue
		}
		fails(t, err, words)
		_, sentBack := errors.AsType[*NotReadyError](err)
		equal(t, sentBack, true)
	}
}

func TestAMemberHasAStashOfItsOwn(t *testing.T) {
	f := beginIn(t, "sub dir", `mkdir 'sub dir'; echo old >'sub dir/x'; git add .; git commit -qm sub; echo mine >a.txt; git stash -q
		git config alias.sp 'stash pop'; git config alias.wipe '!git stash clear'; echo ignored >.git/info/exclude
		hook pre-commit 'git stash -q --keep-index; git stash drop -q || true'`, Options{})
	const list = "git stash list --format='%H %gs'"
	before := f.user(list)
	f.start("a")
	f.start("b")
	for _, script := range []string{
		"git stash; git stash pop", "git stash apply", "git -C .. -c a.b=c stash drop", "git sp", "git wipe; false", "git stash branch new",
		"git checkout stash@{0} -- ../a.txt", "git reflog delete refs/stash@{0}", "git -C " + quote(f.root) + " stash pop",
	} {
		equal(t, f.in("a", "("+script+") >/dev/null 2>&1 || echo refused; git status --porcelain; git stash list"), "refused")
	}
	equal(t, f.in("a", "echo a >x; touch new ignored; git stash push -qu -m 'a stash'; ls; git stash list"), "ignored\nx\nstash@{0}: On "+f.Branch("a")+": a stash")
	equal(t, f.in("b", "git stash list"), "")
	f.user("git gc -q --prune=now")
	equal(t, f.in("a", "rm ignored; git show 'stash@{0}:./x'"), "a")
	equal(t, strings.Contains(fmt.Sprint(f.clean(false)), "a stash of its own"), true)
	equal(t, f.in("a", "git sp -q; cat x; git stash -q -- x; cat x; git stash branch side >/dev/null 2>&1; cat x; git stash list"), "a\nold\na")
	f.finish("a")
	equal(t, f.in("a", "echo other >x; git rebase -q --autostash --onto main HEAD >/dev/null 2>&1; git stash list | wc -l | tr -d ' '"), "1")
	equal(t, f.user(list), before)
}
