package command

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"runtime/metrics"
	"strings"
	"time"

	"pimux/sessions"
	"pimux/sessions/agent"
	"pimux/sessions/api"
	"pimux/sessions/server"
	"pimux/sessions/view"
	"pimux/teams/graph"
)

// watchPace lets a burst of changes become one state for those who watch.
const watchPace = 10 * time.Millisecond

// fleet shows and manages what the server runs.
type fleet struct {
	*control
	shells *shells
	stop   func()
}

func (h *fleet) route(r *server.Routes) {
	r.Handle(api.Watch, h.watch)
	r.Handle(api.Seen, h.seen)
	r.Handle(api.Revive, h.revive)
	r.Transact(api.Presence, presentAgents)
	r.Handle(api.PaneNew, h.shells.open)
	r.Handle(api.PaneStop, h.stopPane)
	r.Transact(api.ServerStatus, info)
	r.Plain(api.ServerStop, func(context.Context, api.None) (api.None, error) {
		h.stop()
		return api.None{}, nil
	})
}

func (h *fleet) watch(ctx context.Context, from server.Caller, args api.WatchArgs) (now api.Fleet, err error) {
	if args.After > 0 {
		time.Sleep(watchPace - time.Since(time.Unix(0, from.Conn.Watched.Load())))
	}
	err = h.loop.Await(ctx, func(tx *server.Tx) (bool, error) {
		if tx.Version() <= args.After {
			return false, nil
		}
		now = tx.Fleet()
		return true, nil
	})
	from.Conn.Watched.Store(time.Now().UnixNano())
	return now, err
}

func (h *fleet) seen(_ context.Context, from server.Caller, args api.MemberArgs) (api.None, error) {
	_, err := onMember(h.sessions, from, args, func(tx *server.Tx, a *agent.Agent) error {
		tx.Step(a, agent.Seen{})
		return nil
	})
	return api.None{}, err
}

func (h *fleet) revive(ctx context.Context, from server.Caller, args api.MemberArgs) (api.None, error) {
	with, err := h.findPi(ctx, from)
	if err != nil {
		return api.None{}, err
	}
	a, err := onMember(h.sessions, from, args, func(tx *server.Tx, a *agent.Agent) error {
		sess := tx.SessionOf(a)
		switch {
		case a.Member() == nil:
			return errors.New("a script has no Pi; a resume or a retry runs it again")
		case sess.Closed == sessions.Archived || !a.Phase.Up() && sess.Unsaved:
			return fmt.Errorf("session %s is archived or was not saved, so %s cannot come back", sess.ID, a.Name)
		case !sess.Running():
			sess.Launcher = with
		}
		tx.Step(a, agent.Visit{})
		return nil
	})
	if err != nil {
		return api.None{}, err
	}
	return api.None{}, h.loop.Await(ctx, func(*server.Tx) (bool, error) {
		if !a.Phase.Up() && !a.Summoned {
			return false, errors.New(cmp.Or(a.Failure, "its Pi did not start"))
		}
		return a.Phase.Up() && a.PID != 0, nil
	})
}

func (h *fleet) stopPane(_ context.Context, from server.Caller, args api.PaneArgs) (api.None, error) {
	id, name, isMember := strings.Cut(args.Pane, "/")
	var err error
	switch {
	case isMember:
		_, err = onMember(h.sessions, from, api.MemberArgs{Session: id, Member: name}, func(tx *server.Tx, a *agent.Agent) error {
			a.Session().EndActive(a.Name, graph.Cancelled, "stopped by the user", tx.Now)
			tx.Step(a, agent.Stop{})
			return nil
		})
	default:
		err = h.loop.Update(func(tx *server.Tx) error {
			if args.Pane == api.LeadPane && tx.Lead().HasPane {
				tx.Step(tx.Lead().Agent, agent.Stop{})
			} else if !h.shells.close(tx, args.Pane) {
				return api.Errorf(api.CodeInput, "there is no pane %q; a pane is lead, a number, or ID/MEMBER", args.Pane)
			}
			return nil
		})
	}
	return api.None{}, err
}

func presentAgents(tx *server.Tx, _ server.Caller, _ api.None) (api.PresentAgents, error) {
	all := api.PresentAgents{}
	for _, l := range tx.Leads() {
		all = append(all, api.PresentAgent{Name: l.Name, Model: l.Model, Presence: tx.Presence(l.Agent)})
	}
	for _, v := range tx.Views(view.Brief) {
		for _, m := range v.Members {
			if m.PID != 0 {
				all = append(all, api.PresentAgent{Name: m.Name, Session: v.ID, Model: m.Model, Presence: m.Presence})
			}
		}
	}
	return all, nil
}

func info(tx *server.Tx, _ server.Caller, _ api.None) (api.ServerInfo, error) {
	project := tx.Project()
	heap := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(heap)
	info := api.ServerInfo{
		PID: os.Getpid(), Root: project.Root, Socket: project.Socket(), Log: project.Log(), Clients: tx.Screens(),
		Goroutines: runtime.NumGoroutine(), HeapBytes: heap[0].Value.Uint64(),
	}
	for _, a := range tx.Agents() {
		if a.Phase.Alive() && (a.Lead() == nil || !a.Lead().Guest()) {
			info.Panes++
		}
	}
	for _, pane := range tx.Service(shellService).Panes {
		if pane.Exit == "" {
			info.Panes++
		}
	}
	for _, sess := range tx.Sessions() {
		if sess.Running() {
			info.Sessions++
		}
	}
	return info, nil
}
