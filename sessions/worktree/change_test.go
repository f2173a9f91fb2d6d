package worktree

import (
	"fmt"
	"strings"
	"testing"
)

// named has a member begin the task of this name, and run the script.
func (f fixture) named(task, member, script string, after ...string) {
	f.t.Helper()
	_, err := f.Prepare(f.t.Context(), member, task, after)
	check(f.t, err)
	f.in(member, script)
}

// outline is the files that land, and for each task that is left out its files and what to approve.
func outline(c Change) string {
	text := fmt.Sprint(c.Files)
	for _, l := range c.LeftOut {
		text += fmt.Sprintf(" %s%v>%s", l.Task, l.Files, l.Approve)
	}
	return text
}

func TestWorkThatBuildsOnWithheldWorkIsLeftOut(t *testing.T) {
	f := begin(t, "", Options{})
	f.named("t1", "a", "echo 1 >one")
	first := f.finish("a").Commit
	f.named("t2", "a", "echo 2 >two")
	f.finish("a")
	f.named("t3", "b", "echo 3 >three", first)
	f.finish("b")
	f.named("t1", "a", "echo revised >one")
	f.finish("a")
	f.named("t4", "c", "echo 4 >four")
	f.named("idle", "d", "true", f.finish("c").Commit)
	f.finish("d")

	equal(t, outline(f.change("t1", "idle")), "[four] t1[one]>t1 t2[two]>t1 t3[three]>t1")
	// The first version of t1 was never accepted, and its revision holds t2.
	equal(t, outline(f.change("t2")), "[four] t1[one]>t2 t2[two]>t2 t3[three]>t2")
	_, err := f.change("t2").FindApproval("t3")
	fails(t, err, "builds on the work of t2")

	work := f.work("t3", "t2")
	work[len(work)-2].Unverified = true
	c, err := f.Change(t.Context(), work[:len(work)-1])
	check(t, err)
	equal(t, strings.HasPrefix(outline(c), "[] ") && strings.HasSuffix(outline(c), " t4[four]>t4"), true)
}

func TestWhatAFailedTaskLeftDoesNotLandWithTheNext(t *testing.T) {
	for _, c := range []struct{ failed, next, want string }{
		{"echo bad >bad", "", "[] next[good]>failed failed[bad]>failed"},
		{"echo bad >bad; git add .; git commit -qm bad", "git add .; git commit -q --amend -m both", "[] next[good]>failed failed[bad]>failed"},
		{"echo bad >bad", "rm bad", "[good]"},
	} {
		f := begin(t, "", Options{})
		f.named("failed", "a", c.failed)
		equal(t, outline(f.change()), "[] failed[bad]>failed")
		f.named("next", "a", "echo good >good; "+c.next)
		work := []Work{{Task: "next", Member: "a", Commit: f.finish("a").Commit}, {Task: "failed", Member: "a", Withheld: "it failed"}}
		change, err := f.Change(t.Context(), work)
		check(t, err)
		equal(t, outline(change), c.want)
	}
}

func TestChangesByHandLandOnlyOnceApproved(t *testing.T) {
	f := begin(t, "", Options{})
	w := Work{Task: "a", Member: "a", Commit: f.task("a", "echo a >a.txt")}
	f.in("a", "echo 1 >committed; git add .; git commit -qm hand; echo 2 >loose; git init -q nested")
	equal(t, outline(f.merged()), "[a.txt] a[committed loose nested/]>a")
	_, err := f.Accept(t.Context(), w, "Approved")
	fails(t, err, "nested")
	f.in("a", "rm -rf nested")
	_, err = f.Accept(t.Context(), w, "Approved")
	check(t, err)
	equal(t, outline(f.merged()), "[committed loose]")
}

func TestAMemberMayRewriteItsHistory(t *testing.T) {
	f := begin(t, "", Options{})
	f.named("t1", "a", "echo wrong >wrong")
	f.finish("a")
	f.named("t2", "a", "git reset -q --hard HEAD~; echo right >right")
	f.task("b", "git reset -q --hard main; echo b >b.txt", f.finish("a").Commit)
	equal(t, f.in("b", "cat right"), "right")
	equal(t, outline(f.merged()), "[b.txt right]")
}

func TestOnlyTheSessionsOwnChangesReachABranch(t *testing.T) {
	for _, script := range []string{"git switch -q release", "git reset -q --hard HEAD~", "git rm -q mine; git commit -q --amend --allow-empty -m other"} {
		f := begin(t, "git branch release; echo mine >mine; git add .; git commit -qm mine", Options{})
		first := f.task("a", "echo a >a.txt")
		f.user(script)
		equal(t, outline(f.merged()), "[a.txt]")
		equal(t, f.repo.contains(t.Context(), "HEAD", f.base), false)

		f.task("b", "echo b >a.txt", first)
		f.user("echo user >a.txt; git commit -qam user")
		f.task("b", "echo both >a.txt", f.change().Sides()...)
		equal(t, outline(f.merged()), "[a.txt]")
		equal(t, f.user("ls; cat a.txt")+fmt.Sprint(f.clean(false)), "a.txt\nboth[]")
	}
}

func TestAMergeIsRefusedWhenItIsNoLongerWhatWasShown(t *testing.T) {
	f := begin(t, "", Options{})
	f.task("a", "echo a >a.txt; echo b >b.txt")
	f.user("echo b >b.txt; git add .; git commit -qm same")
	shown := f.change()
	check(t, f.NoteShown(shown))
	f.user("git reset -q --hard HEAD~")
	_, err := f.Land(t.Context(), shown, "Merge")
	fails(t, err, "checkout changed")
	equal(t, f.tryMerge(), ErrNotAsShown)
	check(t, f.NoteShown(f.change()))
	f.user("echo c >c.txt; git add .; git commit -qm unrelated")
	equal(t, outline(f.merged()), "[a.txt b.txt]")
}

func TestDiscardedWorkDoesNotLand(t *testing.T) {
	f := begin(t, "", Options{})
	f.task("a", "echo a >a.txt")
	work := f.work()
	f.clean(true)
	c, err := f.Change(t.Context(), work)
	check(t, err)
	equal(t, outline(c), "[] a[]>")
	check(t, f.Forget(t.Context()))
	equal(t, f.user("git for-each-ref --format='%(refname)'"), "refs/heads/main")
}

func TestWorkOfAnEarlierPimux(t *testing.T) {
	f := begin(t, "", Options{})
	a := f.task("a", "echo a >a.txt")
	f.named("b", "b", "echo b >b.txt", a)
	f.finish("b")
	f.task("c", "echo c >c.txt")
	work := f.work("a")
	for _, w := range work {
		r, err := f.load(w.Member)
		check(t, err)
		check(t, f.save(w.Member, &record{Task: r.Task, Start: r.Start, Spans: r.Spans}))
		f.user("git update-ref -d " + f.keptRef(w.Member))
	}
	c, err := f.Change(t.Context(), work)
	check(t, err)
	equal(t, outline(c), "[c.txt] a[a.txt]>a b[b.txt]>a")

	f.user("git merge -q --squash " + work[2].Commit + "; git commit -qm squashed; git worktree remove " + f.top("c") + "; git branch -D " + f.Branch("c") +
		"; git reflog expire --expire=now --all; git gc -q --prune=now")
	equal(t, strings.Contains(f.start("d", work[2].Commit).Lost, "gone from the repository"), true)
	equal(t, f.in("d", "cat c.txt"), "c")
}

func TestARemovedWorktreeComesBackWithItsCommitsAndSaysSo(t *testing.T) {
	f := begin(t, "", Options{})
	f.task("a", "echo a >a.txt")
	f.user("git worktree remove " + f.top("a") + "; git branch -D " + f.Branch("a") + "; git reflog expire --expire=now --all; git gc -q --prune=now")
	check(t, f.Ensure(t.Context(), "a"))
	equal(t, strings.Contains(f.start("a").Note(), "was removed"), true)
	equal(t, f.start("a").Note()+f.in("a", "cat a.txt"), "a")
	f.merged()
	f.clean(false)
	equal(t, f.start("a").Note(), "")
	f.user("rm -rf " + f.dir)
	equal(t, strings.Contains(f.start("a").Note(), "was removed"), true)
}
