package demo

import (
	"strings"
	"testing"

	"pimux/cmd/internal/scripted"
)

// after asks the tester for its next reply, after a turn for each of the tool results.
func after(results []string, more ...scripted.Message) scripted.Reply {
	r := scripted.Request{Turn: len(results), Messages: []scripted.Message{{Role: "user", Text: "The task"}}}
	for _, result := range results {
		r.Messages = append(r.Messages, scripted.Message{Role: "assistant"}, scripted.Message{Role: "tool", Text: result})
	}
	r.Messages = append(r.Messages, more...)
	return play(tester())(r)
}

func TestAMemberRetriesOnceThenReportsWhatItSaw(t *testing.T) {
	if reply := after([]string{"node:test", "disk full"}); reply.Calls[0].Name != "write" {
		t.Errorf("after one failure: %+v", reply)
	}
	args := after([]string{"node:test", "disk full", "disk full"}).Calls[0].Args.(scripted.Args)
	if args["status"] != "blocked" || args["handoff"] != "disk full\n" {
		t.Errorf("after two failures: %v", args)
	}
}

func TestAMemberReportsTheCountsThatItSaw(t *testing.T) {
	reply := after([]string{"node:test", "Successfully wrote", "ℹ pass 9\nℹ fail 5"})
	if !strings.Contains(reply.Text, "the 9 old ones") || reply.Calls[0].Name != "team_finish" {
		t.Errorf("%+v", reply)
	}
}

func TestASteerIsAnsweredAndTheWorkGoesOn(t *testing.T) {
	reply := after([]string{"node:test"}, scripted.Message{Role: "user", Text: "Message from the user:\n\nmind the\nedges"})
	if !strings.HasPrefix(reply.Text, "> mind the edges\n") || reply.Calls[0].Name != "write" {
		t.Errorf("%+v", reply)
	}
}
