package server

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"time"

	"pimux/sessions"
	"pimux/sessions/api"
	"pimux/sessions/schedule"
	"pimux/teams/graph"
)

// clockCheck bounds a wait for a schedule, since timers stand still while the machine sleeps.
const clockCheck = time.Minute

// A timetable is the server's side of the project's schedules.
type timetable struct {
	book  *schedule.Book
	err   error // why there is no book
	timer *time.Timer
	// starting holds the schedules whose run has no session yet.
	starting map[string]bool
}

func (t *timetable) pending() bool {
	return len(t.starting) > 0 || t.book != nil && t.book.Next() != nil
}

// itself is the caller of scheduled runs: a person, in the server's own environment.
func (s *Server) itself() caller {
	return caller{conn: &conn{Dir: s.project.Root, Env: os.Environ()}, who: api.Person}
}

func (s *Server) openTimetable() {
	s.timetable.starting = map[string]bool{}
	if s.timetable.book, s.timetable.err = s.openBook(); s.timetable.err != nil {
		slog.Error("schedules", "error", s.timetable.err)
		return
	}
	s.tick()
}

// tick starts the runs that are due. A schedule is saved as moved on before its run starts, so a
// crash can lose a run and never double one.
func (s *Server) tick() {
	t := &s.timetable
	if t.timer != nil {
		t.timer.Stop()
	}
	for s.place.hasProject() {
		due, now := t.book.Next(), time.Now().Round(0) // by the wall clock
		if due == nil {
			return
		}
		if due.Next.After(now) {
			t.timer = s.after(min(due.Next.Sub(now), clockCheck), s.tick)
			return
		}
		last := s.held(due.Session)
		run := due.Tick(now, t.starting[due.ID] || last != nil && last.Running())
		if err := t.book.Save(); err != nil {
			due.Last = "not started, because the schedules cannot be saved: " + err.Error()
		} else if run {
			// A server that runs for months keeps only each schedule's latest session in memory.
			if last != nil && last.quiet() && last.Graph.Status() == graph.Completed {
				s.release(last)
			}
			t.starting[due.ID] = true
			go s.runScheduled(due, due.Run)
		}
	}
}

func (s *Server) runScheduled(due *schedule.Schedule, saved json.RawMessage) {
	var args api.RunArgs
	var out api.Outcome
	err := json.Unmarshal(saved, &args)
	if err == nil {
		out, err = s.run(s.ctx, s.itself(), args)
	}
	s.post(func() {
		delete(s.timetable.starting, due.ID)
		if err != nil {
			paused := due.NotStarted(err)
			s.noteOutside(sessions.EventWarning, sessions.Engine, fmt.Sprintf("schedule %s %s", due.ID, due.Last))
			s.saveSchedule(due, paused)
			return
		}
		due.Started(out.ID)
		s.saveSchedule(due, false)
		if sess := s.held(out.ID); sess != nil && !sess.Running() {
			s.scheduledRunEnded(sess)
		}
	})
}

func (s *Server) addSchedule(ctx context.Context, from caller, args api.ScheduleArgs) (api.Schedules, error) {
	when, err := schedule.Parse(args.Cron, string(args.Every), string(args.At), args.Zone, time.Now())
	if err != nil {
		return nil, api.BadInput(err)
	}
	run := args.RunArgs
	b, err := s.workflow(run)
	if err != nil {
		return nil, err
	}
	state, err := s.design(ctx, from, b, s.loadSettings())
	if err != nil {
		return nil, err
	}
	if run.Cost, run.Detach = api.Dollars(state.Rules.Budget.Cost), true; run.Cost == 0 {
		return nil, api.Errorf(api.CodeInput, "a schedule needs a money budget for each run: give --cost")
	}
	if from.who != api.Person && from.tool == nil {
		return nil, api.ScheduleAdd.Refusal()
	}
	if from.tool != nil && !from.tool.Confirmed {
		return nil, api.Errorf(api.CodeConfirm, "Schedule this, %s, for up to $%.2f a run? %s", when, run.Cost, sessions.Clip(run.Goal, 300))
	}
	if err := s.checkServerAuth(ctx, state); err != nil {
		return nil, fmt.Errorf("a scheduled run has the server's environment, and could not work in it: %w. "+
			"Sign in with /login, or start the server where the key is set", err)
	}
	s.store.Mark()
	added := &schedule.Schedule{ID: sessions.NewID(), Goal: run.Goal, When: when, Cost: float64(run.Cost), CatchUp: args.CatchUp}
	if added.Run, err = json.Marshal(run); err != nil {
		return nil, err
	}
	return s.changeSchedules(func(book *schedule.Book) (*schedule.Schedule, error) {
		if len(book.Schedules) >= schedule.Max {
			return nil, fmt.Errorf("a project has at most %d schedules", schedule.Max)
		}
		added.Next, book.Schedules = cmp.Or(when.At, when.Next(time.Now())), append(book.Schedules, added)
		return added, nil
	})
}

func (s *Server) checkServerAuth(ctx context.Context, state *sessions.State) error {
	with, err := s.prepare(ctx, s.itself())
	checked := map[string]bool{}
	for _, t := range state.Graph.Tasks() {
		if model := cmp.Or(t.Model, state.Member(t.Member).Model); err == nil && !checked[model] {
			checked[model], err = true, with.pi.CheckAuth(ctx, with.env, model)
		}
	}
	return err
}

// changeSchedules saves a change, or undoes it.
func (s *Server) changeSchedules(change func(*schedule.Book) (*schedule.Schedule, error)) (result api.Schedules, err error) {
	err = s.do(func() error {
		book := s.timetable.book
		if book == nil {
			return s.timetable.err
		}
		list, values := slices.Clone(book.Schedules), s.schedules()
		changed, err := change(book)
		if err == nil {
			err = book.Save()
		}
		if err != nil {
			book.Schedules = list
			for i := range list {
				*list[i] = values[i]
			}
			return err
		}
		result = api.Schedules{*changed}
		s.touch()
		s.tick()
		return nil
	})
	return result, err
}

func (s *Server) schedules() api.Schedules {
	all := api.Schedules{}
	for _, entry := range s.timetable.book.Schedules {
		all = append(all, *entry)
	}
	return all
}

func (s *Server) listSchedules(caller, api.None) (api.Schedules, error) {
	if s.timetable.book == nil {
		return nil, s.timetable.err
	}
	return s.schedules(), nil
}

// onSchedule makes the handler of a command that changes one schedule.
func (s *Server) onSchedule(m api.Method[api.ScheduleID, api.Schedules], change func(*schedule.Book, *schedule.Schedule) error) handler {
	return blocking(m, func(_ context.Context, _ caller, args api.ScheduleID) (api.Schedules, error) {
		return s.changeSchedules(func(book *schedule.Book) (*schedule.Schedule, error) {
			found, err := book.Find(args.ID)
			if err != nil {
				return nil, api.BadInput(err)
			}
			return found, change(book, found)
		})
	})
}

func pauseSchedule(_ *schedule.Book, s *schedule.Schedule) error {
	s.Failures = 0 // whoever pauses it has seen them
	s.Paused, s.Next = true, time.Time{}
	return nil
}

func resumeSchedule(_ *schedule.Book, s *schedule.Schedule) error {
	if !s.Paused {
		return errors.New("it is not paused")
	}
	s.Failures = 0
	if s.Paused, s.Next = false, s.When.Next(time.Now()); s.Next.IsZero() {
		return fmt.Errorf("%s has passed: add a new schedule", s.When)
	}
	return nil
}

func removeSchedule(book *schedule.Book, s *schedule.Schedule) error {
	book.Schedules = slices.DeleteFunc(book.Schedules, func(other *schedule.Schedule) bool { return other == s })
	s.Failures = 0
	s.Paused, s.Next, s.Last = false, time.Time{}, "removed"
	return nil
}
