package command

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"os"
	"sync"
	"time"

	"pimux/sessions"
	"pimux/sessions/api"
	"pimux/sessions/observe"
	"pimux/sessions/places"
	"pimux/sessions/schedule"
	"pimux/sessions/server"
	"pimux/sessions/store"
)

// schedules adds and changes the project's schedules.
type schedules struct {
	engine *scheduleEngine
	// runner opens the schedules when it is first called.
	runner func() (*schedule.Runner, error)
}

func newSchedules(starter *starter, hooks *observe.Hooks, inPlace func() bool) *schedules {
	engine := &scheduleEngine{starter, hooks, inPlace}
	return &schedules{engine, sync.OnceValues(func() (*schedule.Runner, error) {
		book, err := openBook(starter.sessions.Store)
		if err != nil {
			slog.Error("schedules", "error", err)
			return nil, err
		}
		return schedule.Run(book, engine), nil
	})}
}

func (h *schedules) route(r *server.Routes) {
	r.Handle(api.ScheduleAdd, h.add)
	r.Plain(api.ScheduleList, h.list)
	r.Plain(api.SchedulePause, h.on(func(_ *schedule.Book, s *schedule.Schedule) error {
		s.Pause()
		return nil
	}))
	r.Plain(api.ScheduleResume, h.on(func(_ *schedule.Book, s *schedule.Schedule) error { return s.Resume(time.Now()) }))
	r.Plain(api.ScheduleRemove, h.on(func(book *schedule.Book, s *schedule.Schedule) error {
		book.Remove(s)
		return nil
	}))
}

func (h *schedules) observe(tx *server.Tx, commit server.Commit) {
	for _, change := range commit.Sessions {
		if change.Ended {
			id, status := change.ID, change.Graph.Status()
			tx.Go(func(context.Context) func(*server.Tx) {
				if runner, err := h.runner(); err == nil {
					runner.Ended(id, status)
				}
				return nil
			})
		}
	}
}

func (h *schedules) add(ctx context.Context, from server.Caller, args api.ScheduleArgs) (api.Schedules, error) {
	when, err := schedule.Parse(args.Cron, string(args.Every), string(args.At), args.Zone, time.Now())
	if err != nil {
		return nil, api.BadInput(err)
	}
	starter, run := h.engine.starter, args.RunArgs
	sp, err := starter.workflow(run)
	if err != nil {
		return nil, err
	}
	state, err := starter.design(ctx, from, sp, starter.settings())
	if err != nil {
		return nil, err
	}
	run.Cost, run.Detach = api.Dollars(state.Rules.Budget.Cost), true
	switch {
	case run.Cost == 0:
		return nil, api.Errorf(api.CodeInput, "a schedule needs a money budget for each run: give --cost")
	case from.Who != api.Person && from.Tool == nil:
		return nil, api.ScheduleAdd.Refusal()
	case from.Tool != nil && !from.Tool.Confirmed:
		return nil, api.Errorf(api.CodeConfirm, "Schedule this, %s, for up to $%.2f a run? %s", when, run.Cost, sessions.Clip(run.Goal, 300))
	}
	if err := h.engine.checkAuth(ctx, state); err != nil {
		return nil, fmt.Errorf("a scheduled run has the server's environment, and could not work in it: %w. "+
			"Sign in with /login, or start the server where the key is set", err)
	}
	starter.sessions.Store.Mark()
	added := &schedule.Schedule{ID: sessions.NewID(), Goal: run.Goal, When: when, Cost: float64(run.Cost), CatchUp: args.CatchUp}
	if added.Run, err = json.Marshal(run); err != nil {
		return nil, err
	}
	return h.change(func(book *schedule.Book) (*schedule.Schedule, error) { return added, book.Add(added, time.Now()) })
}

func (h *schedules) list(context.Context, api.None) (api.Schedules, error) {
	runner, err := h.runner()
	if err != nil {
		return nil, err
	}
	return runner.List(), nil
}

func (h *schedules) change(change func(*schedule.Book) (*schedule.Schedule, error)) (api.Schedules, error) {
	runner, err := h.runner()
	if err != nil {
		return nil, err
	}
	changed, err := runner.Change(change)
	if err != nil {
		return nil, err
	}
	return api.Schedules{changed}, nil
}

// on makes the handler of a command that changes one schedule.
func (h *schedules) on(change func(*schedule.Book, *schedule.Schedule) error) func(context.Context, api.ScheduleID) (api.Schedules, error) {
	return func(_ context.Context, args api.ScheduleID) (api.Schedules, error) {
		return h.change(func(book *schedule.Book) (*schedule.Schedule, error) {
			found, err := book.Find(args.ID)
			if err != nil {
				return nil, api.BadInput(err)
			}
			return found, change(book, found)
		})
	}
}

// openBook opens the project's schedules. A project without any takes those that were kept under
// its path by an earlier release, or those of the project whose place the user has given it.
func openBook(st store.Store) (*schedule.Book, error) {
	path := api.SchedulesFile(st.ID())
	for _, name := range st.FormerNames() {
		former := api.SchedulesFile(name)
		info, err := os.Stat(former)
		if _, own := os.Lstat(path); err != nil || own == nil {
			continue
		}
		// A file from before the folder was made may be of another project that had this path.
		if name == places.PathKey(st.Root()) && info.ModTime().Before(st.Born()) {
			if err := pauseAll(former, st.Root()); err != nil {
				return nil, err
			}
		}
		if err := os.Rename(former, path); err != nil {
			return nil, err
		}
	}
	book, err := schedule.Open(path, st.Root())
	if err == nil {
		book.Root = st.Root()
	}
	return book, err
}

func pauseAll(path, root string) error {
	book, err := schedule.Open(path, root)
	if err != nil {
		return err
	}
	for _, s := range book.Schedules {
		s.Pause()
		s.Last = "paused, because it is older than the project's folder: resume it if it is this project's"
	}
	return book.Save()
}
