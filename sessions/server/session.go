package server

import (
	"log/slog"
	"time"

	"pimux/sessions"
	"pimux/sessions/agent"
	"pimux/sessions/pi"
	"pimux/teams/graph"
)

// snapshotDelay batches the writes of state.json while a session runs. The journal has no delay.
const snapshotDelay = 500 * time.Millisecond

// A Journal is where a session is saved. store.Journal documents its methods.
type Journal interface {
	Dir() string
	Append(sessions.Record) error
	Load() (*sessions.State, error)
	Snapshot(*sessions.State) error
	SaveArtifact(name, text string) error
	PrepareTranscript(member, dir string) (string, error)
	Close()
}

// A Launcher is what is needed to start a Pi for a caller.
type Launcher struct {
	pi.Launcher
	Env []string
}

// A Session is a team session that the server holds.
type Session struct {
	*agent.Session
	// Launcher is from whoever last set the session going. It is never stored.
	Launcher Launcher

	journal Journal // nil if the session is not saved
	// held is when the server took the session up.
	held time.Time
	// stale says that its agents have not been looked at since something changed, and wakeAt is when time alone does that.
	stale  bool
	wakeAt time.Time
	// providersSeen is the version of the providers' limits at that look.
	providersSeen int
	// retryAt is when a session with a Problem is next saved.
	retryAt time.Time
	// observed is the session as of its last commit.
	observed standing

	snapshotSeq    int
	snapshotStatus graph.Status
	snapshotAt     time.Time
}

func newSession(state *sessions.State, journal Journal, now time.Time) *Session {
	sess := &Session{Session: agent.NewSession(state), journal: journal, held: now, stale: true}
	sess.Unsaved = journal == nil
	sess.observed = standing{running: state.Running(), feed: state.FeedLen(), usage: state.Usage()}
	return sess
}

// Dir is the session's folder, or empty if it is not saved.
func (sess *Session) Dir() string {
	if sess.Unsaved {
		return ""
	}
	return sess.journal.Dir()
}

func (sess *Session) inUse() bool {
	return sess.Running() || !sess.Quiet() || sess.Unsaved && !sess.Collected
}

// save makes a record durable, with the results that it holds.
func (sess *Session) save(record sessions.Record) error {
	if sess.Unsaved {
		return nil
	}
	if err := sess.journal.Append(record); err != nil {
		return err
	}
	for _, t := range record.Tasks {
		if t.Output != "" && t.Status.Finished() {
			if err := sess.journal.SaveArtifact(t.Output, sessions.Artifact(&t)); err != nil {
				slog.Warn("the artifact is only in the journal", "task", t.ID, "error", err)
			}
		}
	}
	switch {
	case sess.ID == sessions.Outside: // it is never listed
	case sess.Graph.Status() != sess.snapshotStatus:
		sess.snapshotAt = record.Time
	case sess.snapshotAt.IsZero():
		sess.snapshotAt = record.Time.Add(snapshotDelay)
	}
	return nil
}

func (sess *Session) snapshot() {
	sess.snapshotAt = time.Time{}
	if sess.Unsaved || sess.ID == sessions.Outside || sess.Problem != "" || sess.snapshotSeq == sess.Seq {
		return
	}
	if err := sess.journal.Snapshot(sess.State); err != nil {
		slog.Warn("state.json is out of date; the journal is not", "session", sess.ID, "error", err)
		return
	}
	sess.snapshotSeq, sess.snapshotStatus = sess.Seq, sess.Graph.Status()
}

func (sess *Session) close() {
	sess.snapshot()
	if !sess.Unsaved {
		sess.journal.Close()
	}
}
