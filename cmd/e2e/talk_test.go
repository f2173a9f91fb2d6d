package e2e

import (
	"os"
	"strings"
	"syscall"
	"testing"

	"pimux/cmd/internal/rig"
	"pimux/cmd/internal/scripted"
)

func tell(to, text string) scripted.Reply {
	return scripted.Call("team_message", scripted.Args{"to": to, "message": text})
}

func ask(question string) scripted.Reply {
	return scripted.Call("team_ask", scripted.Args{"question": question})
}

func waitFeed(p *rig.Project, words ...string) (feed string) {
	p.WaitFor("the feed to say "+strings.Join(words, " and "), func() bool {
		feed = strings.Join(strings.Fields(p.Run("feed", "--limit", "1000").OK().Stdout), " ")
		for _, word := range words {
			if !strings.Contains(feed, word) {
				return false
			}
		}
		return true
	})
	return feed
}

func TestMembersTalkWithinABudgetAndTheFeedTellsAll(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	p.Team("t", "a", "b")
	p.Configure("[team]", `talk = "minimal"`, `silent_after = "1s"`)
	p.Write("Makefile", "test:\n\tfalse\n")
	start, end := scripted.NewGate(), scripted.NewGate()
	p.Model.On("a", scripted.Steps(tell("nobody", "lost").After(start), tell("@B", "first word"), tell("all", "second word"), tell("b", "one too many"),
		scripted.Call("write", scripted.Args{"path": "./x.go", "content": "x"}),
		scripted.Bash("git add x.go && git commit -qm 'Add x'"), scripted.Bash("make test"), scripted.Finish("ok")))
	p.Model.On("b", scripted.Steps(scripted.Bash("while echo waiting; do sleep 0.1; done"), scripted.Bash("true").After(end), scripted.Finish("ok")))
	id := p.Start("t", rig.Assign("a"), rig.Assign("b"))
	p.WaitRequest("b", 1)

	start.Open()
	p.WaitTask(id, "a", "completed")
	wantWords(t, "the answer to a wrong name", p.WaitRequest("a", 2).Last().Text, "nobody")
	wantWords(t, "the answer past the budget", p.WaitRequest("a", 5).Last().Text, "the 2 messages")
	wantWords(t, "the receipt", p.Run("message", "b", "third", "word").OK().Stdout, "queued")
	p.Run("message", "nobody", "x").Exits(2, "a, b")
	p.Run("message", "b", " ").Exits(2, "empty")
	p.Run("respond", id, "b", "x").Exits(1, "not waiting")
	p.WaitFor("b to be flagged", func() bool { return p.Presence(id + "/b").Silent })
	wantWords(t, "the presence", p.Run("who").OK().Stdout, id+"/b", scripted.DefaultID, p.Git("branch", "--show-current"), "ago", "SILENT")

	p.Kill(p.ServerPID())
	p.Run("resume", id).OK()
	follower := p.Command("sh", "-c", `exec "$0" feed --follow --json >"$1"`, p.Bin(), p.Root+"/followed")
	followed := p.Spawn(follower)
	p.WaitRequest("b", 2)
	p.WaitFor("the past", func() bool { past, _ := os.ReadFile(p.Root + "/followed"); return len(past) > 0 })
	end.Open()
	p.Wait(id).OK()
	p.WaitFor("the follower to see the end", func() bool {
		return len(p.Records(p.Root+"/followed").Where("kind", "session").Where("status", "completed")) == 1
	})
	wantEqual(t, "interrupting the follower", follower.Process.Signal(syscall.SIGINT), nil)
	followed().OK()
	for i, entry := range p.Records(p.Root + "/followed") {
		wantEqual(t, "the number of an entry", int(entry.Get("seq").Int()), i+1)
	}
	wantOnce(t, p.Transcript(id, "b"), "first word", "second word", "third word")
	wantEqual(t, "refused messages", p.Transcript(id, "b").Count("one too many"), 0)

	p.Run("server", "stop").OK()
	waitFeed(p, "a join", "a → b: first word", "a edit: x.go", "a commit: git add", "a test: make test (failed)", "a reserve: x.go",
		"a release: x.go", "you → b: third word", "b warning: silent for 1s", "b task b interrupted", "b task b completed")
	wantEqual(t, "the thread of b", p.Run("feed", id, "--member", "b", "--chat", "--json").Get("#.text").Raw, `["first word","second word","third word"]`)
}

func TestAQuestionIsAnsweredByTheLeadOrAPerson(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	p.Team("t", "a")
	args := rig.StartArgs("t", rig.Assign("a"))
	args["background"] = false
	waiting := scripted.NewGate()
	p.Model.On("a", scripted.Steps(ask("Which colour?"), ask("Which size?").After(waiting), ask("Which shape?"), tell("lead", "Nearly there."), scripted.Hang()))
	p.Model.On(scripted.Lead, func(r scripted.Request) scripted.Reply {
		switch news := newsOf(r); {
		case r.Turn == 0:
			return scripted.Call("team_start", args)
		case strings.Contains(news, "Which colour?"):
			id := p.Run("sessions", "--json").Get("0.id").Str
			return scripted.Call("team", scripted.Args{"action": "respond", "session_id": id, "member": "a", "message": "Blue."}).
				Call("bash", scripted.Args{"command": "touch waiting; pimux result --wait " + id})
		}
		return scripted.Say("Noted.")
	})
	lead := p.Lead("Build it.")
	returned := p.WaitRequest(scripted.Lead, 2).Last()
	wantEqual(t, "what ended the wait", returned.Tool, "team_start")
	wantWords(t, "the wait's result", returned.Text, "Which colour?", "needs_input")
	wantWords(t, "the first answer", newsOf(p.WaitRequest("a", 2)), "from the lead", "Blue.")
	id := p.Run("sessions", "--json").Get("0.id").Str

	p.WaitFor("the lead to wait in its shell", func() bool { _, err := os.Stat(p.Path("waiting")); return err == nil })
	waiting.Open()
	wantWords(t, "the end of that wait", newsOf(p.WaitRequest(scripted.Lead, 3)), "has a question for you", "Which size?")
	p.WaitTask(id, "a", "needs_input")
	lead.WaitText("Which size?")
	p.WaitIdle("lead")
	wantWords(t, "the status", p.Run("status").Stdout, "asks: Which size?")
	p.Spawn(p.Command("sh", "-c", `exec "$0" result --wait "$1" 2>"$2"`, p.Bin(), id, p.Root+"/waited"))
	p.WaitFor("a wait to name the question", func() bool {
		said, _ := os.ReadFile(p.Root + "/waited")
		return strings.Contains(string(said), "a needs you: asks: Which size?")
	})
	wantRequests(t, p, "a", 2)
	p.Run("respond", id, "a", "Large.").OK()
	wantWords(t, "the second answer", newsOf(p.WaitRequest("a", 3)), "from the user", "Large.")

	lead.WaitText("Which shape?")
	p.WaitIdle("lead")
	p.WaitIdle(id + "/a")
	lead.Submit("/reload")
	p.Pane(id + "/a").Submit("Round.")
	p.WaitRequest("a", 5)
	wantTasks(t, p.Status(id), "running: a=running")
	waitFeed(p, "a → lead: Nearly there.")
	for _, text := range []string{"Which colour?", "Which size?", "Which shape?", "Nearly there."} {
		p.WaitFor("the lead to hear "+text, func() bool {
			requests := p.Model.Requests(scripted.Lead)
			return requests[len(requests)-1].Count(text) > 0
		})
	}
	wantEqual(t, "the lead's records of the message", p.Records(leadTranscript(t, p)).Count("Nearly there."), 1)
}

func TestAMessageIsNotSentAgainAfterItsSenderWasKilled(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	p.Team("t", "a")
	news := tell("user", "The build is green.")
	p.Model.On("a", scripted.Steps(news, news, scripted.Hang(), news, news, scripted.Finish("ok")))
	id := p.Start("t", rig.Assign("a"))
	p.WaitRequest("a", 3)
	crashAndResume(p, id)
	p.Wait(id).OK()
	wantWords(t, "the tool's answer", newsOf(p.WaitRequest("a", 5)), "not sent again")
	wantEqual(t, "the messages that were meant", strings.Count(p.Run("feed", id, "--chat").OK().Stdout, "is green"), 3)
}
