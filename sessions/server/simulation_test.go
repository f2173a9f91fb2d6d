//go:build !race

package server

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"log/slog"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"pimux/sessions"
	"pimux/sessions/agent"
	"pimux/sessions/api"
	"pimux/teams"
	"pimux/teams/graph"
)

// The simulation runs the rules, the agents' machine and the transaction with no process, disk or
// clock. A seed decides the graph, what models and people do, what breaks, and the order of it all.
// It is one goroutine, so the race detector would only make it ten times slower.

var (
	simRuns = flag.Int("runs", 2000, "how many seeds the simulation tries")
	simSeed = flag.Int("seed", 0, "the one seed to simulate, with a trace")
)

func TestSimulation(t *testing.T) {
	defer slog.SetDefault(slog.Default())
	slog.SetDefault(slog.New(slog.NewTextHandler(io.Discard, nil)))
	first, last := 1, *simRuns
	if *simSeed != 0 {
		first, last = *simSeed, *simSeed
	}
	seen := map[string]int{}
	for seed := first; seed <= last; seed++ {
		s := &simulation{Rand: rand.New(rand.NewPCG(uint64(seed), 0)), seen: seen, tracing: *simSeed != 0}
		if problem := s.run(); problem != nil {
			t.Fatalf("seed %d: %v\ngo test ./sessions/server -run TestSimulation -seed %[1]d shows each step\n%[3]s", seed, problem, strings.Join(s.trace, "\n"))
		}
	}
	// A simulation that no longer reaches these would pass for the wrong reason.
	for _, what := range []string{"completed", "interrupted", "disk full", "doubled report", "held", "over budget", "lead paused", "guest heard", "revision", "background", "git failed", "limit", "probe", "behind a probe", "limit after a crash"} {
		if seen[what] == 0 && last-first > 500 {
			t.Errorf("no run had: %s", what)
		}
	}
}

type simulation struct {
	*rand.Rand
	now   time.Time
	fleet *fleet
	disks map[string]*disk
	// transcripts hold the ids of the messages in each conversation.
	transcripts map[string]*transcript
	pis         []*fakePi
	jobs        []*fakeJob
	// cleanups end those that a recovery has begun.
	cleanups []*Session
	// acknowledged are the messages whose sender was told that they are queued.
	acknowledged []string
	// calm ends the faults: models finish, people decide, and nothing breaks.
	calm bool

	seen    map[string]int
	tracing bool
	trace   []string
}

const (
	simID    = "0a0a0a0a"
	simOwner = "owner"
	simGuest = "visitor"
)

// A violation is a broken promise.
type violation string

func (s *simulation) fail(format string, args ...any) { panic(violation(fmt.Sprintf(format, args...))) }

func (s *simulation) log(format string, args ...any) {
	if s.tracing {
		s.trace = append(s.trace, s.now.Format("15:04:05.000 ")+fmt.Sprintf(format, args...))
	}
}

// slips reports whether something goes wrong, once in n times.
func (s *simulation) slips(n int) bool { return !s.calm && s.IntN(n) == 0 }

func pick[T any](s *simulation, from []T) T { return from[s.IntN(len(from))] }

func (s *simulation) run() (problem any) {
	defer func() { problem = recover() }()
	s.now = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	s.disks = map[string]*disk{simID: {sim: s}, sessions.Outside: {sim: s}}
	s.transcripts = map[string]*transcript{}
	s.boot(s.settings())
	state := s.newState()
	s.calm = true // a session whose first record cannot be saved never starts
	_ = s.do("start", func(tx *Tx) error {
		tx.Hold(state, s.disks[simID])
		return nil
	})
	s.calm = false
	for range 30 + s.IntN(150) {
		if s.IntN(5) == 0 {
			s.disturb()
		} else {
			s.advance()
		}
	}
	s.calm = true
	s.comeToRest()
	s.checkRest()
	return nil
}

func (s *simulation) settings() Settings {
	settings := Settings{RetireAfter: time.Minute, SilentAfter: 5 * time.Minute, Unattended: pick(s, []float64{0, 0, 0.5})}
	settings.Limits = sessions.Limits{Concurrency: 1 + s.IntN(3), Revisions: 2, Messages: 5, Retries: 1, FallbackModels: pick(s, [][]string{nil, {"p/other"}, {"q/other", "bare"}})}
	settings.Limits.WaitForLimits = pick(s, []time.Duration{0, time.Minute, time.Hour, time.Hour})
	return settings
}

func (s *simulation) newState() *sessions.State {
	rules := &sessions.Rules{RiskLabels: []string{"risky"}, ApprovePlan: s.slips(6), Budget: sessions.Budget{Cost: pick(s, []float64{0, 0, 0.3})}}
	rules.Verify = pick(s, [][]string{nil, {"make test"}})
	state := sessions.New(sessions.Header{
		ID: simID, Goal: "goal", Owner: simOwner, Account: sessions.Lead, Wake: true, Created: s.now, Rules: rules, Base: pick(s, []string{"", "abc"}),
	})
	var batch sessions.Batch
	for i := range 1 + s.IntN(3) {
		batch.Roles = append(batch.Roles, teams.Member{Name: fmt.Sprint("m", i), MaxTurns: pick(s, []int{0, 0, 4}), CanRequestRevisions: true})
	}
	for i := range 1 + s.IntN(5) {
		step := teams.Step{ID: fmt.Sprint("t", i), Role: pick(s, batch.Roles).Name, Task: "work"}
		for _, earlier := range batch.Steps {
			if s.IntN(3) == 0 {
				step.DependsOn = append(step.DependsOn, earlier.ID)
			}
		}
		if s.slips(6) {
			step.Risks = []string{"risky"}
		}
		batch.Steps = append(batch.Steps, step)
	}
	if err := state.AddSteps(batch); err != nil {
		s.fail("the graph is refused: %v", err)
	}
	return state
}

// boot starts a server with a lead, and sometimes a guest.
func (s *simulation) boot(settings Settings) {
	s.pis, s.jobs, s.cleanups = nil, nil, nil
	s.fleet = newFleet(api.Project{Root: "/project"}, settings, func(now time.Time) (*sessions.State, Journal, error) {
		outside := s.disks[sessions.Outside]
		if len(outside.records) == 0 {
			return sessions.New(sessions.Header{ID: sessions.Outside, Created: now}), outside, nil
		}
		state, err := outside.Load()
		return state, outside, err
	})
	_ = s.do("boot", func(tx *Tx) error {
		tx.changeOutside(tx.fleet.takeUp)
		tx.StartLead(Launcher{}, agent.Start{Owner: simOwner})
		guest := tx.admit(agent.Join{Session: simGuest}, nil)
		s.pis = append(s.pis, s.newPi(guest, launched))
		return nil
	})
}

func (s *simulation) session() *Session { return s.fleet.sessions[0] }

// do runs a transaction, and carries out its orders as the server's runner would.
func (s *simulation) do(what string, handler func(*Tx) error) error {
	wasBusy := s.fleet.busy()
	wasQuiet := len(s.fleet.sessions) == 0 || s.session().Quiet()
	tx, _, err := s.fleet.transact(s.now, handler)
	if !tx.changed && len(s.fleet.sessions) > 0 && (s.session().Quiet() != wasQuiet || s.fleet.busy() != wasBusy) {
		s.fail("those who wait for the session to come to rest are not told")
	}
	s.log("%s: %v", what, err)
	for _, o := range tx.orders {
		s.log("  %s: %T", o.agent.ID, o.effect)
		s.carryOut(o)
	}
	s.checkState()
	return err
}

func (s *simulation) step(a *agent.Agent, event agent.Event) {
	_ = s.do(a.ID+" "+reflect.TypeOf(event).Name(), func(tx *Tx) error {
		tx.Step(a, event)
		return nil
	})
}

func (s *simulation) carryOut(o order) {
	pi := slices.IndexFunc(s.pis, func(p *fakePi) bool { return p.agent == o.agent })
	job := slices.IndexFunc(s.jobs, func(j *fakeJob) bool { return j.agent == o.agent })
	switch e := o.effect.(type) {
	case agent.Launch:
		if pi >= 0 {
			s.fail("%s has two processes", o.agent.ID)
		}
		s.pis = append(s.pis, s.newPi(o.agent, ordered))
	case agent.Terminate:
		s.pis[pi].terminated = true
	case agent.Poke:
		s.pis[pi].poked = true
	case agent.StartJob:
		if job >= 0 {
			s.fail("%s has two jobs", o.agent.ID)
		}
		s.jobs = append(s.jobs, &fakeJob{agent: o.agent, Job: e.Job})
	case agent.CancelJob:
		s.jobs[job].cancelled = true
	}
}

// advance lets one thing happen that is due, and reports whether there was any.
func (s *simulation) advance() bool {
	var due []func()
	for _, p := range s.pis {
		if p.busy() {
			due = append(due, p.act)
		}
	}
	for _, j := range s.jobs {
		due = append(due, func() { s.finishJob(j) })
	}
	for i, sess := range s.cleanups {
		due = append(due, func() {
			s.cleanups = slices.Delete(s.cleanups, i, i+1)
			_ = s.do("swept", func(tx *Tx) error {
				tx.endCleanup(sess)
				return nil
			})
		})
	}
	if at := s.fleet.wakeAt(); !at.IsZero() && (len(due) == 0 || s.slips(10)) {
		due = append(due, func() {
			s.now = slices.MaxFunc([]time.Time{at, s.now}, time.Time.Compare)
			_ = s.do("timer", func(*Tx) error { return nil })
		})
	}
	if len(due) > 0 {
		s.now = s.now.Add(time.Millisecond)
		pick(s, due)()
	}
	return len(due) > 0
}

type fakeJob struct {
	agent.Job
	agent     *agent.Agent
	cancelled bool
}

func (s *simulation) finishJob(j *fakeJob) {
	s.jobs = slices.DeleteFunc(s.jobs, func(other *fakeJob) bool { return other == j })
	done := agent.JobDone{Findings: j.Findings, Model: "p/default", Reload: s.slips(5)}
	switch {
	case j.cancelled:
		done.Error = "context canceled"
	case j.Kind != agent.Sweep && s.slips(10):
		s.seen["git failed"]++
		done.Error = "git failed"
	case j.Kind == agent.Examine && s.slips(4):
		done.Findings.Feedback = "the tests fail"
	case j.Kind == agent.Prepare && s.slips(3):
		done.Note = "resolve the conflicts"
	}
	s.step(j.agent, done)
}

// change is a person's command about the session.
func (s *simulation) change(what string, apply func(*Tx, *Session) error) error {
	return s.do(what, func(tx *Tx) error {
		tx.named = append(tx.named, s.session())
		return apply(tx, s.session())
	})
}

// disturb does one thing that a person may do, or that may break.
func (s *simulation) disturb() {
	member, task := pick(s, s.session().Members).Name, pick(s, s.session().Graph.Tasks())
	switch s.IntN(14) {
	case 0, 1, 2:
		s.steer(member)
	case 3:
		_ = s.change("approve", func(tx *Tx, sess *Session) error { return sess.Approve(task.ID, tx.Now) })
	case 4:
		_ = s.change("block", func(tx *Tx, sess *Session) error { return sess.Block(task, tx.Now) })
	case 5:
		_ = s.change("resume", func(tx *Tx, sess *Session) error { return sess.Resume(tx.Now) })
	case 6:
		_ = s.change("cancel", func(tx *Tx, sess *Session) error {
			sess.Stop(graph.Cancelled, "cancelled", tx.Now)
			return nil
		})
	case 7:
		s.step(s.session().Agent(member), pick(s, []agent.Event{agent.Visit{}, agent.Stop{}, agent.Seen{}}))
	case 8:
		s.tellLead()
	case 9:
		if s.slips(2) {
			s.crash()
		}
	case 10:
		pick(s, []*disk{s.disks[simID], s.disks[sessions.Outside]}).failures = s.IntN(3)
	default:
		if len(s.pis) > 0 {
			pick(s, s.pis).disturb()
		}
	}
}

func (s *simulation) steer(member string) {
	var sent []sessions.Message
	err := s.change("steer "+member, func(tx *Tx, sess *Session) (err error) {
		sent, _, err = sess.Steer(sessions.Steering{From: sessions.Person, To: member, Text: "words", Later: s.slips(4)}, tx.Now)
		if s.slips(3) {
			tx.Step(sess.Agent(member), agent.Interrupt{})
		}
		return err
	})
	if err == nil {
		s.acknowledged = append(s.acknowledged, sent[0].ID)
	}
}

func (s *simulation) tellLead() {
	var sent sessions.Message
	err := s.do("message", func(tx *Tx) error {
		outside, err := tx.Outside()
		if err == nil {
			sent, err = outside.Tell(sessions.Person, "somebody", pick(s, []string{simOwner, simGuest}), "words", tx.Now)
		}
		return err
	})
	if err == nil {
		s.acknowledged = append(s.acknowledged, sent.ID)
	}
}

// crash kills the server with every Pi, and starts another.
func (s *simulation) crash() {
	limit, limited := s.fleet.providers.Limit("p")
	saved := s.disks[sessions.Outside].refused == 0
	s.boot(s.fleet.settings)
	after, _ := s.fleet.providers.Limit("p")
	if limited && saved {
		s.seen["limit after a crash"]++
		if after != limit {
			s.fail("a crash has changed the limit %v to %v", limit, after)
		}
	}
	state, _ := s.disks[simID].Load()
	_ = s.do("recover", func(tx *Tx) error {
		if sess := tx.restore(state, s.disks[simID]); sess.Cleanups > 0 {
			s.cleanups = append(s.cleanups, sess)
		}
		return nil
	})
	if s.session().Running() {
		s.fail("work goes on after a crash, although nobody has resumed it")
	}
	s.seen["interrupted"]++
}

// comeToRest lets everything run out, with a person who grants whatever is asked.
func (s *simulation) comeToRest() {
	for range 60 {
		for steps := 0; s.advance(); steps++ {
			if steps > 3000 {
				s.fail("it never comes to rest")
			}
		}
		if !s.helpOn() {
			return
		}
	}
	s.fail("no decision lets the session end:\n%s", s.describe())
}

// helpOn does one thing that waits for the person, and reports whether there was any.
func (s *simulation) helpOn() bool {
	sess := s.session()
	for _, p := range s.pis {
		if p.dialog || p.agent.Lead() != nil && len(p.agent.Inbox(s.fleet.world(s.now))) > 0 {
			p.attend()
			return true
		}
	}
	if !s.fleet.leads[0].Phase.Alive() {
		s.step(s.fleet.leads[0].Agent, agent.Start{Owner: simOwner})
		return true
	}
	if sess.Graph.Status().Finished() {
		return false
	}
	waiting := slices.Concat(sess.Graph.Held(), sess.Graph.Actives())
	if sess.Running() && len(waiting) == 0 || slices.ContainsFunc(waiting, func(t *graph.Task) bool { return t.Status == graph.Running }) {
		s.fail("the session is stuck, and shows nothing that needs a person:\n%s", s.describe())
	}
	_ = s.change("help", func(tx *Tx, sess *Session) error {
		tx.fleet.accounts.Attend(sess.Account)
		switch {
		case !sess.Running():
			return sess.Resume(tx.Now)
		case waiting[0].Progress.Pause == graph.PauseBudget:
			return sess.Raise(sessions.Budget{Cost: 1000}, tx.Now)
		case waiting[0].Status == graph.Waiting || waiting[0].Progress.Pause == graph.PauseRounds:
			return sess.Approve(waiting[0].ID, tx.Now)
		}
		_, _, err := sess.Steer(sessions.Steering{From: sessions.Person, To: waiting[0].Member, Text: "go on"}, tx.Now)
		return err
	})
	return true
}

func (s *simulation) describe() string {
	var b strings.Builder
	for _, t := range s.session().Graph.Tasks() {
		a := s.session().Agent(t.Member)
		fmt.Fprintf(&b, "%s of %s: %s %s%s %+v; %+v\n", t.ID, t.Member, t.Status, t.Reason, t.Error, t.Progress, a.Status)
	}
	return b.String()
}

// A disk is a journal in memory that refuses some records.
type disk struct {
	sim     *simulation
	records []sessions.Record
	// failures are the records that it will refuse, and refused those that it has.
	failures, refused int
}

func (d *disk) Append(r sessions.Record) error {
	if d.failures > 0 && !d.sim.calm {
		d.failures--
		d.refused++
		d.sim.seen["disk full"]++
		return errors.New("no space left")
	}
	d.records = append(d.records, r)
	return nil
}

func (d *disk) Load() (*sessions.State, error) {
	if len(d.records) == 0 {
		return nil, errors.New("it is empty")
	}
	state := sessions.New(sessions.Header{})
	for _, r := range d.records {
		if err := state.Apply(r); err != nil {
			d.sim.fail("the journal cannot be read again: %v", err)
		}
	}
	return state, nil
}

func (*disk) Dir() string                                   { return "/session" }
func (*disk) Snapshot(*sessions.State) error                { return nil }
func (*disk) SaveArtifact(_, _ string) error                { return nil }
func (*disk) PrepareTranscript(_, _ string) (string, error) { return "", nil }
func (*disk) Close()                                        {}
