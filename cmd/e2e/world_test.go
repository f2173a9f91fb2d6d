package e2e

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pimux/cmd/internal/rig"
	"pimux/cmd/internal/scripted"
)

// scenarios are what people do every day. They check outcomes only, never how many requests it took, so that they
// hold for a model that slips.
var scenarios = map[string]func(*testing.T, *rig.Project){
	"lead":     leadGetsItsTeamsResult,
	"chain":    chainPassesHandoffsOn,
	"revision": revisionRedoesTheWork,
	"review":   reviewHoldsWorkUntilItShips,
	"question": questionGetsTheLeadsAnswer,
	"merge":    worktreesAreMerged,
}

// sloppySeeds is how many seeds TestSloppyModel runs unless PIMUX_SEEDS says otherwise.
const sloppySeeds = 1

func TestEveryFormat(t *testing.T) {
	t.Parallel()
	for _, format := range scripted.Formats {
		for name, scenario := range scenarios {
			t.Run(fmt.Sprintf("%s/%s", name, format), func(t *testing.T) {
				t.Parallel()
				p := rig.New(t)
				p.Format(format)
				scenario(t, p)
			})
		}
	}
}

// TestSloppyModel runs the scenarios for the seeds from 1 to PIMUX_SEEDS, which take the formats in turn.
func TestSloppyModel(t *testing.T) {
	t.Parallel()
	seeds, err := strconv.Atoi(cmp.Or(os.Getenv("PIMUX_SEEDS"), strconv.Itoa(sloppySeeds)))
	if err != nil {
		t.Fatalf("PIMUX_SEEDS: %v", err)
	}
	for seed := 1; seed <= seeds; seed++ {
		for name, scenario := range scenarios {
			t.Run(fmt.Sprintf("%s/seed%d", name, seed), func(t *testing.T) {
				t.Parallel()
				p := rig.New(t)
				p.Format(scripted.Formats[seed%len(scripted.Formats)])
				p.Sloppy(seed + int(crc32.ChecksumIEEE([]byte(name)))) // or members of one name would slip alike in every scenario
				scenario(t, p)
				for _, slip := range p.Model.Slips() {
					if slip.Refusal != "" && strings.HasPrefix(slip.Calls[0].Name, "team") {
						t.Errorf("%s refused arguments whose meaning is plain: %s", slip.Calls[0].Name, slip.Refusal)
					}
				}
			})
		}
	}
}

// wantDone waits for a session's end, and checks that it has exactly these tasks and that each is completed. The task of
// a member that never called team_finish may be flagged instead.
func wantDone(t *testing.T, p *rig.Project, id string, tasks ...string) rig.Session {
	t.Helper()
	s := p.Wait(id).Session()
	var ids []string
	for _, task := range s.Tasks {
		ids = append(ids, task.ID)
		unconfirmed := slices.ContainsFunc(p.Model.Slips(), func(slip scripted.Slip) bool {
			return slip.Who == task.Member && slip.Kind == scripted.NoCall
		})
		if task.Status != "completed" && (task.Status != "needs_attention" || !unconfirmed) {
			t.Errorf("the task %s is %s: %s", task.ID, task.Status, task.Error)
		}
	}
	wantEqual(t, "the tasks", ids, tasks)
	return s
}

// toldTo is the prompts and messages in a member's conversation. Tools' results are left out, since they may quote those.
func toldTo(p *rig.Project, member string) (text string) {
	requests := p.Model.Requests(member)
	if len(requests) == 0 {
		return ""
	}
	for _, m := range requests[len(requests)-1].Messages {
		if m.Role == "user" {
			text += m.Text + "\n"
		}
	}
	return text
}

// onlySession waits for the lead to start a session, and checks when the test ends that it started no other.
func onlySession(t *testing.T, p *rig.Project) (id string) {
	t.Helper()
	p.WaitFor("the lead to start a session", func() bool {
		id = p.Run("sessions", "--json").Get("0.id").Str
		return id != ""
	})
	t.Cleanup(func() { wantEqual(t, "the number of sessions", p.Run("sessions", "--json").Get("#").Int(), 1) })
	return id
}

func writeReply(path, content string) scripted.Reply {
	return scripted.Call("write", scripted.Args{"path": path, "content": content})
}

func leadGetsItsTeamsResult(t *testing.T, p *rig.Project) {
	p.Team("t", "a", "b")
	p.Model.On("a", scripted.Steps(writeReply("parser.go", "strict"), scripted.Finish("The parser is written.")))
	p.Model.On("b", scripted.Steps(handOver("The parser is tested.", "Two cases are slow.")))
	p.Model.On(scripted.Lead, func(r scripted.Request) scripted.Reply {
		if r.Turn == 0 {
			start := scripted.Call("team_start", rig.StartArgs("t", rig.Chain("a", "b")...))
			start.Thinking = "This needs a team."
			return start
		}
		return scripted.Say("I have heard: " + strings.Join(strings.Fields(newsOf(r)), " "))
	})
	p.Lead("Add a parser.")
	id := onlySession(t, p)
	wantDone(t, p, id, "a", "b")
	p.WaitFor("the lead to report on the session", func() bool {
		return p.Records(leadTranscript(t, p)).Where("message.role", "assistant").Count("2/2") > 0
	})
	wantWords(t, "what the lead heard", toldTo(p, scripted.Lead), "The parser is written.", "The parser is tested.", "Two cases are slow.")
	wantEqual(t, "the work", p.Read("parser.go"), "strict")
}

func chainPassesHandoffsOn(t *testing.T, p *rig.Project) {
	p.Team("t", "a", "b", "c")
	p.Model.On("a", scripted.Steps(
		scripted.Call("team_reserve", scripted.Args{"paths": []string{"design.md"}}),
		writeReply("design.md", "two tables"), handOver("Designed.", "Keep the index small.")))
	p.Model.On("b", scripted.Steps(
		scripted.Say("I will build it.").Call("bash", scripted.Args{"command": "cp design.md built"}),
		tell("c", "Mind the locale."), handOver("Built.", "The flag is --strict.")))
	s := wantDone(t, p, p.Start("t", rig.Chain("a", "b", "c")...), "a", "b", "c")
	wantWords(t, "what b heard", toldTo(p, "b"), "Designed.", "Keep the index small.")
	wantWords(t, "what c heard", toldTo(p, "c"), "Built.", "The flag is --strict.")
	wantEqual(t, "the messages to c", strings.Count(toldTo(p, "c"), "Mind the locale."), 1)
	wantWords(t, "the last summary", s.Task("c").Summary, "c is done")
	wantEqual(t, "the work", p.Read("built"), "two tables")
}

// mendsOnFeedback writes work.txt, and mends it if it has been told about the empty list.
func mendsOnFeedback(r scripted.Request) scripted.Reply {
	state := "drafted"
	if r.Count("the empty list") > 0 {
		state = "mended"
	}
	if r.Last().Tool == "write" {
		return scripted.Finish("It is " + state + ".")
	}
	return writeReply("work.txt", state)
}

// checksTheWork reads work.txt, and then accepts it only if it is mended.
func checksTheWork(accept, reject scripted.Reply) scripted.Script {
	return func(r scripted.Request) scripted.Reply {
		switch {
		case r.Last().Tool != "read":
			return scripted.Call("read", scripted.Args{"path": "work.txt"})
		case r.Last().Text == "mended":
			return accept
		}
		return reject
	}
}

func revisionRedoesTheWork(t *testing.T, p *rig.Project) {
	p.Team("t", "coder")
	p.Member("t", "checker", "can_request_revisions: true")
	p.Model.On("coder", mendsOnFeedback)
	p.Model.On("checker", checksTheWork(scripted.Finish("Accepted."),
		scripted.Call("team_request_revision", scripted.Args{"member": "coder", "feedback": "Handle the empty list."})))
	s := wantDone(t, p, p.Start("t", rig.Chain("coder", "checker")...), "coder", "checker")
	wantEqual(t, "the work", p.Read("work.txt"), "mended")
	wantEqual(t, "the feedback to the coder", strings.Count(toldTo(p, "coder"), "Handle the empty list."), 1)
	wantWords(t, "the coder's summary", s.Task("coder").Summary, "It is mended.")
	wantWords(t, "the checker's summary", s.Task("checker").Summary, "Accepted.")
}

func reviewHoldsWorkUntilItShips(t *testing.T, p *rig.Project) {
	p.Team("t", "coder")
	p.Configure("[team]", "review = true")
	p.Model.On("coder", mendsOnFeedback)
	p.Model.On("reviewer", checksTheWork(scripted.Finish("Verdict: SHIP"), handOver("Verdict: NEEDS_WORK", "Handle the empty list.")))
	s := wantDone(t, p, p.Start("t", rig.Assign("coder")), "coder", "coder.review")
	wantEqual(t, "the work", p.Read("work.txt"), "mended")
	wantEqual(t, "the feedback to the coder", strings.Count(toldTo(p, "coder"), "Handle the empty list."), 1)
	wantWords(t, "the verdict", s.Task("reviewer").Summary, "SHIP")
}

func questionGetsTheLeadsAnswer(t *testing.T, p *rig.Project) {
	p.Team("t", "a")
	p.Model.On("a", func(r scripted.Request) scripted.Reply {
		if r.Count("Paint it blue.") == 0 {
			return ask("Which colour?")
		}
		return scripted.Finish("It is blue.")
	})
	p.Model.On(scripted.Lead, func(r scripted.Request) scripted.Reply {
		switch {
		case r.Turn == 0:
			return scripted.Call("team_start", rig.StartArgs("t", rig.Assign("a")))
		case strings.Contains(newsOf(r), "Which colour?"):
			id := p.Run("sessions", "--json").Get("0.id").Str
			return scripted.Call("team", scripted.Args{"action": "respond", "session_id": id, "member": "a", "message": "Paint it blue."})
		}
		return scripted.Say("Noted.")
	})
	p.Lead("Paint the shed.")
	id := onlySession(t, p)
	p.WaitFor("the answer to arrive", func() bool { return p.Transcript(id, "a").Count("Paint it blue.") > 0 })
	s := wantDone(t, p, id, "a")
	wantWords(t, "the summary", s.Task("a").Summary, "It is blue.")
	wantEqual(t, "the questions to the lead", strings.Count(toldTo(p, scripted.Lead), "Which colour?"), 1)
	wantEqual(t, "the answers", p.Transcript(id, "a").Count("Paint it blue."), 1)
}

func worktreesAreMerged(t *testing.T, p *rig.Project) {
	p.Team("t", "a", "b")
	commitFile(p, "shared.txt", "base\n")
	runs(p, "a", "echo from a >>shared.txt")
	runs(p, "b", "echo from b >b.txt")
	id := startIsolated(p, rig.Assign("a"), rig.Assign("b"))
	s := wantDone(t, p, id, "a", "b")
	wantEqual(t, "the checkout before the merge", p.Read("shared.txt")+p.Read("b.txt"), "base\n")
	if s.Status == "completed" { // whether to take unconfirmed work is for a person to say
		p.Run("merge", id).OK()
		wantEqual(t, "the checkout", p.Read("shared.txt")+p.Read("b.txt"), "base\nfrom a\nfrom b\n")
	}
}
