package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pimux/cmd/internal/rig"
	"pimux/cmd/internal/scripted"
	"pimux/sessions/api"
)

// answerPrompts has a Pi that is no member answer each of these prompts with its reply.
func answerPrompts(p *rig.Project, replies map[string]scripted.Reply) {
	p.Model.On(scripted.Lead, func(r scripted.Request) scripted.Reply {
		if reply, known := replies[r.Last().Text]; known {
			return reply
		}
		return scripted.Say("Heard: " + r.Last().Text)
	})
}

func waitGuest(p *rig.Project, what string, ok func(api.Pane) bool) (guest api.Pane) {
	p.WaitFor(what, func() bool {
		guests := p.Fleet().Guests
		i := slices.IndexFunc(guests, ok)
		if i >= 0 {
			guest = guests[i]
		}
		return i >= 0
	})
	return guest
}

func holding(guest api.Pane) bool { return slices.Contains(guest.Reserved, "lib/") && !guest.Busy }

func TestAPlainPiOwnsATeamAndOutlivesItsServer(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	p.Team("t", "a")
	extension := p.Run("pi", "install", "--json").OK().Get("path").Str
	p.Write(filepath.Join(filepath.Dir(extension), "copy.ts"), p.Read(extension))
	answerPrompts(p, map[string]scripted.Reply{
		"Write.": overwrite("alone.txt", "x"), "Reserve.": reservePaths("my refactoring", "lib/"),
		"Greet.": tell("user", "Hello."),
		"Start.": scripted.Call("team_start", rig.StartArgs("t", rig.Assign("a"))),
	})
	end := scripted.NewGate()
	p.Model.On("a", scripted.Steps(overwrite("lib/x.go", "x"), scripted.Finish("All of it works.").After(end)))
	term := p.Terminal(120, 40, "pi", "Write.")
	term.WaitText("Heard: Success")
	wantEqual(t, "a server before any use", p.ServerPID(), 0)

	term.Submit("Reserve.")
	term.WaitText("pimux · you are", "Heard: Reserved.")
	guest := waitGuest(p, "the reservation", holding)
	wantEqual(t, "guests", len(p.Fleet().Guests), 1)
	term.Slash("/reload")
	term.WaitText("Reloaded")
	waitGuest(p, "the reservation after /reload", holding)

	p.Kill(p.ServerPID())
	term.WaitGone("pimux · you are")
	ui := p.Attach() // its lead has the extension and the bridge
	term.WaitText("you are "+guest.Name, "also here: lead")
	waitGuest(p, "the reservation on the new server", holding)
	p.WaitIdle("lead")
	wantEqual(t, "guests beside a lead", len(p.Fleet().Guests), 1)

	term.Submit("Greet.")
	term.WaitText("Heard: Message")
	waitFeed(p, guest.Name+" → you: Hello.")
	term.Submit("Start.")
	wantWords(t, "the member's write", p.WaitRequest("a", 2).Last().Text, "lib/ is reserved by lead (my refactoring)")
	term.WaitText("0/1 tasks", "◐ a")
	ui.WaitText("0/1", guest.Name)
	end.Open()
	term.WaitText("Heard: Session")
	id := p.Run("sessions", "--json").Get("0.id").Str
	wantEqual(t, "the owner", p.Status(id).Owner, guest.Owner)
	p.WaitFor("the result to be read", func() bool { return p.Run("status", id, "--json").Get("unread").Int() == 0 })
	wantEqual(t, "results", p.Records(guest.Transcript).Where("type", "custom_message").Count("All of it works."), 1)

	p.Run("pi", "uninstall").OK()
	_, err := os.Stat(extension)
	wantEqual(t, "the extension is gone", os.IsNotExist(err), true)
	p.Write(extension, "// mine")
	p.Run("pi", "install").Exits(1, "not written by pimux")
	p.Run("pi", "uninstall").Exits(1, "not written by pimux")
}

func TestGuestsTalkWithinABudgetAndADeadOneIsDropped(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	p.Configure("[team]", `talk = "minimal"`)
	p.Run("pi", "install").OK()
	p.Model.On(scripted.Lead, func(r scripted.Request) scripted.Reply {
		news := newsOf(r)
		switch {
		case news == "Reserve.":
			return reservePaths("mine", "lib/")
		case news == "Write.":
			return overwrite("x.go", "x")
		case strings.Contains(news, "Hang."):
			return scripted.Hang()
		case strings.Contains(news, "ping"): // each would answer the other forever
			return tell("all", "ping")
		}
		return scripted.Say("Heard: " + news)
	})
	one := p.Terminal(120, 40, "pi", "Reserve.")
	one.WaitText("Heard: Reserved.")
	holder := waitGuest(p, "the reservation", holding)
	p.Write("lib/old.go", "x")
	two := p.Terminal(120, 40, "sh", "-c", "cd lib && exec pi Write.")
	two.WaitText("reserved by "+holder.Name+" (mine)", "also here: "+holder.Name)
	waitGuest(p, "the second guest", func(g api.Pane) bool { return g.Name != holder.Name && !g.Busy })

	two.Submit("ping")
	two.WaitText("until the user speaks again")
	p.WaitFor("the talk to end", func() bool {
		return p.Run("feed", "--chat", "--json").Get("#.state").Raw == `["delivered","delivered","delivered","delivered"]` &&
			!slices.ContainsFunc(p.Fleet().Guests, func(g api.Pane) bool { return g.Busy })
	})

	p.Run("message", holder.Name, "Hang.").OK()
	waitFeed(p, "you → "+holder.Name+": Hang.")
	p.Run("message", holder.Name, "Sent before the kill.").OK()
	p.Kill(holder.PID)
	two.WaitGone("also here")
	p.Run("message", holder.Name, "x").Exits(2, holder.Name)
	two.Submit("Write.")
	two.WaitText("Heard: Success")
	waitFeed(p, holder.Name+" join", holder.Name+" release: lib/", holder.Name+" leave", "(queued): Sent before the kill.", "edit: lib/x.go")

	// A Pi without a terminal joins too, and still exits when it is done.
	wantWords(t, "pi --print", p.Spawn(p.Command("env", "pi", "--print", "Reserve."))().OK().Stdout, "Reserved.")

	p.Kill(p.ServerPID())
	back := p.Terminal(120, 40, "pi", "--session", holder.Transcript)
	back.WaitText("Hang.")
	p.Run("who").OK()
	waitFeed(p, holder.Name+": Sent before the kill.")
	wantOnce(t, p.Records(holder.Transcript).Where("type", "custom_message"), "Hang.", "Sent before the kill.")
}

func TestAProgramOnPisSDKWorksWithPimuxInstalled(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	p.Run("pi", "install").OK()
	pi, err := exec.LookPath("pi")
	must(t, err)
	link(t, p, "node_modules", filepath.Dir(filepath.Dir(pi)))
	p.Write("program.mjs", `import { createAgentSession } from "@earendil-works/pi-coding-agent";
const { session } = await createAgentSession();
await session.prompt("Hello.");
process.exit(0);`)
	p.Spawn(p.Command("node", "program.mjs"))().OK()
	wantRequests(t, p, scripted.Lead, 1)
}
