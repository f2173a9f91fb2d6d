package scripted

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
)

var testTools = []Tool{
	{Name: "ls", Schema: []byte(`{}`)},
	{Name: "team_note", Schema: []byte(`{"properties":{"n":{"type":"integer"},"tags":{"type":"array"},"why":{"type":"string"}},"required":["n"]}`)},
	{Name: finishTool, Schema: []byte(`{"properties":{"summary":{"type":"string"},"status":{"type":"string"}},"required":["summary"]}`)},
}

const notes = 4

// takesNotes relies on all that a script may: the turn, the last message, and being asked once for each reply.
func takesNotes(t *testing.T) Script {
	asked := 0
	return func(r Request) Reply {
		if r.Turn != asked || len(r.Messages) != 2*asked+1 || asked > 0 && r.Last().Text != fmt.Sprint("noted ", asked-1) {
			t.Fatalf("the script was asked %d times, and now sees %+v", asked, r.Messages)
		}
		asked++
		if r.Turn == notes {
			return Call(finishTool, Args{"summary": "All noted.", "handoff": "See the notes."})
		}
		return Call("team_note", Args{"n": r.Turn})
	}
}

// member plays Pi and a pimux that takes only exact arguments and reminds once.
type member struct {
	request  Request
	script   Script
	noted    []any
	reminded bool
	finished bool
	over     bool
}

func newMember(t *testing.T, s *sloppy, name string) *member {
	m := &member{request: Request{Member: name, Tools: testTools}, script: s.wrap(takesNotes(t))}
	m.request.add("user", "Take notes.")
	return m
}

func (m *member) ask() {
	reply := m.script(m.request)
	if reply.Status != 0 || reply.End == Cut {
		return
	}
	m.request.add("assistant", reply.Text)
	m.over = true
	for _, call := range reply.Calls {
		m.request.addResult(call.Name, m.run(call))
		m.over = m.over && call.Name == finishTool && !m.request.Last().failed
	}
	if len(reply.Calls) == 0 && !m.finished && !m.reminded {
		m.request.add("user", "Call team_finish.")
		m.reminded = true
		m.over = false
	}
}

func (m *member) run(call ToolCall) string {
	args := copyArgs(call.Args)
	_, isNumber := args["n"].(float64)
	_, hasStatus := args["status"]
	switch {
	case call.Name == "ls":
		return "files"
	case call.Name == finishTool && !hasStatus:
		m.finished = true
		return "finished"
	case isNumber && len(args) == 1:
		m.noted = append(m.noted, args["n"])
		return fmt.Sprint("noted ", args["n"])
	}
	return failedMark + "bad arguments"
}

func TestEverySlipIsMadeAndMadeUpFor(t *testing.T) {
	kinds := map[SlipKind]bool{}
	sent := ""
	for seed := range 200 {
		s := newSloppy(seed)
		m := newMember(t, s, "ada")
		for !m.over {
			m.ask()
		}
		if got := fmt.Sprint(slices.Compact(m.noted)); got != "[0 1 2 3]" {
			t.Fatalf("seed %d: noted %s after %+v", seed, got, s.made())
		}
		written := slices.ContainsFunc(m.request.Messages, func(m Message) bool { return m.Text == "All noted.\n\nHandoff: See the notes." })
		if !m.finished && !written {
			t.Fatalf("seed %d: no answer in %+v", seed, m.request.Messages)
		}
		for _, slip := range s.made() {
			kinds[slip.Kind] = true
			sent += jsonText(slip.Calls)
			if refusable := slip.Kind == Strings || slip.Kind == Empties; refusable != (slip.Refusal == "bad arguments") {
				t.Errorf("seed %d: %+v", seed, slip)
			}
		}
	}
	for _, kind := range []SlipKind{Strings, Empties, Repeated, Parallel, PlainText, NoCall, FinishAgain, CutStream, RateLimited} {
		if !kinds[kind] {
			t.Errorf("no seed gave %q", kind)
		}
	}
	for _, args := range []string{`"n":"2"`, `"tags":[]`, `"why":""`, `"why":null`} {
		if !strings.Contains(sent, args) {
			t.Errorf("no seed sent %s", args)
		}
	}
}

func TestSlipsDependOnTheSeedAndNotOnTiming(t *testing.T) {
	slips := func(seed int, order ...int) []Slip {
		s := newSloppy(seed)
		members := []*member{newMember(t, s, "ada"), newMember(t, s, "bob")}
		for i := 0; !members[0].over || !members[1].over; i++ {
			if m := members[order[i%len(order)]]; !m.over {
				m.ask()
			}
		}
		return s.made()
	}
	for seed := range 20 {
		if a, b := slips(seed, 0, 1), slips(seed, 1, 1, 1, 1, 0); !reflect.DeepEqual(a, b) {
			t.Errorf("seed %d gave\n%+v\nand\n%+v", seed, a, b)
		}
		if reflect.DeepEqual(slips(seed, 0, 1), slips(seed+1, 0, 1)) {
			t.Errorf("seeds %d and %d gave the same slips", seed, seed+1)
		}
	}
}
