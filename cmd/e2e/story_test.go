package e2e

import (
	"math"
	"path/filepath"
	"strings"
	"testing"

	"pimux/cmd/internal/rig"
	"pimux/cmd/internal/scripted"
)

// A person asks the lead for a team, watches the members work in order, steers one, detaches, comes back,
// and finds the result in the lead and the transcripts on disk.
func TestStory(t *testing.T) {
	t.Parallel()
	const steer, conclusion = "keep the public API as it is", "The parser is ready."
	members := []string{"architect", "tester", "implementer", "reviewer"}
	p := rig.New(t)
	p.Model.On(scripted.Lead, scripted.Steps(
		scripted.Call("team_start", scripted.Args{"team": "development", "goal": "Add a strict parser.", "background": true}),
		scripted.Say("The team has started."),
		scripted.Say(conclusion)))
	gates := map[string]*scripted.Gate{}
	for _, member := range members {
		gates[member] = scripted.NewGate()
		p.Write(member+".txt", "notes")
		p.Model.On(member, scripted.Steps(
			scripted.Say("The "+member+" is reading.").Call("read", scripted.Args{"path": member + ".txt"}),
			scripted.Finish("Summary of the "+member+".").After(gates[member])))
	}

	term := p.Attach()
	term.WaitText("lead", "idle", scripted.DefaultID)
	term.Submit("Have the development team add a parser.")
	term.WaitText(append(members, "The team has started.", "waits for architect")...)
	id := p.Run("sessions", "--json").OK().Get("0.id").Str

	// Each member works in a pane of its own, and only once the one before it has finished.
	term.Keys("Down")
	term.WaitText("FLEET")
	for i, member := range members[:3] {
		term.WaitText(member+" · working", "The "+member+" is reading.", "read "+member+".txt")
		p.WaitRequest(member, 2)
		if next := members[i+1]; len(p.Model.Requests(next)) > 0 {
			t.Fatalf("the %s began before the %s had finished", next, member)
		}
		if member != "implementer" {
			gates[member].Open()
			p.WaitTask(id, member, "completed")
			term.Keys("j")
		}
	}

	term.Keys("Enter")
	term.WaitText("WATCH")
	term.Keys("Enter")
	term.WaitText("STEER", "steer implementer")
	term.Submit(steer)
	term.WaitText("queued")
	gates["implementer"].Open()
	term.WaitText("✓ delivered")
	p.WaitRequest("reviewer", 2)

	term.Keys("C-b", "d")
	if code := term.WaitExit(); code != 0 || term.Var("alternate_on") != "0" {
		t.Fatalf("detaching gave exit code %d and the alternate screen %s", code, term.Var("alternate_on"))
	}
	gates["reviewer"].Open()
	session := p.WaitSession(id, "completed")
	wakeUp := p.WaitRequest(scripted.Lead, 3)
	p.Attach().WaitText(conclusion, "4/4")

	for i, member := range members {
		summary := "Summary of the " + member + "."
		if wakeUp.Count(summary) != 1 || session.Task(member).Summary != summary {
			t.Errorf("the result lacks %q: %s", summary, wakeUp.Last().Text)
		}
		if p.Transcript(id, member).Where("message.role", "assistant").Count("The "+member+" is reading.") != 1 {
			t.Errorf("the %s's transcript lacks its work", member)
		}
		if i > 0 {
			task := p.Model.Requests(member)[0].Last().Text
			if !strings.Contains(task, "Add a strict parser.") || !strings.Contains(task, "Summary of the "+members[i-1]) {
				t.Errorf("the %s's task lacks the goal or the summary before it: %s", member, task)
			}
		}
	}
	if n := p.Transcript(id, "implementer").Count(steer); n != 1 || p.WaitRequest("implementer", 3).Count(steer) != 1 {
		t.Errorf("the steer is in the transcript %d times, and must reach the model once", n)
	}
	if n := len(p.Model.Requests(scripted.Lead)); n != 3 {
		t.Errorf("the lead made %d requests, want two and one wake-up", n)
	}
	// Two replies from each member, and one more for the steer.
	if session.Usage.Tokens != 9*1100 || math.Abs(session.Usage.Cost-9*0.0045) > 1e-9 {
		t.Errorf("usage: %+v", session.Usage)
	}
	if owner := p.Records(leadTranscript(t, p))[0].Get("id").Str; session.Owner != owner {
		t.Errorf("the owner is %q, and the lead's session is %q", session.Owner, owner)
	}
}

func leadTranscript(t *testing.T, p *rig.Project) string {
	t.Helper()
	files, err := filepath.Glob(filepath.Join(p.PiDir, "sessions", "*", "*.jsonl"))
	if err != nil || len(files) != 1 {
		t.Fatalf("want one session of the lead, found %q: %v", files, err)
	}
	return files[0]
}
