package worktree

import (
	"fmt"
	"testing"
)

func TestWhatTheUserSavesDuringAMergeStays(t *testing.T) {
	f := begin(t, filtered, Options{})
	f.task("a", reshape)
	f.user(`git config filter.f.clean cat; git config filter.f.required true
		git config filter.f.smudge 'echo mine >a.txt; echo mine >z; echo mine >b/c/new; false'`)
	fails(t, f.tryMerge(), "filter", "a.txt", "left that as it is")
	equal(t, f.user("cat a.txt z b/c/new m.dat gone"), "mine\nmine\nmine\nold\nold")

	// Git has checked z before it runs the filter, and writes it afterwards.
	f.user(repairFilter + "; git reset -q --hard; git clean -fdq; git config filter.f.smudge 'echo mine >>z; cat'")
	landed, err := f.Land(t.Context(), f.change(), "Merge")
	check(t, err)
	equal(t, fmt.Sprint(landed.Saved)+f.user("cat z a.txt; git status --porcelain"), "[z]old\nmine\nnew\n M z")
}

func TestAFileThatTheUserShortenedAfterACrashStays(t *testing.T) {
	f := begin(t, filtered, Options{})
	f.task("a", reshape+"; echo last >>a.txt")
	f.crash("")
	f.user("echo new >a.txt; : >b/c/new")
	afterGit(t, func() error { return Recover(t.Context(), f.root) })
	equal(t, f.user("cat a.txt b/c/new; git status --porcelain"), "new\n M a.txt\n?? b/")
}

func TestWhatAFilterKeepsOutOfGitIsNotOverwritten(t *testing.T) {
	f := begin(t, `echo 'a.txt filter=strip' >.git/info/attributes; git config filter.strip.clean 'grep -v result'`, Options{})
	f.task("a", "echo a >a.txt")
	f.user("echo result >>a.txt; git add a.txt")
	fails(t, f.tryMerge(), "a.txt", "filter keeps a part out of git")
	equal(t, f.user("cat a.txt; rm a.txt; git restore a.txt"), "base\nresult")
	f.merged()
}

func TestASaveByRenameOutlivesItsReplacement(t *testing.T) {
	dir := t.TempDir()
	sh(t, dir, "echo old >file")
	w := watchFiles(dir, []string{"file"})
	defer w.close()
	w.stop()
	sh(t, dir, "echo mine >new; mv new file")
	w.look(false)
	sh(t, dir, "rm file; echo theirs >file")
	text, _, _ := w.replaced("file")
	equal(t, string(text), "mine\n")
}
