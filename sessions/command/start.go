package command

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"uuid"

	"pimux/sessions"
	"pimux/sessions/api"
	"pimux/sessions/roles"
	"pimux/sessions/server"
	"pimux/sessions/worktree"
	"pimux/teams"
)

// A starter makes new sessions.
type starter struct {
	*control
	root     string
	settings func() server.Settings
	models   *modelCheck
}

// A spec is a session about to start, from whichever source its tasks come.
type spec struct {
	teams.Plan
	goal    string
	options api.Options
	// fill adds the tasks. If nil, they are the Plan's steps.
	fill func(*sessions.State, roles.Resolver) error
	// reviewed makes review the default.
	reviewed                       bool
	background, unsaved, ephemeral bool
}

// begin starts a session. Bad input is refused before Pi is even looked for.
func (h *starter) begin(ctx context.Context, from server.Caller, sp spec) (api.Outcome, error) {
	project := api.Project{Root: h.root}
	if mark := api.EnvMark + "=" + api.Getenv(from.Env, api.EnvMark); strings.HasPrefix(mark, project.Mark()) && mark != project.Mark(api.LeadPane) {
		return api.Outcome{}, errors.New("a team member cannot start teams: their work would be outside its task's limits")
	}
	settings := h.settings()
	state, err := h.design(ctx, from, sp, settings)
	if err != nil {
		return api.Outcome{}, err
	}
	warnings := sp.warnings(h.root, state)
	for _, warning := range warnings {
		state.Note(sessions.EventWarning, sessions.Engine, warning)
	}
	if sp.Worktree || sp.options.Worktree || needsWorktrees(state) {
		if sp.unsaved {
			return api.Outcome{}, api.Errorf(api.CodeInput, "worktrees are on disk, so they need a saved session")
		}
		options := settings.Worktree
		options.Env = api.CleanEnv(from.Env)
		if state.Base, err = worktree.Begin(ctx, h.root, options); err != nil {
			return api.Outcome{}, err
		}
	}
	sess, err := h.hold(ctx, from, state, !sp.unsaved)
	if err != nil {
		return api.Outcome{}, err
	}
	out, err := h.outcome(ctx, from, sess, from.Tool != nil && !sp.background, 0)
	out.Warnings = warnings
	return out, err
}

// hold gives a new session to the fleet. One that cannot be saved leaves nothing behind.
func (h *starter) hold(ctx context.Context, from server.Caller, state *sessions.State, save bool) (*server.Session, error) {
	with, err := h.launcher(ctx, from)
	if err == nil {
		err = h.models.check(ctx, from, with, choicesOf(state)...)
	}
	if err != nil {
		return nil, err
	}
	id := state.ID
	var journal server.Journal
	if save {
		if journal, err = h.sessions.Store.Create(id); err != nil {
			return nil, fmt.Errorf("cannot save the session: %w", err)
		}
	}
	sess, err := h.loop.Get(func(tx *server.Tx) (*server.Session, error) {
		state.Owner, state.OwnerFile = ownerFor(tx, from)
		state.Created = tx.Now
		sess := tx.Hold(state, journal)
		setGoing(tx, sess, from, with)
		return sess, nil
	})
	if err == nil || !save {
		return sess, err
	}
	if sess == nil {
		journal.Close()
	} else if h.sessions.Quiesce(id, nil) == nil {
		_, _ = h.sessions.Release(id) // else Delete fails
	}
	return nil, errors.Join(err, h.sessions.Store.Delete(id))
}

// ownerFor returns the Pi session that owns what a caller starts: the caller itself, else the live
// lead, else a new one that `pimux open` gives to a lead.
func ownerFor(tx *server.Tx, from server.Caller) (owner, file string) {
	l := tx.LeadFor(from.Owner)
	switch {
	case l.Live() && (from.Owner == "" || from.Owner == l.Owner):
		return l.Owner, l.File
	case from.Owner != "":
		return from.Owner, ""
	}
	return uuid.New().String(), ""
}

// design makes the state of a session that nothing holds yet.
func (h *starter) design(ctx context.Context, from server.Caller, sp spec, settings server.Settings) (*sessions.State, error) {
	rules, err := sp.rules(from, settings)
	if err != nil {
		return nil, err
	}
	if err := sessions.CheckGoal(sp.goal); err != nil {
		return nil, api.BadInput(err)
	}
	state := sessions.New(sessions.Header{ID: sessions.NewID(), Team: sp.Team.Name, Goal: sp.goal, Ephemeral: sp.ephemeral, Rules: rules})
	if err := h.awaitLead(ctx); err != nil {
		return nil, err
	}
	resolver, err := h.loop.Get(func(tx *server.Tx) (roles.Resolver, error) {
		tx.Configure(settings)
		return roles.New(tx, from.Owner, sp.Team, sp.options.Model), nil
	})
	if err != nil {
		return nil, err
	}
	if rules.AdHoc {
		state.AddRoles(resolver.Resolved(state).Members...)
	}
	if rules.Review || rules.PlanPasses > 0 {
		reviewer, err := resolver.Role(state, "reviewer")
		if err != nil {
			return nil, api.BadInput(err)
		}
		state.AddRoles(reviewer)
		rules.Reviewer = reviewer.Name
	}
	if sp.fill != nil {
		return state, api.BadInput(sp.fill(state, resolver))
	}
	batch, err := resolver.Batch(state, sp.Steps)
	if err == nil {
		err = state.AddSteps(batch)
	}
	return state, api.BadInput(err)
}

func (sp spec) rules(from server.Caller, settings server.Settings) (*sessions.Rules, error) {
	if settings.Broken != nil {
		return nil, api.BadInput(settings.Broken)
	}
	rules, o := settings.Rules, sp.options
	budget := o.Budget()
	if from.Who != api.Person && (budget.Exceeds(rules.Budget) || o.Review != nil && !*o.Review && rules.Review) {
		return nil, errors.New("only the user can go above the configured budget or switch the review off")
	}
	rules.Workflow = sp.Workflow
	rules.Concurrency = cmp.Or(sp.Concurrency, sp.Team.Concurrency)
	rules.Before = sp.Before
	rules.Model = o.Model
	rules.AdHoc = sp.Team.Source == "" || sp.Team.Gathered
	rules.Budget = budget.Or(rules.Budget)
	rules.ApprovePlan = rules.ApprovePlan || o.ApprovePlan
	rules.Verify = slices.Concat(rules.Verify, o.Verify)
	rules.RiskLabels = slices.Concat(rules.RiskLabels, sp.Team.RiskLabels)
	rules.Review = rules.Review || sp.reviewed
	if o.Review != nil {
		rules.Review = *o.Review
	}
	return &rules, nil
}
