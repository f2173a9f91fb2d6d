package command

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"pimux/sessions"
	"pimux/sessions/api"
	"pimux/sessions/pi"
	"pimux/sessions/roles"
	"pimux/sessions/server"
	"pimux/teams"
)

// A modelCheck refuses work for a model that Pi cannot use, before an earlier task has spent anything.
// It leaves out a member with extensions of its own, which may provide the model.
type modelCheck struct {
	loop *server.Loop
	// usable has the models that have passed. Asking costs a start of Pi, and one that fails later fails its task.
	usable sync.Map
}

// A modelChoice is the models of a task, of which one must be usable.
type modelChoice struct {
	member string
	models []string
}

// choicesOf returns those of a session that has not started. A task without a model has Pi's default.
func choicesOf(state *sessions.State) (choices []modelChoice) {
	seen := map[[2]string]bool{}
	for _, t := range state.Graph.Tasks() {
		m := state.Member(t.Member)
		key := [2]string{m.Name, cmp.Or(t.Model, m.Model)}
		if key[1] != "" && !seen[key] && len(m.Extensions) == 0 {
			seen[key] = true
			choices = append(choices, modelChoice{m.Name, append([]string{key[1]}, m.FallbackModels...)})
		}
	}
	return choices
}

// choicesFor returns those of assignments for a session. Mistakes in them are for Assign to report.
func choicesFor(tx *server.Tx, sess *server.Session, assignments []teams.Assignment) (choices []modelChoice) {
	resolver, err := roles.Of(tx, sess.State)
	if err != nil {
		return nil
	}
	team := resolver.Resolved(sess.State)
	for _, a := range assignments {
		m, _ := team.Member(a.Member) // one that is defined on the spot has only the assignment's model
		if model := cmp.Or(resolver.Forced, a.Model, m.Model); model != "" && len(m.Extensions) == 0 {
			choices = append(choices, modelChoice{a.Member, append([]string{model}, m.FallbackModels...)})
		}
	}
	return choices
}

// checkedExtend is extend, once the models have passed.
func (h *starter) checkedExtend(ctx context.Context, from server.Caller, args api.ContinueArgs) (api.Outcome, error) {
	var choices []modelChoice
	with, err := h.launcher(ctx, from)
	if err == nil {
		_, err = h.sessions.Change(from, args.Session, func(tx *server.Tx, sess *server.Session) error {
			choices = choicesFor(tx, sess, args.Assignments)
			return nil
		})
	}
	if err == nil {
		err = h.models.check(ctx, from, with, choices...)
	}
	if err != nil {
		return api.Outcome{}, err
	}
	return h.extend(ctx, from, args)
}

func (c *modelCheck) check(ctx context.Context, from server.Caller, with server.Launcher, choices ...modelChoice) error {
	var root, leadModel string
	var fallbacks []string
	inherited, err := c.loop.Get(func(tx *server.Tx) (func() []string, error) {
		root, fallbacks = tx.Project().Root, tx.Settings().Limits.FallbackModels
		if l := tx.LeadFor(from.Owner); l.Live() && !l.SignedOut {
			leadModel = l.Model
		}
		return tx.MemberArgs(from.Owner), nil
	})
	if err != nil {
		return err
	}
	var asked sync.Map
	ask := func(model string) error {
		if _, passed := c.usable.Load(model); passed || model == leadModel {
			return nil
		}
		once, _ := asked.LoadOrStore(model, sync.OnceValue(func() error {
			_, err := with.Provider(ctx, with.Env, root, inherited(), model)
			if err == nil {
				c.usable.Store(model, true)
			} else if strings.Contains(err.Error(), pi.Locked) { // that says nothing of the model
				return nil
			}
			return err
		}))
		return once.(func() error)()
	}
	var checks errgroup.Group
	checks.SetLimit(runtime.NumCPU())
	for _, choice := range choices {
		checks.Go(func() error {
			if slices.ContainsFunc(slices.Concat(choice.models, fallbacks), func(model string) bool { return ask(model) == nil }) {
				return nil
			}
			return api.BadInput(fmt.Errorf("nothing was started, because %s has no model that it can use: %w", choice.member, ask(choice.models[0])))
		})
	}
	return checks.Wait()
}
