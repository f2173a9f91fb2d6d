//go:build !race

package server

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"pimux/sessions"
	"pimux/sessions/agent"
	"pimux/teams/graph"
)

// A transcript is a conversation, which outlasts its Pis.
type transcript struct {
	ids   []string
	usage sessions.Usage
}

// A stage is how far a fakePi has come.
type stage int

const (
	ordered stage = iota
	launched
	joined
	ready
)

// A fakePi is a Pi with its bridge and its model. Unlike the real bridge it leaves no message out, so
// the server alone must keep one from arriving twice.
type fakePi struct {
	sim   *simulation
	agent *agent.Agent
	*transcript
	stage stage
	// named is the model that it was launched with.
	named string
	// reported counts the ids of the transcript that the server has been told of.
	reported int
	sent     []agent.Report
	charges  []sessions.Charge

	// background is a process that an extension has left running, which need never end.
	background string

	running, dialog   bool
	poked, terminated bool
	// ending, if set, is how the run is about to settle.
	ending *sessions.Ending
	// answered says that the model has replied since the last report.
	answered bool
	// probing is the end of the limit past which its request under way has gone.
	probing time.Time
}

func (s *simulation) newPi(a *agent.Agent, at stage) *fakePi {
	name := a.Name
	if l := a.Lead(); l != nil {
		name = cmp.Or(l.Owner, simGuest)
	}
	if s.transcripts[name] == nil {
		s.transcripts[name] = &transcript{}
	}
	p := &fakePi{sim: s, agent: a, transcript: s.transcripts[name], stage: at}
	if m := a.Member(); m != nil {
		p.named = m.Def.Model
	}
	return p
}

func (p *fakePi) busy() bool {
	return p.stage != ready || p.poked || p.terminated || p.running && !p.dialog
}

func (p *fakePi) act() {
	s := p.sim
	switch {
	case p.terminated && (p.stage != ready || !s.slips(2)): // else it reports once more
		p.exit(agent.Exited{How: "ended by a signal (hangup)"})
	case p.stage == ordered && s.slips(20):
		p.exit(agent.Exited{Error: "the folder is missing"})
	case p.stage == ordered:
		p.stage = launched
		s.step(p.agent, agent.Launched{PID: 1, Blank: len(p.ids) == 0})
	case p.stage == launched && p.agent.Member() != nil && s.slips(8):
		p.exit(agent.Exited{How: "exited with code 1", Words: "no such model", Locked: s.slips(2)})
	case p.stage == launched:
		p.join()
	case p.stage == joined:
		p.stage = ready
		p.report(agent.Report{At: agent.AtReady})
	case p.poked || !p.running || p.dialog:
		p.poked = false
		p.report(agent.Report{})
	case p.ending != nil:
		ending := *p.ending
		p.running, p.ending, p.probing = false, nil, time.Time{}
		p.report(agent.Report{At: agent.AtSettled, Ending: ending})
	default:
		p.turn()
	}
}

func (p *fakePi) join() {
	p.stage, p.reported, p.sent = joined, 0, nil
	join := agent.Join{Session: p.agent.ID}
	if l := p.agent.Lead(); l != nil {
		join.Session = cmp.Or(l.Owner, simGuest)
	}
	p.sim.step(p.agent, agent.Joined{Join: join})
}

func (p *fakePi) exit(event agent.Exited) {
	p.sim.pis = slices.DeleteFunc(p.sim.pis, func(other *fakePi) bool { return other == p })
	p.sim.step(p.agent, event)
	if len(p.sent) > 0 && !p.agent.Phase.Alive() && p.sim.slips(3) { // a report that was still on its way
		_, _ = p.send(p.sent[len(p.sent)-1])
	}
}

// turn is one reply of the model, with its tools.
func (p *fakePi) turn() {
	s, m := p.sim, p.agent.Member()
	p.probing = time.Time{}
	if s.slips(6) {
		p.refuse(pick(s, []string{"503 overloaded", "401 bad key", "stream ended early", "429 busy", "429 retry in 40s", "429 retry in 10 min"}))
		return
	}
	p.answered = true
	used := sessions.Usage{Tokens: 100, Cost: 0.05}
	p.usage = p.usage.Plus(used)
	var last bool
	if m == nil {
		p.charges = append(p.charges, sessions.Charge{Usage: used})
		last = !s.slips(2)
	} else {
		last = p.callTool(m)
	}
	if last {
		p.ending = &sessions.Ending{Text: "done", Truncated: s.slips(10)}
	}
	p.report(agent.Report{At: agent.AtTurn, Working: !last})
}

// refuse is a request that fails. Pi may then retry it, unless the server aborts the run.
func (p *fakePi) refuse(words string) {
	s, m := p.sim, p.agent.Member()
	counts := m != nil && m.OnTask() && m.Phase == agent.Running
	ending := sessions.Ending{Error: words}
	p.ending = &ending
	p.report(agent.Report{At: agent.AtFailed, Ending: ending})
	if counts && words == "429 retry in 40s" && s.fleet.settings.Limits.WaitForLimits > 0 {
		if limit, _ := s.fleet.providers.Limit(p.provider()); limit.Until.Before(s.now.Add(40*time.Second)) || !p.ending.Aborted {
			s.fail("%s is not held for as long as its provider asks", m.ID)
		}
	}
	if p.ending.Aborted {
		p.ending.Error = words
	} else if s.slips(3) {
		p.ending = nil
		p.report(agent.Report{At: agent.AtStart})
	}
}

// model is what Pi makes of the name that it was launched with.
func (p *fakePi) model() string {
	if p.named != "" && !strings.Contains(p.named, "/") {
		return "p/" + p.named
	}
	return cmp.Or(p.named, "p/default")
}

func (p *fakePi) provider() string { return p.model()[:1] }

// callTool reports whether the run ends with this reply.
func (p *fakePi) callTool(m *agent.Member) (last bool) {
	s, sess := p.sim, m.Session
	if s.slips(2) {
		if s.slips(3) {
			p.background = "make"
		}
		return s.slips(3) // another tool, or plain text
	}
	return s.do(m.ID+" calls a tool", func(tx *Tx) (err error) {
		switch {
		case !m.OnTask():
			return sessions.ErrNoTask
		case s.slips(5):
			err = sess.Ask(m.Name, "which?", tx.Now)
		case s.slips(3):
			_, err = sess.Revise(m.Name, pick(s, sess.Members).Name, "again", &sessions.Revisions{}, tx.Settings().Limits, tx.Now)
			if err == nil {
				s.seen["revision"]++
			}
		default:
			return sess.Finish(m.Name, graph.Report{Summary: "done", Blocked: s.slips(10)})
		}
		if err == nil {
			tx.Step(m.Agent, agent.Yield{})
		}
		return err
	}) == nil
}

// disturb is what happens to a Pi from outside.
func (p *fakePi) disturb() {
	s := p.sim
	switch kind := s.IntN(7); {
	case p.stage != ready:
	case kind == 0 && (p.agent.Lead() == nil || !p.agent.Lead().Guest()):
		p.exit(agent.Exited{How: "ended by a signal (killed)"})
	case kind == 1 && p.running: // Esc
		p.ending = &sessions.Ending{Aborted: true}
	case kind == 2:
		p.dialog = !p.dialog
		p.report(agent.Report{})
	case kind == 3 && !p.running: // /reload
		p.stage, p.poked, p.dialog = launched, false, false
		s.step(p.agent, agent.Unlinked{})
	case kind == 4 && !p.running && !p.dialog: // a person or an extension starts a run
		p.running = true
		p.report(agent.Report{At: agent.AtStart, Typed: true})
	case kind == 5 && p.background != "":
		p.background = ""
		p.report(agent.Report{})
	case len(p.sent) > 0:
		s.seen["doubled report"]++
		_, _ = p.send(pick(s, p.sent))
	}
}

// attend answers a dialog, or types a prompt to a lead.
func (p *fakePi) attend() {
	if p.dialog {
		p.dialog = false
		p.report(agent.Report{})
		return
	}
	_ = p.sim.do("prompt", func(tx *Tx) error {
		p.take(tx.Step(p.agent, agent.Submitted{}).Messages)
		return nil
	})
	p.running = true
	p.report(agent.Report{At: agent.AtStart, Typed: true, Spoke: true})
}

func (p *fakePi) report(r agent.Report) {
	r.Seq = len(p.sent) + 1
	r.Condition = agent.Condition{Idle: !p.running, Running: p.running, Usage: p.usage, Model: p.model()}
	r.Background = p.background
	r.Answered, p.answered = p.answered, false
	if p.dialog {
		r.Dialog = "allow?"
	}
	r.Received, r.Charges, r.Active = slices.Clone(p.ids[p.reported:]), p.charges, p.sim.now.UnixMilli()
	p.reported, p.charges, p.sent = len(p.ids), nil, append(p.sent, r)

	answer, err := p.send(r)
	switch {
	case answer.Abort || err != nil && p.agent.Member() != nil:
		if p.running {
			p.ending = &sessions.Ending{Aborted: true}
		}
		return
	case len(answer.Messages) > 0 && p.running && r.At != agent.AtTurn:
		p.sim.fail("%s is given messages in the middle of a turn", p.agent.ID)
	}
	p.take(answer.Messages)
	if sessions.Wakes(answer.Messages) {
		p.running, p.ending = true, nil
	}
	asksModel := p.running && p.ending == nil && (r.At == agent.AtStart || r.At == agent.AtTurn || r.Idle)
	if asksModel && !p.terminated {
		p.sim.checkRequest(p.agent)
		p.sim.checkLimit(p, r)
	}
}

func (p *fakePi) send(r agent.Report) (answer Answer, err error) {
	fresh := p.agent.Phase.Alive() && !slices.ContainsFunc(p.sent[:len(p.sent)-1], func(other agent.Report) bool { return other.Seq == r.Seq })
	p.sim.log("%s reports %d %q %v %+v", p.agent.ID, r.Seq, r.At, r.Received, r.Ending)
	err = p.sim.do("  report", func(tx *Tx) error {
		answer = tx.Step(p.agent, agent.Reported{Report: r, Saved: true})
		return nil
	})
	if p.agent.Activity == "waits for make" {
		p.sim.seen["background"]++
	}
	p.sim.log("  answer: abort %v, %d messages; %+v", answer.Abort, len(answer.Messages), p.agent.Status)
	if !fresh && (answer.Abort || len(answer.Messages) > 0) {
		p.sim.fail("a report of %s that came late or twice has an effect", p.agent.ID)
	}
	return answer, err
}

func (p *fakePi) take(messages []sessions.Message) {
	for _, m := range messages {
		if slices.Contains(p.ids, m.ID) {
			p.sim.fail("message %s reaches %s twice", m.ID, p.agent.ID)
		}
		p.ids = append(p.ids, m.ID)
		p.poked = true // the bridge tells of what it has added
		if m.Reader == simGuest {
			p.sim.seen["guest heard"]++
		}
	}
}
