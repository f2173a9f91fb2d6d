package worktree

import (
	"fmt"
	"strings"
	"sync"
	"testing"
)

func TestBeginRefusesWhatCannotWork(t *testing.T) {
	for script, words := range map[string]string{
		"rm -rf .git":              "git init",
		"rm -rf .git; git init -q": "none yet",
		"echo more >>a.txt":        "a.txt",
		"git branch pimux":         "git branch -m pimux",
		"mkdir .pi; echo {} >.pi/settings.json; git add .; git commit -qm pi; echo >.pi/settings.json": ".pi/settings.json",
		"mkdir web; touch web/local.env":                        "web/local.env",
		"git config status.showUntrackedFiles no; touch 'né w'": "né w",
	} {
		_, err := Begin(t.Context(), repository(t, script), Options{Seed: []string{"a.txt", "*.env"}})
		fails(t, err, words)
	}
	begin(t, "echo more >>a.txt", Options{AllowDirty: true})
	f := begin(t, "mkdir -p .pi/teams/t a/b; touch .pi/teams/t/team.json AGENTS.md .env a/b/.env", Options{Seed: []string{"**/.env"}})
	f.start("a")
	f.in("a", "cat AGENTS.md .env a/b/.env")
}

// awkward is a user's git configuration that gets in the way wherever it can.
const awkward = `git config merge.ff only; git config merge.verifySignatures true; git config merge.autoStash true
	git config status.showUntrackedFiles no; git config diff.noprefix true; git config color.ui always
	git config diff.external false; git config core.ignoreStat true; git config commit.cleanup strip
	git config branch.main.mergeOptions '--squash'; git config pull.twohead ours
	git config user.useConfigOnly true; git config --unset user.email
	hook post-checkout 'exit 1'; hook pre-merge-commit 'exit 1'; hook post-merge 'git reset -q --hard HEAD~'`

func TestWorkFlowsThroughADiamond(t *testing.T) {
	for name, config := range map[string]string{"plain": "", "awkward": awkward} {
		t.Run(name, func(t *testing.T) {
			f := begin(t, config, Options{})
			a := f.task("a", "echo a >>a.txt")
			b, c := f.task("b.lock", "echo b >'b *.txt'", a), f.task("c", "echo c >c.txt", a)
			f.start("d", b, "", c)
			equal(t, f.in("d", "cat *.txt"), "base\na\nb\nc")
			equal(t, f.finish("d").Changed, false)
			equal(t, f.user("git rev-parse HEAD; git status --porcelain -uall"), f.base)

			diff, err := f.MemberDiff(t.Context(), "c")
			check(t, err)
			equal(t, strings.Count(diff.Patch, "diff --git"), 1)
			equal(t, strings.Contains(diff.Patch, "+++ b/c.txt\n@@ -0,0 +1 @@\n+c\n"), true)

			equal(t, len(f.merged().Files), 3)
			equal(t, f.user("cat *.txt; git status --porcelain -uall"), "base\na\nb\nc")
			equal(t, len(f.clean(false)), 0)
			equal(t, f.user("git branch --no-color; git worktree list | wc -l | tr -d ' '"), "* main\n1")
		})
	}
}

func TestConflictsAreLeftToTheMember(t *testing.T) {
	f := begin(t, "echo '* conflict-marker-size=12' >.git/info/attributes", Options{})
	commits := []string{f.task("a", "echo a >a.txt"), f.task("b", "echo b >a.txt; echo b >b.txt"), f.task("c", "echo c >b.txt")}
	for range 2 {
		equal(t, fmt.Sprint(f.start("d", commits...).Conflicts), "[a.txt b.txt]")
	}
	err := f.tryMerge()
	fails(t, err, "conflicts in a.txt, b.txt")
	f.in("d", "echo ab >a.txt; git add -A")
	_, err = f.Commit(t.Context(), "d", "Resolve")
	fails(t, err, "markers remain in b.txt:")
	f.in("d", "echo bc >b.txt")
	equal(t, f.finish("d").Changed, true)
	f.merged()
	equal(t, f.user("cat a.txt b.txt"), "ab\nbc")
}

func TestAnAbortedMergeIsNoSuccess(t *testing.T) {
	f := begin(t, "", Options{})
	a, b := f.task("a", "echo a >a.txt"), f.task("b", "echo b >a.txt")
	f.start("c", a, b)
	f.in("c", "git merge --abort")
	_, err := f.Commit(t.Context(), "c", "Done")
	fails(t, err, "aborted the merge")
	equal(t, fmt.Sprint(f.start("c", a, b).Conflicts), "[a.txt]")
}

func TestUnfinishedWorkOutlivesAMergeAndStillMeetsTheHooks(t *testing.T) {
	for _, earlier := range []string{":", "echo earlier >earlier"} {
		f := begin(t, "hook pre-commit '! git diff --cached | grep ^+secret'", Options{})
		f.task("b", earlier)
		f.in("b", "echo mine >>a.txt; echo secret >new.txt")
		f.start("b", f.task("a", "echo theirs >theirs.txt"))
		equal(t, f.in("b", "cat a.txt new.txt theirs.txt; git log --format=%s -- new.txt"), "base\nmine\nsecret\ntheirs")
		_, err := f.Commit(t.Context(), "b", "Work")
		fails(t, err, "+secret")
		diff, err := f.MemberDiff(t.Context(), "b")
		check(t, err)
		equal(t, fmt.Sprint(strings.Count(diff.Patch, "+mine"), strings.Count(diff.Patch, "+theirs")), "1 0")
	}
}

func TestMembersMayUseGitThemselves(t *testing.T) {
	f := begin(t, "", Options{})
	f.start("a")
	f.in("a", "git switch -qc feature; echo a >a.txt; git commit -qam mine")
	f.start("a")
	done := f.finish("a")
	equal(t, done, Committed{f.user("git rev-parse " + f.Branch("a")), true})
	f.in("a", "git switch -q --detach HEAD~")
	_, err := f.Commit(t.Context(), "a", "Done")
	fails(t, err, "left the branch", f.Dir("a"))
}

func TestFailedCommitsKeepTheFiles(t *testing.T) {
	for script, words := range map[string]string{
		"hook pre-commit 'echo lint failed; exit 1'":                        "lint failed",
		"hook pre-commit 'git reset -q --hard; git clean -fdq; exit 1'":     "exit status 1",
		"hook post-commit 'git reset -q --hard HEAD~'":                      "hook took the changes",
		"git config commit.gpgSign true; git config gpg.program /bin/false": "sign",
	} {
		f := begin(t, script, Options{})
		f.start("a")
		f.in("a", "echo a >a.txt; echo new >new.txt")
		_, err := f.Commit(t.Context(), "a", "Work")
		fails(t, err, words, f.Dir("a"))
		equal(t, fmt.Sprint(f.clean(false)[0].Files), "[a.txt new.txt]")
		equal(t, f.in("a", "cat a.txt new.txt"), "a\nnew")
	}
}

func TestReloadFollowsPisFiles(t *testing.T) {
	f := beginIn(t, "web", "mkdir web", Options{})
	for i, c := range []struct {
		file   string
		reload bool
	}{
		{"AGENTS.md", true}, {"../CLAUDE.md", true}, {".pi/skills/x/SKILL.md", true},
		{"lib/AGENTS.md", false}, {".pi/teams/t/team.json", false}, {"main.go", false},
	} {
		commit := f.task("a", fmt.Sprintf("mkdir -p $(dirname %s); echo %d >%[1]s", c.file, i))
		if got := f.start("b", commit).Reload; got != c.reload {
			t.Errorf("after a change to %s, Reload is %v", c.file, got)
		}
	}
	root, _ := Project(f.Dir("b"))
	equal(t, root, f.root)
	_, inside := Project(f.root)
	equal(t, inside, false)
}

func TestSeedsAndSetUpAreNotWork(t *testing.T) {
	f := begin(t, `echo secret >.env.local; mkdir -p data .pi; echo 1 >data/one; ln -s one data/link; echo {} >.pi/settings.json
		echo built >.git/info/exclude`,
		Options{Seed: []string{".env*", "data/", "absent"}, Setup: `mkdir built; cat .env.local "$PIMUX_PROJECT_DIR/a.txt" >built/out`})
	f.task("a", "echo 2 >data/two")
	equal(t, f.in("a", "cat built/out data/link .pi/settings.json"), "secret\nbase\n1\n{}")
	equal(t, fmt.Sprint(f.merged().Files), "[data/two]")
	equal(t, len(f.clean(false)), 0)

	check(t, f.Ensure(t.Context(), "a"))
	equal(t, f.in("a", "git ls-files data; cat built/out; echo edited >>.env.local"), "data/two\nsecret\nbase")
	equal(t, fmt.Sprint(f.clean(false)[0].Files), "[.env.local]")
}

func TestACommittedSeedReplacesItsCopies(t *testing.T) {
	f := begin(t, "echo seed >notes", Options{Seed: []string{"notes"}})
	f.start("b", f.task("a", "echo a >notes; git add notes"))
	equal(t, f.in("b", "cat notes"), "a")
}

func TestFailedSetUpRunsAgain(t *testing.T) {
	f := begin(t, "", Options{Setup: `cat "$PIMUX_PROJECT_DIR/needed" >got`})
	fails(t, f.Ensure(t.Context(), "a"), "worktree.setup", "needed", f.Dir("a"))
	f.user("echo here >needed")
	check(t, f.Ensure(t.Context(), "a"))
	equal(t, f.in("a", "cat got"), "here")
}

func TestWorktreeComesBack(t *testing.T) {
	f := begin(t, "", Options{})
	f.task("a", "echo a >a.txt")
	f.user("rm -rf " + f.Dir("a"))
	check(t, f.Ensure(t.Context(), "a"))
	equal(t, f.in("a", "cat a.txt; rm a.txt"), "a")

	check(t, f.save("a", &record{Stage: checkingOut}))
	check(t, f.Ensure(t.Context(), "a"))
	equal(t, f.in("a", "cat a.txt; rm .git"), "a")
	fails(t, f.Ensure(t.Context(), "a"), "move them away")
	equal(t, len(f.clean(false)), 1)
	equal(t, f.in("a", "cat a.txt"), "a")
}

func TestManyAtOnce(t *testing.T) {
	f := begin(t, "", Options{})
	t.Setenv("GIT_DIR", "/nowhere")
	var group sync.WaitGroup
	for i := range 12 {
		group.Go(func() {
			if _, err := Open(f.root, f.id, f.base, Options{}).Prepare(t.Context(), fmt.Sprint("m", i/2), "t", nil); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
}

func TestFingerprint(t *testing.T) {
	dir := repository(t, "echo log >.git/info/exclude; mkdir -p .pi/teams")
	last := ""
	for _, step := range []struct {
		script  string
		changes bool
	}{
		{"", true}, {"touch a.txt log .pi/teams/x", false}, {"echo 1 >>a.txt", true}, {"echo 2 >>a.txt", true},
		{"git commit -qam more", true}, {"rm a.txt", true}, {"touch new", true}, {"git status", false},
	} {
		sh(t, dir, step.script)
		now, err := Fingerprint(t.Context(), dir)
		check(t, err)
		if (now != last) != step.changes {
			t.Errorf("after %q, changed is %v", step.script, now != last)
		}
		last = now
	}
}
