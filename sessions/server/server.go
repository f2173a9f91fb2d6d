// Package server is a project's server. It owns the panes, the sessions and their files.
//
// One goroutine, the loop, owns all state here. Everything else hands it functions through do or
// post. After each of them the loop makes the processes match the sessions that changed.
package server

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"slices"
	"sync"
	"time"

	"pimux/panes"
	"pimux/sessions"
	"pimux/sessions/api"
	"pimux/sessions/reserve"
	"pimux/sessions/secret"
	"pimux/sessions/store"
	"pimux/sessions/worktree"
)

// Settings are what the user can configure.
type Settings struct {
	Pi     string
	Limits sessions.Limits
	// RetireAfter is how long a member's Pi stays up without a task.
	RetireAfter time.Duration
	// SilentAfter is when a Pi at work without a sign of life is flagged.
	SilentAfter time.Duration
	// Unattended is the dollars that a lead and its sessions may spend after a person's last word. Zero is no limit.
	Unattended float64
	// Delegation says when the lead should start a team.
	Delegation string
	// Rules are what a session starts with, before its own options.
	Rules sessions.Rules
	// Trusted reports whether the user has trusted this content of a project's file.
	Trusted func(path string, content []byte) bool
	// TrustedPackages returns the SHA-256, by path, of the files of packages that the project's scripts may load.
	TrustedPackages func(root string) map[string]string
	// Models maps a role, in lower case, to its model.
	Models   map[string]string
	Worktree worktree.Options
	// Untrusted tells a lead, a line each, which of the project's settings wait for the user's trust.
	Untrusted string
	// Broken is a mistake in a setting that guards the work, such as a budget. No session starts with one.
	Broken error
	Hooks  Hooks
	// Metrics is the address at which they are served, or empty.
	Metrics string
}

// idleExit spares a script that runs one command after another a new server for each.
const idleExit = 3 * time.Second

var errStopping = errors.New("the pimux server is stopping")

// A Server serves one project.
type Server struct {
	ctx          context.Context // ends with the loop
	project      api.Project
	place        *place
	store        store.Store
	hub          *panes.Hub
	keys         *secret.Keys
	loadSettings func() Settings
	handlers     map[string]handler
	ops          chan func()
	done         chan struct{} // closed when the loop has ended

	settings     Settings
	sessions     []*session // oldest first
	lead         *lead
	guests       []*lead
	outside      *session // the lobby, once it is needed
	shells       []*shell
	agents       map[string]*agent // by token
	conns        map[*conn]bool
	chores       int // under way
	sweeps       int // under way
	timetable    timetable
	unattended   sessions.Unattended
	hooks        hookRuns
	metrics      exporter
	reservations reserve.Table[*agent]
	paneSeq      int
	cue          api.Cue
	stopping     bool
	idle         *time.Timer

	version uint64
	touched bool          // the fleet has changed since version rose
	changed chan struct{} // closed and replaced when version rises
}

// Run serves a project until it is idle, it is told to stop, or ctx ends. It returns nil at once if
// another server has the project.
func Run(ctx context.Context, project api.Project, settings func() Settings) error {
	place, err := occupy(ctx, project)
	if place == nil {
		return err
	}
	defer place.release()
	hub, err := panes.NewHub()
	if err != nil {
		return err
	}
	life, end := context.WithCancel(context.Background())
	defer end()
	s := &Server{
		ctx: life, project: project, place: place, store: place.store, hub: hub, loadSettings: settings, settings: settings(),
		ops: make(chan func()), done: make(chan struct{}), agents: map[string]*agent{}, conns: map[*conn]bool{},
		version: 1, changed: make(chan struct{}), keys: secret.NewKeys(project.Root, api.KeyHistory()),
	}
	s.handlers = s.routes()
	var conns sync.WaitGroup
	conns.Go(func() { s.accept(place, &conns) })
	slog.Info("serving", "root", project.Root, "pid", os.Getpid())

	if err := worktree.Recover(ctx, project.Root); err != nil {
		slog.Error("recover a merge", "error", err)
	}
	s.recoverSessions()
	s.openAccounts()
	s.openTimetable()
	s.loop(place.lost)
	end()
	err = place.Close()
	if s.stopping {
		s.interruptAll()
	}
	for _, sess := range s.mailboxes() {
		s.snapshot(sess)
		sess.journal.Close()
	}
	hub.Close()
	s.metrics.close()
	s.hooks.finish()
	if s.stopping {
		err = errors.Join(err, panes.Sweep(project.Mark()))
	}
	for c := range s.conns {
		_ = c.Close()
	}
	conns.Wait()
	return err
}

func (s *Server) loop(ctx context.Context) {
	defer close(s.done)
	s.idle = time.NewTimer(idleExit)
	for !s.stopping {
		s.settle()
		s.serveMetrics()
		if s.inUse() {
			s.idle.Stop()
		} else {
			s.idle.Reset(s.idleLimit())
		}
		select {
		case op := <-s.ops:
			op()
		case <-s.idle.C:
			return
		case <-ctx.Done():
			s.stopping = true
		}
	}
}

// settle follows every operation: it reconciles what changed, and wakes those who wait.
func (s *Server) settle() {
	for {
		i := slices.IndexFunc(s.sessions, func(sess *session) bool { return sess.dirty })
		if i < 0 {
			break
		}
		s.sessions[i].dirty = false
		s.reconcile(s.sessions[i])
	}
	if s.touched {
		s.trim()
		s.followPauses()
		s.pokeLeads()
		s.touched = false
		s.version++
		close(s.changed)
		s.changed = make(chan struct{})
	}
}

func (s *Server) inUse() bool {
	return len(s.conns)+len(s.agents)+s.sweeps+s.chores > 0 || s.timetable.pending() ||
		slices.ContainsFunc(s.shells, func(sh *shell) bool { return sh.exit == "" }) ||
		slices.ContainsFunc(s.sessions, func(sess *session) bool { return sess.Running() || sess.journal == nil && !sess.collected })
}

// do runs op on the loop and returns its error. It must not be called from the loop.
func (s *Server) do(op func() error) error {
	if !s.place.hasFolder() {
		return errFolderGone
	}
	result := make(chan error, 1)
	select {
	case s.ops <- func() { result <- op() }:
		return <-result
	case <-s.done:
		return errStopping
	}
}

// post is do for events, which nobody waits for.
func (s *Server) post(op func()) {
	_ = s.do(func() error { op(); return nil }) // an event means nothing once the server stops
}

// after runs op on the loop, later.
func (s *Server) after(delay time.Duration, op func()) *time.Timer {
	return time.AfterFunc(delay, func() { s.post(op) })
}

// await runs check on the loop, now and after every change, until it reports true or an error.
func (s *Server) await(ctx context.Context, check func() (bool, error)) error {
	for {
		var ok bool
		var changed chan struct{}
		err := s.do(func() (err error) {
			ok, err = check()
			changed = s.changed
			return err
		})
		if ok || err != nil {
			return err
		}
		select {
		case <-changed:
		case <-s.done:
			return errStopping
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
