package server

import (
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"pimux/panes"
	"pimux/sessions"
	"pimux/sessions/api"
	"pimux/teams"
	"pimux/teams/graph"
)

// A member is the Pi of one member of a session.
type member struct {
	agent
	server *Server
	sess   *session
	name   string
	def    teams.Member // as launched
	// run names the run of a task that Pi is working on, until Pi has settled.
	run string
	// interrupting means that Pi is being stopped only to hear a message sooner.
	interrupting bool
	// yielding means that the member's own tool has ended its run, which stops with that turn.
	yielding bool
	// aborted means that Pi has been told to abort this run.
	aborted bool
	// unusable is why this Pi cannot do a task, once it is known.
	unusable string
	// misfires counts the launches in a row that ended before the bridge joined.
	misfires int
	// litter says that processes which this Pi started may still be running.
	litter bool
	unseen bool
	chore  *chore
	// prepared is the run that the member's folder is ready for.
	prepared string
	// shelled says that the task has run a command, and fingerprint is how the tree was before that.
	shelled     bool
	fingerprint string
	// feedback is what is wrong with the result of a task that is Closing.
	feedback string
	commands []*api.Command // its tools
	// reservedFor is the run that the member's reservations belong to.
	reservedFor string
	spent       sessions.Usage
	// visited is when a person last asked for this Pi.
	visited time.Time
	// status is that of the member's task at the last reconcile.
	status graph.Status
	timer  *time.Timer // for what plan names
	plan   plan
}

func (s *Server) member(sess *session, name string) *member {
	m := sess.members[name]
	if m == nil {
		m = &member{server: s, sess: sess, name: name}
		m.id, m.role = sess.ID+"/"+name, m
		sess.members[name] = m
	}
	return m
}

// currentRun names the run of the member's active task, or is empty.
func (m *member) currentRun() string {
	if t := m.sess.Graph.Active(m.name); t != nil {
		return fmt.Sprint(t.ID, "#", t.Starts)
	}
	return ""
}

// onTask reports whether Pi's run belongs to the member's active task.
func (m *member) onTask() bool { return m.run != "" && m.run == m.currentRun() }

func (m *member) endRun() { m.run, m.interrupting, m.yielding, m.aborted = "", false, false, false }

// given reports whether the member has an active task that is in its conversation.
func (m *member) given() bool {
	t := m.sess.Graph.Active(m.name)
	return t != nil && !t.Progress.Closing && t.Progress.Pause != graph.PauseBudget && m.prepared == m.currentRun() &&
		t.Progress.Prompt != "" && m.sess.Message(t.Progress.Prompt).State == sessions.Delivered
}

// mustAbort reports whether Pi is doing something that it should not.
func (m *member) mustAbort() bool {
	if m.yielding && m.report.At != api.AtTurn {
		return false
	}
	return m.report.Running && (!m.onTask() || m.interrupting || m.yielding)
}

func (m *member) label() string { return m.id }

func (m *member) note(kind sessions.EventKind, text string) {
	if m.sess.Closed != sessions.Archived {
		m.sess.Note(kind, m.name, text)
		m.sess.dirty = true
	}
}

func (m *member) joined() (api.Setup, error) {
	m.misfires = 0
	m.note(sessions.EventJoin, "")
	tools, err := api.Tools(m.commands)
	return api.Setup{Tools: tools, DefaultTools: m.def.Tools == nil, Skills: m.def.Skills, Replace: m.def.ReplacePrompt, Pinned: fmt.Sprintf(
		"This pane is %s of a pimux team, and its task needs this conversation. Use the lead for other sessions.", m.name)}, err
}

func (m *member) reported(r api.Report) (orders api.Orders, err error) {
	sess, now := m.sess, time.Now()
	sess.dirty = true
	sess.Received(m.name, r.Received)
	if r.Typed {
		sess.Heard(m.name)
	}
	sess.Measure(m.name, sessions.Meter{Usage: m.usage(r), Model: r.Model})
	mayGoOn := true
	switch r.At {
	case api.AtReady:
		m.unusable = m.checkFit(r)
	case api.AtStart:
		if m.run == "" && m.given() { // a person has typed into the pane
			sess.Unpause(m.name, graph.PauseEscape, graph.PauseRounds, graph.PauseQuestion)
			m.run = m.currentRun()
		}
	case api.AtTurn:
		mayGoOn = m.onTask() && sess.Turn(m.name, r.Working, now)
	case api.AtSettled:
		if m.onTask() && !m.yielding && (!m.interrupting || !r.Ending.Aborted) {
			m.settled(r.Ending, now)
		}
		m.endRun()
	}
	if m.ready && m.unusable != "" && sess.Graph.Active(m.name) != nil {
		m.giveUp(r.SignedOut)
		m.stop()
	}
	m.server.advance(sess)

	t := sess.Graph.Active(m.name)
	if r.At != "" && r.Running && t != nil && t.Progress.Pause == graph.PauseBudget {
		m.yielding, mayGoOn = true, false
	}
	orders.Abort = !mayGoOn || m.mustAbort()
	m.aborted = m.aborted || orders.Abort
	var messages []sessions.Message
	if m.ready && !orders.Abort && (r.At == api.AtTurn || r.Idle && m.fits() && m.prepared == m.currentRun()) {
		messages = sess.Outbox(m.name, r.Idle, now)
	}
	if err := m.server.commit(sess); err != nil {
		return api.Orders{Abort: true}, err
	}
	if r.Idle {
		if m.run = ""; len(messages) > 0 {
			m.run = m.currentRun()
		}
	}
	if r.Idle && len(messages) > 0 || r.At == api.AtReady {
		orders.Prompt = m.systemPrompt()
	}
	orders.Messages, orders.Warm = deliveries(messages), t != nil && t.Status == graph.Running
	return orders, nil
}

// settled ends a run. What needs no slow work is decided in the same record.
func (m *member) settled(end sessions.Ending, now time.Time) {
	t := m.sess.Graph.Active(m.name)
	var feedback string
	if !end.Aborted && end.Error == "" {
		feedback = m.readPlan(t, end.Text)
	}
	if feedback != "" && t.Progress.Report == nil { // a reminder to finish would not say what is wrong
		_ = m.sess.Finish(m.name, graph.Report{Summary: "There is no valid plan yet."}) // the task is active, and the text is sound
	}
	m.sess.Settled(m.name, end, m.server.settings.Limits, now)
	if t.Progress.Closing && m.chore == nil {
		m.feedback = feedback
		m.examine(t)
	}
}

// usage adds what earlier Pis of an unsaved member spent, which no transcript remembers.
func (m *member) usage(r api.Report) sessions.Usage {
	return sessions.Usage{Tokens: m.spent.Tokens + r.Usage.Tokens, Cost: m.spent.Cost + r.Usage.Cost}
}

// checkFit finds what would make the member fail, or work without what it was promised.
func (m *member) checkFit(r api.Report) string {
	if r.SignedOut && m.def.Model != "" {
		return fmt.Sprintf("Pi has no credentials for the model %s: sign in with /login in the lead, or choose another model", m.def.Model)
	}
	if r.SignedOut {
		return "Pi has no model that it can use: run `pimux` and sign in with /login"
	}
	for _, skill := range m.def.Skills {
		if !slices.Contains(r.Skills, skill) {
			return fmt.Sprintf("Pi has no skill named %q; it has [%s]", skill, strings.Join(r.Skills, ", "))
		}
	}
	return ""
}

func (m *member) systemPrompt() string {
	briefing, err := teams.Briefing(m.server.project.Root, m.sess.Team)
	if err != nil {
		m.note(sessions.EventWarning, err.Error())
	}
	prompt := strings.TrimSpace(m.sess.RolePrompt(m.name)+"\n"+briefing) + "\n"
	if m.sess.Isolated(m.name) {
		prompt += "\nYou work in a git worktree of your own. pimux commits your work when your task ends; stay on your branch.\n"
	}
	if m.def.Memory == "" {
		return prompt
	}
	notes, err := teams.MemoryOf(m.server.project.Root, m.sess.Team).Read()
	if err != nil {
		slog.Warn("memory", "error", err)
		notes = "It cannot be read: " + err.Error()
	}
	if over := len(notes) - teams.PromptMemory; over > 0 {
		notes = "(The start is left out here; team_memory reads it.)\n" + strings.ToValidUTF8(notes[over:], "")
	}
	if notes != "" {
		prompt += "\n## The team's project memory\n\n" + notes + "\n"
	}
	return prompt
}

// typed decides about text that a person submits in the member's own pane. Outside a task it
// becomes a steer, so that it gets around no dependency and any work shows as a task.
func (m *member) typed(in api.Input) (api.InputVerdict, error) {
	sess := m.sess
	if m.given() && m.report.Idle {
		held := slices.DeleteFunc(sess.Queue(m.name), func(m sessions.Message) bool { return m.Later || m.Kind == sessions.KindTask })
		return api.InputVerdict{Messages: quietly(deliveries(held))}, nil
	}
	if m.given() {
		return api.InputVerdict{}, nil
	}
	if sess.Closed == sessions.Archived {
		return api.InputVerdict{}, fmt.Errorf("session %s is archived, so it can only be read", sess.ID)
	}
	_, note, err := sess.Steer(sessions.Steering{From: sessions.Person, To: m.name, Text: in.Text, Reusable: sess.reusable()}, time.Now())
	if err == nil {
		err = m.server.commit(sess)
	}
	return api.InputVerdict{Handled: true, Notice: note}, err
}

// giveUp fails the task of a Pi that is unusable, unless another model may help and there is one.
func (m *member) giveUp(modelAtFault bool) {
	if !modelAtFault || !m.sess.FallBack(m.name, m.unusable, m.server.settings.Limits) {
		m.sess.Fail(m.name, m.unusable, time.Now())
	}
}

// maxMisfires bounds the relaunches of a Pi that lost the race for a lock in its config folder.
const maxMisfires = 3

func (m *member) exited(exit panes.Exit) {
	sess := m.sess
	sess.dirty = true
	m.endRun()
	m.cancelTimer()
	m.server.wakeStarters()
	if sess.journal == nil {
		m.spent = m.usage(m.report)
		sess.Forget(m.name)
	}
	if m.ending {
		return
	}
	why := fmt.Sprintf("Pi ended (%s)", exit)
	if m.join.Session == "" {
		words := m.lastWords()
		if m.misfires++; strings.Contains(words, "Lock file") && m.misfires < maxMisfires {
			return
		}
		why = fmt.Sprintf("Pi did not start (%s): %s", exit, words)
	}
	m.unusable = why
	m.giveUp(m.join.Session == "" && m.def.Model != "" && strings.Contains(strings.ToLower(why), "model"))
	_ = m.server.commit(sess) // the session shows the problem
}
