package command

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"

	"pimux/sessions"
	"pimux/sessions/api"
	"pimux/sessions/observe"
	"pimux/sessions/schedule"
	"pimux/sessions/server"
	"pimux/teams/graph"
)

const scheduleService = "schedules"

// A scheduleEngine is the server as schedule.Engine.
type scheduleEngine struct {
	*starter
	hooks   *observe.Hooks
	inPlace func() bool
}

// caller is who starts scheduled runs: a person, in the server's own environment.
func (e *scheduleEngine) caller() server.Caller {
	return server.Caller{Who: api.Person, Dir: e.root, Env: os.Environ()}
}

func (e *scheduleEngine) checkAuth(ctx context.Context, state *sessions.State) error {
	with, err := e.findPi(ctx, e.caller())
	checked := map[string]bool{}
	for _, t := range state.Graph.Tasks() {
		m := state.Member(t.Member)
		if len(m.Extensions) > 0 { // they may provide the model
			continue
		}
		if model := cmp.Or(t.Model, m.Model); err == nil && !checked[model] {
			checked[model] = true
			err = with.CheckAuth(ctx, with.Env, e.root, model)
		}
	}
	return err
}

func (e *scheduleEngine) InPlace() bool { return e.inPlace() }

func (e *scheduleEngine) Start(run json.RawMessage, previous string) (string, error) {
	var args api.RunArgs
	if err := json.Unmarshal(run, &args); err != nil {
		return "", err
	}
	// A server that runs for months keeps only each schedule's latest session in memory.
	e.loop.Post(func(tx *server.Tx) {
		if last := tx.Session(previous); last != nil && last.Graph.Status() == graph.Completed && !last.StaysInView() {
			tx.Release(last)
		}
	})
	out, err := e.run(context.Background(), e.caller(), args)
	return out.ID, err
}

func (e *scheduleEngine) Status(session string) (status graph.Status) {
	e.loop.Post(func(tx *server.Tx) {
		if sess := tx.Session(session); sess != nil {
			status = sess.Graph.Status()
		}
	})
	return status
}

func (e *scheduleEngine) Publish(all []schedule.Schedule, pending bool) {
	service := server.Service{Busy: pending}
	for _, s := range all {
		if s.Need() != "" {
			service.Needs = append(service.Needs, api.ScheduleNeed(&s))
		}
	}
	e.loop.Post(func(tx *server.Tx) { tx.Publish(scheduleService, service) })
}

func (e *scheduleEngine) Failed(s schedule.Schedule) {
	e.loop.Post(func(tx *server.Tx) {
		tx.NoteOutside(sessions.EventWarning, sessions.Engine, fmt.Sprintf("schedule %s %s", s.ID, s.Last))
	})
}

func (e *scheduleEngine) Paused(s schedule.Schedule) {
	need := api.ScheduleNeed(&s)
	e.loop.Post(func(tx *server.Tx) {
		tx.NoteOutside(sessions.EventWarning, sessions.Engine, need.String())
		e.hooks.NeedsYou(tx, need, nil)
	})
}
