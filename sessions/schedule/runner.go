package schedule

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"pimux/teams/graph"
)

// clockCheck bounds a wait for a schedule, since timers stand still while the machine sleeps.
const clockCheck = time.Minute

// An Engine is what schedules need of a server.
type Engine interface {
	// InPlace reports whether the project is still there, so that money may be spent on it.
	InPlace() bool
	// Start makes a session from a schedule's Run. previous is the session of its last run.
	Start(run json.RawMessage, previous string) (session string, err error)
	// Status is that of a session which the server holds, or else empty.
	Status(session string) graph.Status
	// Publish gives all schedules after a change, and says whether the server must stay up for them.
	Publish(all []Schedule, pending bool)
	// Failed tells of a run that did not start, and Paused of a schedule that needs a person.
	Failed(Schedule)
	Paused(Schedule)
}

// A Runner starts the runs of a book's schedules when they are due. It is safe for concurrent use.
type Runner struct {
	engine Engine
	mutex  sync.Mutex
	book   *Book
	timer  *time.Timer
	// starting holds the schedules whose run has no session yet.
	starting map[string]bool
}

// Run starts what is due, now and for as long as the engine is in place.
func Run(book *Book, engine Engine) *Runner {
	r := &Runner{engine: engine, book: book, starting: map[string]bool{}}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.timer = time.AfterFunc(clockCheck, func() { r.update(func() {}) })
	r.tick()
	return r
}

func (r *Runner) update(change func()) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	change()
	r.tick()
}

// tick starts the runs that are due. A schedule is saved as moved on before its run starts, so a
// crash can lose a run and never double one.
func (r *Runner) tick() {
	r.timer.Stop()
	for r.book.Next() != nil && r.engine.InPlace() {
		due, now := r.book.Next(), time.Now().Round(0) // by the wall clock
		if due.Next.After(now) {
			r.timer.Reset(min(due.Next.Sub(now), clockCheck))
			break
		}
		run := due.Tick(now, r.starting[due.ID] || r.engine.Status(due.Session) == graph.Running)
		if err := r.book.Save(); err != nil {
			due.Last = "not started, because the schedules cannot be saved: " + err.Error()
		} else if run {
			r.starting[due.ID] = true
			go r.start(due, due.Run, due.Session)
		}
	}
	r.engine.Publish(r.list(), len(r.starting) > 0 || r.book.Next() != nil)
}

func (r *Runner) start(s *Schedule, run json.RawMessage, previous string) {
	session, err := r.engine.Start(run, previous)
	r.update(func() {
		delete(r.starting, s.ID)
		if err != nil {
			paused := s.NotStarted(err)
			r.engine.Failed(*s)
			r.record(s, paused)
			return
		}
		s.Started(session)
		status := r.engine.Status(session)
		r.record(s, status != "" && status != graph.Running && s.Ended(status))
	})
}

// Ended takes the end of any session.
func (r *Runner) Ended(session string, status graph.Status) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if i := slices.IndexFunc(r.book.Schedules, func(s *Schedule) bool { return s.Session == session }); i >= 0 {
		r.record(r.book.Schedules[i], r.book.Schedules[i].Ended(status))
		r.tick()
	}
}

func (r *Runner) record(s *Schedule, paused bool) {
	if err := r.book.Save(); err != nil {
		slog.Error("schedules", "error", err)
	}
	if paused {
		r.engine.Paused(*s)
	}
}

// List returns copies of the schedules.
func (r *Runner) List() []Schedule {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return r.list()
}

func (r *Runner) list() []Schedule {
	all := []Schedule{}
	for _, s := range r.book.Schedules {
		all = append(all, *s)
	}
	return all
}

// Change saves a change to one schedule, or undoes it.
func (r *Runner) Change(change func(*Book) (*Schedule, error)) (result Schedule, err error) {
	r.update(func() {
		list, values := slices.Clone(r.book.Schedules), r.list()
		var changed *Schedule
		if changed, err = change(r.book); err == nil {
			result, err = *changed, r.book.Save()
		}
		if err != nil {
			r.book.Schedules = list
			for i := range list {
				*list[i] = values[i]
			}
		}
	})
	return result, err
}

// Add puts a new schedule into the book.
func (b *Book) Add(s *Schedule, now time.Time) error {
	if len(b.Schedules) >= Max {
		return fmt.Errorf("a project has at most %d schedules", Max)
	}
	s.Next = cmp.Or(s.When.At, s.When.Next(now))
	b.Schedules = append(b.Schedules, s)
	return nil
}

// Remove takes a schedule out of the book.
func (b *Book) Remove(s *Schedule) {
	b.Schedules = slices.DeleteFunc(b.Schedules, func(other *Schedule) bool { return other == s })
	s.Pause()
	s.Paused, s.Last = false, "removed"
}

// Pause keeps the schedule from starting runs.
func (s *Schedule) Pause() {
	s.Paused, s.Next = true, time.Time{}
	s.Failures = 0 // whoever pauses it has seen them
}

// Resume lets a paused schedule run again.
func (s *Schedule) Resume(now time.Time) error {
	if !s.Paused {
		return errors.New("it is not paused")
	}
	next := s.When.Next(now)
	if next.IsZero() {
		return fmt.Errorf("%s has passed: add a new schedule", s.When)
	}
	s.Paused, s.Next, s.Failures = false, next, 0
	return nil
}
