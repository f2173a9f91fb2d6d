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
