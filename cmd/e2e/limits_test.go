package e2e

import (
	"fmt"
	"go/constant"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/spf13/pflag"

	"pimux/cmd/internal/rig"
	"pimux/cmd/internal/scripted"
	"pimux/sessions"
	"pimux/sessions/api"
)

// documented pairs the start of a row in docs/limits.md with the folder and the constant of its limit.
var documented = [][3]string{
	{"A goal, task, message", "sessions", "MaxText"},
	{"A name, id, model", "sessions/api", "MaxWord"},
	{"Items in a list", "sessions/api", "MaxItems"},
	{"A request or a text from a file", "sessions/api", "MaxInput"},
	{"The texts and lists of one call", "sessions/api", "MaxInput"},
	{"`--cost`", "sessions/api", "MaxDollars"},
	{"`--tokens`", "sessions/api", "MaxCount"},
	{"A duration", "sessions/api", "MaxDays"},
	{"Members in a session", "sessions", "MaxMembers"},
	{"Tasks in a session", "teams/graph", "MaxTasks"},
	{"Planning tasks", "sessions", "maxPlanners"},
	{"Messages that wait", "sessions", "MaxQueued"},
	{"Text that waits", "sessions", "MaxQueuedText"},
	{"A member's questions", "sessions", "maxQuestions"},
	{"Results of dependencies", "sessions", "promptShare"},
	{"A verify command |", "sessions/job", "verifyLimit"},
	{"A verify command's output", "sessions/job", "outputLimit"},
	{"The journal of messages", "sessions/store", "maxOutside"},
	{"A tool's answer", "sessions/view", "MaxAnswer"},
	{"Each summary and handoff", "sessions/view", "noticeText"},
	{"A diff for a model", "sessions/command", "maxToolPatch"},
	{"An error about input", "sessions/api", "maxComplaint"},
	{"A script's time", "sessions/command", "defaultScriptLimit"},
	{"Messages from a script", "sessions/pi/bridge", "MAX_MAIL"},
	{"Log lines of a script", "sessions/pi/bridge", "MAX_NOTES"},
	{"Panes of `pane new`", "sessions/command", "maxShells"},
	{"The wait for a server's greeting", "sessions/client", "startLimit"},
	{"A client's greeting", "sessions/server", "maxHello"},
	{"One request on the socket", "sessions/server", "maxLine"},
	{"Calls in progress", "sessions/server", "maxCalls"},
	{"Ended sessions in the fleet", "sessions/server", "endedInFleet"},
	{"A definition, charter or notes file", "teams/internal/limit", "FileSize"},
	{"A project's definitions", "teams/internal/limit", "Files"},
	{"Members, roles or assignments", "teams/internal/limit", "Members"},
	{"Steps of a workflow", "teams", "MaxSteps"},
	{"Lines of settings", "teams/internal/limit", "SettingLines"},
	{"Items in a list setting", "teams/internal/limit", "Items"},
	{"The name of a team", "teams", "maxName"},
	{"A note;", "teams/memory", "MaxNote"},
	{"Packages that", "teams/catalog", "maxPackageFiles"},
	{"config.toml", "cmd/pimux/internal/config", "maxFileSize"},
	{"Theme file", "themes", "maxFile"},
	{"One agent's reservations", "sessions/reserve", "MaxPerHolder"},
	{"One agent's reservations", "sessions/reserve", "maxNames"},
	{"Entries below a reserved folder", "sessions/reserve", "maxWalk"},
	{"A diff |", "sessions/worktree", "MaxPatch"},
	{"Schedules of a project", "sessions/schedule", "Max"},
	{"A bundle,", "sessions/bundle", "MaxSize"},
	{"A bundle,", "sessions/bundle", "MaxFiles"},
	{"A line of a transcript", "sessions/transcript", "MaxLine"},
	{"A text to search for", "sessions/transcript", "MaxQuery"},
	{"Search hits", "sessions/history", "MaxHits"},
	{"Tasks drawn as a graph", "ui/describe", "MaxDiagram"},
	{"Scrollback", "panes/vt", "MaxHistory"},
	{"OSC string", "panes/vt", "maxOSC"},
	{"Input that a program has not read", "panes", "maxInput"},
	{"One paste", "panes/input", "maxPaste"},
}

// spellings returns the ways to write a constant's value. Most limits are private to their packages,
// so it reads the source.
func spellings(t *testing.T, folder, name string) []string {
	t.Helper()
	declaration := regexp.MustCompile(`(?m)^(?:const |\t+(?:const )?)` + name + ` += (\d[\d_]*(?: << \d+)?) ?(?:\* time\.(\w+))?`)
	files, _ := filepath.Glob(filepath.Join("..", "..", folder, "*.*"))
	for _, file := range files {
		source, _ := os.ReadFile(file)
		match := declaration.FindStringSubmatch(string(source))
		if match == nil {
			continue
		}
		value, err := types.Eval(token.NewFileSet(), nil, token.NoPos, match[1])
		if err != nil {
			t.Fatal(err)
		}
		n, _ := constant.Int64Val(value.Value)
		all := []string{strings.TrimSpace(fmt.Sprint(n, " ", strings.ToLower(match[2])))}
		for _, unit := range []string{"KiB", "MiB", "GiB"} {
			if n%1024 == 0 {
				n /= 1024
				all = append(all, fmt.Sprint(n, " ", unit))
			}
		}
		return all
	}
	t.Fatalf("%s has no constant %s", folder, name)
	return nil
}

func TestThePageOfLimitsMatchesTheCode(t *testing.T) {
	page, err := os.ReadFile("../../docs/limits.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, limit := range documented {
		_, row, found := strings.Cut(string(page), "\n| "+limit[0])
		if !found {
			t.Errorf("docs/limits.md has no row %q", limit[0])
			continue
		}
		cell, want := strings.ReplaceAll(strings.Split(limit[0]+row, "|")[1], ",", ""), spellings(t, limit[1], limit[2])
		if !regexp.MustCompile(`\b(` + strings.Join(want, "|") + `)s?\b`).MatchString(cell) {
			t.Errorf("%s: the page says %q, and %s is %q", limit[0], cell, limit[2], want)
		}
	}
}

// A plain int or float64 would take a given zero for an argument that was left out.
func TestNoNumberMeansItsDefaultAtZero(t *testing.T) {
	for _, c := range api.Commands() {
		flags := pflag.NewFlagSet(c.Name, pflag.ContinueOnError)
		c.Bind(flags)
		flags.VisitAll(func(f *pflag.Flag) {
			if f.DefValue == "0" && f.Value.Set("0") == nil && c.Name+" --"+f.Name != "events --after" {
				t.Errorf("%s takes --%s 0", c.Name, f.Name)
			}
		})
	}
}

func TestInputPastALimitIsRefusedAndChangesNothing(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	p.Team("t", "a", "b")
	p.Model.On("a", scripted.Steps(scripted.Hang()))
	id := p.Start("t", rig.Chain("a", "b")...)
	text := strings.Repeat("x", sessions.MaxText)
	p.RunInput(text, "steer", id, "b", "-").OK()
	p.Run("plan", "--cost", "1e9", "--tokens", "1e12", "--time", "36500d", "--model", text[:api.MaxWord], "a goal").OK()

	for _, c := range []struct {
		input string
		args  []string
		want  string
	}{
		{text + "x", []string{"steer", id, "b", "-"}, "limit is 1024 KiB"},
		{"", []string{"retry", id, "--model", text[:api.MaxWord+1]}, "limit is 4 KiB"},
		{"", append([]string{"task", "split", id, "b"}, slices.Repeat([]string{"x"}, api.MaxItems+1)...), "limit is 10000"},
		{"", []string{"start", "/dev/zero"}, "limit of 4096 KiB"},
		{`{"goal": ` + strings.Repeat("[", 100_000), []string{"start", "-"}, "depth"},
		{"", []string{"steer", id, "b", "caf\xe9"}, "not UTF-8"},
		{"caf\xe9", []string{"steer", id, "b", "-"}, "not UTF-8"},
		{"", []string{"run", "--cost", "0", "x"}, "leave it out"},
		{`{"goal": "x", "cost": 0}`, []string{"start", "-"}, "leave it out"},
		{"", []string{"raise", id, "--cost", "NaN"}, "up to 1000000000"},
		{"", []string{"raise", id, "--tokens", "1e308"}, "1 to 1000000000000"},
		{"", []string{"raise", id, "--time", "36501d"}, "up to 36500d"},
		{"", []string{"goal", "--turns", "1001", "x"}, "1 to 1000"},
		{"", []string{"charter", "set", "--team", "", "x"}, "empty"},
		{"", []string{"run", "--verify", "", "x"}, "empty"},
		{"", []string{"search", text[:1001]}, "1,000 bytes"},
		{"", []string{"approve", id, ""}, "TASK is empty"},
	} {
		p.RunInput(c.input, c.args...).Exits(2, c.want)
	}
	wantTasks(t, p.Status(id), "running: a=running b=waiting")
	wantEqual(t, "messages", p.Run("status", id, "--json").Get("messages.#").Int(), 1)
	wantEqual(t, "sessions", p.Run("sessions", "--json").Get("#").Int(), 1)
}

func TestOneSignalEndsTheWaitForAPipe(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	if err := syscall.Mkfifo(p.Path("pipe"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, args := range [][]string{{"start", "pipe"}, {"create", "agent", "x", "--from", "pipe"}} {
		cmd := p.Command(p.Bin(), args...)
		wait := p.Spawn(cmd)
		var pipe *os.File
		p.WaitFor("the pipe's reader", func() bool {
			pipe, _ = os.OpenFile(p.Path("pipe"), os.O_WRONLY|syscall.O_NONBLOCK, 0)
			return pipe != nil
		})
		if err := cmd.Process.Signal(syscall.SIGTERM); err != nil {
			t.Fatal(err)
		}
		wait().Exits(-1)
		pipe.Close()
	}
}
