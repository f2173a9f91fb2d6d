package e2e

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"pimux/cmd/internal/rig"
	"pimux/cmd/internal/scripted"
)

func TestTheBrowserActsOnASession(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	p.Team("t", "a")
	p.Model.On("a", scripted.Steps(scripted.Fail(401, "no entry"), scripted.Finish("First try."), scripted.Finish("Second try.")))
	id := p.Start("t", rig.Assign("a"))
	p.WaitSession(id, "failed")
	term := p.Attach()
	term.WaitText("lead")
	term.Keys("C-b", "s")
	term.WaitText("Sessions", id, "no entry")

	confirm := func(key, verb string) {
		t.Helper()
		term.Keys(key)
		term.WaitText(fmt.Sprintf("%s %s?", verb, id))
		term.Keys("y")
		term.WaitText(strings.ToLower(verb) + "d " + id)
	}
	confirm("r", "Resume")
	p.WaitSession(id, "completed")
	term.Keys("c")
	term.Submit("Do it again.")
	term.WaitText("Do it again.", "✓ handoff", "Second try.")
	p.WaitSession(id, "completed")

	confirm("a", "Archive")
	term.Keys("c")
	term.Submit("Too late.")
	term.WaitText("is archived", "continue a › Too late.")
	term.Keys("C-c")
	confirm("d", "Delete")
	term.WaitText("no team sessions yet")
	if _, err := os.Stat(p.SessionFile(id, "")); err == nil {
		t.Error("the folder is still there")
	}
}

func TestAPastSessionIsOpenedAndBrowsedFromItsLead(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	p.Team("t", "a")
	id := p.Start("t", rig.Assign("a"))
	p.WaitSession(id, "completed")
	p.Run("server", "stop").OK()
	term := p.Attach()
	term.WaitText(scripted.DefaultID)
	term.Keys("C-b", "s")
	term.WaitText("SESSIONS", id)
	term.Keys("o")
	term.WaitText("PANE", "✓ a", "lead · idle", scripted.DefaultID) // the sidebar lists the session under its lead

	slash := func(line string) { // typed at once, it would race with Pi's menu of commands
		term.Paste(line)
		term.WaitText(line)
		term.Keys("Enter")
	}
	slash("/team-stats " + id)
	term.WaitText("Stats · "+id, "timeline", "scripted/"+scripted.DefaultID)
	term.Keys("q")
	term.WaitGone("timeline")
	slash("/teams " + id[:4])
	term.WaitText("MEMBERS", "✓ handoff", "a is done")
	term.Keys("f")
	term.Submit("the task of a")
	term.WaitText("1 of 1", "/the task of a")
}
