package e2e

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"pimux/cmd/internal/rig"
	"pimux/cmd/internal/scripted"
)

const killsPerRun = 5

// TestKills ends the server, a Pi or a client with SIGKILL at random moments. PIMUX_KILLS says how
// often. A run's name is its seed, which fixes the choices but not the machine's timing.
func TestKills(t *testing.T) {
	t.Parallel()
	kills, err := strconv.Atoi(cmp.Or(os.Getenv("PIMUX_KILLS"), strconv.Itoa(killsPerRun)))
	if err != nil {
		t.Fatalf("PIMUX_KILLS: %v", err)
	}
	for seed := 0; seed*killsPerRun < kills; seed++ {
		t.Run(strconv.Itoa(seed), func(t *testing.T) {
			t.Parallel()
			r := startKillRun(t, uint64(seed))
			for i := range min(killsPerRun, kills-seed*killsPerRun) {
				r.round([]string{"server", "pi", "server", "client", "pi"}[(seed+i)%5])
			}
			r.finish()
		})
	}
}

type killRun struct {
	*rig.Project
	t      *testing.T
	random *rand.Rand
	id     string
	steers []steerSent
	// finished has each task that was seen completed, with its number of runs then.
	finished map[string]int64
}

type steerSent struct {
	member, text string
	acknowledged bool
}

var killTeam = []rig.Assignment{rig.Assign("a"), rig.Assign("b"), rig.Assign("c", "a", "b")}

func startKillRun(t *testing.T, seed uint64) *killRun {
	r := &killRun{Project: rig.New(t), t: t, random: rand.New(rand.NewPCG(seed, 0)), finished: map[string]int64{}}
	keepFailures(r.Project)
	r.Team("t", "a", "b", "c")
	r.Model.On(scripted.AnyMember, func(request scripted.Request) scripted.Reply {
		reply := scripted.Bash("sleep 600 >/dev/null 2>&1 & echo $! >>pids")
		if request.Turn%3 == 2 {
			reply = scripted.Finish("ok")
		}
		reply.Text, reply.Pace = "one two three four", 10*time.Millisecond
		return reply
	})
	r.id = r.Start("t", killTeam...)
	return r
}

// steer starts a client that steers a member, and returns its process and the function that waits for it.
func (r *killRun) steer() (*os.Process, func()) {
	n := len(r.steers)
	sent := steerSent{member: killTeam[r.random.IntN(len(killTeam))].Member, text: fmt.Sprintf("steer <%d>", n)}
	r.steers = append(r.steers, sent)
	flag := []string{"--json", "--json", "--later", "--interrupt"}[r.random.IntN(4)]
	cmd := r.Command(r.Bin(), "steer", r.id, sent.member, flag, sent.text)
	wait := r.Spawn(cmd)
	return cmd.Process, func() { r.steers[n].acknowledged = wait().Code == 0 }
}

// pause picks the moment; nothing depends on its length.
func (r *killRun) pause(most time.Duration) { time.Sleep(time.Duration(r.random.Int64N(int64(most)))) }

func (r *killRun) pis() (pids []int) {
	for _, pid := range r.Run("status", r.id, "--json").Get("members.#.pid").Array() {
		pids = append(pids, int(pid.Int()))
	}
	return pids
}

func (r *killRun) round(victim string) {
	asked := len(r.Model.Requests(""))
	r.setGoing()
	if r.random.IntN(4) > 0 { // the other rounds strike while Pi starts
		r.WaitFor("work", func() bool { return len(r.Model.Requests("")) > asked || r.Status(r.id).Status != "running" })
	}
	for range r.random.IntN(3) {
		r.pause(200 * time.Millisecond)
		_, wait := r.steer()
		wait()
	}
	r.checkFinished()
	server, pis := r.ServerPID(), r.pis()
	client, wait := r.steer()
	r.pause(30 * time.Millisecond)
	before := r.Read(r.SessionFile(r.id, "journal.ndjson"))
	switch {
	case victim == "client":
		_ = client.Kill() // it may have been quicker
		wait()
	case victim == "pi" && len(pis) > 0:
		_ = syscall.Kill(pis[r.random.IntN(len(pis))], syscall.SIGKILL) // it may have been retired
		wait()
	default:
		r.Kill(server)
		wait()
		r.checkAtRest(pis)
	}
	if before = before[:strings.LastIndex(before, "\n")+1]; !strings.HasPrefix(r.Read(r.SessionFile(r.id, "journal.ndjson")), before) {
		r.t.Errorf("the journal lost records when the %s was killed", victim)
	}
}

// checkAtRest checks that a new server ends the old Pis and spends nothing by itself.
func (r *killRun) checkAtRest(pis []int) {
	s := r.Status(r.id)
	r.WaitDead(pis...)
	for _, task := range s.Tasks {
		// The steer in flight may have reached the new server, and asked a finished member for more.
		if (task.Status == "running" || task.Status == "waiting") && task.ID != task.Member {
			return
		}
	}
	wantEqual(r.t, "the session runs after a crash", s.Status == "running", false)
	asked := len(r.Model.Requests(""))
	r.pause(200 * time.Millisecond)
	wantEqual(r.t, "Pis before the resume", r.pis(), nil)
	wantRequests(r.t, r.Project, "", asked)
}

func (r *killRun) checkFinished() {
	for _, task := range r.Run("status", r.id, "--json").Get("tasks").Array() {
		id, runs, status := task.Get("id").Str, task.Get("runs.#").Int(), task.Get("status").Str
		if before, ok := r.finished[id]; ok && (runs != before || status != "completed") {
			r.t.Errorf("%s had finished, and now is %s", id, task.Raw)
		} else if status == "completed" {
			r.finished[id] = runs
		}
	}
}

func (r *killRun) addTasks() rig.Result {
	return r.RunInput(r.JSON(map[string]any{"assignments": killTeam, "background": true}), "continue", r.id, "-")
}

func (r *killRun) setGoing() {
	r.Run("resume", r.id) // it refuses if nothing has stopped
	if r.Status(r.id).Status == "completed" {
		r.addTasks().OK()
	}
}

func (r *killRun) finish() {
	r.Wait(r.id) // the last kill may take a moment to fail its task
	r.Run("resume", r.id)
	r.Wait(r.id).OK()
	r.checkFinished()
	status := r.Run("status", r.id, "--json")
	states := map[string]string{}
	for _, m := range status.Get("messages").Array() {
		states[m.Get("text").Str] = m.Get("state").Str
	}
	for _, sent := range r.steers {
		state, count := states[sent.text], r.Transcript(r.id, sent.member).Count(sent.text)
		if (state != "delivered" || count != 1) && (sent.acknowledged || state != "" || count != 0) {
			r.t.Errorf("%+v is %q, and in the transcript %d times", sent, state, count)
		}
	}
	var tokens int64
	for _, a := range killTeam {
		transcript := r.Transcript(r.id, a.Member)
		tasks := status.Get(`tasks.#(member=="` + a.Member + `")#`).Array()
		wantEqual(r.t, "the tasks given to "+a.Member, transcript.Count("## Your task"), len(tasks))
		for _, record := range transcript {
			tokens += record.Get("message.usage.totalTokens").Int()
		}
	}
	wantEqual(r.t, "tokens", status.Get("usage.tokens").Int(), tokens)
	if failed := slices.IndexFunc(r.Journal(r.id), func(record gjson.Result) bool { return record.Get(`tasks.#(status=="needs_input")`).Exists() }); failed >= 0 {
		r.t.Errorf("record %d asks for a person, though nobody pressed Esc", failed+1)
	}

	pis := r.pis()
	r.Run("close", r.id).OK()
	for pid := range strings.FieldsSeq(r.Read("pids")) {
		n, _ := strconv.Atoi(pid)
		pis = append(pis, n)
	}
	wantEqual(r.t, "processes left", len(slices.DeleteFunc(pis, func(pid int) bool { return !rig.Alive(pid) })), 0)
}
