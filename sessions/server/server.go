// Package server is the live half of a project: the loop that owns its sessions and agents, the
// transaction through which those change, and the processes and connections that follow from that.
//
//	handler ─▶ Tx: rules and agent.Step ─▶ journal and sync ─▶ answer ─▶ effects ─▶ notice to clients
//
// The results of effects are further transactions. Handlers are in package command.
package server

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"sync"
	"time"

	"pimux/panes"
	"pimux/sessions"
	"pimux/sessions/agent"
	"pimux/sessions/api"
	"pimux/sessions/pi"
	"pimux/sessions/seat"
	"pimux/sessions/secret"
	"pimux/sessions/worktree"
	"pimux/teams/graph"
)

// A Server serves one project. Handlers take the parts that they need.
type Server struct {
	Project  api.Project
	Loop     *Loop
	Sessions *Registry
	Routes   *Routes
	Hub      *panes.Hub
	Keys     *secret.Keys
	// LoadSettings reads the user's files again.
	LoadSettings func() Settings

	seat *seat.Seat
	ssh  *sshAgents
	// endLife tells the work beside the loop that the loop has ended.
	endLife context.CancelFunc
}

// Open takes a project's socket. It returns no server, and no error, if another answers there.
// Run must follow.
func Open(ctx context.Context, project api.Project, settings func() Settings) (*Server, error) {
	taken, err := seat.Take(ctx, project)
	if taken == nil {
		return nil, err
	}
	hub, err := panes.NewHub()
	if err != nil {
		taken.Leave()
		return nil, err
	}
	s := &Server{Project: project, Hub: hub, Keys: secret.NewKeys(project.Root, api.KeyHistory()), LoadSettings: settings, seat: taken}
	s.ssh = &sshAgents{prefix: project.Socket() + ".ssh-"}
	f := newFleet(project, settings(), func(now time.Time) (*sessions.State, Journal, error) { return taken.Store.OpenOutside(now) })
	s.Loop = &Loop{fleet: f, check: taken.CheckFolder, requests: make(chan request), done: make(chan struct{}), changed: make(chan struct{})}
	s.Loop.runner = &runner{
		loop: s.Loop, hub: hub, keys: s.Keys, links: f.links, repair: s.repair,
		processes: map[*agent.Agent]context.CancelFunc{}, jobs: map[*agent.Agent]context.CancelFunc{},
	}
	s.Loop.runner.life, s.endLife = context.WithCancel(context.Background())
	s.Sessions = &Registry{Store: taken.Store, loop: s.Loop}
	s.Routes = &Routes{loop: s.Loop, keys: s.Keys, handlers: map[string]handler{}}
	return s, nil
}

// Observe adds an observer. It must come before Run.
func (s *Server) Observe(o Observer) { s.Loop.observers = append(s.Loop.observers, o) }

// Stop ends every pane and the server. Open tasks are interrupted.
func (s *Server) Stop() { s.seat.Lose(errors.New("it was told to")) }

// InPlace reports whether the project is still where it was, and served. If it has moved, the server stops.
func (s *Server) InPlace() bool { return s.seat.HasProject() && s.Loop.runner.life.Err() == nil }

// Run serves until the server is idle or is stopped. Beside the loop, prepare is called before stored sessions
// are taken up, and started before the first client is heard. finish is called once every pane has ended.
func (s *Server) Run(prepare func(context.Context), started, finish func()) error {
	defer s.seat.Leave()
	slog.Info("serving", "root", s.Project.Root, "pid", os.Getpid())
	var conns sync.WaitGroup
	s.Loop.serve(request{handler: func(tx *Tx) error {
		tx.Go(func(ctx context.Context) func(*Tx) {
			prepare(ctx)
			s.recover(ctx)
			started()
			return func(*Tx) { conns.Go(func() { s.accept(&conns) }) }
		})
		return nil
	}})
	s.Loop.run(s.seat.Held)

	stopped := s.seat.Held.Err() != nil
	s.endLife()
	err := s.seat.Close()
	s.Loop.serve(request{handler: shutDown})
	for _, sess := range s.Loop.fleet.mailboxes() {
		sess.close()
	}
	s.Hub.Close()
	s.ssh.Close()
	finish()
	if stopped {
		err = errors.Join(err, panes.Sweep(s.Project.Mark()))
	}
	for c := range s.Loop.fleet.links.conns {
		_ = c.raw.Close() // its client learns no more from an error
	}
	conns.Wait()
	return err
}

func shutDown(tx *Tx) error {
	for _, sess := range tx.fleet.sessions {
		if sess.Running() {
			sess.Stop(graph.Interrupted, "the server was stopped", tx.Now) // if that is not saved, the next server finds the tasks open
		}
		sess.Cleanups++ // nothing starts any more
	}
	return nil
}

// recover holds the sessions that a crash or a stop left unfinished, and those that still need a
// person. None of them goes on until somebody resumes it.
func (s *Server) recover(ctx context.Context) {
	if err := worktree.Recover(ctx, s.Project.Root); err != nil {
		slog.Error("recover a merge", "error", err)
	}
	st := s.Sessions.Store
	if st.Owns(sessions.Outside) {
		s.Loop.Post(func(tx *Tx) {
			tx.changeOutside(tx.fleet.takeUp)
		})
	}
	inView := 0
	for _, v := range s.Sessions.Heads() {
		switch {
		case v.Closed == "" && v.Interrupted() && !v.Untrusted:
			for _, root := range st.FormerRoots() {
				sweep(api.Project{Root: root}.Mark(v.ID))
			}
			s.Sessions.Load(v.ID)
		case inView < maxInView && v.StaysInView():
			inView++
			s.Sessions.Load(v.ID)
		}
	}
}

// repair puts back what a Pi needs from the runtime folder, which a cleaner of /tmp may have emptied.
func (s *Server) repair(with pi.Launcher) error {
	if err := api.MakeRuntimeDir(); err != nil {
		return err
	}
	s.seat.Repair()
	s.ssh.Refresh()
	return with.RestoreBridge()
}

// FindPi finds the caller's Pi, and gives the fleet the settings as they are now.
func (s *Server) FindPi(ctx context.Context, from Caller) (Launcher, error) {
	settings, env := s.LoadSettings(), s.ssh.Link(api.CleanEnv(from.Env))
	s.Keys.Learn(env)
	launcher, err := pi.Find(ctx, settings.Pi, env, api.RuntimeDir())
	s.Loop.Post(func(tx *Tx) { tx.Configure(settings) })
	return Launcher{launcher, env}, err
}
