package agent

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"slices"
	"strings"
	"time"

	"pimux/sessions"
	"pimux/teams/graph"
)

// This file holds the start of a member's Pi, and what follows when it is of no use.

// maxFailedStarts makes the waits outlast the lock of a Pi that was killed, which holds for ten seconds.
const maxFailedStarts = 7

func (m *Member) considerLaunch(s *step, t *graph.Task) {
	needed := t.Status.Active() && m.Work.prepared || m.Summoned
	ahead := !t.Status.Active() && m.Session.expects(m.Name) && m.Phase == Absent
	switch {
	case m.job != nil || m.Session.Cleanups > 0:
	case m.orphans && t.Status.Stopped() && !m.folder:
		m.startJob(s, Job{Kind: Sweep}, "cleaning up")
	case !needed && !ahead || !s.reached(m.relaunch):
	case m.Session.LacksDefaultModel(m.Name):
		m.startJob(s, Job{Kind: FindModel}, "starting")
	case needed && s.Starting >= s.MaxStarting:
	case !needed && !m.folder && (!m.waited(s, "start ahead", aheadDelay) || s.Starting > 0):
	case !t.Status.Active() && !m.folder && m.Session.Isolated(m.Name):
		m.startJob(s, Job{Kind: MakeFolder}, "preparing its worktree")
	default:
		m.launch(s)
		m.Def, m.Messaged = m.Session.Launch(m.Name), false
		m.orphans, m.folder = true, false
	}
}

func (m *Member) joined(s *step) {
	if m.Join.Unread == "" {
		m.failedStarts = 0
		s.emit(Note{Kind: sessions.EventJoin})
		return
	}
	if m.planRelaunch(s) {
		m.stop(s)
		return
	}
	m.giveUp(s, "Pi could not take the lock of "+m.Join.Unread+": if no Pi is running, remove the .lock beside it, then resume", false)
}

func (m *Member) ended(s *step, e Exited) {
	joined := m.Join.Session != ""
	asked := m.exited(e)
	m.endRun()
	if m.Session.Unsaved {
		m.Session.Forget(m.Name)
	}
	switch {
	case asked:
	case e.Error != "":
		m.giveUp(s, e.Error, false)
	case joined:
		m.giveUp(s, "Pi "+e.How, false)
	case e.Locked && m.planRelaunch(s):
	default:
		modelAtFault := m.Def.Model != "" && strings.Contains(strings.ToLower(e.Words), "model")
		m.giveUp(s, fmt.Sprintf("Pi did not start (%s): %s", e.How, e.Words), modelAtFault)
	}
}

// planRelaunch plans another launch for a Pi that lost the race for a lock in its config folder, and
// reports whether there is one left.
func (m *Member) planRelaunch(s *step) bool {
	if m.failedStarts == maxFailedStarts {
		m.failedStarts = 0
		return false
	}
	wait := 100 * time.Millisecond << m.failedStarts
	m.failedStarts++
	// The jitter keeps members that met at the lock from meeting again.
	hash := fnv.New32a()
	fmt.Fprint(hash, m.ID, s.Now.UnixNano())
	m.relaunch = s.Now.Add(wait + time.Duration(hash.Sum32()%1000)*wait/2000)
	m.Summoned = s.Now.Before(m.visited.Add(visitTime))
	return true
}

// giveUp fails the task of a Pi that is of no use, unless another model may help and there is one.
func (m *Member) giveUp(s *step, why string, modelAtFault bool) {
	m.fail(s, why)
	m.Summoned = false
	if !modelAtFault || !m.Session.FallBack(m.Name, why, s.Limits) {
		m.Session.Fail(m.Name, why, s.Now)
	}
}

// unfit says what would make the member fail, or work without what it was promised.
func (m *Member) unfit() string {
	if m.SignedOut && m.Def.Model != "" {
		return fmt.Sprintf("Pi has no credentials for the model %s: sign in with /login in the lead, or choose another model", m.Def.Model)
	}
	if m.SignedOut {
		return "Pi has no model that it can use: run `pimux` and sign in with /login"
	}
	for _, skill := range m.Def.Skills {
		if !slices.Contains(m.skills, skill) {
			return fmt.Sprintf("Pi has no skill named %q; it has [%s]", skill, strings.Join(m.skills, ", "))
		}
	}
	return ""
}

// checkTools warns and does not fail, because files written for other programs list those programs' tools too.
func (m *Member) checkTools(s *step, present []string) {
	if missing := m.Def.MissingTools(present); len(missing) > 0 {
		text := fmt.Sprintf("works without %s: its Pi has no such tool. Correct its list of tools, or install the extension or MCP server", strings.Join(missing, ", "))
		s.emit(Note{Kind: sessions.EventWarning, Text: text})
	}
}

func (m *Member) foundModel(s *step, e JobDone) {
	m.Session.DefaultModel = cmp.Or(m.Session.DefaultModel, e.Model)
	if e.Error != "" && (!e.Locked || !m.planRelaunch(s)) {
		m.giveUp(s, e.Error, false)
	}
}
