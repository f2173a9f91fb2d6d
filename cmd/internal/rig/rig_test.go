package rig_test

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pimux/cmd/internal/rig"
	"pimux/cmd/internal/scripted"
)

func TestBarePiRunsAScriptWithRealTools(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	p.Model.On("ada", func(r scripted.Request) scripted.Reply {
		if r.Turn == 0 {
			return scripted.Reply{Thinking: "a sum first", Text: "Let me see.", Pace: time.Millisecond}.
				Call("bash", scripted.Args{"command": "echo $((6 * 7)) | tee answer"})
		}
		return scripted.Say(r.Last().Tool + " said " + r.Last().Text)
	})
	session := filepath.Join(p.Root, "ada.jsonl")
	out := p.Spawn(p.Command("pi", "--session", session, "--tools", "read,bash",
		"--append-system-prompt", `You are the team member "ada".`, "--print", "Work it out"))().OK()

	if !strings.Contains(out.Stdout, "bash said 42") || p.Read("answer") != "42\n" {
		t.Errorf("the tool's result did not come back: %v", out)
	}
	requests := p.Model.Requests("ada")
	if len(requests) != 2 || !slices.Equal(requests[0].ToolNames(), []string{"bash", "read"}) ||
		requests[1].Count("Work it out") != 1 || !requests[0].Ended.After(requests[0].Arrived) {
		t.Errorf("recorded %+v", requests)
	}
	replies := p.Records(session).Where("message.role", "assistant")
	if replies.Count("a sum first") != 1 || math.Abs(replies[0].Get("message.usage.cost.total").Float()-0.0045) > 1e-9 {
		t.Errorf("Pi saved %v", replies)
	}
}

func TestBarePiRetriesAndReportsTheProvidersWords(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	p.Model.On(scripted.OtherID, scripted.Steps(scripted.Fail(429, "slow down, please")))
	p.Spawn(p.Command("pi", "--model", scripted.Provider+"/"+scripted.OtherID, "--print", "Hello"))().Exits(1, "slow down, please")
	if n := len(p.Model.Requests(scripted.Lead)); n != 3 {
		t.Errorf("%d requests, want one and two retries", n)
	}
}

func TestBarePiInATerminalWaitsAtAGate(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	gate := scripted.NewGate()
	p.Model.On(scripted.Lead, scripted.Steps(scripted.Hang(), scripted.Say("Through the gate").After(gate)))
	term := p.Terminal(100, 30, "pi", "First")
	p.WaitRequest(scripted.Lead, 1)
	term.Keys("Escape")
	p.WaitFor("Pi to hang up", func() bool { return p.Model.Requests(scripted.Lead)[0].Dropped })
	term.WaitText("aborted")

	term.Paste("two\nlines")
	term.Submit(" and é;")
	if got := p.WaitRequest(scripted.Lead, 2).Last().Text; got != "two\nlines and é;" {
		t.Errorf("the model got %q", got)
	}
	gate.Open()
	term.WaitText("Through the gate")
	term.Keys("C-d")
	if code := term.WaitExit(); code != 0 {
		t.Errorf("Pi ended with %d", code)
	}
}

func TestTerminalResizesAndKeepsTheOutput(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	term := p.Terminal(40, 10, "sh", "-c", `printf '\033[1mready\n'; while read -r line; do stty size; done; exit 3;`)
	term.WaitText("ready")
	term.Resize(50, 12)
	p.WaitFor("the new size", func() bool {
		term.Keys("Enter")
		return strings.Contains(term.Screen(), "12 50")
	})
	term.Keys("C-d")
	if code := term.WaitExit(); code != 3 {
		t.Errorf("exit code %d", code)
	}
	p.WaitFor("the raw output", func() bool { return strings.HasPrefix(term.Output(), "\x1b[1mready") })
}

// complaints is a test whose errors are collected instead of reported.
type complaints struct {
	*testing.T
	errors *[]string
}

func (c complaints) Errorf(format string, args ...any) {
	*c.errors = append(*c.errors, fmt.Sprintf(format, args...))
}

func TestARaceInAChildProcessFailsTheTest(t *testing.T) {
	t.Parallel()
	var got []string
	t.Run("racy", func(t *testing.T) {
		p := rig.New(complaints{t, &got})
		p.Write(filepath.Join(p.Root, "race.123"), "WARNING: DATA RACE")
	})
	if len(got) != 1 || !strings.Contains(got[0], "DATA RACE") {
		t.Errorf("errors: %q", got)
	}
}
