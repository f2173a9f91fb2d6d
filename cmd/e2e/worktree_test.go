package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pimux/cmd/internal/rig"
	"pimux/cmd/internal/scripted"
)

// isolatedProject has the team t, and the committed file shared.txt.
func isolatedProject(t *testing.T, members ...string) *rig.Project {
	p := rig.New(t)
	p.Team("t", members...)
	commitFile(p, "shared.txt", "base\n")
	return p
}

func commitFile(p *rig.Project, name, content string) {
	p.Write(name, content)
	p.Git("add", name)
	p.Git("commit", "-qm", "Change "+name)
}

func tryIsolated(p *rig.Project, assignments ...rig.Assignment) rig.Result {
	args := rig.StartArgs("t", assignments...)
	args["workspaceMode"] = "worktree"
	return p.StartWith(args)
}

func startIsolated(p *rig.Project, assignments ...rig.Assignment) string {
	return tryIsolated(p, assignments...).OK().Session().ID
}

// runs has a member run one command in each of its tasks, and finish.
func runs(p *rig.Project, member string, commands ...string) {
	var replies []scripted.Reply
	for _, command := range commands {
		replies = append(replies, scripted.Bash(command), scripted.Finish("done"))
	}
	p.Model.On(member, scripted.Steps(replies...))
}

func worktreeOf(p *rig.Project, id, member string, name ...string) string {
	return filepath.Join(append([]string{p.Home, ".local/share/pimux/worktrees", id, member}, name...)...)
}

func wantExists(t *testing.T, name string, want bool) {
	t.Helper()
	_, err := os.Stat(name)
	wantEqual(t, name+" exists", err == nil, want)
}

// checkoutOf is all that the user would notice of a change to their checkout.
func checkoutOf(p *rig.Project) string {
	return p.Git("rev-parse", "HEAD") + p.Git("status", "--porcelain", "-uall") + p.Read("shared.txt")
}

func TestWorktreesFromStartToMerge(t *testing.T) {
	t.Parallel()
	p := isolatedProject(t, "a", "b", "reviewer")
	before := checkoutOf(p)
	runs(p, "a", "echo from a >a.txt", "cat a.txt; pwd; echo again >>a.txt")
	runs(p, "b", "echo from b >b.txt")
	runs(p, "reviewer", "cat a.txt b.txt; git branch --show-current; pwd; pimux server status")
	id := startIsolated(p, rig.Assign("a"), rig.Assign("b"), rig.Assign("reviewer", "a", "b"))
	p.Wait(id).OK()

	wantWords(t, "what the reviewer saw", newsOf(p.WaitRequest("reviewer", 2)),
		"from a\nfrom b\npimux/"+id+"/reviewer\n"+worktreeOf(p, id, "reviewer"), p.Dir)
	wantExists(t, worktreeOf(p, id, "b", "a.txt"), false)
	wantEqual(t, "the checkout", checkoutOf(p), before)
	wantWords(t, "a's branch", p.Git("show", "pimux/"+id+"/a:a.txt"), "from a")
	wantWords(t, "the list", p.Run("worktrees", id).OK().Stdout, "a: 1 unmerged commit", worktreeOf(p, id, "a"))

	wantWords(t, "the session's diff", p.Run("diff", id).OK().Stdout, "+from a", "+from b")
	own := p.Run("diff", id, "b", "--json").OK().Get("patch").Str
	wantWords(t, "b's diff", own, "+from b")
	wantNoWords(t, "b's diff", own, "+from a")
	wantEqual(t, "the reviewer's diff", p.Run("diff", id, "reviewer").Exits(0, "changed nothing").Stdout, "")
	p.Run("diff", id, "nobody").Exits(2, "nobody")

	wantWords(t, "the merge", p.Run("merge", id).OK().Stdout, "2 files changed")
	wantEqual(t, "the merged files", p.Read("a.txt")+p.Read("b.txt"), "from a\nfrom b\n")
	wantExists(t, worktreeOf(p, id, "a"), false)
	wantEqual(t, "branches left", p.Git("branch", "--list", "pimux/*"), "")
	wantWords(t, "a second merge", p.Run("merge", id).OK().Stdout, "already")

	p.Continue(id, rig.Assignment{Member: "a", Task: "One more line."}).OK()
	p.Wait(id).OK()
	again := p.WaitRequest("a", 4)
	wantWords(t, "what a saw after the cleanup", newsOf(again), "from a\n"+worktreeOf(p, id, "a"))
	wantEqual(t, "a remembers its first task", again.Count("The task of a."), 1)
	p.Run("merge", id).OK()
	wantEqual(t, "a.txt", p.Read("a.txt"), "from a\nagain\n")
	p.Run("close", id, "--mode", "delete", "--yes").OK()
	wantExists(t, worktreeOf(p, id, ""), false)
}

func TestWorktreesNeedACleanRepository(t *testing.T) {
	t.Parallel()
	p := isolatedProject(t, "a")
	p.Write(".pi/teams/t/team.json", `{"assignments": [{"member": "a", "task": "Look."}]}`)
	p.Write("shared.txt", "unsaved\n")
	runs(p, "a", "cat shared.txt")
	p.Run("run", "--team", "t", "--worktree", "A goal").Exits(1, "shared.txt", "commit or stash", "worktree.allow_dirty")
	wantEqual(t, "sessions", p.Run("sessions", "--json").Get("#").Int(), 0)

	p.Run("config", "set", "worktree.allow_dirty", "true").OK()
	p.Run("run", "--team", "t", "--worktree", "A goal").OK()
	wantWords(t, "what a saw", newsOf(p.WaitRequest("a", 2)), "base")
	wantEqual(t, "the user's change", p.Read("shared.txt"), "unsaved\n")

	shared := p.Start("t", rig.Assign("a"))
	p.Run("diff", shared).Exits(1, "has no worktrees")
}

func TestAPiStartedAheadGetsNewContextFiles(t *testing.T) {
	t.Parallel()
	p := isolatedProject(t, "a", "b")
	commitFile(p, "AGENTS.md", "Indent with spaces.\n")
	gate := scripted.NewGate()
	p.Model.On("a", scripted.Steps(scripted.Bash("echo Indent with tabs. >AGENTS.md").After(gate), scripted.Finish("done")))
	id := startIsolated(p, rig.Chain("a", "b")...)
	p.WaitIdle(id + "/b")
	gate.Open()
	p.Wait(id).OK()
	system := p.WaitRequest("b", 1).System
	wantWords(t, "b's system prompt", system, "Indent with tabs.")
	wantNoWords(t, "b's system prompt", system, "Indent with spaces.")
	wantOnce(t, p.Transcript(id, "b"), "The task of b.")
}

func TestATaskResolvesTheConflictsOfItsDependencies(t *testing.T) {
	t.Parallel()
	p := isolatedProject(t, "a", "b", "c")
	runs(p, "a", "echo a >shared.txt")
	runs(p, "b", "echo b >shared.txt")
	runs(p, "c", "true", "echo a and b >shared.txt")
	id := startIsolated(p, rig.Assign("a"), rig.Assign("b"), rig.Assign("c", "a", "b"))
	p.Wait(id).OK()
	wantWords(t, "c's task", newsOf(p.WaitRequest("c", 1)), "conflicts in: shared.txt")
	wantWords(t, "c's feedback", newsOf(p.WaitRequest("c", 3)), "conflict markers remain in shared.txt")
	p.Run("merge", id).OK()
	wantEqual(t, "shared.txt", p.Read("shared.txt"), "a and b\n")
}

func TestRevisedAndUnconfirmedWorkIsHandedOn(t *testing.T) {
	t.Parallel()
	p := isolatedProject(t, "a", "b")
	p.Member("t", "reviewer", "can_request_revisions: true")
	runs(p, "a", "echo draft >a.txt", "echo revised >a.txt")
	p.Model.On("b", scripted.Steps(scripted.Bash("echo unconfirmed >b.txt"), scripted.Say("I forget to finish.")))
	p.Model.On("reviewer", scripted.Steps(
		scripted.Bash("cat a.txt b.txt"), scripted.Call("team_request_revision", scripted.Args{"member": "a", "feedback": "Revise it."}),
		scripted.Bash("cat a.txt b.txt"), scripted.Finish("good")))
	id := startIsolated(p, rig.Chain("a", "b", "reviewer")...)
	wantTasks(t, p.Wait(id).Exits(1).Session(), "needs_attention: a=completed b=needs_attention reviewer=completed")
	wantWords(t, "the first review", newsOf(p.WaitRequest("reviewer", 2)), "draft\nunconfirmed")
	wantWords(t, "the second review", newsOf(p.WaitRequest("reviewer", 4)), "revised\nunconfirmed")
	wantWords(t, "the merge", p.Run("merge", id).OK().Stdout, "2 files changed", "needs_attention")
}

func TestSetUpDoesNotOutliveItsTask(t *testing.T) {
	t.Parallel()
	p := isolatedProject(t, "a")
	p.Configure("[worktree]", `setup = 'cd "$PIMUX_PROJECT_DIR"; test -f first && name=second; echo $$ >${name:-first}; exec sleep 600'`)
	id := startIsolated(p, rig.Assign("a"))
	pid := p.WaitPID("first")
	p.Run("cancel", id).OK()
	p.WaitDead(pid)

	p.Run("resume", id).OK()
	pid = p.WaitPID("second")
	p.Kill(p.ServerPID())
	p.WaitSession(id, "interrupted")
	p.WaitDead(pid)
}

func TestSetUpRunsOnlyWhenTrusted(t *testing.T) {
	t.Parallel()
	p := isolatedProject(t, "a")
	const settings = "[worktree]\nseed = ['.env']\nsetup = 'cp .env built'\n"
	p.Write(".pi/pimux.toml", settings)
	p.Write(".env", "secret\n")
	built := func(warning ...string) string {
		t.Helper()
		id := tryIsolated(p, rig.Assign("a")).Exits(0, warning...).Session().ID
		p.Wait(id).OK()
		wantEqual(t, "the seed", p.Read(worktreeOf(p, id, "a", ".env")), "secret\n")
		wantEqual(t, "the diff", p.Run("diff", id).OK().Stdout, "")
		return p.Read(worktreeOf(p, id, "a", "built"))
	}
	wantEqual(t, "without trust", built("worktree.setup", "pimux trust"), "")

	p.Model.On(scripted.Lead, scripted.Steps(scripted.Bash("pimux trust --yes"), scripted.Call("team_start", rig.StartArgs("t", rig.Assign("a"))), scripted.Say("ok")))
	lead := p.Lead()
	p.WaitIdle("lead")
	lead.Submit("Go.")
	wantWords(t, "the lead's shell", newsOf(p.WaitRequest(scripted.Lead, 2)), "must ask the user")
	wantWords(t, "the lead's tool", newsOf(p.WaitRequest(scripted.Lead, 3)), "worktree.setup", "pimux trust")

	p.Run("trust").Exits(1, `worktree.setup = "cp .env built"`, "--yes")
	term := p.Attach("trust")
	term.WaitText("cp .env built", "Trust it?")
	term.Submit("y")
	wantEqual(t, "the exit status", term.WaitExit(), 0)
	wantEqual(t, "with trust", built(), "secret\n")

	p.Write(".pi/pimux.toml", strings.Replace(settings, "cp", "cp -f", 1))
	wantEqual(t, "after a change", built("pimux trust"), "")
	wantEqual(t, "trusted", p.Run("trust", "--yes", "--json").OK().Get("trusted").Bool(), true)
	p.Run("config").OK()
	p.Run("trust", "--revoke").OK()
	p.Run("config").Exits(2, "pimux.toml:3", "pimux trust")
}

func TestAFailedSetUpFailsTheTask(t *testing.T) {
	t.Parallel()
	p := isolatedProject(t, "a")
	p.Configure("[worktree]", `setup = 'cat "$PIMUX_PROJECT_DIR/.pi/needed"'`)
	id := startIsolated(p, rig.Assign("a"))
	p.Wait(id).Exits(1, "worktree.setup")
	wantRequests(t, p, "a", 0)
	p.Write(".pi/needed", "")
	p.Run("retry", id).OK()
	p.Wait(id).OK()
}

func TestTheDiffView(t *testing.T) {
	t.Parallel()
	p := isolatedProject(t, "a", "b")
	runs(p, "a", "echo from a >>shared.txt")
	runs(p, "b", "echo from b >b.txt")
	term := p.Attach()
	term.WaitText(scripted.DefaultID)
	id := startIsolated(p, rig.Chain("a", "b")...)
	p.Wait(id).OK()
	term.WaitText("2/2")
	term.Keys("C-b", "w", "End", "d")
	wantNoWords(t, "b's diff", term.WaitText("Diff · b", "+from b"), "+from a")
	term.Keys("Tab")
	term.WaitText("Diff · all of t", "+from a", "+from b")
	term.Keys("m")
	term.WaitText("Merge this session's work", "Your branch is main.")
	term.Keys("y")
	term.WaitText("2 files changed")
	wantEqual(t, "b.txt", p.Read("b.txt"), "from b\n")
}
