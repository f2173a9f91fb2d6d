package e2e

import (
	"strings"
	"testing"

	"pimux/cmd/internal/rig"
	"pimux/cmd/internal/scripted"
)

// fromPalette runs a command line.
func fromPalette(term *rig.Terminal, line string) {
	term.Keys("C-b", ":")
	term.WaitText(" PALETTE ")
	term.Submit(line)
}

func TestUIBoardAndApprovals(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	p.Model.On("planner", scripted.Steps(scripted.Call("team_plan", scripted.Args{"tasks": []scripted.Args{
		{"id": "codes", "role": "executor", "task": "Parse the codes"},
		{"id": "schema", "role": "executor", "task": "Add the column", "depends_on": []string{"codes"}, "risks": []string{"migration"}},
	}}), scripted.Finish("two tasks")))
	term := openUI(p)
	fromPalette(term, "work --approve-plan --review=false add discounts")
	term.WaitText("ctrl+b y approve")
	id := p.Fleet().Sessions[0].ID
	term.Keys("C-b", "y")
	term.WaitText("Approve this plan?", "Parse the codes", "Add the column", "risks: migration")

	term.Keys("e")
	term.WaitText(" BOARD ", "task: Parse the codes")
	term.Submit("e with care")
	term.WaitText("task: Parse the codes with care")
	term.WaitGone(" FORM ")
	term.Submit("S\tPrint the codes")
	term.WaitText("codes-2")
	term.WaitGone(" FORM ")
	term.Submit("aWrite it up\twriter\tnope")
	term.WaitText("Write it up", `"nope"`)
	term.Keys("C-u", "Enter")
	term.WaitText("task-1")
	term.WaitGone(" FORM ")
	term.Submit("/task-1")
	term.Keys("b")
	term.WaitText("task-1 is blocked until you approve it")

	term.Keys("y")
	term.WaitText("Parse the codes with care", "Print the codes", "Write it up")
	term.Keys("y")
	term.WaitText("Approved the plan", "blocked until you approve it")
	term.Keys("y")
	term.WaitText("Let the blocked task task-1 go on?")
	term.Keys("r", "y")
	term.WaitText("Rejected task-1", "3/5 done")
	term.Keys("y")
	term.WaitText("Approve the risky task schema?", "Add the column")
	term.Keys("y")
	term.WaitText("4/5 done")
	if p.WaitRequest("executor", 1).Count("the codes") == 0 {
		t.Error("the executor did not get its task")
	}

	term.Submit("/\x15codes-2")
	term.Keys("R", "y")
	term.WaitText("codes-2 starts again")
	p.WaitFor("a second start", func() bool { return p.Run("status", id, "--json").Get(`tasks.#(id=="codes-2").starts`).Int() == 2 })
}

func TestUIQuestionBudgetAndFeed(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	p.Team("crew", "ada")
	p.Model.On("ada", scripted.Steps(
		scripted.Call("team_reserve", scripted.Args{"paths": []string{"lib/"}}),
		scripted.Call("team_ask", scripted.Args{"question": "Percent\nor cents?"}),
		scripted.Bash("true"), scripted.Finish("in cents")))
	term := openUI(p)
	args := rig.StartArgs("crew", rig.Assign("ada"))
	args["cost"], args["background"] = 0.013, true
	id := p.StartWith(args).Session().ID
	term.WaitText("1 needs you")
	term.Keys("C-b", "a")
	term.WaitText("ada asks", "│ or cents?")
	term.Keys("c")
	term.WaitText(" CHAT ", "ada → lead", "reserved lib/", scripted.DefaultID)
	term.Submit("\rcents, please")
	term.WaitText("you → ada", "paused: the session has used")
	term.Keys("Escape")
	term.WaitText(" CHAT ")
	term.Keys("f", "+")
	term.WaitText("The budget of crew is now $0.03")
	p.WaitSession(id, "completed")
	term.WaitText("✓ done · in cents", "→ ada · cents, please")
	if n := p.Transcript(id, "ada").Count("cents, please"); n != 1 {
		t.Errorf("the answer arrived %d times", n)
	}
}

func TestUIWritesToAGuest(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	p.Run("pi", "install").OK()
	term := openUI(p)
	guest := p.Terminal(100, 30, "pi")
	guest.WaitText(scripted.DefaultID)
	term.WaitText("guest")
	term.Keys("C-b", "1")
	term.WaitText(" CHAT ")
	term.Submit("\rmind the parser")
	term.WaitText("✓ delivered")
	guest.WaitText("mind the parser")
}

func TestUIShowsTheDiffAndMergesPastAConflict(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	p.Team("crew", "ada")
	p.Git("add", "-A")
	p.Git("commit", "-m", "Add the team")
	p.Model.On("ada", scripted.Steps(scripted.Bash("echo fresh >new.txt"), scripted.Finish("written"),
		scripted.Bash("echo both >new.txt"), scripted.Finish("resolved")))
	term := openUI(p)
	args := rig.StartArgs("crew", rig.Assign("ada"))
	args["worktree"] = true
	p.StartWith(args)
	term.WaitText("crew")
	term.Keys("C-b", "G")
	term.WaitText("m merge into your branch")
	term.Keys("d")
	term.WaitText("new.txt", "fresh")
	term.Keys("q")
	p.Write("new.txt", "mine\n")
	p.Git("add", "new.txt")
	p.Git("commit", "-m", "Add it too")
	term.Keys("m", "y")
	term.WaitText("Who resolves the conflict?", "changed new.txt")
	term.Keys("Enter")
	term.WaitText("ada is resolving that", "✓ 2/2", "m merge into your branch")
	term.Keys("m", "y")
	term.WaitText("Merged into", "Nothing is left to merge")
	if got := p.Read("new.txt"); got != "both\n" {
		t.Errorf("new.txt is %q", got)
	}
}

func TestUIPaletteShowsPreviewsAndLocalCommands(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	term := openUI(p)
	fromPalette(term, "plan mend the fence")
	term.WaitText("○ architect", "Nothing has been started")
	fromPalette(term, "config get team.retire_after")
	term.WaitText("│ 10s")
	fromPalette(term, "config set ui.sidebar_width 1")
	term.WaitText("config set failed", "16")
	fromPalette(term, "steer 0badc0de ada hello")
	term.WaitText(`there is no session "0badc0de"`)
}

func TestUITakesUpWhatHappenedWhileDetached(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	term := openUI(p)
	heldTeam(p, "ada")
	term.WaitText("ada")
	term.Keys("C-b", "1", "Enter")
	term.Submit("a whole thought")
	term.WaitText("○ queued")
	term.Type("half a thought")
	term.Keys("C-b", "d")
	term.WaitExit()
	p.WaitFor("no client", func() bool { return p.Run("server", "status", "--json").Get("clients").Int() == 0 })
	p.Run("pane", "new", "--", "cat").OK()

	term = p.Attach()
	term.WaitText("▸● cat")
	if screen := p.Attach().WaitText(" PANE "); !strings.Contains(screen, "▸● lead") {
		t.Errorf("a later client followed the cue too:\n%s", screen)
	}
	term.Keys("C-b", "2", "Enter")
	term.WaitText("steer ada › half a thought")
	term.Keys("C-u", "Up")
	term.WaitText("steer ada › a whole thought")
	term.Keys("C-u", "C-b", "d")
	term.WaitExit()
}

func TestUIRetriesAndRounds(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	p.Configure("[team]", "revisions = 0", "retries = 1", `wait_for_limits = "0s"`)
	p.Team("crew", "ada", "bob")
	p.Model.On("bob", scripted.Steps(scripted.Fail(503, "slow down")))
	term := openUI(p)
	p.Start("crew", rig.Assign("bob"))
	term.WaitText("retries in 0:0")
	term.WaitText("out of tries", "1 needs you")

	args := rig.StartArgs("crew", rig.Assign("ada"))
	args["verify"], args["background"] = []string{"echo three tests fail; false"}, true
	id := p.StartWith(args).Session().ID
	term.WaitText("ctrl+b y approve")
	term.Keys("C-b", "y")
	term.WaitText("Accept ada as it is?", "three tests fail")
	term.Keys("y")
	p.WaitSession(id, "completed")
	term.WaitText("warning: accepted", "1 needs you") // bob still does
}
