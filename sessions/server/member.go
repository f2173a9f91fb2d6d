package server

import (
	"fmt"
	"log/slog"
	"strings"
	"time"

	"pimux/sessions"
	"pimux/sessions/api"
	"pimux/teams"
	"pimux/teams/graph"
	"pimux/teams/memory"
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
	// misfires counts the launches in a row that found a lock of Pi's taken, and the next waits for relaunch.
	misfires int
	relaunch time.Time
	// spoke says that this Pi has called team_message.
	spoke bool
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

func (m *member) systemPrompt() string {
	briefing, err := memory.Briefing(m.server.project.Root, m.sess.Team)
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
	notes, err := memory.Of(m.server.project.Root, m.sess.Team).Read()
	if err != nil {
		slog.Warn("memory", "error", err)
		notes = "It cannot be read: " + err.Error()
	}
	if over := len(notes) - memory.MaxInPrompt; over > 0 {
		notes = "(The start is left out here; team_memory reads it.)\n" + strings.ToValidUTF8(notes[over:], "")
	}
	if notes != "" {
		prompt += "\n## The team's project memory\n\n" + notes + "\n"
	}
	return prompt
}
