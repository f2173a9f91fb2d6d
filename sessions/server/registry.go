package server

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"

	"pimux/sessions"
	"pimux/sessions/agent"
	"pimux/sessions/api"
	"pimux/sessions/store"
	"pimux/sessions/view"
)

// A Registry finds a project's sessions, held or stored. It reads and locks them beside the loop.
type Registry struct {
	Store store.Store
	loop  *Loop
	// loading keeps two callers from meeting at the lock of one session.
	loading sync.Mutex
}

// Resolve completes a unique prefix of an id.
func (r *Registry) Resolve(prefix string) (string, error) {
	held, err := r.loop.Get(func(tx *Tx) (ids []string, _ error) {
		for _, sess := range tx.fleet.sessions {
			ids = append(ids, sess.ID)
		}
		return ids, nil
	})
	if err != nil {
		return "", err
	}
	id, err := r.Store.Resolve(prefix, held)
	if _, ok := errors.AsType[*store.IDError](err); ok {
		err = api.BadInput(err)
	}
	return id, err
}

// Read describes the session that a caller names. It also returns the session if the server holds it.
func (r *Registry) Read(from Caller, prefix string) (v view.Session, sess *Session, err error) {
	id, err := r.Resolve(prefix)
	if err != nil {
		return v, nil, err
	}
	v, err = r.loop.Get(func(tx *Tx) (view.Session, error) {
		sess = tx.Session(id)
		if sess == nil {
			return v, nil
		}
		return tx.View(sess, view.Full), nil
	})
	if err != nil {
		return v, nil, err
	}
	if sess == nil {
		v = r.Store.Read(id, view.Full)
	}
	if v.Foreign {
		return v, nil, nil
	}
	return v, sess, from.MayUse(id, v.Owner)
}

// Live describes the sessions that the server holds.
func (r *Registry) Live() ([]view.Session, error) {
	return r.loop.Get(func(tx *Tx) ([]view.Session, error) { return tx.Views(view.Brief), nil })
}

// Heads lists every session, newest first, in the detail of a store.Head.
func (r *Registry) Heads() []view.Session {
	live, _ := r.Live() // a server that stops holds none
	heads, err := r.Store.Heads(live)
	if err != nil {
		slog.Error("list sessions", "error", err)
	}
	views := make([]view.Session, len(heads))
	for i, head := range heads {
		views[i] = head.Session
	}
	return views
}

// Change runs a transaction on the session that a caller names, if the caller may act on it.
func (r *Registry) Change(from Caller, prefix string, change func(*Tx, *Session) error) (*Session, error) {
	return r.Use(from, prefix, func(tx *Tx, sess *Session) error {
		if sess.Closed == sessions.Archived {
			tx.Release(sess)
			return fmt.Errorf("session %s is archived, so it can only be read", sess.ID)
		}
		return change(tx, sess)
	})
}

// Use is Change for what an archived session takes too.
func (r *Registry) Use(from Caller, prefix string, use func(*Tx, *Session) error) (*Session, error) {
	id, err := r.Resolve(prefix)
	if err != nil {
		return nil, err
	}
	return r.open(id, func(tx *Tx, sess *Session) error {
		if err := from.MayUse(id, sess.Owner); err != nil {
			tx.ReleaseIfJustHeld(sess)
			return err
		}
		tx.named = append(tx.named, sess)
		return use(tx, sess)
	})
}

// Load brings a stored session into the fleet.
func (r *Registry) Load(id string) {
	if _, err := r.open(id, func(*Tx, *Session) error { return nil }); err != nil {
		slog.Error("load", "session", id, "error", err)
	}
}

var errNotHeld = errors.New("the session is not held")

// open runs a transaction on a session, and takes that up first if it is only stored.
func (r *Registry) open(id string, use func(*Tx, *Session) error) (sess *Session, err error) {
	ifHeld := func(tx *Tx) error {
		sess = tx.Session(id)
		if sess == nil {
			return errNotHeld
		}
		return use(tx, sess)
	}
	if err := r.loop.Update(ifHeld); !errors.Is(err, errNotHeld) {
		return sess, err
	}
	r.loading.Lock()
	defer r.loading.Unlock()
	if err := r.loop.Update(ifHeld); !errors.Is(err, errNotHeld) {
		return sess, err
	}
	state, journal, err := r.Store.Hold(id)
	if err != nil {
		return nil, err
	}
	err = r.loop.Update(func(tx *Tx) error {
		sess = tx.restore(state, journal)
		return use(tx, sess)
	})
	if sess == nil {
		journal.Close()
	}
	return sess, err
}

// Release lets go of a session, unless it has work or processes.
func (r *Registry) Release(id string) (held bool, err error) {
	r.loop.Post(func(tx *Tx) {
		if sess := tx.Session(id); sess != nil {
			tx.Release(sess)
		}
	})
	return r.holds(id)
}

func (r *Registry) holds(id string) (bool, error) {
	return r.loop.Get(func(tx *Tx) (bool, error) { return tx.Session(id) != nil, nil })
}

// Delete removes a stored session, unless the server holds it.
func (r *Registry) Delete(id string) (held bool, err error) {
	r.loading.Lock()
	defer r.loading.Unlock()
	held, err = r.holds(id)
	if held || err != nil {
		return held, err
	}
	return false, r.Store.Delete(id)
}

// ErrResumed is why a session was not brought to rest.
var ErrResumed = errors.New("the session was set going again")

// Quiesce ends all processes of a session that is not running, and then runs work, if that is not
// nil, while none starts. It does not give up when its caller does.
func (r *Registry) Quiesce(id string, work func() error) error {
	var sess *Session
	err := r.loop.Await(context.Background(), func(tx *Tx) (bool, error) {
		sess = tx.Session(id)
		switch {
		case sess == nil:
			return true, nil
		case sess.Running():
			return false, fmt.Errorf("%s: %w", id, ErrResumed)
		case sess.Quiet():
			sess.Cleanups++
			return true, nil
		}
		for _, a := range sess.Agents() {
			tx.Step(a, agent.Stop{})
		}
		return false, nil
	})
	if err != nil {
		return err
	}
	if sess != nil {
		defer r.loop.Post(func(tx *Tx) { tx.endCleanup(sess) })
		sweep(api.Project{Root: r.Store.Root()}.Mark(id))
	}
	if work == nil {
		return nil
	}
	return work()
}

// restore holds a stored session. Tasks that it finds open have lost their server, which may have left processes.
func (tx *Tx) restore(state *sessions.State, journal Journal) *Session {
	sess := tx.Hold(state, journal)
	if sess.Running() {
		sess.Recover(sessions.ServerLost)
		sess.Cleanups++
		mark := tx.fleet.project.Mark(sess.ID)
		tx.Go(func(context.Context) func(*Tx) {
			sweep(mark)
			return func(tx *Tx) { tx.endCleanup(sess) }
		})
	}
	return sess
}

func (tx *Tx) endCleanup(sess *Session) {
	sess.Cleanups--
	sess.stale, tx.changed = true, true
}

// ReleaseIfJustHeld keeps a session out of the fleet if only this transaction has brought it in.
func (tx *Tx) ReleaseIfJustHeld(sess *Session) {
	if sess.held.Equal(tx.Now) {
		tx.Release(sess)
	}
}
