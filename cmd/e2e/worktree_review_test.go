package e2e

import (
	"os"
	"strings"
	"testing"

	"pimux/cmd/internal/rig"
	"pimux/cmd/internal/scripted"
)

// mergeAsShown merges, and checks that the branch got exactly the patch that diff printed.
func mergeAsShown(t *testing.T, p *rig.Project, id string) rig.Result {
	t.Helper()
	before, shown := strings.TrimSpace(p.Git("rev-parse", "HEAD")), p.Run("diff", id).OK().Stdout
	merged := p.Run("merge", id).OK()
	wantEqual(t, "what landed", strings.TrimSpace(p.Git("diff", before, "HEAD")), strings.TrimSpace(shown))
	return merged
}

func TestOnlyAcceptedWorkIsMerged(t *testing.T) {
	t.Parallel()
	p := isolatedProject(t, "a", "b")
	p.Configure("[team]", "review = true", "concurrency = 1", "revisions = 0")
	p.Git("branch", "release")
	commitFile(p, "unreleased.txt", "mine\n")
	runs(p, "a", "echo doubtful >a.txt")
	runs(p, "b", "echo good >b.txt", "echo hasty >late.txt")
	p.Model.On("reviewer", scripted.Steps(
		scripted.Finish("Verdict: NEEDS_WORK. No tests."), scripted.Finish("Verdict: SHIP"), scripted.Finish("Verdict: MAJOR_RETHINK. No.")))
	id := startIsolated(p, rig.Assign("a"), rig.Assign("b"))
	waitPause(p, id, "a.review", "rounds")
	running := p.Run("diff", id).Exits(0, "not what would land")
	wantWords(t, "the unfinished work", running.Stdout, "+doubtful")
	p.Run("reject", id).OK()
	wantTasks(t, p.Wait(id).Exits(1).Session(), "failed: a=failed a.review=failed b=completed b.review=completed")

	p.Run("steer", id, "b", "Add one more file.").OK()
	wantWords(t, "the follow-up's review", newsOf(p.WaitRequest("reviewer", 3)), "Add one more file.")
	p.Wait(id).Exits(1)
	p.Write(worktreeOf(p, id, "a", "by-hand.txt"), "edited\n")
	p.Git("switch", "-q", "release")

	diff := p.Run("diff", id, "--json").OK()
	wantEqual(t, "left out", diff.Get("left_out.#.approve").Raw, `["a","b.2"]`)
	wantWords(t, "all the work", p.Run("diff", id, "--all").Exits(0, "not what would land").Stdout, "+doubtful", "+hasty", "+edited")
	p.Run("merge", id, "--expect", "other").Exits(1, "no longer")
	wantWords(t, "the merge", mergeAsShown(t, p, id).Stdout, "b.txt changed", "a (a.txt, by-hand.txt): it failed", "`pimux approve "+id+" b.2`")
	wantEqual(t, "the files", strings.Fields(p.Git("ls-files", "*.txt")), []string{"b.txt", "shared.txt"})
	wantEqual(t, "a second merge", p.Run("merge", id, "--json").Exits(1, "Nothing was merged").Get("left_out.#").Int(), 2)

	p.Run("approve", id).Exits(1, "a, b.2")
	p.Run("approve", id, "a").OK()
	p.Run("server", "stop").OK()
	mergeAsShown(t, p, id)
	wantEqual(t, "the files", strings.Fields(p.Git("ls-files", "*.txt")), []string{"a.txt", "b.txt", "by-hand.txt", "shared.txt"})
}

func TestASloppyMemberIsSentBackAndSparesTheStash(t *testing.T) {
	t.Parallel()
	p := isolatedProject(t, "a")
	p.Write("shared.txt", "stashed by the user\n")
	p.Git("stash")
	stash := p.Git("stash", "list", "--format=%H")
	runs(p, "a",
		"git stash; git stash pop; echo one >shared.txt; git stash; echo two >shared.txt; git commit -qam two; git stash pop; git add -A",
		"echo both >shared.txt; git stash clear; git init -q vendored; echo lib >vendored/lib.txt",
		"rm -rf vendored/.git")
	id := startIsolated(p, rig.Assign("a"))
	p.Wait(id).OK()
	wantWords(t, "the first feedback", newsOf(p.WaitRequest("a", 3)), "conflict markers remain in shared.txt")
	wantWords(t, "the second feedback", newsOf(p.WaitRequest("a", 5)), "vendored", "another git repository")
	mergeAsShown(t, p, id)
	wantEqual(t, "the files", p.Read("shared.txt")+p.Read("vendored/lib.txt"), "both\nlib\n")
	wantEqual(t, "the user's stash", p.Git("stash", "list", "--format=%H"), stash)
}

func TestWorkGoesOnAfterACleanupByHand(t *testing.T) {
	t.Parallel()
	p := isolatedProject(t, "a", "b")
	runs(p, "a", "echo from a >a.txt")
	p.Model.On("b", scripted.Steps(
		scripted.Bash("cat a.txt; echo half >half.txt"), scripted.Call("team_finish", scripted.Args{"summary": "stuck", "status": "blocked"}),
		scripted.Bash("echo and b >a.txt"), scripted.Finish("done")))
	id := startIsolated(p, rig.Assign("a"))
	p.Wait(id).OK()
	p.Git("merge", "--squash", "pimux/"+id+"/a")
	p.Git("commit", "-qm", "Squashed")
	p.Git("worktree", "remove", worktreeOf(p, id, "a"))
	p.Git("branch", "-D", "pimux/"+id+"/a")
	p.Git("reflog", "expire", "--expire=now", "--all")
	p.Git("gc", "-q", "--prune=now")

	p.Continue(id, rig.Assign("b", "a")).Exits(1)
	wantWords(t, "what b saw", newsOf(p.WaitRequest("b", 2)), "from a")
	if err := os.RemoveAll(worktreeOf(p, id, "b")); err != nil {
		t.Fatal(err)
	}
	wantWords(t, "the resume", p.Run("resume", id).OK().Stdout, "worktree of b was removed")
	wantWords(t, "the result", p.Wait(id).OK().Get(`tasks.#(id=="b").warning`).Str, "worktree of b was removed", "is gone")
	wantWords(t, "what b was told", newsOf(p.WaitRequest("b", 3)), "worktree of b was removed", "is gone")
	mergeAsShown(t, p, id)
	wantEqual(t, "a.txt", p.Read("a.txt"), "and b\n")
}
