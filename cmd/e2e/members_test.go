package e2e

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"pimux/cmd/internal/rig"
	"pimux/cmd/internal/scripted"
)

func TestMemberKeysReachPi(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	for _, skill := range []string{"knitting", "juggling"} {
		p.Write(filepath.Join(p.PiDir, "skills", skill, "SKILL.md"), fmt.Sprintf("---\nname: %s\ndescription: All about %[1]s\n---\nDo it.\n", skill))
	}
	p.Team("t")
	p.Member("t", "a", "role: Keeper of wool", "tools: read, grep", "skills: knitting", "model: scripted/other-model", "thinking: high")
	p.Write(".pi/teams/t/members/b.md", "\ufeff---\r\nSkills: none\r\n---\r\nThe role of b.\r\n")
	p.Model.On("a", scripted.Steps(scripted.Call("team_finish", scripted.Args{"summary": "wool is counted", "handoff": "seven skeins"})))
	args := rig.StartArgs("t", rig.Chain("a", "b")...)
	args["background"] = false
	s := p.StartWith(args).OK().Session()
	wantTasks(t, s, "completed: a=completed b=completed")
	wantEqual(t, "tokens", s.Usage.Tokens, 2200)
	wantEqual(t, "cost", fmt.Sprintf("%.4f", s.Usage.Cost), "0.0090")

	a, b := p.WaitRequest("a", 1), p.WaitRequest("b", 1)
	wantEqual(t, "the model of a", a.Model, scripted.OtherID)
	wantEqual(t, "the thinking of a", a.Effort, "high")
	wantEqual(t, "the built-in tools of a", slices.DeleteFunc(a.ToolNames(), func(name string) bool { return strings.HasPrefix(name, "team_") }), []string{"grep", "read"})
	wantNoWords(t, "the tools of a", strings.Join(a.ToolNames(), " "), "team_start", "team_request_revision", "team_memory")
	wantWords(t, "the system prompt of a", a.System, "The role of a.", "Keeper of wool", "All about knitting")
	wantNoWords(t, "the system prompt of a", a.System, "juggling", "The role of b.")
	wantEqual(t, "the model of b", b.Model, scripted.DefaultID)
	wantWords(t, "the tools of b", strings.Join(b.ToolNames(), " "), "bash", "edit", "team_finish")
	wantNoWords(t, "the system prompt of b", b.System, "juggling", "knitting", "\r")
	wantWords(t, "the prompt of b", newsOf(b), "The shared goal.", "The task of b.", "wool is counted", "seven skeins")

	wantEqual(t, "the owner in state.json", gjson.Get(p.Read(p.SessionFile(s.ID, "state.json")), "owner").Str, s.Owner)
	wantNoWords(t, "git status", p.Git("status", "--porcelain", "--untracked-files=all"), "session")

	// A changed definition needs no restart, and the conversation stays.
	p.Write(".pi/teams/t/members/a.md", "---\ntools: ls\nmodel: scripted/scripted-model\n---\nA new role.\n")
	p.Continue(s.ID, rig.Assign("a")).OK()
	a = p.WaitRequest("a", 2)
	wantEqual(t, "the model and earlier replies of a", fmt.Sprint(a.Model, a.Turn), fmt.Sprint(scripted.DefaultID, 1))
	wantEqual(t, "a has ls and grep", []bool{slices.Contains(a.ToolNames(), "ls"), slices.Contains(a.ToolNames(), "grep")}, []bool{true, false})
	wantWords(t, "the system prompt of a", a.System, "A new role.")
}

func TestMemberThatCannotWork(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	keepFailures(p)
	p.Team("t", "after")
	p.Member("t", "skill", "skills: no-such-skill")
	id := p.Start("t", rig.Assign("skill"), rig.Assign("after", "skill"))
	s := p.Wait(id).Exits(1, "no-such-skill").Session()
	wantTasks(t, s, "failed: skill=failed after=skipped")
	wantWords(t, "the error", s.Task("skill").Error, "no-such-skill")
	wantRequests(t, p, "", 0)
}

func TestMemoryIsSharedAndKeepsEveryNote(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	p.Team("t")
	p.Write(".pi/teams/t/memory/rules.md", "Tabs, never spaces.")
	p.Member("t", "reader", "memory: read")
	var notes []string
	both := scripted.NewGate()
	for _, name := range []string{"a", "b"} {
		p.Member("t", name, "memory: true")
		var reply scripted.Reply
		for i := range 10 {
			notes = append(notes, fmt.Sprintf("note %d of %s", i, name))
			reply = reply.Call("team_memory", scripted.Args{"note": notes[len(notes)-1]})
		}
		p.Model.On(name, scripted.Steps(reply.After(both), scripted.Finish("noted")))
	}
	p.Model.On("reader", scripted.Steps(scripted.Call("team_memory", scripted.Args{"note": "forbidden"}), scripted.Finish("read")))
	id := p.Start("t", rig.Assign("a"), rig.Assign("b"), rig.Assign("reader", "a", "b"))
	wantWords(t, "what a is told", newsOf(p.WaitRequest("a", 1)), "Tabs, never spaces.")
	p.WaitRequest("b", 1)
	p.WaitIdle(id + "/reader") // it is up before the notes exist, and must still get them
	both.Open()
	p.Wait(id).OK()

	wantWords(t, "what reader is told", newsOf(p.WaitRequest("reader", 1)), notes...)
	wantWords(t, "the answer to reader", p.WaitRequest("reader", 2).Last().Text, "may only read")
	memory := p.Read(".pi/teams/t/memory/MEMORY.md")
	wantWords(t, "MEMORY.md", memory, notes...)
	wantEqual(t, "notes", strings.Count(memory, "\n- "), len(notes))
}
