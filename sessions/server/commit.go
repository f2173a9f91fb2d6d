package server

import (
	"fmt"
	"log/slog"
	"time"

	"pimux/sessions"
	"pimux/teams/graph"
)

// This file holds how a change to a session becomes durable, and what follows when it cannot.

// snapshotDelay batches the writes of state.json while a session runs. The journal has no delay.
const snapshotDelay = 500 * time.Millisecond

// commit lets the session advance, and makes all that has changed durable. Nothing is acknowledged
// or acted on before it returns. If the disk refuses, the session goes back to its last saved
// state and stops, since its members would spend money on work that could not be recorded.
func (s *Server) commit(sess *session) error {
	s.advance(sess)
	record, changed := sess.Changes(time.Now())
	if !changed {
		return nil
	}
	defer s.observe(sess)
	sess.dirty = true
	s.touch()
	if sess.journal == nil {
		return nil
	}
	if err := sess.journal.Append(record); err != nil {
		return s.halt(sess, err)
	}
	sess.problem = ""
	for _, t := range record.Tasks {
		if t.Output != "" && t.Status.Finished() {
			if err := sess.journal.SaveArtifact(t.Output, sessions.Artifact(&t)); err != nil {
				slog.Warn("the artifact is only in the journal", "task", t.ID, "error", err)
			}
		}
	}
	if sess == s.outside {
		return nil
	}
	if sess.Graph.Status() != sess.snapshotStatus {
		s.snapshot(sess)
	} else if sess.snapshotTimer == nil {
		sess.snapshotTimer = s.after(snapshotDelay, func() { s.snapshot(sess) })
	}
	return nil
}

func (s *Server) advance(sess *session) {
	sess.Unattended = s.pauseOf(sess.Account)
	sess.Advance(s.settings.Limits, time.Now())
	for name, m := range sess.members {
		if m.alive && m.report.Dialog != "" {
			sess.Pause(name, graph.PauseDialog, "waits for you in its pane: "+m.report.Dialog)
		} else {
			sess.Unpause(name, graph.PauseDialog)
		}
	}
}

func (s *Server) halt(sess *session, cause error) error {
	err := fmt.Errorf("session %s cannot be saved, so its work has stopped: %w", sess.ID, cause)
	slog.Error("commit", "error", err)
	sess.problem = err.Error()
	if saved, err := sess.journal.Load(); err == nil {
		sess.State = saved
	}
	sess.Recover("the session could not be saved: " + cause.Error())
	for _, m := range sess.members {
		m.stop()
	}
	return err
}

func (s *Server) snapshot(sess *session) {
	if sess.snapshotTimer != nil {
		sess.snapshotTimer.Stop()
		sess.snapshotTimer = nil
	}
	if sess.journal == nil || sess.problem != "" || sess.snapshotSeq == sess.Seq || s.held(sess.ID) != sess {
		return
	}
	if err := sess.journal.Snapshot(sess.State); err != nil {
		slog.Warn("state.json is out of date; the journal is not", "session", sess.ID, "error", err)
		return
	}
	sess.snapshotSeq, sess.snapshotStatus = sess.Seq, sess.Graph.Status()
}

// recoverSessions holds the sessions that a crash or a stop left unfinished. None of them goes on
// until somebody resumes it.
func (s *Server) recoverSessions() {
	if s.store.Owns(sessions.Lobby) {
		_, _ = s.lobby() // whoever writes to it gets the error
	}
	views := s.allViews()
	for _, v := range views {
		if v.Closed == "" && v.Interrupted() && !v.Untrusted {
			s.sweepFormerRoots(v.ID)
			if _, err := s.load(v.ID); err != nil {
				slog.Error("recover", "error", err)
			}
		}
	}
	s.holdInView(views)
}

func (s *Server) interruptAll() {
	for _, sess := range s.sessions {
		if sess.Running() {
			sess.Stop(graph.Interrupted, "the server was stopped", time.Now())
			_ = s.commit(sess) // logged, and the next server finds the tasks open
		}
	}
}
