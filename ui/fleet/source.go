// Package fleet is what the views know of their sources: the state of each project's server, the entries that the
// sidebar lists, and which of them is selected.
package fleet

import (
	"context"
	"maps"
	"slices"
	"time"

	"pimux/panes"
	"pimux/panes/vt"
	"pimux/sessions"
	"pimux/sessions/api"
	"pimux/sessions/view"
	"pimux/teams/graph"
	"pimux/ui/base"
)

// Server is the part of a connection that views use. It is their only way to a session.
type Server interface {
	Call(ctx context.Context, name string, args, result any) error
}

// Panes is the part of panes.Viewer that views use.
type Panes interface {
	SetView(panes.View)
	SetColors(vt.Colors)
	Claim()
	Write(id string, p []byte)
	Screen(id string) *panes.Screen
	Snapshot(ctx context.Context, id string) (*panes.Screen, error)
	Events() []panes.Event
}

// A Source is one project's server, as a client sees it.
type Source struct {
	// Key keeps the ids of its entries apart from those of other sources. The first source needs none.
	Key string
	// Name is the project's.
	Name  string
	Panes Panes
	State api.Fleet

	ctx    context.Context
	env    *base.Env
	server Server
	// texts and work are by session.
	texts map[string]*texts
	work  map[string]*Work
}

// NewSource returns a source whose calls end with ctx.
func NewSource(ctx context.Context, env *base.Env, server Server) *Source {
	return &Source{ctx: ctx, env: env, server: server, texts: map[string]*texts{}, work: map[string]*Work{}}
}

// Context ends when the client leaves the source.
func (s *Source) Context() context.Context { return s.ctx }

// Server is for commands that are known only by their names.
func (s *Source) Server() Server { return s.server }

// Fetch runs a command and waits for it, so it belongs in the background.
func (s *Source) Fetch[A, R any](ctx context.Context, m api.Method[A, R], args A) (result R, err error) {
	err = s.server.Call(ctx, m.Name, args, &result)
	return result, err
}

// Call runs a command in the background, and then done on the UI goroutine.
func (s *Source) Call[A, R any](m api.Method[A, R], args A, done func(R, error)) {
	s.env.Background(s.ctx, func() func() {
		result, err := s.Fetch(s.ctx, m, args)
		return func() { done(result, err) }
	})
}

// Request runs a command whose success the fleet will show.
func (s *Source) Request[A, R any](m api.Method[A, R], args A) {
	s.Call(m, args, func(_ R, err error) {
		if err != nil {
			s.env.Notice.Warn("%v", err)
		}
	})
}

// Watch gives each state after a version to update, on the UI goroutine, until the source's context ends or a call fails.
func (s *Source) Watch(version uint64, update func(api.Fleet)) error {
	for {
		state, err := s.Fetch(s.ctx, api.Watch, api.WatchArgs{After: version})
		if s.ctx.Err() != nil {
			return nil
		}
		if err != nil {
			return err
		}
		version = state.Version
		taken := make(chan struct{})
		s.env.Post(func() {
			update(state)
			close(taken)
		})
		select {
		case <-taken: // a blocked terminal skips states, and does not pile them up
		case <-s.ctx.Done():
			return nil
		}
	}
}

// SetState takes a new state. The roster must be built again afterwards.
func (s *Source) SetState(state api.Fleet) {
	s.State = state
	maps.DeleteFunc(s.texts, func(id string, _ *texts) bool { return s.Session(id) == nil })
	maps.DeleteFunc(s.work, func(id string, _ *Work) bool {
		session := s.Session(id)
		return session == nil || session.Status == graph.Running // a team that runs again makes new work
	})
}

// Session returns the listed session with an id, or nil.
func (s *Source) Session(id string) *view.Session {
	for i := range s.State.Sessions {
		if s.State.Sessions[i].ID == id {
			return &s.State.Sessions[i]
		}
	}
	return nil
}

// Message returns one of a session's latest messages, or nil.
func (s *Source) Message(session, id string) *sessions.Message {
	if v := s.Session(session); v != nil {
		if i := slices.IndexFunc(v.Messages, func(m sessions.Message) bool { return m.ID == id }); i >= 0 {
			return &v.Messages[i]
		}
	}
	return nil
}

// PaneID is the id of a pane's entry.
func (s *Source) PaneID(pane string) string { return s.Key + pane }

// TeamID is the id of a session's entry.
func (s *Source) TeamID(session string) string { return s.Key + "team:" + session }

// MemberID is the id of a member's entry.
func (s *Source) MemberID(session, member string) string {
	return s.Key + "member:" + session + "/" + member
}

// texts are the parts of a session's tasks that the fleet leaves out.
type texts struct {
	// updated is the session's when they were last asked for.
	updated time.Time
	loading bool
	tasks   map[string]*view.Task
}

// WholeTasks returns a session's tasks by id and with their texts, as far as they are known yet. They are fetched while
// something shows them, and again whenever the session has changed.
func (s *Source) WholeTasks(session *view.Session) map[string]*view.Task {
	known := s.texts[session.ID]
	if known == nil {
		known = &texts{}
		s.texts[session.ID] = known
	} else if known.loading || known.updated.Equal(session.Updated) {
		return known.tasks
	}
	known.updated = session.Updated
	known.loading = true
	s.Call(api.Status, api.StatusArgs{Session: session.ID}, func(views api.Listing, err error) {
		known.loading = false
		if err != nil {
			s.env.Notice.Warn("%v", err)
		}
		for _, v := range views {
			known.tasks = map[string]*view.Task{}
			for i := range v.Tasks {
				known.tasks[v.Tasks[i].ID] = &v.Tasks[i]
			}
		}
		s.env.Stack.Follow()
	})
	return known.tasks
}

// WithTexts returns a task with its text and handoff, if they are known yet.
func (s *Source) WithTexts(session *view.Session, task *view.Task) (full view.Task, known bool) {
	full = *task
	stored, known := s.WholeTasks(session)[task.ID]
	if known {
		full.Text, full.Handoff = stored.Text, stored.Handoff
	}
	return full, known
}

// Work is what the server last said about the worktrees of a team that has ended.
type Work struct {
	// Unmerged means commits that the person lacks, and Dirty files that are not committed.
	Known, Unmerged, Dirty bool
	// version is the fleet's when the server was last asked, and busy holds back the next question.
	version uint64
	busy    bool
}

// Work returns what is known of a team's worktrees, and renews that in the background while the fleet changes, since
// a merge may come from anywhere. Git gets at most a tenth of the time.
func (s *Source) Work(session string) Work {
	w := s.work[session]
	if w == nil {
		w = &Work{}
		s.work[session] = w
	} else if w.busy || w.version == s.State.Version {
		return *w
	}
	w.version = s.State.Version
	w.busy = true
	start := time.Now()
	s.Call(api.Worktrees, api.SessionArgs{Session: session}, func(list api.WorktreeList, err error) {
		w.Known = true
		w.Dirty = false
		w.Unmerged = err != nil // the merge will say what is wrong
		for _, tree := range list {
			w.Unmerged = w.Unmerged || tree.Commits > 0 || tree.Error != ""
			w.Dirty = w.Dirty || len(tree.Files) > 0
		}
		s.env.After(max(time.Second, 10*time.Since(start)), func() { w.busy = false })
	})
	return *w
}

// ForgetWork makes the next Work ask the server at once.
func (s *Source) ForgetWork(session string) { delete(s.work, session) }
