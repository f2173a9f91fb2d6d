package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pimux/cmd/internal/rig"
	"pimux/cmd/internal/scripted"
	"pimux/sessions/api"
)

func realPath(t *testing.T, path string) string {
	t.Helper()
	resolved, err := filepath.EvalSymlinks(path)
	must(t, err)
	return resolved
}

// goTo makes another folder the project, and removes what the servers leave in /tmp for the present one.
func goTo(t *testing.T, p *rig.Project, dir string) {
	left := p.Project()
	t.Cleanup(func() {
		_ = os.Remove(left.Log())
		_ = os.Remove(left.Socket() + ".lock")
	})
	p.Dir = dir
}

func sessionCount(p *rig.Project) int64 { return p.Run("sessions", "--json").OK().Get("#").Int() }

func startInWorktrees(p *rig.Project, team, member string) string {
	args := rig.StartArgs(team, rig.Assign(member))
	args["workspaceMode"] = "worktree"
	return p.StartWith(args).OK().Session().ID
}

func TestSessionsSurviveACleanAndFollowARename(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	keepFailures(p)
	p.Team("t", "a", "coder")
	must(t, p.Commit("Add a team"))
	p.Model.On("coder", scripted.Steps(scripted.Bash("echo one >one"), scripted.Finish("ok"), scripted.Bash("echo two >two"), scripted.Finish("ok")))
	p.Model.On("a", scripted.Steps(scripted.Hang(), scripted.Bash("pwd -P >../where"), scripted.Finish("ok")))
	lead := p.Lead()
	p.WaitIdle(api.LeadPane)
	lead.Submit("Remember the zebra.")
	lead.WaitText("Understood.")
	tree := startInWorktrees(p, "t", "coder")
	p.Wait(tree).OK()
	shared := p.Start("t", rig.Assign("a"))
	p.WaitRequest("a", 1)
	p.Run("schedule", "add", "--every", "6h", "the scheduled goal").OK()
	wantEqual(t, "git status", p.Git("status", "--porcelain", "--untracked-files=all"), "")
	p.Git("clean", "-fdx")
	server := p.ServerPID() // it runs on until the first command after the rename
	wantOnce(t, p.Transcript(shared, "a"), "The task of a.")

	old, renamed, copied := p.Dir, p.Dir+" renamed", p.Dir+" copy"
	p.Spawn(p.Command("cp", "-a", old, copied))().OK()
	must(t, os.Rename(old, renamed))
	p.Setenv("XDG_DATA_HOME", filepath.Join(p.Root, "data of another terminal"))
	must(t, os.Mkdir(old, 0o755))
	for _, other := range []string{copied, old} {
		goTo(t, p, other)
		wantEqual(t, "the sessions in "+other, sessionCount(p), 0)
		wantNoWords(t, "the schedules in "+other, p.Run("schedule", "list").OK().Stdout, "the scheduled goal")
		p.Run("server", "stop").OK()
	}

	p.WaitDead(server)
	goTo(t, p, renamed)
	wantWords(t, "the diff", p.Run("diff", tree).OK().Stdout, "+one")
	wantWords(t, "the schedules", p.Run("schedule", "list").OK().Stdout, "the scheduled goal")
	p.Continue(tree, rig.Assign("coder")).OK()
	p.Run("merge", tree).OK()
	wantEqual(t, "the merged work", p.Read("one")+p.Read("two"), "one\ntwo\n")
	p.Lead().WaitText("Remember the zebra.")
	p.WaitIdle(api.LeadPane)
	conversation := p.Fleet().Panes[0].Transcript
	wantEqual(t, "the lead's folder", p.Records(conversation)[0].Get("cwd").Str, renamed)
	wantWords(t, "the folder in which Pi keeps it", filepath.Dir(conversation), "renamed--")
	p.Run("resume", shared).OK()
	p.Wait(shared).OK()
	wantEqual(t, "the working folder", p.Read("../where"), renamed+"\n")
	wantOnce(t, p.Transcript(shared, "a"), "The task of a.")
	wantEqual(t, "git status", p.Git("status", "--porcelain", "--untracked-files=all"), "")
}

func TestASessionFromAnArchiveGoesOnOnlyAfterTrust(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	must(t, os.RemoveAll(p.Path(".git")))
	bringSession(p, "brought", "")
	p.Spawn(p.Command("chmod", "-R", "go=", ".pi"))().OK()
	wantWords(t, "the listing", p.Run("sessions").OK().Stdout, "untrusted")
	wantNoWords(t, "the status", p.Run("status", "brought", "--json").OK().Stdout, "talk.jsonl")
	p.Run("resume", "brought").Exits(1, "pimux trust")
	p.Lead()
	p.WaitIdle(api.LeadPane)
	wantNoWords(t, "the fleet", p.JSON(p.Fleet()), "talk.jsonl", "brought")
	wantRequests(t, p, "", 0)
	p.Run("trust").Exits(1, "runs ./node", "talk.jsonl", "planted words")
	p.Run("adopt", "brought").Exits(1, "pimux trust")
	p.Run("trust", "--yes").OK()
	p.Run("adopt", "brought").OK()
}

// The sessions in this fixture were written by the last release that kept them in the checkout.
func TestSessionsFromTheCheckoutOpenWholeAndGoOn(t *testing.T) {
	t.Parallel()
	const id, imported = "d55a0da8", "b0adab35"
	p := rig.New(t)
	must(t, os.CopyFS(p.SessionFile("", ""), os.DirFS("../../sessions/store/testdata/in-checkout")))
	p.Write(p.SessionFile("theirs", "m.jsonl"), p.Read(p.SessionFile(id, "writer.jsonl")))
	p.Run("trust", "--yes").OK()
	wantWords(t, "the other tool's session", p.Run("show", "theirs", "m").OK().Stdout, "The task of writer.")
	p.Git("clean", "-fdx")
	wantWords(t, "the imported session", p.Run("show", imported, "coder").OK().Stdout, "The task of coder.")
	wantWords(t, "the feed", p.Run("feed").OK().Stdout, "Said outside a team.", "The note is written.")
	p.Run("resume", id).OK()
	p.Wait(id).OK()
	wantRequests(t, p, "writer", 0)
	wantOnce(t, p.Transcript(id, "checker"), "The task of checker.", "Check the spelling too.")
}

func TestFailedAndUnmergedSessionsStayInView(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	keepFailures(p)
	p.Team("t", "a", "coder")
	p.Member("t", "broken", "skills: [missing]")
	must(t, p.Commit("Add a team"))
	p.Model.On("coder", scripted.Steps(scripted.Bash("echo one >one"), scripted.Finish("ok")))
	failed := p.Start("t", rig.Assign("broken"))
	p.Wait(failed).Exits(1)
	unmerged := startInWorktrees(p, "t", "coder")
	p.Wait(unmerged).OK()
	later := p.Start("t", rig.Assign("a"))
	p.Wait(later).OK()
	wantInView := func(ids ...string) {
		t.Helper()
		p.Run("server", "stop").OK()
		var listed, inFleet []string
		for _, id := range p.Run("status", "--json").OK().Get("#.id").Array() {
			listed = append(listed, id.Str)
		}
		for _, v := range p.Fleet().Sessions {
			inFleet = append(inFleet, v.ID)
			wantEqual(t, "the mark on the member of "+v.ID, v.Members[0].Unseen, v.ID == failed)
		}
		wantEqual(t, "the status", strings.Join(listed, " "), strings.Join(append(ids, later), " "))
		wantEqual(t, "the fleet", strings.Join(inFleet, " "), strings.Join(ids, " "))
	}
	wantInView(failed, unmerged)
	p.Run("result", failed).Exits(1)
	p.Run("result", unmerged).OK()
	wantInView(unmerged)
	p.Run("merge", unmerged).OK()
	wantInView()
}

func TestAServerStopsWhenItsProjectGoesAway(t *testing.T) {
	t.Parallel()
	for name, remove := range map[string]func(string) error{
		"renamed": func(dir string) error { return os.Rename(dir, dir+".renamed") },
		"deleted": os.RemoveAll,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := rig.New(t)
			p.Run("pane", "new", "--hidden", "--", "sleep", "600").OK()
			server, old := p.ServerPID(), p.Dir
			p.Model.On(scripted.AnyMember, scripted.Steps(scripted.Hang()))
			p.Run("schedule", "add", "--every", "1s", "goal").OK()
			p.WaitRequest(scripted.AnyMember, 1)
			must(t, remove(old))
			p.WaitDead(server)
			_, err := os.Lstat(old)
			wantEqual(t, "the folder is still gone", os.IsNotExist(err), true)
			must(t, os.Mkdir(old, 0o755))
			wantEqual(t, "the schedules of a new project there", p.Run("schedule", "list", "--json").OK().Get("#").Int(), 0)
			wantRequests(t, p, "", 1)
		})
	}
}

func TestAServerIsReachedAfterItsSocketWasCleared(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	p.Team("t", "a")
	p.Model.On("a", scripted.Steps(scripted.Hang()))
	id := p.Start("t", rig.Assign("a"))
	p.WaitRequest("a", 1)
	server, pi := p.ServerPID(), p.Presence(id+"/a").PID
	for _, command := range [][]string{{"cancel", id}, {"server", "stop"}} {
		wantEqual(t, "the server", p.ServerPID(), server)
		must(t, os.Remove(p.Project().Socket()))
		must(t, os.Remove(p.Project().Socket()+".lock"))
		p.Run(command...).OK()
		p.WaitDead(pi)
	}
	p.WaitDead(server)
	wantTasks(t, p.Status(id), "cancelled: a=cancelled")
}
