package command

import (
	"context"
	"errors"
	"slices"

	"pimux/sessions/agent"
	"pimux/sessions/api"
	"pimux/sessions/pi"
	"pimux/sessions/server"
	"pimux/sessions/view"
	"pimux/teams/graph"
)

// leads starts the lead, and decides which conversation it has and which sessions it owns.
type leads struct{ *control }

func (h *leads) route(r *server.Routes) {
	r.Handle(api.StartLead, h.start)
	r.Handle(api.Open, h.open)
	r.Handle(api.Adopt, h.adopt)
}

func (h *leads) start(ctx context.Context, from server.Caller, args api.LeadArgs) (api.Pane, error) {
	if err := pi.CheckArgs(args.Args); err != nil {
		return api.Pane{}, api.BadInput(err)
	}
	with, err := h.findPi(ctx, from)
	if err != nil {
		return api.Pane{}, err
	}
	var last view.Session
	if running, _ := h.loop.Get(func(tx *server.Tx) (bool, error) { return tx.Lead().Phase.Alive(), nil }); !running {
		last = lastOwned(h.sessions.Heads())
	}
	err = h.loop.Update(func(tx *server.Tx) error {
		l, start := tx.Lead(), agent.Start{Args: args.Args}
		switch {
		case l.Phase.Alive() && len(args.Args) > 0:
			return errors.New("the lead is already running, so it cannot take Pi arguments: run `pimux` alone, or quit the lead first")
		case l.Phase.Alive():
			return nil
		case pi.ChoosesSession(args.Args):
		case l.Owner != "" && (tx.Screens() > 0 || hasUnfinished(tx.Views(view.Brief), l.Owner)):
			start = agent.Start{Owner: l.Owner, File: l.File, Args: append(pi.Lasting(l.Args, tx.Project().Root), args.Args...)}
		case tx.LeadOf(last.Owner) == nil:
			start.Owner, start.File = last.Owner, last.OwnerFile
		}
		tx.StartLead(with, start)
		return nil
	})
	if err != nil {
		return api.Pane{}, err
	}
	return h.launched(ctx)
}

// launched waits until the lead has a process, or it is clear that it gets none.
func (h *leads) launched(ctx context.Context) (pane api.Pane, err error) {
	err = h.loop.Await(ctx, func(tx *server.Tx) (bool, error) {
		l := tx.Lead()
		if l.Phase == agent.Failed {
			return false, errors.New(l.Failure)
		}
		pane = tx.Pane(l)
		return l.PID != 0 || !l.Phase.Alive(), nil
	})
	return pane, err
}

func unfinished(v view.Session) bool {
	return v.Closed == "" && (v.Status == graph.Running || v.Interrupted() || v.Unread > 0)
}

func hasUnfinished(views []view.Session, owner string) bool {
	return slices.ContainsFunc(views, func(v view.Session) bool { return v.Owner == owner && unfinished(v) })
}

// lastOwned returns the latest session that a Pi has worked with, if that Pi's conversation has unfinished ones.
func lastOwned(views []view.Session) view.Session {
	views = slices.DeleteFunc(views, func(v view.Session) bool { return v.OwnerFile == "" })
	if len(views) > 0 {
		last := slices.MaxFunc(views, func(a, b view.Session) int { return a.Updated.Compare(b.Updated) })
		if hasUnfinished(views, last.Owner) {
			return last
		}
	}
	return view.Session{}
}

func (h *leads) adopt(_ context.Context, from server.Caller, args api.SessionArgs) (view.Session, error) {
	sess, err := h.sessions.Use(from, args.Session, func(tx *server.Tx, sess *server.Session) error {
		sess.Adopt(ownerFor(tx, from))
		return nil
	})
	if err != nil {
		return view.Session{}, err
	}
	return h.view(sess)
}

// open makes a session's owner the lead.
func (h *leads) open(ctx context.Context, from server.Caller, args api.SessionArgs) (view.Session, error) {
	with, err := h.launcher(ctx, from)
	if err != nil {
		return view.Session{}, err
	}
	sess, err := h.sessions.Use(from, args.Session, func(tx *server.Tx, _ *server.Session) error {
		tx.Step(tx.Lead().Agent, agent.Refresh{}) // Pi does not report typing
		return nil
	})
	if err != nil {
		return view.Session{}, err
	}
	err = h.loop.Await(ctx, func(tx *server.Tx) (bool, error) {
		l := tx.Lead()
		switch {
		case tx.LeadOf(sess.Owner) != nil:
			return true, nil
		case l.Poked:
		case l.Live() && (l.Running || l.Draft):
			return false, errors.New("the lead is working or has unsent text in another conversation; finish that first, " +
				"or hand this session to it with `pimux adopt`")
		case l.Phase.Alive():
			tx.Step(l.Agent, agent.Stop{})
		default:
			tx.StartLead(with, agent.Start{Owner: sess.Owner, File: sess.OwnerFile, Args: pi.Lasting(l.Args, tx.Project().Root)})
			return true, nil
		}
		return false, nil
	})
	if err != nil {
		return view.Session{}, err
	}
	// An owner that is open in another terminal stays there.
	if inPane, _ := h.loop.Get(func(tx *server.Tx) (bool, error) { return tx.Lead().Owner == sess.Owner, nil }); inPane {
		if _, err := h.launched(ctx); err != nil {
			return view.Session{}, err
		}
		h.loop.Post(func(tx *server.Tx) { tx.Cue(api.CuePane, api.LeadPane) })
	}
	return h.view(sess)
}
