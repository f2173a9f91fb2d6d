package e2e

import (
	"os"
	"testing"

	"pimux/cmd/internal/rig"
	"pimux/cmd/internal/scripted"
)

func TestMergeIsAllOrNothing(t *testing.T) {
	t.Parallel()
	p := isolatedProject(t, "a", "b")
	runs(p, "a", "echo a >shared.txt", "cat b.txt; echo a and user >shared.txt")
	gate := scripted.NewGate()
	p.Model.On("b", scripted.Steps(scripted.Bash("echo b >b.txt"), scripted.Finish("done").After(gate)))
	id := startIsolated(p, rig.Assign("a"), rig.Assign("b"))
	p.WaitRequest("b", 2)
	p.Run("merge", id).Exits(1, "still running")
	wantWords(t, "the diff of work under way", p.Run("diff", id, "b").OK().Stdout, "+b\n")
	gate.Open()
	p.Wait(id).OK()

	p.Write("shared.txt", "user\n")
	before := checkoutOf(p)
	p.Run("merge", id).Exits(1, "uncommitted changes to shared.txt")
	wantEqual(t, "the checkout", checkoutOf(p), before)

	commitFile(p, "shared.txt", "user\n")
	p.Write("draft.txt", "mine\n")
	before = checkoutOf(p)
	wantWords(t, "the diff's remarks", p.Run("diff", id).OK().Stderr, "conflicts with your branch main in shared.txt")
	wantEqual(t, "the conflict", p.Run("merge", id, "--json").Exits(1, "shared.txt", "--resolve").Get("conflicts.0").Str, "shared.txt")
	p.Run("merge", id, "--resolve", "nobody").Exits(2, "nobody")
	wantEqual(t, "the checkout", checkoutOf(p), before)

	p.Run("merge", id, "--resolve", "a").OK()
	wantWords(t, "a's second task", newsOf(p.WaitRequest("a", 3)), "conflicts in: shared.txt")
	wantTasks(t, p.Status(id), "completed: a=completed b=completed a.2=completed")
	wantEqual(t, "the files", p.Read("shared.txt")+p.Read("b.txt")+p.Read("draft.txt"), "a and user\nb\nmine\n")
}

func TestAnAgentMayLookButNeitherMergeNorForce(t *testing.T) {
	t.Parallel()
	p := isolatedProject(t, "a")
	runs(p, "a", "echo from a >a.txt")
	lead := p.Lead()
	p.WaitIdle("lead")
	id := startIsolated(p, rig.Assign("a"))
	p.Wait(id).OK()
	before := checkoutOf(p)
	p.Model.On(scripted.Lead, scripted.Steps(
		scripted.Call("team", scripted.Args{"action": "diff", "session_id": id}),
		scripted.Bash("pimux merge "+id+"; pimux close "+id+" --force --yes"),
		scripted.Call("team_close", scripted.Args{"session_id": id, "force": true, "yes": true}),
		scripted.Say("ok")))
	lead.Submit("Go.")
	wantWords(t, "the diff", newsOf(p.WaitRequest(scripted.Lead, 2)), "+from a")
	wantWords(t, "the shell", newsOf(p.WaitRequest(scripted.Lead, 3)), "must ask the user", "only the user can force")
	wantWords(t, "the close", newsOf(p.WaitRequest(scripted.Lead, 4)), "is kept", "1 unmerged commit")
	wantEqual(t, "the checkout", checkoutOf(p), before)
	wantEqual(t, "a's work", p.Read(worktreeOf(p, id, "a", "a.txt")), "from a\n")
}

func TestWorkSurvivesAFailingHookOrSigner(t *testing.T) {
	t.Parallel()
	for words, sabotage := range map[string]func(*rig.Project) error{
		"lint says no": func(p *rig.Project) error {
			p.Write(".git/hooks/pre-commit", "#!/bin/sh\ngit reset -q --hard; echo lint says no; exit 1\n")
			return os.Chmod(p.Path(".git/hooks/pre-commit"), 0o755)
		},
		"failed to sign": func(p *rig.Project) error {
			p.Git("config", "commit.gpgSign", "true")
			p.Git("config", "gpg.program", "false")
			return nil
		},
	} {
		t.Run(words, func(t *testing.T) {
			t.Parallel()
			p := isolatedProject(t, "a", "b")
			p.Git("config", "status.showUntrackedFiles", "no")
			if err := sabotage(p); err != nil {
				t.Fatal(err)
			}
			runs(p, "a", "echo changed >shared.txt; echo new >new.txt")
			id := startIsolated(p, rig.Chain("a", "b")...)
			dir := worktreeOf(p, id, "a")
			wantWords(t, "a's error", p.Wait(id).Exits(1).Session().Task("a").Error, words, dir)
			wantRequests(t, p, "b", 0)
			for _, mode := range []string{"park", "archive", "delete"} {
				wantWords(t, mode, p.Run("close", id, "--mode", mode, "--yes").OK().Stdout, dir, "new.txt, shared.txt")
				wantEqual(t, "the files after "+mode, p.Read(dir+"/shared.txt")+p.Read(dir+"/new.txt"), "changed\nnew\n")
			}
		})
	}
}

func TestWorkSurvivesUntilItIsForcedAway(t *testing.T) {
	t.Parallel()
	p := isolatedProject(t, "a", "b", "idle")
	runs(p, "a", "echo a >a.txt")
	p.Model.On("b", scripted.Steps(scripted.Bash("echo half >half.txt"), scripted.Hang()))
	id := startIsolated(p, rig.Assign("a"), rig.Assign("idle"), rig.Assign("b", "a", "idle"))
	survives := func(what string) {
		t.Helper()
		wantEqual(t, "the work after "+what, p.Read(worktreeOf(p, id, "a", "a.txt"))+p.Read(worktreeOf(p, id, "b", "half.txt")), "a\nhalf\n")
	}
	p.WaitRequest("b", 2)
	p.Kill(p.ServerPID())
	p.WaitSession(id, "interrupted")
	survives("a crash")
	p.Run("resume", id).OK()
	p.WaitRequest("b", 3)
	p.Run("cancel", id).OK()
	survives("a resume and a cancel")

	kept := p.Run("close", id, "--json").OK().Get("kept.#.member")
	wantEqual(t, "kept", kept.Raw, `["a","b"]`)
	wantExists(t, worktreeOf(p, id, "idle"), false)
	p.Run("close", id, "--force", "--yes").Exits(1, "half.txt", "had not seen")
	p.Run("close", id, "--force").Exits(1, "half.txt", "1 unmerged commit", "--yes")
	p.Write(worktreeOf(p, id, "a", "late.txt"), "late")
	p.Run("close", id, "--force", "--yes").Exits(1, "late.txt", "had not seen")
	survives("closing")

	term := p.Attach("close", id, "--mode", "delete", "--force")
	term.WaitText("half.txt", "[y/N]")
	term.Submit("y")
	wantEqual(t, "the exit status", term.WaitExit(), 0)
	wantExists(t, worktreeOf(p, id, ""), false)
	wantEqual(t, "branches left", p.Git("branch", "--list", "pimux/*"), "")
}

func TestTheNextServerTakesBackAMergeThatWasKilled(t *testing.T) {
	t.Parallel()
	p := isolatedProject(t, "a")
	commitFile(p, ".gitattributes", "z.dat filter=f\n")
	p.Setenv("GIT_DIR", p.Path(".git")) // which must not lead a member's own git to the user's branch
	runs(p, "a", "echo new >shared.txt; echo new >z.dat; git add z.dat; git commit -qm own")
	before := checkoutOf(p)
	id := startIsolated(p, rig.Assign("a"))
	p.Wait(id).OK()
	p.Git("config", "filter.f.smudge", `echo $PPID >.git/merger; kill -9 $(ps -o ppid= -p $PPID) $PPID`)
	p.Run("merge", id).Exits(1)
	p.WaitDead(p.WaitPID(".git/merger"))
	wantEqual(t, "the file after the crash", p.Read("shared.txt"), "new\n")
	p.Git("config", "--unset", "filter.f.smudge")

	p.Run("worktrees", id).OK()
	wantEqual(t, "the checkout", checkoutOf(p), before)
	p.Run("merge", id).OK()
	wantEqual(t, "the merged files", p.Read("shared.txt")+p.Read("z.dat"), "new\nnew\n")
}
