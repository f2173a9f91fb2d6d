package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pimux/cmd/internal/rig"
)

// demoProject is a person's own project, with a temporary folder that shows what the demo leaves behind.
func demoProject(t *testing.T) (p *rig.Project, worlds func() []string) {
	p = rig.New(t)
	temp := filepath.Join(p.Root, "temp")
	if err := os.Mkdir(temp, 0o700); err != nil {
		t.Fatal(err)
	}
	p.Setenv("TMPDIR", temp)
	return p, func() []string {
		found, _ := filepath.Glob(filepath.Join(temp, "pimux*"))
		return found
	}
}

func TestDemoWithoutATerminal(t *testing.T) {
	t.Parallel()
	p, worlds := demoProject(t)
	result := p.Run("demo", "--json").Exits(0, "scripted model")

	session := result.Session()
	for member, words := range map[string]string{
		"architect": "optional code", "tester": "5 failing tests", "implementer": "all 7 tests pass", "reviewer": "Approved: 7 tests pass",
	} {
		if task := session.Task(member); task.Status != "completed" || !strings.Contains(task.Summary, words) {
			t.Errorf("%s: %+v", member, task)
		}
	}
	if left := worlds(); len(left) > 0 {
		t.Errorf("the demo left %q", left)
	}
	if p.Git("status", "--porcelain", "--ignored") != "" || len(p.Model.Requests("")) > 0 || p.ServerPID() != 0 {
		t.Error("the demo touched the person's own project, model or server")
	}
}

func TestDemoAnswersTheLeadAndASteerThenCleansUp(t *testing.T) {
	t.Parallel()
	p, worlds := demoProject(t)
	term := p.Terminal(150, 60, p.Bin(), "demo")
	term.WaitText("the model is scripted", "ends the demo.")
	world := worlds()
	if len(world) != 1 {
		t.Fatalf("scratch folders: %q", world)
	}
	status := p.Command(p.Bin(), "server", "status", "--json")
	status.Dir = filepath.Join(world[0], "shop-api")
	server := int(p.Spawn(status)().OK().Get("pid").Int())

	term.Submit("write me a poem")
	term.WaitText("A scripted model cannot act on that", "team_status")
	term.Keys("Down")
	term.WaitText("FLEET")
	term.Keys("Enter")
	term.WaitText("WATCH")
	term.Keys("Enter")
	term.WaitText("STEER")
	term.Submit("mind the rounding")
	term.WaitText("Your message arrived.")

	term.Keys("C-b", "d")
	if code := term.WaitExit(); code != 0 || rig.Alive(server) || len(worlds()) > 0 {
		t.Errorf("exit code %d, server alive %v, folders left %q", code, rig.Alive(server), worlds())
	}
}
