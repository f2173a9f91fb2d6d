package e2e

import (
	"encoding/base64"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"pimux/cmd/internal/rig"
	"pimux/cmd/internal/scripted"
)

// openUI attaches, and waits until the lead's Pi takes keys.
func openUI(p *rig.Project, piArgs ...string) *rig.Terminal {
	term := p.Attach(append([]string{"--"}, piArgs...)...)
	term.WaitText(" PANE ", scripted.DefaultID)
	p.WaitFor("the lead's prompt", func() bool {
		term.Type("~")
		return regexp.MustCompile(`│ ?~+ +│`).MatchString(term.Screen())
	})
	term.Keys("C-u")
	p.WaitFor("an empty prompt", func() bool { return !regexp.MustCompile(`│ ?~+ +│`).MatchString(term.Screen()) })
	return term
}

// heldTeam starts members that work side by side until the gate opens.
func heldTeam(p *rig.Project, names ...string) (id string, gate *scripted.Gate) {
	p.Team("crew", names...)
	gate = scripted.NewGate()
	assignments := rig.Chain(names[0])
	for i, name := range names {
		p.Model.On(name, scripted.Steps(scripted.Bash("true").After(gate), scripted.Finish(name+" has finished")))
		if i > 0 {
			assignments = append(assignments, rig.Assign(name))
		}
	}
	id = p.Start("crew", assignments...)
	for _, name := range names {
		p.WaitRequest(name, 1)
	}
	return id, gate
}

// copiedTexts returns what has been sent to the terminal's clipboard.
func copiedTexts(term *rig.Terminal) (texts []string) {
	for _, m := range regexp.MustCompile("\x1b]52;c;([^\x1b\a]*)").FindAllStringSubmatch(term.Output(), -1) {
		text, _ := base64.StdEncoding.DecodeString(m[1]) // a bad one fails the comparison
		texts = append(texts, string(text))
	}
	return texts
}

func waitCopied(t *testing.T, p *rig.Project, term *rig.Terminal, want ...string) {
	t.Helper()
	p.WaitFor("a copy", func() bool { return len(copiedTexts(term)) >= len(want) })
	if got := copiedTexts(term); fmt.Sprintf("%q", got) != fmt.Sprintf("%q", want) {
		t.Errorf("copied %q, want %q", got, want)
	}
}

// cellOf waits for ASCII text and returns where it starts, counted from 1 as mouse reports are.
func cellOf(term *rig.Terminal, text string) (x, y int) {
	before, _, _ := strings.Cut(term.WaitText(text), text)
	return len([]rune(before[strings.LastIndex(before, "\n")+1:])) + 1, strings.Count(before, "\n") + 1
}

func dragMouse(term *rig.Terminal, x, y, toX, toY int) {
	term.Type(fmt.Sprintf("\x1b[<0;%d;%dM", x, y))
	if x != toX || y != toY {
		term.Type(fmt.Sprintf("\x1b[<32;%d;%dM", toX, toY))
	}
	term.Type(fmt.Sprintf("\x1b[<0;%d;%dm", toX, toY))
}

func TestUIModesAndSteering(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	term := openUI(p)
	id, gate := heldTeam(p, "ada", "bob")
	term.WaitText("↓ fleet")
	term.Keys("Down")
	term.WaitText(" FLEET ", "ada · working")
	term.Keys("Enter")
	term.WaitText(" WATCH ")
	term.Keys("Enter")
	term.Type("first line")
	term.Keys("S-Enter")
	term.Submit("second line")
	term.WaitText(" STEER ", "○ queued")
	term.Type("@b\tfor bob\r")
	term.Type("afterwards\x1b\r")
	term.WaitText("bob for bob", "○ when it finishes")
	gate.Open()
	p.WaitSession(id, "completed")
	term.WaitGone("○ ")
	for _, c := range [][2]string{{"ada", `second line`}, {"ada", "afterwards"}, {"bob", "for bob"}} {
		if n := p.Transcript(id, c[0]).Count(c[1]); n != 1 {
			t.Errorf("%s has %q %d times", c[0], c[1], n)
		}
	}
	term.WaitText("✓ delivered", "1 new", "warning: it could")
	term.Keys("C-b", "a")
	term.WaitText("bob · done")
	term.WaitGone("1 new")
	term.Keys("t")
	term.WaitText(" TRANSCRIPT ", "bob has finished")
	term.Keys("C-b", "0")
	term.WaitText(" PANE ", "lead · ")
	term.Keys("C-b", "d")
	if code := term.WaitExit(); code != 0 {
		t.Errorf("detaching exited with %d", code)
	}
}

func TestUIInterruptsAndAsksBeforeItStops(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	term := openUI(p)
	id, _ := heldTeam(p, "ada", "bob")
	term.WaitText("bob")
	term.Keys("C-b", "1", "Enter")
	term.Type("drop that\x18")
	p.WaitTask(id, "ada", "completed")
	if n := p.Transcript(id, "ada").Count("drop that"); n != 1 {
		t.Errorf("the message arrived %d times", n)
	}

	term.Keys("C-b", "2", "i")
	term.WaitText(" PANE ", "bob · working")
	term.Keys("Escape")
	term.WaitText("bob · needs you", "1 needs you")
	p.WaitFor("the title", func() bool { return strings.Contains(term.Var("pane_title"), "1 needs you") })
	term.Keys("C-b", "x")
	term.WaitText("Stop bob?")
	term.Keys("n")
	term.WaitGone("Stop bob?")
	p.WaitTask(id, "bob", "needs_input")
	term.Keys("C-b", "x", "y")
	p.WaitTask(id, "bob", "cancelled")
}

func TestUIRetiredMemberOpensAsItsTranscriptAndComesBack(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	p.Write(".pi/pimux.toml", "[team]\nretire_after = \"0s\"\n")
	term := openUI(p)
	id, gate := heldTeam(p, "ada")
	gate.Open()
	p.WaitSession(id, "completed")
	p.WaitFor("ada to retire, and so to open as a transcript", func() bool {
		term.Keys("C-b", "1")
		return strings.Contains(term.Screen(), " TRANSCRIPT ")
	})
	term.WaitText("ada has finished")
	term.Keys("i")
	term.WaitText(" PANE ", scripted.DefaultID, "ada · done")
}

func TestUILayouts(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	term := openUI(p)
	heldTeam(p, "ada", "bob")
	term.WaitText("bob")
	term.Keys("C-b", "g")
	term.WaitText("lead · idle", "ada · working", "bob · working")
	x, y := cellOf(term, "bob · working")
	dragMouse(term, x, y+2, x, y+2)
	term.WaitText(" WATCH ", "steer bob")
	term.Keys("v")
	term.WaitGone("ada · working")
	term.WaitText("lead · idle", "bob · working")
	term.Keys("z")
	term.WaitText("bob · zoomed")
	term.WaitGone("lead")
	term.Keys("z", "v", "G")
	term.WaitText("╭ ◐ ada ─", "╭ ◐ bob ─")

	x, _ = cellOf(term, "╭─")
	dragMouse(term, x, 10, x+10, 10)
	p.WaitFor("a wider sidebar", func() bool { got, _ := cellOf(term, "╭─"); return got == x+10 })
	term.Keys("C-b", "b")
	term.WaitGone("pimux ·")
}

func TestUIPalette(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	p.Model.On(scripted.AnyMember, scripted.Steps(scripted.Hang()))
	term := openUI(p)
	term.Keys("C-b", "a")
	term.WaitText("Nothing needs you")
	term.Keys("C-b", ":")
	term.Submit("run")
	term.WaitText("run GOAL... ›")
	term.Submit("mend the user's fence")
	term.WaitText("architect", "waits for architect")
	if goal := p.WaitRequest("architect", 1); goal.Count("mend the user's fence") == 0 {
		t.Error("the goal did not reach the architect")
	}
	term.Keys("C-b", ":")
	term.Submit("cancel")
	term.WaitText("Cancel this session's work?", "mend the user's fence")
	term.Keys("y")
	term.WaitText("development is cancelled")

	term.Keys("C-b", "?")
	term.Type("agents go on")
	term.WaitText("ctrl+b d")
	term.Keys("C-b", ":")
	term.Submit("server stop")
	term.WaitText("Stop the server")
	term.Keys("y")
	if code := term.WaitExit(); code != 0 {
		t.Errorf("stopping the server on purpose exited with %d", code)
	}
}

func TestUIFollowsTheConfig(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	term := openUI(p)
	p.Run("config", "set", "keys.prefix", "ctrl+a").OK()
	term.WaitText("ctrl+a d detach")
	p.Write(filepath.Join(".pi", "pimux.toml"), "[ui]\ntheme = \n")
	term.WaitText("pimux.toml:2")
	p.Write(filepath.Join(".pi", "pimux.toml"), "[ui]\nsidebar_width = 40\ntheme = \"light\"\n")
	term.WaitGone("pimux.toml")
	p.WaitFor("a wider sidebar", func() bool { x, _ := cellOf(term, "╭─"); return x == 41 })
	term.Submit("still there?")
	term.WaitText("Understood.")
	term.Keys("C-a", "d")
	term.WaitExit()
}

func TestUIRestartsTheLead(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	term := openUI(p)
	term.Keys("C-d")
	term.WaitText(" EXITED ", "enter restart")
	term.Keys("Enter")
	term.WaitText(" PANE ", "lead · idle", scripted.DefaultID)
}

func TestUIOffersToSignIn(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	p.Write(filepath.Join(p.PiDir, "models.json"), `{"providers": {}}`)
	p.Write(filepath.Join(p.PiDir, "settings.json"), `{}`)
	term := p.Attach()
	term.WaitText("Welcome to pimux", "/login", "demo")
	term.Keys("Enter")
	term.WaitText(" PANE ", "API key")
	term.Keys("C-b", "d")
	term.WaitExit()

	term = p.Attach()
	term.WaitText("Welcome to pimux")
	term.Keys("d")
	term.WaitText("shop-api", "architect")
	p.WaitFor("the project's idle server to end", func() bool { return p.ServerPID() == 0 })
	term.Keys("C-b", "d")
	term.WaitExit()
}

func TestUICopiesFromAShell(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	term := openUI(p)
	p.Run("pane", "new", "--", "sh", "-c", "seq -f 'row %g of many' 200; exec cat").OK()
	x, y := cellOf(term, "row 200 of many")
	dragMouse(term, x+4, y-1, x+6, y)
	waitCopied(t, p, term, "199 of many\nrow 200")
	term.Type(strings.Repeat(fmt.Sprintf("\x1b[<64;%d;%dM", x, y), 10))
	term.WaitText("row 150 of many", "↑ 30/")
	term.Type("typed")
	term.WaitText("row 200 of many", "typed")

	term.Keys("C-b", "[", "?")
	term.Submit("row 17 ")
	term.Keys("w", "v", "e", "y")
	waitCopied(t, p, term, "199 of many\nrow 200", "17")
	term.WaitText(" PANE ", "row 200 of many")
}

func TestUIOpensTheBrowserOnlyWhereItWasAskedFor(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	term := openUI(p)
	id, gate := heldTeam(p, "ada")
	other := p.Attach()
	other.WaitText(" PANE ", "ada")
	term.Slash("/teams")
	term.WaitText(" SESSIONS ", id)
	gate.Open()
	other.WaitText("✓ ada", " PANE ")
	term.Keys("?")
	term.WaitText(" HELP ")
	term.Keys("C-c", "q")
	term.WaitText(" PANE ", "✓ ada")
	if !strings.Contains(term.Output(), "\a") {
		t.Error("no bell rang when the team ended")
	}
}
