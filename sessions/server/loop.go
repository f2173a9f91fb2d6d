package server

import (
	"context"
	"errors"
	"time"
)

// idleExit spares a script that runs one command after another a new server for each.
const idleExit = 3 * time.Second

// longestSleep bounds a timer, which stands still while the machine sleeps although a provider's limit runs out.
const longestSleep = time.Minute

// ErrStopping is the answer to whatever comes after the loop has ended.
var ErrStopping = errors.New("the pimux server is stopping")

// A Loop is the goroutine that owns the fleet. It runs one transaction at a time. That may read
// and write files, but never waits for git, a lock, a process or the network. Its methods are for other goroutines.
type Loop struct {
	fleet     *fleet
	runner    *runner
	observers []Observer
	// check, if it fails, keeps a transaction from starting.
	check    func() error
	requests chan request
	// done is closed when the loop has ended.
	done chan struct{}
	// changed is closed and replaced when the fleet's version rises.
	changed chan struct{}
}

type request struct {
	handler func(*Tx) error
	answer  chan<- answer
}

type answer struct {
	err error
	// changed is closed by the first change since the handler ran, which may be the transaction's own.
	changed <-chan struct{}
}

// run returns when ctx ends, or when the server has been idle for a while.
func (l *Loop) run(ctx context.Context) {
	defer close(l.done)
	for {
		var wake, idle <-chan time.Time
		if at := l.fleet.wakeAt(); !at.IsZero() {
			wake = time.After(min(time.Until(at), longestSleep))
		}
		if !l.runner.busy() && !l.fleet.busy() {
			idle = time.After(l.idleLimit())
		}
		select {
		case r := <-l.requests:
			l.serve(r)
		case <-wake:
			l.serve(request{handler: func(*Tx) error { return nil }})
		case <-idle:
			return
		case <-ctx.Done():
			return
		}
	}
}

// serve is the life of a transaction: the handler, the journal and its sync, the answer, the effects
// and the notice to clients, in that order.
func (l *Loop) serve(r request) {
	tx, commit, err := l.fleet.transact(time.Now(), r.handler)
	if r.answer != nil {
		r.answer <- answer{err, l.changed}
	}
	if tx.changed {
		for _, observe := range l.observers {
			observe(tx, commit)
		}
	}
	l.runner.carryOut(tx)
	if tx.changed {
		close(l.changed)
		l.changed = make(chan struct{})
	}
}

func (l *Loop) idleLimit() time.Duration {
	limit := idleExit
	for _, service := range l.fleet.services {
		limit = max(limit, service.Linger)
	}
	return limit
}

func (l *Loop) request(handler func(*Tx) error) answer {
	if err := l.check(); err != nil {
		return answer{err: err}
	}
	answers := make(chan answer, 1)
	select {
	case l.requests <- request{handler, answers}:
		return <-answers
	case <-l.done:
		return answer{err: ErrStopping}
	}
}

// Update runs a transaction, and returns once its changes are saved. The error is the handler's, or
// else says that a session which it changed could not be saved.
func (l *Loop) Update(handler func(*Tx) error) error { return l.request(handler).err }

// Get is Update with a result.
func (l *Loop) Get[T any](handler func(*Tx) (T, error)) (result T, err error) {
	err = l.Update(func(tx *Tx) (err error) {
		result, err = handler(tx)
		return err
	})
	return result, err
}

// Post is Update for an event, whose sender can do nothing about a failure. The session shows that.
func (l *Loop) Post(handler func(*Tx)) {
	_ = l.Update(func(tx *Tx) error {
		handler(tx)
		return nil
	})
}

// Await runs a transaction now and after every change, until it reports true or an error.
func (l *Loop) Await(ctx context.Context, check func(*Tx) (bool, error)) error {
	for {
		var over bool
		a := l.request(func(tx *Tx) (err error) {
			over, err = check(tx)
			return err
		})
		if over || a.err != nil {
			return a.err
		}
		select {
		case <-a.changed:
		case <-l.done:
			return ErrStopping
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
