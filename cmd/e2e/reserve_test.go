package e2e

import (
	"os"
	"strings"
	"testing"

	"pimux/cmd/internal/rig"
	"pimux/cmd/internal/scripted"
)

func overwrite(path, content string) scripted.Reply {
	return scripted.Call("write", scripted.Args{"path": path, "content": content})
}

func reservePaths(reason string, paths ...string) scripted.Reply {
	return scripted.Call("team_reserve", scripted.Args{"paths": paths, "reason": reason})
}

func TestReservationsKeepMembersOutOfEachOthersFiles(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	p.Team("t", "a", "b")
	p.Write("lib/x.go", "old")
	p.Write("docs/old.md", "old")
	wantEqual(t, "making a link", os.Symlink("lib/x.go", p.Path("link.go")), nil)
	held, killed := scripted.NewGate(), scripted.NewGate()
	p.Model.On("a", scripted.Steps(reservePaths("moving the parser", "lib/*.go"), overwrite("first.go", "a's"), scripted.Hang()))
	attempts := overwrite("./lib/x.go", "b's").After(held).
		Call("edit", scripted.Args{"path": "link.go", "edits": []any{scripted.Args{"oldText": "old", "newText": "b's"}}})
	for _, path := range []string{p.Path("lib/new.go"), "first.go", "docs/guide.md", "lib/free.txt"} {
		attempts = attempts.Call("write", scripted.Args{"path": path, "content": "b's"})
	}
	p.Model.On("b", scripted.Steps(attempts, reservePaths("", "cmd/", "lib"), scripted.Bash("cat lib/x.go"), scripted.Bash("rm docs/old.md"),
		overwrite("lib/x.go", "b's").After(killed), scripted.Hang()))
	args := rig.StartArgs("t")
	args["assignments"] = []scripted.Args{{"member": "a", "task": "One.", "paths": []string{"docs/"}}, {"member": "b", "task": "Two.", "paths": []string{"docs/[a"}}}
	p.StartWith(args).Exits(2, "docs/[a", "glob")
	args["assignments"] = []scripted.Args{{"member": "a", "task": "One.", "paths": []string{"docs/"}}, {"member": "b", "task": "Two.", "paths": []string{"docs/b.md"}}}
	id := p.StartWith(args).OK().Session().ID
	wantWords(t, "the task of b", newsOf(p.WaitRequest("b", 1)), "docs/b.md is not yours yet")
	p.WaitRequest("a", 3)

	held.Open()
	results := p.WaitRequest("b", 2).Unanswered()
	for i, want := range []string{"a (moving the parser)", "a (moving the parser)", "a (moving the parser)", "a (editing it)", "a (its task owns it)"} {
		wantWords(t, "a refusal", results[i].Text, "is reserved by "+want)
	}
	wantEqual(t, "the files", []string{p.Read("lib/x.go"), p.Read("first.go"), p.Read("lib/free.txt")}, []string{"old", "a's", "b's"})
	wantWords(t, "the clash", p.WaitRequest("b", 3).Last().Text, "nothing was reserved", "lib/*.go is reserved by a")
	feed := waitFeed(p, "a warning: reserved, and changed while "+id+"/b ran a command: docs/old.md")
	wantEqual(t, "flags", strings.Count(feed, "changed while"), 1)
	wantEqual(t, "what b holds", p.Presence(id+"/b").Reserved, []string{"lib/free.txt"})

	p.Kill(p.Presence(id + "/a").PID)
	p.WaitTask(id, "a", "failed")
	killed.Open()
	p.WaitRequest("b", 6)
	wantEqual(t, "the file that was released", p.Read("lib/x.go"), "b's")
	wantEqual(t, "what b holds then", p.Presence(id+"/b").Reserved, []string{"lib/free.txt", "docs/b.md", "lib/x.go"})
	p.Run("cancel", id).OK()
	waitFeed(p, "b release: lib/free.txt, docs/b.md, lib/x.go")
}

func TestAMemberReachesTheHolderInAnotherTeam(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	p.Team("t", "a", "b")
	asked, answered := scripted.NewGate(), scripted.NewGate()
	// Each takes the address from what it was told last.
	addressAfter := func(r scripted.Request, lead string) string {
		_, rest, _ := strings.Cut(newsOf(r), lead)
		return strings.TrimRight(strings.Fields(rest + " nobody")[0], ":")
	}
	p.Model.On("a", func(r scripted.Request) scripted.Reply {
		return []scripted.Reply{
			overwrite("x.go", "a's"), scripted.Bash("true").After(asked),
			scripted.Call("team_reserve", scripted.Args{"paths": []string{}, "release": true}).
				Call("team_message", scripted.Args{"to": addressAfter(r, "Message from "), "message": "It is yours."}),
			scripted.Hang(),
		}[r.Turn]
	})
	p.Model.On("b", func(r scripted.Request) scripted.Reply {
		return []scripted.Reply{
			overwrite("x.go", "b's"), tell(addressAfter(r, "reserved by "), "May I have x.go?"), scripted.Bash("true").After(answered),
			overwrite("x.go", "b's"), scripted.Finish("ok"),
		}[r.Turn]
	})
	first := p.Start("t", rig.Assign("a"))
	p.WaitRequest("a", 2)
	second := p.Start("t", rig.Assign("b"))
	p.WaitRequest("b", 3)
	asked.Open()
	p.WaitRequest("a", 4)
	answered.Open()
	p.Wait(second).OK()
	wantOnce(t, p.Transcript(first, "a"), "May I have x.go?")
	wantOnce(t, p.Transcript(second, "b"), "It is yours.")
	wantEqual(t, "the file", p.Read("x.go"), "b's")
}
