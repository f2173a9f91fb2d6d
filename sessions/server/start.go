package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"pimux/sessions"
	"pimux/sessions/api"
	"pimux/teams"
)

func (s *Server) run(ctx context.Context, from caller, args api.RunArgs) (api.Outcome, error) {
	return s.start(ctx, from, api.StartArgs{StartRequest: api.StartRequest{Team: args.Team, Goal: args.Goal, Background: args.Detach}})
}

func (s *Server) start(ctx context.Context, from caller, args api.StartArgs) (api.Outcome, error) {
	team, err := teams.Load(s.project.Root, args.Team)
	if err != nil {
		return api.Outcome{}, api.BadInput(err)
	}
	assignments := args.Assignments
	if assignments == nil {
		if assignments = team.Assignments; len(assignments) == 0 {
			return api.Outcome{}, api.Errorf(api.CodeInput,
				`team %s has no assignments of its own: give "assignments" in the request, or in %s/team.json`, team.Name, team.Source)
		}
	}
	// Bad input is refused before Pi is even looked for.
	if err := sessions.New(sessions.Header{}).Assign(team, args.Goal, assignments); err != nil {
		return api.Outcome{}, api.BadInput(err)
	}
	var sess *session
	err = s.withPi(ctx, from, func(with launch) (err error) {
		state := sessions.New(sessions.Header{ID: sessions.NewID(), Team: team.Name, Created: time.Now(), Ephemeral: args.Ephemeral})
		state.Owner, state.OwnerFile = s.ownerFor(from)
		s.inheritModel(team, state)
		if err := state.Assign(team, args.Goal, assignments); err != nil {
			return api.BadInput(err)
		}
		var journal *sessions.Journal
		if args.Save == nil || *args.Save {
			if journal, err = s.store.Create(state.ID); err != nil {
				return fmt.Errorf("cannot save the session: %w", err)
			}
		}
		sess = s.hold(state, journal)
		if err := s.setGoing(sess, from, with); err != nil {
			s.release(sess)
			return errors.Join(err, s.store.Delete(sess.ID))
		}
		return nil
	})
	if err != nil {
		return api.Outcome{}, err
	}
	return s.outcome(ctx, from, sess, from.tool != nil && !args.Background, 0)
}

func (s *Server) extend(ctx context.Context, from caller, args api.ContinueArgs) (api.Outcome, error) {
	var sess *session
	err := s.withPi(ctx, from, func(with launch) (err error) {
		if sess, err = s.findWritable(from, args.Session); err != nil {
			return err
		}
		if err := sess.reusable(); err != nil {
			return err
		}
		team, err := teams.Load(s.project.Root, sess.Team)
		if err != nil {
			return api.BadInput(err)
		}
		s.inheritModel(team, sess.State)
		if err := sess.Assign(team, cmp.Or(args.Goal, sess.Goal), args.Assignments); err != nil {
			return api.BadInput(err)
		}
		return s.setGoing(sess, from, with)
	})
	if err != nil {
		return api.Outcome{}, err
	}
	return s.outcome(ctx, from, sess, from.tool != nil && !args.Background, 0)
}

// withPi runs op on the loop with what it needs to start Pi.
func (s *Server) withPi(ctx context.Context, from caller, op func(launch) error) error {
	with, err := s.prepare(ctx, from)
	if err == nil {
		err = s.leadKnown(ctx)
	}
	if err != nil {
		return err
	}
	return s.do(func() error { return op(with) })
}

// setGoing commits a change that gives a session work to do.
func (s *Server) setGoing(sess *session, from caller, with launch) error {
	sess.launch, sess.collected = with, false
	sess.Wake = sess.Wake || from.wake
	return s.commit(sess)
}

// inheritModel gives members without a model the one they have in the session, else the lead's.
func (s *Server) inheritModel(team *teams.Team, state *sessions.State) {
	for i := range team.Members {
		m := &team.Members[i]
		switch earlier, l := state.Member(m.Name), s.lead; {
		case m.Model != "":
		case earlier != nil:
			m.Model, m.Thinking = earlier.Model, cmp.Or(m.Thinking, earlier.Thinking)
		case l.live() && !l.report.SignedOut:
			m.Model, m.Thinking = l.report.Model, cmp.Or(m.Thinking, l.report.Thinking)
		}
	}
}

func (s *Server) list(context.Context, caller, api.None) ([]teams.Entry, error) {
	entries, err := teams.List(s.project.Root)
	for _, entry := range entries {
		for i := range entry.Members {
			entry.Members[i].Prompt = ""
		}
	}
	return entries, err
}
