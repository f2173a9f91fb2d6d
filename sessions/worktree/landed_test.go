package worktree

import (
	"errors"
	"testing"
)

func TestAMergeByHandIsFound(t *testing.T) {
	for script, want := range map[string]bool{
		"true":            false,
		"git merge -q $b": true,
		"git merge -q --squash $b; git commit -qm all":                      true,
		"git commit -qm own --allow-empty; git cherry-pick $b":              true,
		"git branch feature $b":                                             true,
		"git switch -q --detach $b":                                         false,
		"git merge -q --squash $b":                                          false,
		"git checkout -q $b -- one; git commit -qm half":                    false,
		"git commit -qm own --allow-empty; git update-ref -d refs/heads/$b": false,
	} {
		f := begin(t, "", Options{})
		f.named("t", "a", "echo 1 >one; echo 2 >two")
		done, err := f.Commit(t.Context(), "a", "Work")
		check(t, err)
		f.user("b=" + f.Branch("a") + "; " + script)
		if got := f.HasLanded(t.Context(), []Work{{Task: "t", Member: "a", Commit: done.Commit}}); got != want {
			t.Errorf("after %q: %v, want %v", script, got, want)
		}
		equal(t, f.HasLanded(t.Context(), []Work{{Task: "t", Member: "a", Commit: done.Commit, Withheld: "it failed"}}), false)
	}
}

func TestAStashThatAMemberPoppedPastItsScriptIsPutBack(t *testing.T) {
	const list = "git stash list --format='%H %gs'"
	for _, stash := range []string{"echo mine >a.txt; git stash -q", "echo mine >notes; git stash -qu"} {
		f := begin(t, stash, Options{})
		before := f.user(list)
		program, err := findGit(nil)
		check(t, err)
		f.named("t", "a", quote(program)+" stash pop; echo own >own")
		_, err = f.Commit(t.Context(), "a", "Work")
		fails(t, err, "popped the user's own stash")
		_, sentBack := errors.AsType[*NotReadyError](err)
		equal(t, sentBack, true)
		equal(t, f.user(list), before)

		f.in("a", "git checkout -q a.txt; rm -f notes")
		f.user("git stash pop -q")
		_, err = f.Commit(t.Context(), "a", "Work")
		check(t, err)
		equal(t, f.user(list), "")
	}
}
