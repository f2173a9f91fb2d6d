package server

import (
	"context"
	"errors"
	"io/fs"
	"log/slog"

	"pimux/sessions/api"
	"pimux/sessions/store"
)

var errUnknownPi = errors.New("the pimux server does not know this Pi")

func (s *Server) blocked(_ caller, args api.Blocked) (api.None, error) {
	a := s.agents[args.Token]
	if a == nil {
		return api.None{}, errUnknownPi
	}
	s.showDialog(a, args.Dialog)
	return api.None{}, nil
}

// showDialog notes that a Pi waits for a person before its bridge can report.
func (s *Server) showDialog(a *agent, title string) {
	a.report.Dialog = title
	s.touch()
	s.wakeStarters()
	if m, ok := a.role.(*member); ok {
		_ = s.commit(m.sess) // the session shows the problem
	}
}

func (s *Server) join(from caller, args api.Join) (api.Setup, error) {
	a := s.agents[args.Token]
	if args.Token == "" && args.Session != "" && from.agent == nil {
		a = s.admit(args)
		a.env = from.Env
	}
	if a == nil {
		return api.Setup{}, errUnknownPi
	}
	from.agent, a.link, a.join, a.ready = a, from.conn, args, false
	s.touch()
	s.wakeStarters()
	s.findBranch(a)
	setup, err := a.role.joined()
	setup.Warning = s.reclaim(a, args.Held)
	return setup, err
}

// linked returns the agent whose bridge is calling.
func (from caller) linked() (*agent, error) {
	if a := from.agent; a != nil && a.link == from.conn {
		return a, nil
	}
	return nil, errUnknownPi
}

func (s *Server) sync(from caller, r api.Report) (api.Orders, error) {
	a, err := from.linked()
	if err != nil {
		return api.Orders{}, err
	}
	// Pi does not sync its transcript, and a receipt must not outlast the message.
	if len(r.Received) > 0 && a.join.File != "" {
		if err := store.Sync(a.join.File); err != nil && !errors.Is(err, fs.ErrNotExist) {
			slog.Warn("sync transcript", "error", err)
		}
	}
	was := a.report
	a.report, a.ready = r, !a.ending && (a.ready || r.At == api.AtReady)
	if r.At != "" || was.Activity != r.Activity || was.Dialog != r.Dialog || was.Usage != r.Usage || was.Model != r.Model ||
		was.Running != r.Running || was.Context != r.Context || was.SignedOut != r.SignedOut {
		s.touch()
	}
	s.noteDeeds(a, r.Deeds)
	if r.At == api.AtTurn || r.At == api.AtSettled {
		s.endAudit(a)
	}
	s.watchSilence(a)
	return a.role.reported(r)
}

func (s *Server) input(ctx context.Context, from caller, in api.Input) (verdict api.InputVerdict, err error) {
	var a *agent
	if err := s.do(func() (err error) { a, err = from.linked(); return err }); err != nil {
		return verdict, nil //nolint:nilerr // a Pi that pimux has let go of keeps its input
	}
	if m, ok := a.role.(*member); ok {
		err = s.do(func() (err error) { verdict, err = m.typed(in); return err })
		return verdict, err
	}
	l, _ := a.role.(*lead) // there is no third role
	return l.input(ctx, from, in)
}

func (s *Server) guard(ctx context.Context, from caller, deed api.Deed) (verdict api.Verdict, err error) {
	var before []func(context.Context)
	err = s.do(func() error {
		a, err := from.linked()
		if err != nil {
			return err
		}
		a.acting, a.acts = true, a.acts+1
		if deed.Path != "" {
			verdict.Block = s.guardEdit(a, deed.Path)
			return nil
		}
		before = append(before, s.beginAudit(a))
		if m, ok := a.role.(*member); ok {
			before = append(before, m.beforeShell())
		}
		return nil
	})
	for _, look := range before {
		if look != nil {
			look(ctx)
		}
	}
	return verdict, err
}

func (s *Server) showFleet(caller, api.None) (api.None, error) {
	s.show(api.CueFleet, "")
	return api.None{}, nil
}
