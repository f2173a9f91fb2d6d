package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"pimux/sessions"
	"pimux/sessions/api"
	"pimux/sessions/store"
	"pimux/sessions/worktree"
	"pimux/teams"
)

// A blueprint is a session about to start, from whichever source its tasks come.
type blueprint struct {
	teams.Plan
	goal    string
	options api.Options
	// fill adds the tasks. If nil, they are the Plan's steps.
	fill func(*sessions.State, *teams.Team) error
	// reviewed makes review the default.
	reviewed                       bool
	background, unsaved, ephemeral bool
}

// begin starts a session. Bad input is refused before Pi is even looked for.
func (s *Server) begin(ctx context.Context, from caller, b blueprint) (api.Outcome, error) {
	if mark := api.EnvMark + "=" + getenv(from.Env, api.EnvMark); strings.HasPrefix(mark, s.project.Mark()) && mark != s.project.Mark(api.LeadPane) {
		return api.Outcome{}, errors.New("a team member cannot start teams: their work would be outside its task's limits")
	}
	settings := s.loadSettings()
	state, err := s.design(ctx, from, b, settings)
	if err != nil {
		return api.Outcome{}, err
	}
	if b.Worktree || b.options.Worktree {
		if b.unsaved {
			return api.Outcome{}, api.Errorf(api.CodeInput, "worktrees are on disk, so they need a saved session")
		}
		options := settings.Worktree
		options.Env = api.CleanEnv(from.Env)
		if state.Base, err = worktree.Begin(ctx, s.project.Root, options); err != nil {
			return api.Outcome{}, err
		}
	}
	var sess *session
	err = s.withPi(ctx, from, func(with launch) (err error) {
		state.Owner, state.OwnerFile = s.ownerFor(from)
		state.Created = time.Now()
		var journal *store.Journal
		if !b.unsaved {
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
	out, err := s.outcome(ctx, from, sess, from.tool != nil && !b.background, 0)
	out.Warnings = b.Warnings
	return out, err
}

// design makes the state of a session that nothing holds yet.
func (s *Server) design(ctx context.Context, from caller, b blueprint, settings Settings) (*sessions.State, error) {
	rules, err := b.rules(from, settings)
	if err != nil {
		return nil, err
	}
	if err := sessions.CheckGoal(b.goal); err != nil {
		return nil, api.BadInput(err)
	}
	state := sessions.New(sessions.Header{ID: sessions.NewID(), Team: b.Team.Name, Goal: b.goal, Ephemeral: b.ephemeral, Rules: rules})
	if err := s.leadKnown(ctx); err != nil {
		return nil, err
	}
	var c casting
	s.post(func() {
		s.settings = settings
		c = s.casting(from.owner, b.Team, b.options.Model)
	})
	if c.team == nil {
		return nil, errStopping
	}
	if rules.AdHoc {
		state.AddRoles(c.cast(state).Members...)
	}
	if rules.Review || rules.PlanPasses > 0 {
		reviewer, err := c.role(state, "reviewer")
		if err != nil {
			return nil, api.BadInput(err)
		}
		state.AddRoles(reviewer)
		rules.Reviewer = reviewer.Name
	}
	for _, warning := range b.Warnings {
		state.Note(sessions.EventWarning, sessions.Engine, warning)
	}
	if b.fill != nil {
		return state, api.BadInput(b.fill(state, c.cast(state)))
	}
	batch, err := c.batch(state, b.Steps)
	if err == nil {
		err = state.AddSteps(batch)
	}
	return state, api.BadInput(err)
}

func (b blueprint) rules(from caller, settings Settings) (*sessions.Rules, error) {
	if settings.Broken != nil {
		return nil, api.BadInput(settings.Broken)
	}
	rules, o := settings.Rules, b.options
	budget := o.Budget()
	if from.who != api.Person && (budget.Exceeds(rules.Budget) || o.Review != nil && !*o.Review && rules.Review) {
		return nil, errors.New("only the user can go above the configured budget or switch the review off")
	}
	rules.Workflow, rules.Concurrency, rules.Before, rules.Model = b.Workflow, cmp.Or(b.Concurrency, b.Team.Concurrency), b.Before, o.Model
	rules.AdHoc = b.Team.Source == "" || b.Team.Gathered
	rules.Budget, rules.ApprovePlan = budget.Or(rules.Budget), rules.ApprovePlan || o.ApprovePlan
	rules.Verify, rules.RiskLabels = slices.Concat(rules.Verify, o.Verify), slices.Concat(rules.RiskLabels, b.Team.RiskLabels)
	if rules.Review = rules.Review || b.reviewed; o.Review != nil {
		rules.Review = *o.Review
	}
	return &rules, nil
}
