package e2e

import (
	"os"
	"os/exec"
	"testing"

	"pimux/cmd/internal/rig"
	"pimux/cmd/internal/scripted"
)

// The git here does not return until the test lets it, so a command that waited for it would never answer.
func TestCommandsAnswerWhileGitHangs(t *testing.T) {
	t.Parallel()
	p := isolatedProject(t, "a", "b")
	git, err := exec.LookPath("git")
	if err != nil {
		t.Fatal(err)
	}
	p.Write("../slow/git", "#!/bin/sh\nwhile [ -e "+p.Path("../hang")+" ]; do echo $$ >"+p.Path("../hanging")+"; sleep 0.1; done\nexec "+git+" \"$@\"\n")
	if err := os.Chmod(p.Path("../slow/git"), 0o755); err != nil {
		t.Fatal(err)
	}
	p.Setenv("PATH", p.Path("../slow")+":"+os.Getenv("PATH"))
	first, second := scripted.NewGate(), scripted.NewGate()
	p.Model.On("a", scripted.Steps(scripted.Bash("echo a >a.txt"), scripted.Finish("done").After(first)))
	p.Model.On("b", scripted.Steps(scripted.Bash("true").After(second), scripted.Finish("done")))
	id := startIsolated(p, rig.Assign("a"), rig.Assign("b"))
	p.WaitRequest("a", 2)
	p.WaitRequest("b", 1)

	p.Write("../hang", "")
	first.Open() // its commit now hangs
	p.WaitPID("../hanging")
	diff := p.Spawn(p.Command(p.Bin(), "diff", id))
	wantWords(t, "the status", p.Run("status").OK().Stdout, "committing")
	p.Run("steer", id, "b", "Mind the gap.").OK()
	second.Open()
	if p.WaitRequest("b", 2).Count("Mind the gap.") != 1 {
		t.Error("the steer did not arrive while git hung")
	}

	if err := os.Remove(p.Path("../hang")); err != nil {
		t.Fatal(err)
	}
	wantWords(t, "the diff", diff().OK().Stdout, "a.txt")
	p.Wait(id).OK()
}
