package e2e

import (
	"os"
	"testing"

	"pimux/cmd/internal/rig"
	"pimux/cmd/internal/scripted"
)

func TestAPiThatAVerifyCommandStartsIsCounted(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	id := p.Run("parallel", "--verify", "pi --model "+scripted.OtherID+" -p Judge. </dev/null", "--json", "work").OK().Session().ID
	wantRequests(t, p, scripted.OtherID, 1)
	wantEqual(t, "the tokens of the member's commands", p.Run("status", id, "--json").Get("members.0.shell.tokens").Int(), 1100)
}

func TestAWorktreeFindsItsProjectAfterAMove(t *testing.T) {
	t.Parallel()
	p := isolatedProject(t, "a")
	runs(p, "a", "echo work >a.txt")
	id := startIsolated(p, rig.Assign("a"))
	p.Wait(id).OK()
	tree, home := worktreeOf(p, id, "a", ""), p.Dir
	p.Run("server", "stop").OK()
	in := func(dir string, args ...string) rig.Result {
		cmd := p.Command(p.Bin(), args...)
		cmd.Dir = dir
		return p.Spawn(cmd)()
	}
	p.Dir += "-moved"
	must(t, os.Rename(home, p.Dir))
	in(tree, "diff", id).Exits(1, "no longer in "+home, "pimux status")
	p.Run("sessions").OK()
	wantWords(t, "the diff", in(tree, "diff", id).OK().Stdout, "+work")
}

func TestWorkThatWasMergedByHandLeavesTheView(t *testing.T) {
	t.Parallel()
	p := isolatedProject(t, "a", "b")
	runs(p, "a", "echo work >a.txt")
	runs(p, "b", "echo work >b.txt")
	first, second := startIsolated(p, rig.Assign("a")), startIsolated(p, rig.Assign("b"))
	p.Wait(first).OK()
	p.Wait(second).OK()
	unmerged := func() string { return p.Run("status", "--json").OK().Get("#(unmerged==true)#.id").Raw }
	wantWords(t, "before the merges", unmerged(), first, second)
	p.Git("merge", "--squash", "pimux/"+first+"/a")
	p.Git("commit", "-m", "Take the first")
	wantEqual(t, "after a squash", unmerged(), `["`+second+`"]`)
	p.Run("server", "stop").OK()
	p.Git("merge", "--no-edit", "pimux/"+second+"/b")
	p.Run("worktrees", second).OK() // it starts the server
	wantEqual(t, "the sessions on the screen", len(p.Fleet().Sessions), 0)
}
